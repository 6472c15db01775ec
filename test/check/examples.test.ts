// @module-tag slow

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folder, lacks, ROOT } from '../support/folder.js';

/** A repository of one example, with its packages linked as `npm install` would link them. */
function commitExample(name) {
  const copy = folder();
  cpSync(join(ROOT, 'examples', name), copy.dir, { recursive: true });
  mkdirSync(copy.path('node_modules/@shop'), { recursive: true });
  for (const library of ['express', 'zod', '@modelcontextprotocol'])
    symlinkSync(join(ROOT, 'node_modules', library), copy.path(`node_modules/${library}`), 'junction');
  if (copy.has('packages')) symlinkSync(copy.path('packages/money'), copy.path('node_modules/@shop/money'), 'junction');
  copy.commit('base').git('branch', '-M', 'main');
  return copy;
}

/** Makes each edit in the README's table, which must exit as it says there. Returns the findings' messages for each. */
async function followReadme(copy) {
  const messages = [];
  for (const [, file, from, to, code] of copy
    .read('README.md')
    .matchAll(/^\| `(.+?)` +\| `(.+?)` +\| `(.+?)` +\| (\d)/gm)) {
    const original = copy.read(file);
    expect(original).toContain(from);
    const { findings } = await copy.write({ [file]: original.replace(from, to) }).answer(Number(code), ['check']);
    messages.push(findings.map(({ message }) => message));
    copy.write({ [file]: original });
  }
  return messages;
}

it.skipIf(lacks('python3'))('workspace (needs Python)', async () => {
  expect(await followReadme(commitExample('workspace'))).toEqual([
    [expect.stringMatching(/billing.*4250, not 42.5/)],
    [expect.stringMatching(/sales.*"unknown"/)],
    [],
  ]);
});

it('mcp-server', async () => {
  const copy = commitExample('mcp-server');
  const printed = execFileSync(process.execPath, ['client.js', '7'], { cwd: copy.dir, encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual({ ticket: 7, needsOwner: true });
  const [misread, refused, harmless] = await followReadme(copy);
  expect(misread).toEqual([expect.stringContaining('needsOwner as false, not true')]);
  expect(refused[0]).toContain('get_ticket');
  expect(harmless).toEqual([]);
});
