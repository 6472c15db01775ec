import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { jsonLines } from '../support/folder.js';
import { closed, fare, record } from '../support/projects.js';
import { inside, placed, printing, said, script, utf16 } from './support.js';

const schema = record({ title: { type: 'string' }, pages: { type: 'integer' } }, closed);
const book = { title: 'Émile', pages: 512 };
const VERIFY = ['verify', '--schema', 'book.json'];
const shelf = (files = {}) => inside({ 'book.json': schema, ...files });
const indented = (value) => `${JSON.stringify(value, null, 2)}\n`;

describe('a payload against a schema', () => {
  it.each([
    ['fits', book, []],
    ['lacks a key', { title: 'a' }, ['missing-key: missing required key: pages']],
    ['has a key too many', { ...book, isbn: 1 }, ['undeclared-key: undeclared key: isbn']],
    ['has text for a number', { ...book, pages: '512' }, ['wrong-type: pages: expected integer, got string']],
    ['has null for a number', { ...book, pages: null }, ['wrong-type: pages: expected integer, got null']],
    ['is a list of payloads', [book], ['wrong-type: $: expected object, got array']],
    ['is null', null, ['wrong-type: $: expected object, got null']],
  ])('%s', async (_, payload, problems) => {
    const answer = await shelf().answer(problems.length ? 1 : 0, [...VERIFY, '-'], { input: JSON.stringify(payload) });
    expect([answer.checked, said(answer)]).toEqual([1, problems]);
  });

  it.each([
    ['a like name', { title: 'a', pageCount: 'many', page_s: 1 }, 'page_s'],
    ['the only value that fits', { title: 'a', length: 3, author: 'b' }, 'length'],
    ['nothing where two values fit', { title: 'a', length: 3, year: 1762 }, undefined],
    ['nothing where none does', { title: 'a', author: 'b' }, undefined],
  ])('takes for a rename %s', async (_, payload, key) => {
    const { problems } = await shelf({ 'p.json': payload }).answer(1, [...VERIFY, 'p.json']);
    const hints = problems.flatMap(({ hint }) => hint?.split('?')[0] ?? []);
    expect(hints).toEqual(key ? [`Was pages renamed to ${key}`] : []);
  });

  it('compares every digit of a long number', async () => {
    const f = shelf({ 'id.json': '{"maximum":9007199254740992}' });
    await f.answer(0, ['verify', '--schema', 'id.json', '-'], { input: '9007199254740992' });
    await f.answer(1, ['verify', '--schema', 'id.json', '-'], { input: '9007199254740993' });
  });

  it('says each problem once, with its places', async () => {
    const f = shelf({ 'all.jsonl': jsonLines([book, { title: 'a', length: 1 }, { title: 'b', length: 2 }]) });
    expect(await f.exec([...VERIFY, 'all.jsonl'])).toEqual({
      code: 1,
      stderr: '',
      stdout: `✗ missing required key: pages
  all.jsonl:2 and all.jsonl:3
  Was pages renamed to length? Send it as pages, or migrate the schema and its
  consumers.

✗ undeclared key: length
  all.jsonl:2 and all.jsonl:3

✗ 2 of 3 payloads do not fit book.json.
`,
    });
  });

  it('keeps a thousand problems and counts the rest', async () => {
    const answer = await shelf().answer(1, [...VERIFY, '-'], { input: jsonLines(Array(1200).fill({ title: 'a' })) });
    expect([answer.checked, answer.failed, answer.problems.length, answer.omitted]).toEqual([1200, 1200, 1000, 200]);
  });
});

describe('inputs', () => {
  const bad = { ...book, pages: 'x' };
  const lines = jsonLines([book, bad, book]);

  it.each([
    ['JSON Lines', lines, 2],
    ['no last newline', lines.trim(), 2],
    ['CRLF and a BOM', `\ufeff${lines.replaceAll('\n', '\r\n')}`, 2],
    ['CR alone', lines.replaceAll('\n', '\r'), 2],
    ['blank lines', `\n${lines.replaceAll('\n', '\n \n')}`, 4],
    ['UTF-16', utf16(lines), 2],
    ['gzip', gzipSync(lines), 2],
    ['files with BOMs, joined', [book, bad, book].map((one) => `\ufeff${jsonLines([one])}`).join(''), 2],
    ['indented values in a row', [book, bad, book].map(indented).join(''), 7],
    ['indented and compact values', `\n${jsonLines([book])}${indented(bad)}\n${indented(book)}`, 5],
  ])('reads %s, and knows the line', async (_, content, line) => {
    const answer = await shelf({ p: content }).answer(1, [...VERIFY, 'p']);
    expect([answer.checked, placed(answer)]).toEqual([3, [`p:${line} wrong-type`]]);
  });

  it.each([
    ['a torn last line', `${jsonLines([book])}{"title":`, 1, 2],
    ['a log line', `starting\n${jsonLines([book])}`, 1, 1],
    ['a trailing comma', '{\n  "title": "a",\n  "pages": 1,\n}\n', 0, 4],
    ['a second value that is cut off', `${indented(book)}{\n  "title"`, 0, 5],
  ])('fails on %s', async (_, input, checked, line) => {
    const answer = await shelf().answer(1, [...VERIFY, '-'], { input });
    expect([answer.checked, placed(answer)]).toEqual([checked, [`stdin:${line} not-json`]]);
  });

  it('reads a folder in order, each file once, and passes over the schema and packages', async () => {
    const f = shelf({ 'b.JSON': bad, 'a/c.ndjson': lines, 'notes.txt': 'x', 'node_modules/x/package.json': {} });
    const answer = await f.answer(1, [...VERIFY, '.', 'b.JSON']);
    expect([answer.checked, placed(answer)]).toEqual([4, ['a/c.ndjson:2 wrong-type', 'b.JSON:3 wrong-type']]);
  });

  it.each(['empty.json', 'hollow', '-'])('fails on %s, which holds nothing, beside a good file', async (path) => {
    const f = shelf({ 'good.json': book, 'empty.json': ' \n', 'hollow/notes.txt': 'x' });
    expect(said(await f.answer(1, [...VERIFY, 'good.json', path]))).toEqual(['no-payloads: there is no payload']);
  });

  it.each([
    [4, undefined, 'p does not exist'],
    [2, Buffer.from('{"title":"É"}', 'latin1'), 'p:1:11: this is not UTF-8 text'],
    [2, gzipSync(lines).subarray(0, 20), 'p is cut off: its gzip data ends early, at byte 20'],
    [2, `${jsonLines([book])}${'['.repeat(1001)}`, 'p:2:1001: it is nested more than 1,000 levels deep'],
  ])('exits %i on a file that it cannot read', async (code, p, error) => {
    expect((await shelf(p ? { p } : {}).failure(code, [...VERIFY, 'p'])).error).toBe(error);
  });

  it.each([
    [['verify', 'p.json'], 'verify needs exactly one of --schema, --as and --tools'],
    [[...VERIFY, '--as', 'v1', 'p.json'], 'verify needs exactly one of --schema, --as and --tools'],
    [VERIFY, 'there is nothing to verify'],
    [[...VERIFY, '--'], 'there is nothing to verify'],
    [[...VERIFY, 'p.json', '--', 'cat'], 'verify takes files or a command, not both'],
  ])('refuses %j', async (args, error) => {
    expect((await shelf().failure(2, args)).error).toBe(error);
  });
});

describe('a command', () => {
  const of = (argv) => [...VERIFY, '--', ...argv];

  it('is judged by what it prints, though it exits 0', async () => {
    const f = shelf();
    expect((await f.answer(0, of(printing(book, book)))).checked).toBe(2);
    expect(said(await f.answer(1, of(printing({ title: 'a' }))))).toEqual(['missing-key: missing required key: pages']);
    expect(said(await f.answer(1, of(script(''))))).toEqual(['no-payloads: there is no payload']);
    expect(said(await f.answer(1, of(script('process.stdout.write(Buffer.from([200]))'))))).toEqual([
      'not-json: its output is not UTF-8 text',
    ]);
  });

  it('must exit 0, whatever it printed', async () => {
    const failing = script(`${printing(book)[2]}; console.error('no database'); process.exitCode = 3`);
    expect((await shelf().failure(6, of(failing))).error).toBe('the command exited with code 3: no database');
  });

  it('must exist', async () => {
    expect((await shelf().failure(3, of(['no-such-tool']))).error).toBe('the command: no-such-tool is not installed');
  });

  it('keeps its own flags, and is heard only with --verbose', async () => {
    const f = shelf({ 'emit.cjs': `console.error(process.argv[2]); ${printing(book)[2]}` });
    const args = of([process.execPath, 'emit.cjs', '--json']);
    expect(await f.exec(args)).toEqual({ code: 0, stderr: '', stdout: '✓ 1 payload fits book.json.\n' });
    expect((await f.exec(['-v', ...args])).stderr).toBe('--json\n');
  });
});

describe('a version of the matrix file', () => {
  const cents = { route: 'A7', cost_minor: 1250, currency: 'USD' };
  const strict = ({ files }) => Object.assign(files['v2.schema.json'], closed);
  const schemaless = ({ matrix }) => (matrix.versions.v2 = {});

  it.each([
    ['takes the old spelling out first', strict, { ...cents, cost: 12.5 }, []],
    ['takes nothing else out', strict, { ...cents, tip: 1 }, ['undeclared-key: undeclared key: tip']],
    ['compares spellings', strict, { ...cents, cost: 9 }, ['conflict: cost (9) and cost_minor (1250) disagree']],
    ['needs no schema', schemaless, cents, []],
    ['then wants its fields', schemaless, { route: 'A7' }, ['missing-key: missing required key: cost_minor']],
    ['and a value', schemaless, { cost_minor: null }, ['wrong-type: cost_minor: expected a value, got null']],
  ])('%s', async (_, change, payload, problems) => {
    const f = inside({ ...fare(change), 'p.json': payload });
    expect(said(await f.answer(problems.length ? 1 : 0, ['verify', '--as', 'v2', 'p.json']))).toEqual(problems);
  });

  it('does not pass with neither a schema nor a field', async () => {
    const f = inside(
      fare(({ matrix }) => {
        matrix.versions.v2 = {};
        delete matrix.fields;
        matrix.adapters.down = { from: 'v2', to: 'v1', module: 'up.mjs' };
      }),
    );
    expect(placed(await f.answer(1, ['verify', '--as', 'v2', 'new.json']))).toEqual(['new.json:1 untested']);
  });

  it('must exist', async () => {
    const { error } = await inside(fare()).failure(2, ['verify', '--as', 'v3', 'new.json']);
    expect(error).toBe('matrix.yaml has no version named v3');
  });
});

describe('--out', () => {
  const files = { 'a.jsonl': jsonLines([book, { ...book, '<&"\u0001': 1 }]), 'b.json': '' };

  it('writes JUnit: a case for each payload, and one for an input that has none', async () => {
    const f = shelf(files);
    const { written } = await f.answer(1, [...VERIFY, 'a.jsonl', 'b.json', '--out', 'out']);
    expect(written).toEqual(['out/verify.junit.xml']);
    const key = 'undeclared key: [&quot;&lt;&amp;\\&quot;\\u0001&quot;]';
    expect(f.read(written[0])).toBe(`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fourcell verify" tests="3" failures="2" errors="0">
  <testsuite name="a.jsonl" tests="2" failures="1" errors="0" skipped="0">
    <testcase classname="a.jsonl" name="a.jsonl:1"/>
    <testcase classname="a.jsonl" name="a.jsonl:2">
      <failure message="${key}" type="undeclared-key">${key}</failure>
    </testcase>
  </testsuite>
  <testsuite name="b.json" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="b.json" name="b.json">
      <failure message="there is no payload" type="no-payloads">there is no payload
Give JSON or JSON Lines. Checking nothing is not a pass.</failure>
    </testcase>
  </testsuite>
</testsuites>
`);
  });

  it('writes nothing in a dry run', async () => {
    const f = shelf(files);
    const { written } = await f.answer(1, [...VERIFY, 'a.jsonl', '--dry-run'], { env: { FOURCELL_OUT: 'out' } });
    expect([written, f.has('out')]).toEqual([['out/verify.junit.xml'], false]);
  });
});
