// @module-tag slow

import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkOutWithSetup } from '../../src/base/git/checkout.js';
import { registerCleanup } from '../../src/base/process/cleanup.js';
import { folder } from '../support/folder.js';

/** A repository whose setup installs the edition that it finds, and links a workspace. */
function shipped() {
  const cache = folder();
  vi.stubEnv('XDG_CACHE_HOME', cache.dir);
  onTestFinished(() => vi.unstubAllEnvs());
  const repo = folder({ '.gitignore': 'node_modules\ndist\n', edition: 'old', 'lib/a': '' }).commit('shipped');
  repo.write({ edition: 'today', dist: 'today', 'node_modules/dep': 'today', 'node_modules/extra': 'today' });
  const runs = [];
  const install = async (dir) => {
    runs.push(dir);
    mkdirSync(join(dir, 'node_modules'));
    for (const file of ['node_modules/dep', 'dist']) writeFileSync(join(dir, file), readFileSync(join(dir, 'edition')));
    symlinkSync('../lib', join(dir, 'node_modules/lib'));
  };
  const checkOut = ({ ref = 'shipped', command = ['install'], ...more } = {}) =>
    checkOutWithSetup(repo.dir, ref, ['shim', 'dist'], realpathSync(folder().dir), {
      command,
      run: install,
      atEnd: registerCleanup,
      ...more,
    });
  const checkouts = cache.path('fourcell/checkouts');
  const kept = () => readdirSync(checkouts).flatMap((key) => readdirSync(join(checkouts, key)));
  return { repo, runs, install, checkOut, kept };
}

const read = (dir, ...files) =>
  files.map((file) => existsSync(join(dir, file)) && readFileSync(join(dir, file), 'utf8'));

test("it runs once, and each run gets its own shims and none of today's packages", async () => {
  const { repo, runs, checkOut } = shipped();
  repo.write({ shim: 'first' });
  writeFileSync(join(await checkOut(), 'litter'), '');
  repo.write({ shim: 'second' });
  const dir = await checkOut();
  expect(read(dir, 'node_modules/dep', 'dist', 'shim', 'node_modules/extra', 'litter')).toEqual([
    'old',
    'old',
    'second',
    false,
    false,
  ]);
  expect([runs.length, realpathSync(join(dir, 'node_modules/lib')), repo.read('node_modules/dep')]).toEqual([
    1,
    join(dir, 'lib'),
    'today',
  ]);
});

test('it runs again for another commit, command or script', async () => {
  const { repo, runs, checkOut } = shipped();
  repo.commit('later');
  for (const options of [{}, { ref: 'later' }, { ref: 'HEAD' }, { command: ['new.sh'] }]) await checkOut(options);
  repo.write({ 'new.sh': 'new' });
  await checkOut({ command: ['new.sh'] });
  expect(runs.map((dir) => read(dir, 'edition', 'new.sh'))).toEqual([
    ['old', false],
    ['today', false],
    ['old', false],
    ['old', 'new'],
  ]);
});

test('a failed or killed run is never used, and of two at once one is kept', async () => {
  const { runs, install, checkOut, kept } = shipped();
  const failing = (dir) => install(dir).then(() => Promise.reject(new Error('offline')));
  await expect(checkOut({ run: failing })).rejects.toThrow('offline');
  expect(kept()).toEqual([]);
  await expect(checkOut({ run: failing, atEnd: () => () => {} })).rejects.toThrow('offline');
  const dirs = await Promise.all([checkOut(), checkOut()]);
  expect(dirs.flatMap((dir) => read(dir, 'node_modules/dep'))).toEqual(['old', 'old']);
  expect(runs.map((dir) => existsSync(dir))).toEqual([false, true, true, false]);
});
