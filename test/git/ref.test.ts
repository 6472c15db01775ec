import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { runProject } from '../../src/commands/run/run.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { stopped } from '../support/run.js';

/** A project whose builds each say which edition of the code ran. */
const matrixOf = (builds) => ({
  fourcell: 1,
  name: 'editions',
  versions: { v1: {} },
  consumers: Object.fromEntries(Object.entries(builds).map(([name, v1]) => [name, { builds: { v1 } }])),
  scenarios: {
    only: { payloads: { v1: {} }, expect: Object.fromEntries(Object.keys(builds).map((name) => [name, 'unlikely'])) },
  },
});

const readingsIn = ({ cells }) =>
  Object.fromEntries(cells.map(({ build, checks }) => [build.replace('@v1', ''), checks[0].actual]));

function start(repo, builds, file = 'matrix.yaml') {
  return runProject(loadProject(repo.write({ [file]: matrixOf(builds) }).path(file)), {});
}

const readings = async (...args) => readingsIn(await start(...args));

const edition = (name) => `export const edition: string = '${name}';`;
const READER = "import { edition } from './lib/edition';\nexport default () => edition;";
const ref = 'shipped';

/** A repository whose code said `old` when it shipped, and says `today` in the working tree. */
const shipped = (more = {}) =>
  folder({ 'lib/edition.ts': edition('old'), 'read.ts': READER, ...more })
    .commit(ref)
    .write({ 'lib/edition.ts': edition('today') });

test('a build comes from a tag, a branch or a hash, beside one from the working tree', async () => {
  const repo = shipped({ 'gone.ts': READER, '.gitattributes': 'lib export-ignore\n' });
  repo.git('branch', 'release/1');
  rmSync(repo.path('gone.ts'));
  repo.write({ 'lib/edition.ts': edition('later') }).commit('later');
  repo.write({ 'lib/edition.ts': edition('today') });
  const refs = { tag: ref, branch: 'release/1', hash: repo.git('rev-parse', 'HEAD').trim(), none: undefined };
  const builds = Object.fromEntries(Object.entries(refs).map(([name, at]) => [name, { module: 'read.ts', ref: at }]));
  expect(await readings(repo, { ...builds, deleted: { module: 'gone.ts', ref } })).toEqual({
    tag: 'old',
    branch: 'old',
    hash: 'later',
    none: 'today',
    deleted: 'old',
  });
});

test('the work tree, the index and the temporary folder are left as they were', async () => {
  const writer = "import fs from 'node:fs';\nexport default () => (fs.writeFileSync('litter', ''), 'old');";
  const repo = shipped({ 'write.mjs': writer });
  repo.git('add', 'lib');
  repo.write({
    'lib/edition.ts': edition('unstaged'),
    'matrix.yaml': matrixOf({ a: { module: 'write.mjs', ref, sandbox: { write: ['.'] } } }),
  });
  const files = () =>
    readdirSync(repo.dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [parentPath, name, readFileSync(`${parentPath}/${name}`, 'base64')]);
  const before = files();
  const temporary = folder();
  expect(readingsIn(await repo.answer(1, ['run'], { env: { TMPDIR: temporary.dir } }))).toEqual({ a: 'old' });
  expect(files()).toEqual(before);
  expect(readdirSync(temporary.dir).filter((name) => name.startsWith('fourcell-ref'))).toEqual([]);
});

test('old code that asks for its own path gets the one in the checkout', { tags: 'slow' }, async () => {
  const source = `import { readFileSync } from 'node:fs';
    export default (): string => readFileSync(new URL('note.txt', import.meta.url), 'utf8');`;
  const repo = shipped({ 'note.ts': source, 'note.txt': 'old' }).write({ 'note.txt': 'today' });
  expect(await readings(repo, { a: { module: 'note.ts', ref } })).toEqual({ a: 'old' });
});

test("a shim comes from the working tree, its imports from the commit, and packages from today's", {
  tags: 'slow',
}, async () => {
  const repo = shipped({ '.gitignore': 'node_modules\n' }).write({
    'node_modules/dep/index.js': "exports.dep = 'installed';",
    'shims/new.ts':
      "import { dep } from 'dep';\nimport { edition } from '../lib/edition';\nexport default () => [edition, dep];",
    'read.ts': "export default () => 'rewritten';",
  });
  expect(await readings(repo, { shim: { module: 'shims/new.ts', ref }, kept: { module: 'read.ts', ref } })).toEqual({
    shim: ['old', 'installed'],
    kept: 'old',
  });
});

test('a matrix in a new subfolder reaches old code above it, also from a git hook', { tags: 'slow' }, async () => {
  const repo = shipped().write({ 'checks/my app/shim.ts': READER.replace('./', '../../') });
  const file = 'checks/my app/matrix.yaml';
  const builds = { shim: { module: 'shim.ts', ref }, above: { module: '../../read.ts', ref } };
  expect(await readings(repo, builds, file)).toEqual({ shim: 'old', above: 'old' });
  const env = { GIT_DIR: repo.path('.git'), GIT_INDEX_FILE: '.git/index' };
  expect(readingsIn(await repo.answer(1, ['run', '--config', file], { env }))).toEqual({ shim: 'old', above: 'old' });
});

test("a module that opens a file finds the commit's, as it loads and when it is called", async () => {
  const source = `import fs from 'node:fs';
    const loaded = fs.readFileSync('rates', 'utf8');
    export default async () => (await 0, [loaded, fs.readFileSync('rates', 'utf8')]);`;
  const repo = shipped({ rates: 'old', 'open.mjs': source }).write({ rates: 'today' });
  expect(await readings(repo, { old: { module: 'open.mjs', ref }, now: { module: 'open.mjs' } })).toEqual({
    old: ['old', 'old'],
    now: ['today', 'today'],
  });
});

test("a command runs in the commit's folder, with today's virtual environment", { tags: 'slow' }, async () => {
  const repo = folder({ '.gitignore': '.venv\n', 'say.sh': '#!/bin/sh\ncat edition\n', edition: 'old' });
  chmodSync(repo.path('say.sh'), 0o755);
  repo.commit(ref).write({
    edition: 'today',
    'say.sh': '#!/bin/sh\necho rewritten\n',
    'shim.sh': 'printf "shim of "; ./say.sh\n',
    '.venv/pyvenv.cfg': 'packages',
    '.venv/bin/python': '#!/bin/sh\ncat edition "$(dirname "$0")/../pyvenv.cfg"\n',
  });
  chmodSync(repo.path('.venv/bin/python'), 0o755);
  const commands = { script: ['./say.sh'], shim: ['sh', 'shim.sh'], venv: ['.venv/bin/python'] };
  const builds = Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, { command, ref }]));
  expect(await readings(repo, builds)).toEqual({ script: 'old', shim: 'shim of old', venv: 'oldpackages' });
});

test("today's code is never passed off as the old", async () => {
  const repo = shipped({ '.gitignore': 'dist\n' }).write({ 'dist/app.js': '', 'vendor/app.js': '' });
  repo.git('update-index', '--add', '--cacheinfo', `160000,${repo.git('rev-parse', 'HEAD').trim()},vendor`);
  repo.git('commit', '-qm', 'Add a submodule');
  const reasonFor = async (build) => (await stopped(start(repo, { a: { ...build, ref: 'HEAD' } }))).message;
  const so = 'so it cannot be run as it was at HEAD';
  expect(await reasonFor({ module: 'dist/app.js' })).toBe(`dist/app.js is ignored by git, ${so}`);
  expect(await reasonFor({ command: ['node', 'dist/app.js'] })).toBe(`dist/app.js is ignored by git, ${so}`);
  expect(await reasonFor({ module: 'vendor/app.js' })).toBe(`vendor/app.js is in a submodule, ${so}`);
  expect(await reasonFor({ module: repo.path('read.ts') })).toBe(`${repo.path('read.ts')} is an absolute path, ${so}`);
});

test('a shallow clone is told how to get the commit, and that works', { tags: 'slow' }, async () => {
  const origin = shipped().commit('later');
  const clone = folder();
  clone.git('clone', '-q', '--depth=1', pathToFileURL(origin.dir).href, '.');
  const builds = { a: { module: 'read.ts', ref } };
  const { exit, message, hint } = await stopped(start(clone, builds));
  expect([exit, message]).toEqual([6, 'git has no commit named shipped']);
  expect(hint).toContain('fetch-depth: 0');
  clone.git(.../"git (.+?)"/.exec(hint)[1].split(' '));
  expect(await readings(clone, builds)).toEqual({ a: 'old' });
});

test.each([
  ['a misspelt ref', { ref: 'shiped' }, 6, 'git has no commit named shiped'],
  ['a ref that looks like a flag', { ref: '--all' }, 6, 'git has no commit named --all'],
  ['a file that is nowhere', { module: 'no.ts' }, 4, 'a@v1: no.ts is neither in shipped nor in the working tree'],
  ['an import that the commit lacks', { module: 'shim.ts' }, 3, expect.stringMatching(/^a@v1: shim.ts .*'.\/new'$/)],
])('%s is an error', async (_, build, exit, message) => {
  const repo = shipped().write({ 'shim.ts': "export { default } from './new';", 'new.ts': READER });
  expect(await stopped(start(repo, { a: { module: 'read.ts', ref, ...build } }))).toMatchObject({ exit, message });
});

test('outside a repository it says that one is needed', async () => {
  const { exit, hint } = await stopped(start(folder({ 'read.ts': READER }), { a: { module: 'read.ts', ref } }));
  expect([exit, hint]).toEqual([6, 'A git ref needs the matrix file to be in a repository.']);
});
