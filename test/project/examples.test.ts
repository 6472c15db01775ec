import { expect, it } from 'vitest';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { fare } from '../support/projects.js';

const old = (n) => ({ ...fare()['old.json'], cost: n });
const next = (n) => ({ ...fare()['new.json'], cost_minor: 100 * n });
const GLOBS = { v1: 'old/**/*.json', v2: 'new/**/*.json' };

const project = (scenarios, more, keys = {}) =>
  folder(
    fare(({ matrix, files }) => {
      Object.assign(matrix, { scenarios, ...keys });
      Object.assign(files, more);
    }),
  );

const givenIn = (place) =>
  Object.fromEntries(loadProject(place.path('matrix.yaml')).scenarios.map(({ name, given }) => [name, given.join()]));

it('pairs files by what the wildcards matched, and needs no expect', () => {
  const scenarios = {
    tree: { payloads: GLOBS },
    suffix: { payloads: { v1: 'flat/*.json', v2: 'flat/*.v2.{json,yaml}' } },
    dirs: { payloads: { v1: '[id]/*/before.json', v2: '[id]/*/after.json' } },
    prefix: { payloads: { v1: 'deep/**/v1-?.json', v2: 'deep/**/v2-?.json' } },
  };
  const files = {
    ...{ 'old/a.json': old(1), 'new/a.json': next(1), 'old/eu/a.json': old(2), 'new/eu/a.json': next(2) },
    ...{ 'old/lone.json': old(3), 'new/late.json': next(4), 'old/.hidden.json': 'not JSON' },
    ...{ 'flat/b.json': old(5), 'flat/b.v2.yaml': next(5) },
    ...{ '[id]/c/before.json': old(6), '[id]/c/after.json': next(6) },
    ...{ 'deep/x/v1-d.json': old(7), 'deep/x/v2-d.json': next(7) },
  };
  expect(givenIn(project(scenarios, files))).toEqual({
    'tree/a.json': 'v1,v2',
    'tree/eu/a.json': 'v1,v2',
    'tree/lone.json': 'v1',
    'tree/late.json': 'v2',
    'suffix/b': 'v1,v2',
    'dirs/c': 'v1,v2',
    'prefix/x/d': 'v1,v2',
  });
});

it('takes a file with glob characters in its name for that file, which then needs an expect', async () => {
  const place = project({ one: { payloads: { v1: 'q[1].json' } } }, { 'q[1].json': old(1), 'q1.json': 'not JSON' });
  expect((await place.failure(2, ['run'])).error).toMatch(/^matrix.yaml:\d+:\d+: no scenario has an expect for till$/);
});

it('reports each mistake once, at its glob, and names the files', async () => {
  const mistakesOf = async (scenarios, files) => {
    const place = project(scenarios, files);
    const lines = place.read('matrix.yaml').split('\n');
    const { error } = await place.failure(2, ['run']);
    return [...error.matchAll(/^matrix.yaml:(\d+):\d+: (.*)/gm)].map(([, at, said]) => [lines[at - 1].trim(), said]);
  };
  const files = { 'old/a.json': old(1), 'old/b.json': old(2), 'new/a.json': next(1), 'new/b.json': next(3) };
  const alike = { 'old/c.json': old(4.5), 'new/c.json': next(5) };
  expect(await mistakesOf({ all: { payloads: GLOBS } }, { ...files, ...alike })).toEqual([
    [
      '"v2": "new/**/*.json"',
      expect.stringMatching(
        /^old\/b.json and new\/b.json: the payloads of all\/b.json disagree .* Likewise all\/c.json$/,
      ),
    ],
  ]);
  const scenarios = {
    all: { payloads: GLOBS, expect: { tlil: { due: 1 } } },
    none: { payloads: { v1: 'gone/*.json' } },
    mixed: { payloads: { v1: 'old/*.json', v2: 'new/a.json' } },
  };
  expect(await mistakesOf(scenarios, files)).toEqual([
    ['"tlil": {', 'there is no consumer named tlil'],
    ['"v1": "gone/*.json"', 'the v1 glob of none matches no file'],
    ['"v2": "new/a.json"', 'mixed has a glob, so one v2 payload cannot be the partner of every file'],
  ]);
});

it('groups failing examples by cause, lets a waiver name the folder, and pins a new file', async () => {
  const files = Object.fromEntries(
    [1, 2, 3].flatMap((n) => [
      [`old/q${n}.json`, old(n)],
      [`new/q${n}.json`, next(n)],
    ]),
  );
  const source = fare()['till-v2.mjs'].replace(
    'amount: fare.cost_minor / 100',
    'amount: Math.min(fare.cost_minor / 100, 1)',
  );
  const place = project({ all: { payloads: GLOBS } }, { ...files, 'till-v2.mjs': source });
  const { stdout, code } = await place.exec(['run']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('till@v2 on v2: all/q2.json and all/q3.json')]);

  const waivers = [{ build: 'till@v2', fixture: 'base', scenario: 'all', reason: 'Known' }];
  const [waiver] = loadProject(project({ all: { payloads: GLOBS } }, files, { waivers }).path('matrix.yaml')).waivers;
  expect(waiver.scenario).toEqual(['all/q1.json', 'all/q2.json', 'all/q3.json']);

  await place.answer(0, ['lock']);
  expect((await place.write({ 'old/q4.json': old(4) }).answer(1, ['lock', '--check'])).changed).toEqual([
    'old/q4.json',
  ]);
});

it.each([
  ['passed', { 'old/a.json': old(1), 'new/a.json': next(1) }],
  ['failed', { 'old/a.json': old(1), 'new/b.json': next(2) }],
])("has the gate's matrix condition %s, by whether an example is given in both versions", async (status, files) => {
  const { stdout } = await project({ tree: { payloads: GLOBS } }, files).exec([
    'gate',
    '--to',
    'v2',
    '--skip',
    'drift',
    '--skip',
    'coverage',
    '--json',
  ]);
  expect(JSON.parse(stdout).conditions[0]).toMatchObject({ id: 'matrix', status });
});
