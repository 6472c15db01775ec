import { createHash } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { formatRecording } from '../../src/project/stored-files.js';
import { fare } from '../support/projects.js';
import { inside, utf16 } from '../verify/support.js';

const project = (change = () => {}) =>
  fare((parts) => {
    const { matrix, files } = parts;
    files['v2.schema.json'].properties.route = { $ref: 'route.json' };
    Object.assign(files, { 'route.json': { type: 'string' }, 'tools/a.json': {}, 'tools/draft.json': {} });
    matrix.pin = ['tools/*.json', '!tools/draft.json'];
    change(parts);
  });
const loose = { ...project()['v1.schema.json'], required: [] };

async function locked(files = project()) {
  const f = inside(files);
  await f.answer(0, ['lock']);
  return f;
}

async function changes(f, ...args) {
  const { code, stdout, stderr } = await f.exec(['lock', '--check', '--json', ...args]);
  const answer = JSON.parse(stdout || stderr);
  expect([code, answer.changed], stderr).toEqual([answer.changes?.length ? 1 : 0, answer.changes?.map((c) => c.path)]);
  return answer.changes.map(({ path, change }) => `${path} ${change}`);
}

describe('lock', () => {
  it('pins the SHA-256 of everything but code', async () => {
    const f = await locked();
    const pins = (...names) =>
      Object.fromEntries(names.map((n) => [n, `sha256:${createHash('sha256').update(f.read(n)).digest('hex')}`]));
    expect(JSON.parse(f.read('fourcell.lock')).pins).toEqual({
      'matrix.yaml': {
        matrix: pins('matrix.yaml'),
        schema: pins('route.json', 'v1.schema.json', 'v2.schema.json'),
        fixture: pins('new.json', 'old.json'),
        extra: pins('tools/a.json'),
      },
    });
  });

  it('moves a pin only with --yes, and never in a dry run', async () => {
    const f = await locked();
    const before = f.read('fourcell.lock');
    expect((await f.answer(0, ['lock'])).written).toEqual([]);
    f.write({ 'v1.schema.json': loose });
    expect((await f.failure(5, ['lock'])).error).toBe('this would change the pins of v1.schema.json');
    expect((await f.answer(0, ['lock', '--dry-run', '--yes'])).written).toEqual(['fourcell.lock']);
    await f.answer(1, ['lock', '--check', '--yes']);
    expect(f.read('fourcell.lock')).toBe(before);
    await f.answer(0, ['lock', '--yes']);
    expect(await changes(f)).toEqual([]);
  });

  it('keeps the pins of another matrix file in the folder', async () => {
    const f = await locked({ ...project(), 'other.yaml': project()['matrix.yaml'] });
    expect((await f.answer(1, ['lock', '--check', '--config', 'other.yaml'])).exists).toBe(false);
    await f.answer(0, ['lock', '--config', 'other.yaml']);
    expect([await changes(f), await changes(f, '--config', 'other.yaml')]).toEqual([[], []]);
  });

  it('refuses a glob that would pin nothing', async () => {
    const f = inside(project(({ matrix }) => (matrix.pin = 'tool/*')));
    expect((await f.failure(2, ['lock'])).error).toBe('matrix.yaml: the pin tool/* matches no file');
  });

  it('pins neither itself nor installed packages under a wide glob', async () => {
    const f = await locked(project(({ matrix }) => (matrix.pin = '**')));
    expect(await changes(f.write({ 'node_modules/x/index.js': '', 'x.txt': '' }))).toEqual(['x.txt new']);
  });
});

describe('lock --check', () => {
  it.each([
    ['code', { 'up.mjs': 'export default () => 1;' }, []],
    ['a file that is left out', { 'tools/draft.json': [] }, []],
    ['a schema', { 'v1.schema.json': loose }, ['v1.schema.json differs']],
    ['what a schema refers to', { 'route.json': {} }, ['route.json differs']],
    ['a fixture', { 'old.json': { route: 'B', cost: 12.5 } }, ['old.json differs']],
    ['an expectation', project(({ matrix }) => (matrix.scenarios.ride.expect.till = 1)), ['matrix.yaml differs']],
    ['a new match of a glob', { 'tools/b.json': {} }, ['tools/b.json new']],
    ['a fixture, so that the project no longer loads', { 'new.json': '{' }, ['new.json differs']],
  ])('after an edit to %s', async (_, edit, expected) => {
    expect(await changes((await locked()).write(edit))).toEqual(expected);
  });

  it.each(['tools/a.json', 'old.json', 'route.json', 'matrix.yaml'])('misses %s', async (name) => {
    const f = await locked();
    rmSync(f.path(name));
    expect(await changes(f)).toEqual([`${name} gone`]);
  });

  it.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['a BOM', (text) => `\ufeff${text}`],
    ['UTF-16', utf16],
  ])('does not count %s', async (_, save) => {
    const f = await locked();
    for (const name of ['old.json', 'route.json', 'tools/a.json', 'fourcell.lock'])
      f.write({ [name]: save(f.read(name)) });
    expect(await changes(f)).toEqual([]);
  });

  it('compares what is not text byte for byte', async () => {
    const f = await locked({ ...project(), 'tools/a.json': Buffer.from([0, 13, 10]) });
    expect(await changes(f.write({ 'tools/a.json': Buffer.from([0, 10]) }))).toEqual(['tools/a.json differs']);
  });

  it('sees a recording come and change', async () => {
    const f = await locked(
      project(({ matrix }) => {
        matrix.consumers.agent = { model: { name: 'm', recordings: 'said' }, builds: { v1: { render: 'up.mjs' } } };
      }),
    );
    const name = `said/${'a'.repeat(32)}.json`;
    const record = (answer) => f.write({ [name]: formatRecording({ name: 'm', settings: {} }, 'text', [answer]) });
    expect(await changes(record('buy'))).toEqual([`${name} new`]);
    await f.answer(0, ['lock', '--yes']);
    expect(await changes(record('sell'))).toEqual([`${name} differs`]);
  });

  it('does not hold with no lock, and writes none', async () => {
    const f = inside(project());
    const { code, stdout } = await f.exec(['lock', '--check']);
    expect([code, stdout, f.has('fourcell.lock')]).toEqual([
      1,
      '✗ matrix.yaml has no pins.\nRun "fourcell lock", and commit fourcell.lock.\n',
      false,
    ]);
  });

  it.each([
    ['', 'it is not a JSON object'],
    ['<<<<<<< HEAD\n{}', 'it has a merge conflict'],
    [{ fourcell: 2 }, 'it is in format 2'],
    [{ fourcell: 1, pins: {} }, 'pins is empty or not an object'],
    [{ fourcell: 1, pins: { 'matrix.yaml': { schema: { a: 'x' } } } }, 'the pin of a is not a SHA-256'],
  ])('refuses the lock %j, which --yes replaces and keeps', async (content, why) => {
    const f = inside({ ...project(), 'fourcell.lock': content });
    const damaged = f.read('fourcell.lock');
    expect((await f.failure(2, ['lock', '--check'])).error).toBe(`fourcell.lock is not a lock in format 1: ${why}`);
    await f.answer(0, ['lock', '--yes']);
    expect([await changes(f), f.read('fourcell.lock.bak')]).toEqual([[], damaged]);
  });
});

describe('lock --check --since', () => {
  const REPINNED = ['v1.schema.json repinned'];
  const loosen = (f) => f.write({ 'v1.schema.json': loose });
  const edit = (f, change) => f.write({ 'matrix.yaml': project(change)['matrix.yaml'] });
  const inline = { payloads: { v1: { route: 'C', cost: 1 } } };

  it.each([
    ['nothing changed', () => {}, []],
    ['a schema changed alone', loosen, REPINNED],
    ['a file under $ref did', (f) => f.write({ 'route.json': {} }), ['route.json repinned']],
    ['a fixture changed with it', (f) => loosen(f).write({ 'old.json': { route: 'B', cost: 12.5 } }), []],
    ['a payload was written in place', (f) => edit(loosen(f), ({ matrix }) => (matrix.scenarios.more = inline)), []],
    ['only the matrix file changed with it', (f) => edit(loosen(f), ({ matrix }) => (matrix.name = 'x')), REPINNED],
    [
      "only a fixture's line endings did",
      (f) => loosen(f).write({ 'old.json': f.read('old.json').replaceAll('\n', '\r\n') }),
      REPINNED,
    ],
    [
      'a fixture was only moved',
      (f) => {
        renameSync(f.path('old.json'), f.path('moved.json'));
        edit(loosen(f), ({ matrix }) => (matrix.scenarios.ride.payloads.v1 = 'moved.json'));
      },
      REPINNED,
    ],
    ['the lock was deleted first', (f) => rmSync(loosen(f).path('fourcell.lock')), REPINNED],
    ['the version lost its schema', (f) => edit(f, ({ matrix }) => (matrix.versions.v1 = {})), REPINNED],
    [
      'the version was pointed at a looser schema',
      (f) => edit(f.write({ 'b.json': loose }), ({ matrix }) => (matrix.versions.v1.schema = 'b.json')),
      REPINNED,
    ],
    [
      'the schema was only moved',
      (f) =>
        edit(f.write({ 'b.json': f.read('v1.schema.json') }), ({ matrix }) => (matrix.versions.v1.schema = 'b.json')),
      [],
    ],
  ])('when %s and the lock was rewritten', async (_, change, expected) => {
    const f = (await locked()).commit('base');
    change(f);
    await f.answer(0, ['lock', '--yes']);
    expect([await changes(f), await changes(f, '--since', 'base')]).toEqual([[], expected]);
  });

  it('compares with the files of a commit that has no lock, in a folder of the repository', async () => {
    const f = inside(Object.fromEntries(Object.entries(project()).map(([name, content]) => [`sub/${name}`, content])));
    const config = ['--config', 'sub/matrix.yaml'];
    await f.commit('base').answer(0, ['lock', ...config]);
    expect(await changes(f, '--since', 'base', ...config)).toEqual([]);
    await f.write({ 'sub/v1.schema.json': loose }).answer(0, ['lock', '--yes', ...config]);
    expect(await changes(f, '--since', 'base', ...config)).toEqual(REPINNED);
  });

  it('never passes on a ref that it cannot read', async () => {
    const f = (await locked()).commit('base');
    for (const ref of ['bsae', '']) {
      expect((await f.failure(6, ['lock', '--check', '--since', ref])).error).toBe(`git has no commit named ${ref}`);
    }
    expect((await f.failure(2, ['lock', '--since', 'base'])).error).toBe('--since only goes with --check');
  });
});
