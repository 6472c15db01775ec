// @module-tag slow

import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, lacks, ROOT } from './support/folder.js';
import { failing } from './support/projects.js';
import { runIn, stopped } from './support/run.js';

function copyOf(name) {
  const copy = folder();
  cpSync(join(ROOT, 'examples', name), copy.dir, { recursive: true });
  return copy;
}

/** Runs each command of the README, which must exit as it says there, and gives the answers by command. */
async function followReadme(copy) {
  const lines = [...copy.read('README.md').matchAll(/^npx fourcell (.+?)(?: # exit (\d))?$/gm)];
  const answers = await Promise.all(lines.map(([, args, code = 0]) => copy.answer(Number(code), args.split(' '))));
  return Object.fromEntries(answers.map((answer) => [answer.command, answer]));
}

function edit(copy, file, from, to) {
  expect(copy.read(file)).toContain(from);
  return copy.write({ [file]: copy.read(file).replaceAll(from, to) });
}

const gridOf = ({ cells }) =>
  cells.map((c) => `${c.build} on ${c.version}: ${c.claim} ${c.holds ? 'holds' : 'fails'}, bare ${c.bare}`);
const bareReasons = ({ cells }) => cells.flatMap(({ bareReason }) => bareReason ?? []);
const codesOf = (risks) => risks.map(({ code }) => code);
const blockers = ({ conditions }) => conditions.filter(({ status }) => status === 'failed').map(({ id }) => id);

test.skipIf(lacks('jq'))('jq-cron (needs jq)', async () => {
  const { run, gate } = await followReadme(copyOf('jq-cron'));
  expect(gridOf(run)).toEqual([
    'digest@v1 on v1: direct holds, bare preserved',
    'digest@v1 on v2: dual-field holds, bare wrong',
    'digest@v2 on v1: direct holds, bare preserved',
    'digest@v2 on v2: direct holds, bare preserved',
  ]);
  expect(bareReasons(run)).toEqual([expect.stringContaining('"db-2: null"')]);
  expect(codesOf(run.risks)).toEqual(['waived', 'wrong-not-required']);
  expect(blockers(gate)).toEqual(['traffic', 'aliases']);
});

test.skipIf(lacks('python3'))('python-consumer (needs Python)', async () => {
  const copy = copyOf('python-consumer');
  const { run } = await followReadme(copy);
  expect(gridOf(run)).toEqual([
    'tracker@v1 on v1: direct holds, bare preserved',
    'tracker@v1 on v2: adapter holds, bare rejected',
    'tracker@v2 on v1: adapter holds, bare rejected',
    'tracker@v2 on v2: direct holds, bare preserved',
  ]);
  expect(run.risks).toEqual([]);

  const local = await runIn(edit(copy, 'tracker.py', '.astimezone(timezone.utc)', ''));
  expect(local.cells.map(({ holds }) => holds)).toEqual([true, true, true, false]);
  expect(local.findings[0].message).toContain('due as "2026-03-05", not "2026-03-04"');
});

test('stripe-webhook', async () => {
  const copy = copyOf('stripe-webhook');
  symlinkSync(join(ROOT, 'node_modules'), copy.path('node_modules'), 'junction');
  const { run } = await followReadme(copy);
  expect(gridOf(run)).toEqual([
    'billing@v1 on v1: direct holds, bare preserved',
    'billing@v1 on v2: direct fails, bare wrong',
  ]);
  const { expected, actual } = run.cells[1].checks.find(({ fixture }) => fixture === 'base');
  expect([expected, actual].map(({ result, calls }) => [result.status, calls[0].body.tax])).toEqual([
    [200, 1000],
    [200, 0],
  ]);
});

test('same-key-unit', async () => {
  const copy = copyOf('same-key-unit');
  const { diff, run } = await followReadme(copy);
  expect([diff.oldReadsNew.verdict, diff.newReadsOld.verdict]).toEqual(['identical', 'identical']);
  expect(gridOf(run)).toEqual([
    'worker@v1 on v1: direct holds, bare preserved',
    'worker@v1 on v2: adapter holds, bare wrong',
    'worker@v2 on v1: adapter holds, bare wrong',
    'worker@v2 on v2: direct holds, bare preserved',
  ]);
  expect(run.risks).toEqual([]);
  expect(failing(await runIn(edit(copy, 'matrix.yaml', ': adapter }', ': direct }')))).toEqual([
    'v1 on v2: base wrong',
    'v1 on v2: extra wrong',
    'v2 on v1: base wrong',
    'v2 on v1: extra wrong',
  ]);
});

const LOCK_GRID = [
  'audit@v1 on v1: direct holds, bare preserved',
  'audit@v1 on v2: dual-field holds, bare wrong',
  'audit@v1 on v3: cutover holds, bare wrong',
  'audit@v3 on v1: reject holds, bare rejected',
  'audit@v3 on v2: direct holds, bare preserved',
  'audit@v3 on v3: direct holds, bare preserved',
];

test('package-lock', async () => {
  const { run, gate, init } = await followReadme(copyOf('package-lock'));
  expect(gridOf(run)).toEqual(LOCK_GRID);
  expect(codesOf(run.risks)).toEqual([...Array(4).fill('wrong-not-required'), ...Array(3).fill('no-remove-in')]);
  expect(blockers(gate)).toEqual(['traffic']);
  expect(init.fields.map(({ name }) => name)).toEqual(['integrity', 'shout_integrity', 'dev']);

  // The v1 build is still in service on v2, so it has a say in the step to v3.
  expect(run.plan.steps.map(({ order }) => order)).toEqual(['producer-first', 'consumers-first']);
  // Two hashes that differ only at the end are shown from there.
  expect(run.risks[1].message).toMatch(/hash as ("…\S+"), not (?!\1)("…\S+") when \S+ \(\1\) and \S+ \(\2\) disagree$/);
});

test('package-lock, with the lockfiles that the installed npm writes', async () => {
  const copy = copyOf('package-lock').write({ 'lockfiles/v1.json': '', 'lockfiles/v3.json': '' });
  execFileSync(process.execPath, ['write-lockfiles.mjs'], { cwd: copy.dir });
  expect(gridOf(await runIn(copy))).toEqual(LOCK_GRID);
});

test('package-lock, with a * for keys that change, says what to do', async () => {
  const copy = edit(copyOf('package-lock'), 'matrix.yaml', 'packages[node_modules/*]', 'packages.*');
  const { message } = await stopped(runIn(copy));
  expect(message).toContain('A * pairs equal keys');
});
