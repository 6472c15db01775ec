import { expect, test } from 'vitest';
import { makePayloadSource } from '../../src/commands/fuzz/payloads.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { cellOf, fare, migration, record, upgradeBy } from '../support/projects.js';
import { single } from '../support/run.js';
import { codes, examplesOf, found, fuzz } from './support.js';

const schemaless = (change = () => {}) =>
  fare((project) => {
    project.matrix.versions = { v1: {}, v2: {} };
    change(project);
  });

function generated(files, version) {
  const { systematic, random } = makePayloadSource(loadProject(folder(files).path('matrix.yaml')), version, 1);
  return [...systematic, ...Array.from({ length: 300 }, () => random.next().value)];
}

const places = (n) => String(n).split('.')[1]?.length ?? 0;

test('with no schema, money is in whole minor units and other numbers keep their places', () => {
  const files = schemaless(({ files }) => {
    for (const name of ['old.json', 'new.json']) Object.assign(files[name], { km: 4.2, riders: 2 });
  });
  const payloads = generated(files, 'v1');
  const most = (key) => Math.max(...payloads.map((payload) => places(payload[key])));
  expect([most('cost'), most('km'), most('riders')]).toEqual([2, 1, 0]);
  expect(generated(files, 'v2').every(({ cost_minor }) => Number.isInteger(cost_minor))).toBe(true);
});

test.each([
  ['USD', ['CLF', 'EUR', 'JPY', 'KWD', 'USD']],
  ['usd', ['clf', 'eur', 'jpy', 'kwd', 'usd']],
])('a currency written %s is varied over every exponent, and never in case alone', (code, expected) => {
  const files = schemaless(({ files }) => (files['new.json'].currency = code));
  expect([...new Set(generated(files, 'v2').map(({ currency }) => currency))].sort()).toEqual(expected);
});

test('with no schema, a truncating adapter is caught and a sound one is not', async () => {
  expect((await fuzz(schemaless())).findings).toEqual([]);
  const answer = await fuzz(schemaless(({ files }) => (files['up.mjs'] = upgradeBy('Math.trunc(cost * 100)'))));
  expect(found(answer)).toEqual(['till@v2 on v1: valid wrong']);
});

test('with no schema, a field declared as plain text takes any, and other words keep to those seen', () => {
  const files = schemaless(({ matrix, files }) => {
    for (const name of ['old.json', 'new.json']) Object.assign(files[name], { kind: 'single', day: '2026-03-01' });
    for (const key of ['route', 'day']) matrix.fields[key] = { at: { v1: key, v2: key } };
  });
  const payloads = generated(files, 'v1');
  expect(payloads.map(({ route }) => route)).toEqual(expect.arrayContaining(['', '007', 'é']));
  expect(payloads.filter(({ kind, day }) => kind !== 'single' || Number.isNaN(Date.parse(day)))).toEqual([]);
});

test('scenarios with nothing to vary are an open risk', async () => {
  const files = migration({
    fields: { code: { v1: { path: 'code', values: { a: 'A' } }, v2: { path: 'id', values: { a: 'A' } } } },
    payloads: { v1: { code: 'A' } },
    expect: { code: 'A' },
    v1: '(p) => ({ code: p.code })',
    v2: '(p) => ({ code: p.id })',
  });
  expect(codes((await fuzz(files)).risks)).toEqual(['little-variety', 'little-variety']);
});

/** Text that only a back-reference can describe, which no generator here can write. */
const ECHO = { type: 'string', pattern: '^(?=.*7)(?=(.{9})-\\1$)(?!.*[a-z])' };

test('a schema that only its scenarios satisfy is still fuzzed, from them', async () => {
  const answer = await fuzz(
    fare(({ files }) => {
      for (const version of ['v1', 'v2']) files[`${version}.schema.json`].properties.route = ECHO;
      files['old.json'].route = files['new.json'].route = 'ROUTE-707-ROUTE-707';
      files['up.mjs'] = upgradeBy('Math.trunc(cost * 100)');
    }),
  );
  expect([cellOf(answer, 'v2', 'v1').runs, found(answer)]).toEqual([200, ['till@v2 on v1: valid wrong']]);
});

test('a small budget is not taken for a lack of variety', async () => {
  const { findings, risks } = await fuzz(schemaless(), { runs: 10 });
  expect([findings, risks]).toEqual([[], []]);
});

test('a reading that no home build confirms is not blamed on an expect', async () => {
  const files = fare(({ matrix, files, builds }) => {
    delete builds.v1;
    files['v1.schema.json'].required = ['route'];
    files['up.mjs'] =
      "export default ({ cost = 1, route }) => ({ route, cost_minor: Math.round(cost * 100), currency: 'USD' });";
    delete matrix.adapters.down;
  });
  const unconfirmed = examplesOf(await fuzz(files)).filter(({ fixture }) => fixture === 'valid');
  expect(unconfirmed.map(({ problem }) => [problem.code, problem.hint])).toEqual([
    ['no-reference', expect.stringMatching(/^Add or mend a build written for this version/)],
  ]);
});

test('a schema that nothing satisfies is never a pass', async () => {
  const files = fare(({ matrix, files }) => {
    files['v1.schema.json'] = record({ cost: { type: 'number', minimum: 5, maximum: 4 } });
    files['new.json'].currency = 'EUR';
    files['till-v2.mjs'] =
      'export default (fare) => ({ due: fare.cost_minor == null ? null : Number(fare.cost_minor) });';
    matrix.scenarios.ride = { payloads: { v2: 'new.json' }, expect: { till: { due: 1250 } } };
  });
  const answer = await fuzz(files);
  expect(cellOf(answer, 'v1', 'v1')).toMatchObject({ runs: 0, holds: false });
  expect(codes(answer.findings)).toContain('too-few');
  expect(codes(answer.risks)).toContain('schema-unsatisfied');
});

test('one cause is one counterexample, shrunk to what the failure needs', async () => {
  const answer = await fuzz(
    fare(({ files }) => (files['up.mjs'] = upgradeBy('Math.round(Math.min(cost, 640) * 100)'))),
  );
  const [example, ...others] = examplesOf(answer);
  expect(others).toEqual([]);
  expect(example).toMatchObject({
    payload: { route: '', cost: 641 },
    expected: { due: { amount: 641 } },
    actual: { due: { amount: 640 } },
    count: cellOf(answer, 'v2', 'v1').outcomes.wrong,
  });
});

test('two causes in one cell are two counterexamples', async () => {
  const files = migration({
    fields: { n: { v1: 'n', v2: 'm' } },
    payloads: { v1: { n: 6 } },
    expect: { a: 6 },
    v1: `(p) => ({ a: must(p.n, 'number'), b: p.n })`,
    v2: `(p) => ({ a: must(p.m, 'number') || 1, b: Math.min(p.m, 99) })`,
  });
  const { counterexamples } = cellOf(await fuzz(files), 'v2', 'v1');
  expect(counterexamples.map(({ payload }) => payload.n).sort()).toEqual([0, 100]);
});

test('a seed decides the payloads, and the edges never crowd out the random ones', { tags: 'slow' }, async () => {
  const keys = Array.from({ length: 50 }, (_, i) => `k${i}`);
  const schema = record({
    n: { type: 'integer' },
    ...Object.fromEntries(keys.map((key) => [key, { type: 'integer' }])),
  });
  const odd = { expect: { n: 6 }, v1: `(p) => (p.n % 2 ? { unresolved: 'odd' } : { n: must(p.n, 'number') })` };
  const files = single({ odd }, { 's.json': { ...schema, required: ['n'] } });
  files['matrix.yaml'].versions.v1.schema = 's.json';
  const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => fuzz(files, { seed, runs: undefined })));
  expect(again).toEqual(first);
  expect(first.cells[0].runs).toBeGreaterThan(2000);
  expect(other.cells[0].outcomes).not.toEqual(first.cells[0].outcomes);
});
