import { readdirSync } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startProgress } from '../../src/ui/cli/call.js';
import { folder, jsonLines } from '../support/folder.js';
import { fare, moduleOf } from '../support/projects.js';

const traced = (change = (_) => {}) =>
  fare((project) => {
    const body = { route: 'A7', cost: 12.5 };
    project.files['log.jsonl'] = jsonLines(['till@v1', 'ledger@v1'].map((client) => ({ client, body })));
    project.matrix.traces = { log: { files: 'log.jsonl', payloadPath: 'body', consumerPath: 'client' } };
    change(project);
  });
const GATE = ['gate', '--to', 'v2', '--runs', '5', '--as-of', '2026-12-01'];

it.each([
  [['run']],
  [['impact']],
  [['replay', '--receipts', 'all']],
  [GATE],
  [['diff', 'v1.schema.json', 'v2.schema.json']],
  [['verify', '--as', 'v1', 'old.json']],
  [['spike', '--minutes', '0.001']],
])('%j replaces its own reports, and no other file of the same name', { tags: 'slow' }, async (args) => {
  // A spike needs a matrix that fails.
  const place = folder(traced(({ builds }) => (builds.v1.handles.v2 = 'direct')));
  await place.exec(['lock']);
  const run = async (...more) => (await place.exec([...args, '--out', 'out', ...more])).code;
  expect([await run(), await run()].filter((code) => code > 1)).toEqual([]);
  const names = readdirSync(place.path('out'));
  expect(names).not.toEqual([]);
  for (const name of names) {
    place.write({ [`out/${name}`]: '## Mine\n' });
    expect([await run(), await run('--dry-run'), place.read(`out/${name}`)]).toEqual([5, 5, '## Mine\n']);
    place.write({ [`out/${name}`]: '' });
  }
});

it('replaces the reports of the first release, with any line endings', async () => {
  const suite = 'tests="1" failures="0" errors="0" skipped="0">';
  const place = folder({
    ...fare(),
    'out/matrix.md': '## ✓ Holds: x\r\n\r\nAll 4 cells hold. This covers only the consumers and payloads tested.\r\n',
    'out/matrix.junit.xml': `<?xml version="1.0"?>\n<testsuites name="x" ${suite}\n  <testsuite name="y" ${suite}\n`,
  });
  await place.answer(0, ['run', '--out', 'out']);
  expect(place.read('out/matrix.md')).toContain('fare');
});

it('keeps an input, even one that it wrote itself', async () => {
  const place = folder(traced());
  await place.answer(0, ['replay', '--out', 'out']);
  const before = place.read('out/replay.json');
  await place.failure(5, ['merge', 'out/replay.json', '--out', 'out']);
  expect(place.read('out/replay.json')).toBe(before);
});

it.each([
  [3, { 'up.mjs': 'export default (' }],
  [2, { 'matrix.yaml': 'not: valid' }],
  [5, { 'out/matrix.md': 'Mine' }],
])('leaves no old verdict when it stops with exit %i', async (code, files) => {
  const place = folder(fare());
  await place.answer(0, ['run', '--out', 'out']);
  await place.write(files).failure(code, ['run', '--out', 'out']);
  expect(readdirSync(place.path('out'))).toEqual(code === 5 ? ['matrix.md'] : []);
});

const twoConsumers = () =>
  traced(({ matrix, files }) => {
    files['ledger.mjs'] = moduleOf('({ cost }) => ({ cost: cost ?? 0 })');
    matrix.consumers.ledger = { builds: { v1: { module: 'ledger.mjs', handles: { v2: 'direct' } } } };
    matrix.scenarios.ride.expect.ledger = { cost: 12.5 };
    matrix.waivers = [{ build: ['ledger@v1', 'till@v1'], fixture: 'null', reason: 'Shipped' }];
  });

it.each([[['run']], [['fuzz', '--runs', '5']], [['replay']], [['impact']]])('%j tests one consumer', async (args) => {
  const place = folder(twoConsumers());
  const { cells, consumersLeftOut } = await place.answer(0, [...args, '--consumer', 'till']);
  expect([...new Set(cells.map(({ build }) => build.split('@')[0])), consumersLeftOut]).toEqual(['till', ['ledger']]);
  expect((await place.failure(2, [...args, '--consumer', 'tll'])).hint).toBe('Did you mean till?');
});

it('says which consumers a replay left out, and never takes it for a whole one', async () => {
  const place = folder(twoConsumers());
  const { traffic } = await place.answer(0, ['replay', '--consumer', 'till', '--out', 'out']);
  expect(traffic.map(({ label }) => label)).toEqual(['till@v1']);
  for (const kind of ['md', 'html']) expect(place.read(`out/replay.${kind}`)).toContain('untested: ledger.');
  for (const args of [['merge'], [...GATE, '--replayed']]) {
    expect((await place.failure(2, [...args, 'out/replay.json'])).error).toContain('only some consumers');
  }
});

it('prints a line of progress every ten seconds when stderr is no terminal', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines = [];
  const progress = startProgress('gate', { io: { stderr: {} }, flags: {}, note: (line) => lines.push(line) });
  progress.update(0.5, '5 of 10 payloads');
  vi.advanceTimersByTime(25_000);
  progress.stop();
  vi.advanceTimersByTime(25_000);
  expect(lines).toEqual(['gate has run for 10s: 5 of 10 payloads', 'gate has run for 20s']);
});
