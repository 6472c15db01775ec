// @module-tag slow

import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folder, fourcell, ROOT } from './support/folder.js';

const read = (...path) => readFileSync(join(...path), 'utf8');
const STALE = 'out of date: run "npm run generate"';
const START = JSON.parse(read(ROOT, 'package.json'))
  .scripts.start.split(' && ')
  .filter((step) => step.startsWith('node dist/cli.js'))
  .map((step) => step.split(' ').slice(2));

it('keeps the price at 100 USD in every cell, and shows the old sizer silently wrong when bare', async () => {
  const { ok, cells, waivers } = JSON.parse((await fourcell(ROOT, ['run', '--json'])).stdout);
  const order = { price: { amount: 100, currency: 'USD' }, quantity: 10 };
  expect(cells.map(({ build, version, bare, checks }) => [build, version, bare, checks[0].actual])).toEqual([
    ['sizer@v1', 'v1', 'preserved', order],
    ['sizer@v1', 'v2', 'wrong', order],
    ['sizer@v2', 'v1', 'unresolved', order],
    ['sizer@v2', 'v2', 'preserved', order],
  ]);
  expect([ok, waivers.map(({ status }) => status)]).toEqual([true, ['applied']]);
});

it('passes the gate, and prints what the README shows', async () => {
  const results = await Promise.all(START.map((args) => fourcell(ROOT, args)));
  expect(results.map(({ code }) => code)).toEqual([0, 0]);
  const printed = results.flatMap(({ stdout }) => stdout.split('\n'));
  const shown = /npm start\n```\s*```text\n(.*?)```/s.exec(read(ROOT, 'README.md'))[1].split('\n');
  expect(shown.filter((line) => line !== '…' && !printed.includes(line))).toEqual([]);
});

it('shows check catching a break, from an archive with no history, on a machine with no sandbox', () => {
  const archive = folder();
  for (const part of ['scripts/show-check.mjs', 'examples/mcp-server'])
    cpSync(join(ROOT, part), archive.path(part), { recursive: true });
  for (const part of ['dist', 'node_modules']) symlinkSync(join(ROOT, part), archive.path(part), 'junction');
  const env = {
    ...process.env,
    NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'test/support/no-sandbox.cjs'))}`,
    GIT_DIR: archive.path('.git'),
    GITHUB_BASE_REF: 'release',
  };
  const show = () =>
    spawnSync(process.execPath, ['scripts/show-check.mjs'], { cwd: archive.dir, env, encoding: 'utf8' });
  expect(show()).toMatchObject({ status: 0, stdout: expect.stringContaining('needsOwner as false, not true') });
  expect(readdirSync(archive.dir).sort()).toEqual(['dist', 'examples', 'node_modules', 'scripts']);

  archive.write({ 'examples/mcp-server/triage.js': 'export const triage = (result) => result.content.length;' });
  expect(show()).toMatchObject({ status: 1, stderr: expect.stringContaining('did not catch the break') });
});

it('has current reports', async () => {
  const { dir } = folder();
  await Promise.all(START.map((args) => fourcell(ROOT, [...args, '--out', dir])));
  expect(readdirSync(join(ROOT, 'reports')), STALE).toEqual(readdirSync(dir));
  expect(
    readdirSync(dir).filter((name) => read(dir, name) !== read(ROOT, 'reports', name)),
    STALE,
  ).toEqual([]);
});

it('has a current schema of the answers', () => {
  const derived = execFileSync(process.execPath, ['scripts/answer-schema.mjs'], { cwd: ROOT, encoding: 'utf8' });
  expect(derived === read(ROOT, 'json-schemas/answer.schema.json'), STALE).toBe(true);
});
