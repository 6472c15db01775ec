import { expect, it } from 'vitest';
import { loaderFor } from '../../src/runners/load-export.js';
import { folder } from '../support/folder.js';
import { stopped } from '../support/run.js';

const COUNTER = `export const seen: number[] = [];
export const limit = 0;
export const ledger = { size: 3, count() { return this.size; } };
export default (n: number) => seen.push(n);`;

it('gives exports of any kind from one instance of a file, and another instance to a loader with its own', async () => {
  const { dir } = folder({ 'app.ts': COUNTER });
  const setting = { name: 'app@v1', dir, temporary: true, timeoutMs: 1, guard: { load: (_, __, work) => work() } };
  const [loader, apart] = [loaderFor(setting), loaderFor(setting, {})];
  const at = (...member) => ({ file: 'app.ts', member });
  (await loader.function(at()))(6);
  expect([await loader.value(at('seen')), await apart.value(at('seen'))]).toEqual([[6], []]);
  expect([await loader.value(at('limit')), (await loader.value(at('ledger', 'count')))()]).toEqual([0, 3]);
  expect(await stopped(loader.value(at('sen')))).toEqual({
    exit: 3,
    message: 'app@v1: app.ts has no export named sen',
    hint: expect.stringContaining('seen'),
  });
});
