// Whatever `init` writes, `run` accepts, and that first run fails only if the upgrade breaks the code.

import { expect, test } from 'vitest';
import { folder, fourcell } from '../support/folder.js';

const INIT = ['init', 'old.json', 'new.json', '--module'];
const withApp = (old, next, body) =>
  folder({
    'old.json': JSON.stringify(old),
    'new.json': JSON.stringify(next),
    'app.mjs': `export default ${body};`,
  });
const OLD = { ref: 'R-7', weight: 1.75 };
const NEW = { ref: 'R-7', weight_g: 1750 };
const LONG_KEY = 'k: #'.repeat(300);

/** Each: the two samples, the code, and the paths that break it. */
const CASES = {
  'a sample that is one string': ['queued', 'QUEUED', '(state) => state === "queued"', ['$']],
  'a reading with a random id and the time': [
    OLD,
    NEW,
    '(p) => ({ id: crypto.randomUUID(), at: Date.now(), kg: p.weight ?? null })',
    ['weight'],
  ],
  'a key that needs quotes, and is too long for a line of YAML': [
    OLD,
    NEW,
    `(p) => ({ '${LONG_KEY}': p.ref ?? null })`,
    [],
  ],
  'fixed code that reads the new keys of another record': [
    { ref: 'R-7', city: 'Oslo' },
    { ref: 'R-9', city: 'Lima', layout: 2, to: { name: 'Cusco' } },
    '(p) => ({ city: (p.layout && p.to ? p.to.name : p.city) ?? null })',
    [],
  ],
  'fixed code for JSON that is no longer in a string': [
    { ref: 'R-7', options: '{"size":"L","count":3}' },
    { ref: 'R-9', options: { size: 'S', count: 8 } },
    '({ options }) => String(new URLSearchParams(typeof options === "string" ? JSON.parse(options) : options))',
    [],
  ],
};

test.each(Object.entries(CASES))('%s', async (_, [old, next, body, breaks]) => {
  const project = withApp(old, next, body);
  expect((await project.answer(0, [...INIT, 'app.mjs'])).breaks).toEqual(breaks);
  await project.answer(breaks.length > 0 ? 1 : 0, ['run']);
});

test('a package is named by its file if the matrix file is where its name finds nothing', async () => {
  const project = folder({
    'old.json': OLD,
    'new.json': NEW,
    'app/node_modules/scales/package.json': { name: 'scales', main: 'main.js' },
    'app/node_modules/scales/main.js': 'module.exports = (p) => ({ kg: p.weight ?? null });',
  });
  const args = ['init', '../old.json', '../new.json', '--module', 'scales', '--config', '../matrix.yaml'];
  expect((await fourcell(project.path('app'), args)).code).toBe(0);
  expect(project.read('matrix.yaml')).toContain('module: app/node_modules/scales/main.js');
  await project.answer(1, ['run']);
});

test('a misreading that only shows in a part that follows the clock is an error, and not a passing project', async () => {
  const project = withApp(OLD, NEW, '(p) => ({ ref: p.ref, due: Date.now() + (p.weight ?? 0) * 1e6 })');
  expect((await project.failure(2, [...INIT, 'app.mjs'])).error).toMatch(/weight breaks the code only at due/);
  expect(project.has('matrix.yaml')).toBe(false);
});
