// @module-tag slow

import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, ROOT } from './support/folder.js';
import { fare, moduleOf } from './support/projects.js';

const FALLS_BACK = moduleOf(`(fare) => ({ due: { amount: fare.cost ?? 0, currency: 'USD' } })`);
const waiver = { build: 'till@v1', fixture: ['missing', 'null'], reason: 'Shipped.', until: '2030-01-01' };

const withWaiver = ({ matrix, files }) => {
  files['till-v1.mjs'] = FALLS_BACK;
  matrix.waivers = [waiver];
};

/** Each project, and the options that it is tested with. */
const PROJECTS = {
  holds: [fare()],
  wrong: [fare(({ files }) => (files['till-v1.mjs'] = FALLS_BACK))],
  waived: [fare(withWaiver), { asOf: '2029-01-01' }],
  expired: [fare(withWaiver), { asOf: '2031-01-01' }],
  stale: [fare(({ matrix }) => (matrix.waivers = [waiver])), { asOf: '2029-01-01' }],
  undeclared: [fare(({ builds }) => delete builds.v1.handles)],
  untested: [
    fare(({ matrix, files, builds }) => {
      files['new.json'].currency = 'EUR';
      files['till-v2.mjs'] = files['till-v2.mjs'].replaceAll('USD', 'EUR');
      matrix.scenarios.ride = { payloads: { v2: 'new.json' }, expect: { till: { due: '12.50 EUR' } } };
      delete builds.v1;
    }),
  ],
  producer: [fare(({ matrix }) => (matrix.producers = { api: { command: ['node', '-p', '"{}"'], emits: 'v2' } }))],
  invalid: [fare(({ builds }) => (builds.v1.handles = { v3: 'adapter' }))],
};

/** Runs vitest itself on all the projects, with the package copied in as an install would have it. */
function runVitest() {
  const scratch = folder({ 'package.json': { type: 'module' } });
  for (const part of ['package.json', 'dist']) {
    cpSync(join(ROOT, part), scratch.path(`node_modules/fourcell/${part}`), { recursive: true });
  }
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((entry) => !entry.startsWith('.'))) {
    symlinkSync(join(ROOT, 'node_modules', name), scratch.path(`node_modules/${name}`), 'junction');
  }
  const suites = Object.entries(PROJECTS).map(([name, [files, options = {}]]) => {
    scratch.write(Object.fromEntries(Object.entries(files).map(([file, content]) => [`${name}/${file}`, content])));
    const file = name === 'holds' ? "new URL('holds/matrix.yaml', import.meta.url)" : `'${name}/matrix.yaml'`;
    return `describe('${name}', () => testMatrix(${file}, ${JSON.stringify(options)}));`;
  });
  const imports = "import { describe } from 'vitest';\nimport { testMatrix } from 'fourcell/vitest';";
  scratch.write({ 'all.test.js': [imports, ...suites, "await testMatrix('holds/matrix.yaml');"].join('\n') });
  const args = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--reporter=json', '--outputFile=result.json'];
  const env = { ...process.env, TMPDIR: folder().dir };
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: scratch.dir, env, encoding: 'utf8' });
  expect(status, stderr).toBe(1);
  return { scratch, results: JSON.parse(scratch.read('result.json')).testResults[0].assertionResults };
}

test('testMatrix registers every required check, and fails whenever run does', async () => {
  const { scratch, results } = runVitest();
  const under = (name) => results.filter(({ ancestorTitles }) => ancestorTitles[0] === name);
  const notPassed = (name) =>
    under(name).flatMap(({ status, title }) => (status === 'passed' ? [] : `${status}: ${title}`));

  const { cells } = await scratch.answer(0, ['run', '--config', 'holds/matrix.yaml']);
  const titles = under('fare').map(({ title }) => title);
  expect(new Set(titles).size).toBe(cells.flatMap(({ checks }) => checks).filter(({ required }) => required).length);
  expect(titles).toContain('till@v1 on v2, ride: conflict cost (cost_minor changed)');
  expect(under('holds').map(({ title }) => title)).toEqual(titles);

  const fallbacks = ['till@v1 on v1, ride: missing cost', 'till@v1 on v1, ride: null cost'];
  expect(Object.fromEntries(Object.keys(PROJECTS).map((name) => [name, notPassed(name)]))).toEqual({
    holds: [],
    wrong: fallbacks.map((title) => `failed: ${title}`),
    waived: fallbacks.map((title) => `skipped: ${title} [waived]`),
    expired: fallbacks.map((title) => `failed: ${title}`),
    stale: [expect.stringMatching(/^failed: matrix, line \d+: stale-waiver$/)],
    undeclared: ['failed: matrix, till@v1 on v2: undeclared'],
    untested: ['failed: matrix, till@v2 on v1: untested'],
    producer: ['failed: producer api emits v2'],
    invalid: ['failed: the matrix can be run'],
  });

  const failureOf = (name) => under(name).find(({ status }) => status === 'failed').failureMessages[0];
  expect(failureOf('wrong').split('\n')).toEqual([
    'Error: till@v1 read due as 0 USD, not 12.5 USD when `cost` is missing',
    expect.stringMatching(/^Refuse instead/),
    'payload: {"route":"A7"}',
    'expected: a refusal, or null for what it cannot know',
    'actual: {"due":{"amount":0,"currency":"USD"}}',
    'To accept it instead, add under waivers:',
    '  - { build: till@v1, version: v1, fixture: missing, field: cost, outcome: wrong, cause: "invented: changed", path: due.amount, reason: WHY }',
    expect.stringMatching(/^Rerun: fourcell run --check /),
    expect.stringMatching(/^ {4}at .*matrix.yaml:\d+:1$/),
  ]);
  expect(failureOf('invalid')).toMatch(/^Error: invalid\/matrix.yaml:\d+:\d+: there is no version named v3\n\w/);
});
