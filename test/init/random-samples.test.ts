// @module-tag slow

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { initProject } from '../../src/commands/init/init.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { runIn } from '../support/run.js';

const KEYS = [
  'id',
  'price',
  'price_cents',
  'currency',
  'wait_ms',
  'at',
  'rate_pct',
  'a.b',
  '',
  '*',
  '__proto__',
  'length',
];
const key = fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...KEYS) }, fc.string({ unit: 'binary', maxLength: 4 }));
const scalar = fc.oneof(
  fc.constantFrom(null, true, false, 0, 1, '', 'USD', 'jpy', '007', '12.50', '2026-01-01T00:00:00Z', 1767225600, 1e21),
  fc.integer({ min: -500, max: 5000 }).map((n) => n / 100),
  fc.string({ unit: 'binary', maxLength: 6 }),
);
const record = (value) => fc.array(fc.tuple(key, value), { minLength: 1, maxLength: 4 }).map(Object.fromEntries);
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    { weight: 3, arbitrary: scalar },
    record(tie('tree')),
    fc.array(tie('tree'), { maxLength: 3 }),
    fc.array(fc.record({ id: tie('tree'), price: scalar }, { requiredKeys: [], noNullPrototype: true }), {
      maxLength: 3,
    }),
  ),
}));

/** The sample after a migration. What happens to a key depends on its name alone, so a list's items change alike. */
function migrated(value, plan, change = 0) {
  if (Array.isArray(value)) return value.map((item) => migrated(item, plan, change));
  if (typeof value === 'number') return [value, Math.round(value * 100), String(value), value * 1000][change % 4];
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).flatMap(([name, child]) => {
    const [action, to] = plan[Math.max(0, KEYS.indexOf(name)) % plan.length];
    const next = migrated(child, plan, action);
    return action === 9 ? [] : [action < 3 ? [name, next] : action < 8 ? [to, next] : [to, { [name]: next }]];
  });
  return Object.fromEntries(entries);
}

const sample = fc.oneof(record(tree), fc.array(record(tree), { minLength: 1, maxLength: 2 }));
const plan = fc.array(fc.tuple(fc.nat(9), key), { minLength: 3, maxLength: 12 });
const pair = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(sample, plan).map(([old, steps]) => [old, migrated(old, steps)]) },
  fc.tuple(tree, tree),
);

/** Undefined if a sample holds nothing, which is the only reason that init may give for not drafting. */
async function draft(project, [old, next]) {
  project.write({ 'old.json': JSON.stringify(old), 'new.json': JSON.stringify(next) });
  try {
    return await initProject(project.path('matrix.yaml'), [project.path('old.json'), project.path('new.json')], {});
  } catch (error) {
    expect(error.message).toMatch(/holds no value to read$/);
  }
}

test('the project drafted from any two samples loads', async () => {
  const loads = async (samples) => {
    const project = folder();
    const answer = await draft(project, samples);
    fc.pre(answer !== undefined);
    const { fields } = loadProject(project.path('matrix.yaml'));
    expect(fields.map(({ name }) => name)).toEqual(answer.fields.map(({ name }) => name));
  };
  await fc.assert(fc.asyncProperty(pair, loads), { seed: 11, numRuns: 100 });
});

test('a drafted project with fields holds', async () => {
  const holds = async (samples) => {
    const project = folder();
    fc.pre((await draft(project, samples))?.fields.length > 0);
    const { ok, findings } = await runIn(project);
    expect([ok, findings]).toEqual([true, []]);
  };
  await fc.assert(fc.asyncProperty(pair, holds), { seed: 12, numRuns: 5, endOnFailure: true });
});
