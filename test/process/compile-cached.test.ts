import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, folder } from '../support/folder.js';

const printing = (word) => `(function () { process.stdout.write('${word}'); })`;

/** The built launcher beside a small bundle, with a cache of its own. */
function launcher() {
  const [place, temporary] = [
    folder({ 'package.json': { type: 'module' }, 'app.bundle.js': printing('one') }),
    folder(),
  ];
  cpSync(CLI, place.path('app.js'));
  const options = { cwd: place.dir, env: { TMPDIR: temporary.dir, TEMP: temporary.dir }, encoding: 'utf8' };
  const cache = () => temporary.path(readdirSync(temporary.dir)[0]);
  const entries = () => readdirSync(cache()).map((name) => join(cache(), name));
  return { place, cache, entries, start: () => spawnSync(process.execPath, ['app.js'], options).stdout };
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

it.skipIf(process.platform === 'win32')('keeps out of a cache that others can write to', () => {
  const { cache, entries, start } = launcher();
  start();
  writeFileSync(entries()[0], 'left');
  chmodSync(cache(), 0o777);
  expect([start(), readFileSync(entries()[0], 'utf8')]).toEqual(['one', 'left']);
});
