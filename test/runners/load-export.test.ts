import { expect, it } from 'vitest';
import { loadFunction, loadValue } from '../../src/runners/module.js';
import { folder } from '../support/folder.js';
import { stopped } from '../support/run.js';

const COUNTER = `export const seen: number[] = [];
export const limit = 0;
export const ledger = { size: 3, count() { return this.size; } };
export default (n: number) => seen.push(n);`;

it('gives exports of any kind from one instance of a file', async () => {
  const { dir } = folder({ 'app.ts': COUNTER });
  const setting = { name: 'app@v1', dir, temporary: true, timeoutMs: 1, guard: { load: (_, __, work) => work() } };
  const load = (entry) => loadValue(entry, setting);
  const at = (...member) => ({ file: 'app.ts', member });
  (await loadFunction(at(), setting))(6);
  expect(await load(at('seen'))).toEqual([6]);
  expect([await load(at('limit')), (await load(at('ledger', 'count')))()]).toEqual([0, 3]);
  expect(await stopped(load(at('sen')))).toEqual({
    exit: 3,
    message: 'app@v1: app.ts has no export named sen',
    hint: expect.stringContaining('seen'),
  });
  expect((await stopped(load(at('ledger', 'cuont')))).hint).toBe('Export it, or correct the name.');
});
