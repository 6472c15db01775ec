// @module-tag slow

import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { saveCounterexamples } from '../../src/commands/fuzz/fuzz.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { failing, fare, moduleOf, READ_CENTS, READ_DOLLARS, upgradeBy } from '../support/projects.js';
import { runIn, stopped } from '../support/run.js';
import { codes, examplesOf, found, fuzzIn } from './support.js';

const truncating = () => fare(({ files }) => (files['up.mjs'] = upgradeBy('Math.trunc(cost * 100)')));

async function save(place, dir = 'found') {
  const answer = await fuzzIn(place, { runs: 100 });
  saveCounterexamples(loadProject(place.path('matrix.yaml')), answer, place.path(dir), {});
  return answer;
}

const savedChecks = (answer) =>
  answer.cells.flatMap(({ checks }) => checks.filter(({ scenario }) => scenario.endsWith('.json')));

test('the command that is printed finds the same counterexample, whatever the settings came from', async () => {
  const { 'matrix.yaml': matrix, ...files } = truncating();
  const place = folder({ ...files, 'other.yaml': matrix });
  const env = { FOURCELL_SEED: '-7', FOURCELL_RUNS: '9000', FOURCELL_CONFIG: 'other.yaml' };
  const answer = await place.answer(1, ['fuzz', '--runs', '60'], { env });
  const [{ reproduce }] = examplesOf(answer);
  expect(reproduce).toBe('fourcell fuzz --seed -7 --runs 60 --config other.yaml');
  expect(await place.answer(1, reproduce.split(' ').slice(1))).toEqual(answer);
  expect((await place.exec(reproduce.split(' ').slice(1))).stdout).toContain(reproduce);
});

test.each([
  ['--runs', '0'],
  ['--runs', '1.5'],
  ['--seed', 'x'],
])('%s %s is a usage error', async (...flag) => {
  expect((await folder(fare()).failure(2, ['fuzz', ...flag])).error).toContain(flag[0]);
});

test('--save writes a counterexample that run checks from then on, and writes nothing twice or in a dry run', async () => {
  const place = folder(truncating());
  const args = ['fuzz', '--runs', '60', '--save', 'found'];
  const { written } = await place.answer(1, [...args, '--dry-run']);
  expect([place.has('found'), place.has('matrix.saved.json')]).toEqual([false, false]);
  const answer = await place.answer(1, args);
  expect(answer.written).toEqual(written);
  expect(written).toEqual([
    expect.stringMatching(/^found\/till@v2-on-v1-valid-\w{8}\.counterexample\.json$/),
    'matrix.saved.json',
  ]);
  const [{ payload }] = examplesOf(answer);
  expect(written.map((file) => JSON.parse(place.read(file)))).toEqual([
    { fourcell: 1, build: 'till@v2', version: 'v1', fixture: 'valid', field: null, payload },
    { fourcell: 1, folders: ['found'] },
  ]);
  expect((await place.answer(1, args)).written).toEqual([]);

  expect(failing(await runIn(place))).toEqual(['v2 on v1: valid wrong']);
  const mended = await runIn(place.write({ 'up.mjs': fare()['up.mjs'] }));
  expect([mended.ok, savedChecks(mended).map(({ outcome }) => outcome)]).toEqual([true, ['preserved']]);
});

test.each(['adapter', 'dual-field', 'cutover'])(
  'every drifted kind fails in run as it did in fuzz, claimed %s',
  async (claim) => {
    const sloppy = (key, scale) => `(fare) => {
    if (Object.keys(fare)[0] !== 'route' || 'x_unknown_key' in fare) return { due: 'none' };
    return { due: { amount: typeof fare.${key} === 'number' ? fare.${key} / ${scale} : -1, currency: 'USD' } };
  }`;
    const sound = fare(({ builds }) => (builds.v1.handles.v2 = claim));
    sound['v2.schema.json'].properties.currency = { const: 'USD' };
    const place = folder({
      ...sound,
      'till-v1.mjs': moduleOf(sloppy('cost', 1)),
      'till-v2.mjs': moduleOf(sloppy('cost_minor', 100)),
    });
    const examples = examplesOf(await save(place));
    const kinds = new Set(examples.map(({ fixture }) => fixture));
    expect(kinds).toEqual(new Set(['valid', 'missing', 'null', 'retyped', 'extra', 'conflict']));
    const checks = savedChecks(await runIn(place));
    expect([checks.length, checks.filter(({ ok, required }) => ok || !required)]).toEqual([examples.length, []]);
    place.write({ 'till-v1.mjs': moduleOf(READ_DOLLARS), 'till-v2.mjs': moduleOf(READ_CENTS) });
    expect(failing(await runIn(place))).toEqual([]);
  },
);

test('a waived counterexample is not saved', async () => {
  const files = truncating();
  files['matrix.yaml'].waivers = [{ build: 'till@v2', fixture: 'valid', reason: 'known' }];
  const place = folder(files);
  expect([found(await save(place)), place.has('found'), place.has('matrix.saved.json')]).toEqual([[], false, false]);
});

test("counterexamples may be saved in the matrix file's own folder", async () => {
  const place = folder(truncating());
  await save(place, '.');
  expect(failing(await runIn(place))).toEqual(['v2 on v1: valid wrong']);
});

test('a saved file reads the same after an editor, and says so when it is broken or no longer applies', async () => {
  const place = folder(truncating());
  await save(place);
  const file = `found/${readdirSync(place.path('found'))[0]}`;
  const text = place.read(file);
  place.write({ [file]: Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le') });
  expect(failing(await runIn(place))).toEqual(['v2 on v1: valid wrong']);

  const outdated = await runIn(place.write({ [file]: text.replace('till@v2', 'till@v3') }));
  expect([savedChecks(outdated), JSON.stringify(outdated.risks)]).toEqual([[], expect.stringContaining(file)]);
  expect(codes(outdated.findings)).toEqual([]);

  place.write({ [file]: text.replace('"valid"', '"Valid"') });
  expect(await stopped(runIn(place))).toMatchObject({
    exit: 2,
    message: expect.stringContaining(`${file} is not a counterexample: it needs a fixture`),
  });
  place.write({ 'matrix.saved.json': { fourcell: 1, folders: ['gone'] } });
  expect(await stopped(runIn(place))).toMatchObject({ exit: 4, hint: expect.stringContaining('matrix.saved.json') });
});
