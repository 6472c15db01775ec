import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, folder } from '../support/folder.js';

const printing = (word) =>
  `(function (_require, _url, save) { process.stdout.write('${word}'); save(process.argv[2] ?? 'job'); })`;

/** The built launcher beside a small bundle, with a cache of its own. */
function launcher() {
  const [place, home] = [folder({ 'package.json': { type: 'module' }, 'app.bundle.js': printing('one') }), folder()];
  cpSync(CLI, place.path('app.js'));
  const options = { cwd: place.dir, env: { XDG_CACHE_HOME: home.dir }, encoding: 'utf8' };
  const cache = () => home.path('fourcell/compiled');
  const entries = () => readdirSync(cache()).map((name) => join(cache(), name));
  return {
    place,
    cache,
    entries,
    start: (...args) => spawnSync(process.execPath, ['app.js', ...args], options).stdout,
  };
}

it('starts from the bytecode of an earlier start, unless it is damaged or of other code', () => {
  const { place, entries, start } = launcher();
  expect(start()).toBe('one');
  const [entry] = entries();
  const { ino } = statSync(entry);
  expect([start(), statSync(entry).ino]).toEqual(['one', ino]);
  writeFileSync(entry, readFileSync(entry, 'latin1').replace('one', 'own'), 'latin1');
  expect(start()).toBe('one');
  // V8 itself would accept it, since the length is the same.
  place.write({ 'app.bundle.js': printing('two') });
  expect([start(), entries()]).toEqual(['two', [entry]]);
});

it('saves the bytecode again after a job that is new to the cache, and only then', () => {
  const { entries, start } = launcher();
  const jobsAfter = (job) => {
    start(job);
    return JSON.parse(readFileSync(entries()[0], 'latin1').split('\n')[0]).jobs;
  };
  expect(['run', 'fuzz', 'run'].map(jobsAfter)).toEqual([['run'], ['run', 'fuzz'], ['run', 'fuzz']]);
});

it.skipIf(process.platform === 'win32')('keeps its cache where only this user can write', () => {
  const { cache, start } = launcher();
  start();
  expect(statSync(cache()).mode & 0o777).toBe(0o700);
});
