import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkOut } from '../../src/base/git/checkout.js';
import { resolveCommit } from '../../src/base/git/git.js';
import { folder } from '../support/folder.js';

const pack = (dir, name, edition, more = {}) => ({
  [`${dir}/package.json`]: { name, ...more },
  [`${dir}/index.js`]: `module.exports = '${edition}';`,
});

function link(repo, path, target) {
  mkdirSync(dirname(repo.path(path)), { recursive: true });
  symlinkSync(target, repo.path(path));
}

/** What each name leads to from a folder of the checkout. */
function required(repo, from, names) {
  const cwd = join(checkOut(repo.dir, 'shipped', [], folder().dir), from);
  const source = `JSON.stringify(${JSON.stringify(names)}.map((name) => { try { return require(name) } catch {} }))`;
  return JSON.parse(execFileSync(process.execPath, ['-p', source], { cwd, encoding: 'utf8' }));
}

test("npm's and Yarn's workspaces are the commit's, though they have since moved, gone or been published", () => {
  const repo = folder({
    '.gitignore': 'node_modules\n.yalc\n',
    'package.json': { workspaces: { packages: ['./packages/*/', '!packages/template'] } },
    ...pack('packages/money', '@shop/money', 'old'),
    ...pack('packages/template', 'dep', 'template'),
    ...Object.assign(
      {},
      ...['plain', 'moved', 'gone', 'published'].map((name) => pack(`packages/${name}`, name, 'old')),
    ),
  }).commit('shipped');
  for (const name of ['moved', 'gone', 'published']) rmSync(repo.path(`packages/${name}`), { recursive: true });
  const today = {
    '@shop/money': 'packages/money',
    plain: 'packages/plain',
    moved: 'libs/moved',
    added: 'packages/added',
    local: '.yalc/local',
  };
  for (const [name, dir] of Object.entries(today))
    link(repo.write(pack(dir, name, 'today')), `node_modules/${name}`, repo.path(dir));
  for (const name of ['published', 'dep', '@shop/dep']) repo.write(pack(`node_modules/${name}`, name, 'installed'));
  link(repo, 'node_modules/.bin/plain', '../plain/index.js');
  const expected = {
    '@shop/money': 'old',
    plain: 'old',
    moved: 'old',
    gone: 'old',
    published: 'old',
    added: null,
    local: 'today',
    dep: 'installed',
    '@shop/dep': 'installed',
    './node_modules/.bin/plain': 'old',
  };
  expect(required(repo, '.', Object.keys(expected))).toEqual(Object.values(expected));
});

test("pnpm's links and file: copies lead to the commit, and its store to today's packages", () => {
  const dependencies = { gone: 'workspace:^', alias: 'workspace:@shop/money@*', copied: 'file:../copied', linked: '1' };
  const repo = folder({
    '.gitignore': 'node_modules\n',
    ...pack('app', 'app', 'old', { dependencies }),
    ...pack('money', '@shop/money', 'old'),
    ...Object.assign({}, ...['gone', 'copied', 'linked'].map((name) => pack(name, name, 'old'))),
  }).commit('shipped');
  repo.write({ ...pack('linked', 'linked', 'today'), ...pack('app/node_modules/copied', 'copied', 'today') });
  repo.write(pack('node_modules/.pnpm/dep@1/node_modules/dep', 'dep', 'installed'));
  link(repo, 'app/node_modules/linked', '../../linked');
  link(repo, 'app/node_modules/dep', '../../node_modules/.pnpm/dep@1/node_modules/dep');
  expect(required(repo, 'app', [...Object.keys(dependencies), 'dep'])).toEqual([
    'old',
    'old',
    'old',
    'old',
    'installed',
  ]);
});

test('a branch is found on origin, unless there is a local one', () => {
  const repo = folder({ a: '1' }).commit('first').write({ a: '2' }).commit('second');
  const [first, second] = ['first', 'second'].map((ref) => resolveCommit(repo.dir, ref));
  for (const name of ['remote', 'both']) repo.git('update-ref', `refs/remotes/origin/${name}`, second);
  repo.git('branch', 'both', first);
  expect(['remote', 'remote~1', 'both'].map((ref) => resolveCommit(repo.dir, ref))).toEqual([second, first, first]);
  expect(() => resolveCommit(repo.dir, 'both~1')).toThrow('git has no commit named both~1');
});

test('an LFS file is there if it is named or was fetched, and no pointer is left', () => {
  const pointer = (digit) => `version https://git-lfs.github.com/spec/v1\noid sha256:${digit.repeat(64)}\nsize 9\n`;
  const repo = folder({
    '.gitattributes': '*.bin filter=lfs\n',
    'named.bin': pointer('1'),
    'fetched.bin': pointer('2'),
    'idle.bin': pointer('3'),
    'plain.bin': 'plain',
  }).commit('shipped');
  repo.write({ [`.git/lfs/objects/22/22/${'2'.repeat(64)}`]: '' });
  repo.git('config', 'filter.lfs.smudge', 'cat >/dev/null; echo %f >>.git/asked; printf content');
  repo.git('config', 'filter.lfs.required', 'true');
  const dir = checkOut(repo.dir, 'shipped', ['named.bin'], folder().dir);
  const read = (name) => existsSync(join(dir, `${name}.bin`)) && readFileSync(join(dir, `${name}.bin`), 'utf8');
  expect(['named', 'fetched', 'idle', 'plain'].map(read)).toEqual(['content', 'content', false, 'plain']);
  expect(repo.read('.git/asked')).toBe('fetched.bin\nnamed.bin\n');
});
