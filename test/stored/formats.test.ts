// The folder holds one of each kind of file that users store, as written in format 1. It is never to be written again:
// every later release must open it as it is. The model's answers in it are scripted.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { gateProject } from '../../src/commands/gate/gate.js';
import { checkLock } from '../../src/commands/lock/lock.js';
import { mergeShards } from '../../src/commands/replay/merge.js';
import { runProject } from '../../src/commands/run/run.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';

const at = (name) => join(import.meta.dirname, 'fixtures/format-1', name);
const project = loadProject(at('matrix.yaml'));

it('opens the matrix file and its lock', () => {
  expect(checkLock(project)).toMatchObject({ ok: true, changed: [] });
});

it('judges the recordings and the saved counterexample', async () => {
  const { cells, risks } = await runProject(project);
  const checks = cells.flatMap((cell) => cell.checks);
  const failed = checks.filter(({ ok, required }) => required && !ok);
  expect(failed).toMatchObject([{ scenario: expect.stringMatching(/^found\//), outcome: 'wrong' }]);
  expect(new Set(checks.flatMap(({ model }) => model?.samples ?? []))).toEqual(new Set([1]));
  expect(risks.filter(({ code }) => /recording|counterexample|unverified/.test(code))).toEqual([]);
});

it('merges the shards, and gates on their sum', async () => {
  const merged = mergeShards([at('shard-1.json'), at('shard-2.json')], 0);
  expect(merged.cells.find(({ build, version }) => build === 'till@v2' && version === 'v1').outcomes).toMatchObject({
    preserved: 1,
    wrong: 1,
  });
  const replayed = folder({ 'merged.json': merged }).path('merged.json');
  const { evidence } = await gateProject(project, { to: 'v2', skip: ['drift'], replayed });
  expect(evidence.replay.traffic.map(({ build, lastSeen }) => [build, lastSeen])).toEqual([
    ['till@v1', '2030-03-01T09:00:00.000Z'],
    ['till@v2', '2030-03-02T09:00:00.000Z'],
  ]);
});
