import { expect, test } from 'vitest';
import * as library from '../src/index.js';
import { folder, jsonLines } from './support/folder.js';
import { failing, fare, moduleOf, record } from './support/projects.js';
import { stopped } from './support/run.js';

// The exported types are compiled against the installed package in package.test.ts.

const { createAdapter, diffSchemas, fuzzMatrix, gateCutover, loadMatrix, replayTraces, runMatrix } = library;

const load = (files) => loadMatrix(folder(files).path('matrix.yaml'));

test('the package exports these and no more', () => {
  expect(Object.keys(library).sort()).toEqual([
    'FourcellError',
    'createAdapter',
    'diffSchemas',
    'findImpact',
    'fuzzMatrix',
    'gateCutover',
    'loadMatrix',
    'replayTraces',
    'runMatrix',
  ]);
});

test("each function resolves to its command's answer", async () => {
  const place = folder(
    fare(({ matrix, files }) => {
      matrix.traces = { rides: { files: 'rides.jsonl' } };
      files['rides.jsonl'] = jsonLines([files['old.json'], files['new.json']]);
    }),
  );
  const project = await loadMatrix(place.path('matrix.yaml'));
  expect(project).toEqual({ name: 'fare', versions: ['v1', 'v2'], warnings: [] });
  const asOf = '2027-01-01';
  const calls = {
    run: () => runMatrix(project),
    'fuzz --runs 30 --seed 4': () => fuzzMatrix(project, { runs: 30, seed: 4 }),
    replay: () => replayTraces(project, { asOf }),
    'gate --to v2 --skip drift': () => gateCutover(project, { to: 'v2', skip: ['drift'], asOf }),
  };
  for (const [line, call] of Object.entries(calls)) {
    const [answer, { stdout }] = await Promise.all([
      call(),
      place.exec([...line.split(' '), '--json', '--as-of', asOf]),
    ]);
    expect(answer, line).toStrictEqual(JSON.parse(stdout));
  }
});

test('diffSchemas takes schemas as values', async () => {
  const { ok, oldReadsNew, newReadsOld } = await diffSchemas(record({ n: { type: 'integer' } }), record({ n: {} }));
  expect([ok, oldReadsNew.verdict, newReadsOld.verdict]).toEqual([false, 'breaks', 'no-break-found']);
});

test('a finding is an answer, and what a build prints goes to onOutput', async () => {
  const source = `(fare) => (console.log('hello'), { due: { amount: fare.cost ?? 0, currency: 'USD' } })`;
  const project = await load(fare(({ files }) => (files['till-v1.mjs'] = moduleOf(source))));
  const lines = new Set();
  const answer = await runMatrix(project, { onOutput: (line) => lines.add(line) });
  expect([answer.ok, failing(answer)]).toEqual([false, ['v1 on v1: missing wrong', 'v1 on v1: null wrong']]);
  expect([...lines]).toEqual(['hello']);
});

test('a signal ends a run, which then rejects with its reason', async () => {
  const source = `() => (console.log('started'), new Promise(() => setInterval(() => {}, 1000)))`;
  const project = await load(fare(({ files }) => (files['till-v1.mjs'] = moduleOf(source))));
  const control = new AbortController();
  const reason = new Error('enough');
  const running = runMatrix(project, { signal: control.signal, onOutput: () => control.abort(reason) });
  await expect(running).rejects.toBe(reason);
  await expect(runMatrix(project, { signal: control.signal })).rejects.toBe(reason);
});

test('in an answer, a number that a double would round keeps its text', async () => {
  const project = await load(
    fare(({ files }) => {
      files['old.json'] = '{"route":"A7","cost":12.50,"id":9007199254740993}';
    }),
  );
  const answer = await runMatrix(project);
  expect(answer.cells[0].checks[0].payload).toEqual({ route: 'A7', cost: 12.5, id: { text: '9007199254740993' } });
});

test.each([
  ['a file that is not there', () => loadMatrix('no/matrix.yaml'), 4, 'no/matrix.yaml does not exist'],
  ['a file name for a project', () => runMatrix('matrix.yaml'), 2, 'this is not a loaded project'],
  ['an unknown version', async (p) => createAdapter(p, 'v1', 'v3'), 2, 'there is no version named v3'],
  ['a gate with no version', (p) => gateCutover(p), 2, 'gate needs the version to cut over to'],
  ['no runs', (p) => fuzzMatrix(p, { runs: 0 }), 2, expect.stringContaining('runs')],
  ['runs that are no number', (p) => fuzzMatrix(p, { runs: Number.NaN }), 2, expect.stringContaining('runs')],
  ['a date that is none', (p) => runMatrix(p, { asOf: 'soon' }), 2, expect.stringContaining('soon')],
  ['an invalid Date', (p) => runMatrix(p, { asOf: new Date('soon') }), 2, expect.stringContaining('Invalid Date')],
  ['nothing to replay', (p) => replayTraces(p), 2, expect.stringMatching(/trace|replay/)],
])('%s is a FourcellError', async (_, call, exit, message) => {
  expect(await stopped(call(await load(fare())))).toMatchObject({ exit, message });
});

test('loadMatrix takes a URL', async () => {
  expect((await loadMatrix(new URL('../matrix.yaml', import.meta.url))).name).toBe('quote');
});

test('createAdapter converts exactly, leaves its input alone, and never guesses', async () => {
  const project = await load(fare());
  const [up, down] = [createAdapter(project, 'v1', 'v2'), createAdapter(project, 'v2', 'v1')];
  const old = Object.freeze({ route: 'A7', cost: 0.29, id: 2n ** 63n });
  expect(up(old)).toStrictEqual({ route: 'A7', cost_minor: 29, currency: 'USD', id: 2n ** 63n });
  expect(down(up(old))).toStrictEqual(old);
  const refused = [
    up({ route: 'A7' }),
    up({ route: 'A7', cost: 0.005 }),
    up({ route: 'A7', cost: Number.NaN }),
    up(undefined),
    down({ route: 'A7', cost_minor: 29, currency: 'EUR' }),
    down({ route: 'A7', cost_minor: 29, currency: 'USD', cost: 1 }),
  ];
  expect(refused).toEqual(Array(6).fill({ unresolved: expect.stringContaining('cost') }));
});

test('createAdapter rounds only where the matrix declares it, and reports the loss', async () => {
  const lossy = ({ matrix }) => (matrix.adapters.up = { from: 'v1', to: 'v2', builtin: true, lossy: 'whole cents' });
  const notes = [];
  const up = createAdapter(await load(fare(lossy)), 'v1', 'v2');
  expect(up({ route: 'A7', cost: 0.125 }, { lossy: (note) => notes.push(note) }).cost_minor).toBe(12);
  expect(notes).toEqual(['cost: 0.125 is rounded to 12 (whole cents)']);
  expect([{ route: 'A7', cost: 0.125 }].map(up)).toEqual([{ route: 'A7', cost_minor: 12, currency: 'USD' }]);
});
