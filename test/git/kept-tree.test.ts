import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkOut } from '../../src/base/git/checkout.js';
import { folder } from '../support/folder.js';

test('a large checkout is used again, and holds exactly the commit whatever the last run did to it', {
  tags: 'slow',
}, () => {
  vi.stubEnv('XDG_CACHE_HOME', folder().dir);
  onTestFinished(() => void vi.unstubAllEnvs());
  const filler = Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`filler/${i}`, '']));
  const repo = folder({ ...filler, edited: 'one\n', spoilt: 'good', lost: 'here', gone: '', 'lib/a': 'old' });
  repo.commit('first');
  rmSync(repo.path('gone'));
  repo.write({ edited: 'two\n' }).commit('second');
  repo.write({ '.gitattributes': 'edited text eol=crlf\n' }).commit('third');
  repo.write({ 'lib/a': 'today', 'lib/untracked': 'mine' });
  const index = readFileSync(repo.path('.git/index'));
  const start = (ref) => {
    const run = {};
    run.dir = checkOut(repo.dir, ref, [], folder().dir, (work) => (run.end = work));
    run.read = (name) => readFileSync(join(run.dir, name), 'utf8');
    run.inode = statSync(join(run.dir, 'filler/0')).ino;
    return run;
  };

  const first = start('first');
  writeFileSync(join(first.dir, 'spoilt'), 'evil');
  writeFileSync(join(first.dir, 'litter'), '');
  for (const name of ['lost', 'lib']) rmSync(join(first.dir, name), { recursive: true });
  symlinkSync(repo.path('lib'), join(first.dir, 'lib'), 'junction');
  first.end();

  const second = start('second');
  expect(second.inode).toBe(first.inode);
  expect(readdirSync(second.dir).sort()).toEqual(['edited', 'filler', 'lib', 'lost', 'spoilt']);
  expect(['edited', 'spoilt', 'lost', 'lib/a'].map(second.read)).toEqual(['two\n', 'good', 'here', 'old']);

  // A run that overlaps gets a tree of its own, and so does a commit with other attributes.
  const overlapping = start('first');
  expect([overlapping.read('edited'), second.read('edited')]).toEqual(['one\n', 'two\n']);
  second.end();
  overlapping.end();
  expect(start('third').read('edited')).toBe('two\r\n');
  expect([repo.read('lib/a'), repo.read('lib/untracked')]).toEqual(['today', 'mine']);
  expect(readFileSync(repo.path('.git/index'))).toEqual(index);
});
