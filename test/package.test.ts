// @module-tag slow

import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { folder, ROOT } from './support/folder.js';
import { lacksSandbox } from './support/sandbox.js';

/** What the package is built from. The tests work on copies, since a build empties dist/ under the other tests. */
const SOURCES = ['src', 'scripts', 'tsconfig.json', 'tsconfig.build.json', 'package-lock.json', '.gitignore'];
const SHIPPED = ['package.json', 'LICENSE', 'README.md', 'docs', 'json-schemas'];
/** The last line of pnpm's releases that runs on Node 20. */
const PNPM = 'pnpm@10.34.9';
const QUICKLY = ['--prefer-offline', '--no-audit', '--no-fund'];

// npm hands its own settings to what it runs, the checkout's location among them.
const OWN = /^(npm_(package_|lifecycle_|config_local_prefix)|FOURCELL_|GITHUB_|VITEST|FORCE_COLOR)/;
const plain = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN.test(name)));

async function exec(cwd, command, ...args) {
  // Each installed copy caches its own bytecode, which goes with the scratch folder.
  const more = command === 'npm' ? { NODE_EXTRA_CA_CERTS: inject('extraCertificates') } : { TMPDIR: scratch };
  const env = { ...plain, ...more };
  const failed = ({ message, stdout }) => Promise.reject(new Error(`${message}\n${stdout}`));
  return (await promisify(execFile)(command, args, { cwd, env }).catch(failed)).stdout;
}

function copy(parts, to) {
  for (const part of parts.filter((name) => existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, part), join(to, part), { recursive: true });
  }
}

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
let scratch = '';
let app = '';
let packed = { filename: '', files: [] };

beforeAll(async () => {
  scratch = realpathSync(mkdtempSync(join(tmpdir(), 'fourcell-test-')));
  app = join(scratch, 'app');
  const source = join(scratch, 'source');
  // This packs the build that all tests use. The install from a git URL, below, tests that the package builds itself.
  copy([...SOURCES, ...SHIPPED, 'dist'], source);
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'), 'junction');
  const output = await exec(source, 'npm', 'pack', '--json', '--ignore-scripts', '--foreground-scripts=false');
  [packed] = Object.values(JSON.parse(output));
  mkdirSync(app);
  await exec(app, 'npm', 'install', '--prefix', '.', ...QUICKLY, join(source, packed.filename));
  await exec(app, join(app, 'node_modules/.bin/fourcell'), 'init');
}, 300_000);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** Runs `impact` in a folder, on code that reads only what stays. */
async function expectImpact(dir, bin) {
  const files = {
    'a.json': '{"id":1,"n":2}',
    'b.json': '{"id":1}',
    'id.ts': 'export default (p: { id: number }) => p.id;',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  const answer = JSON.parse(await exec(dir, bin, 'impact', 'a.json', 'b.json', '--module', 'id.ts', '--json'));
  expect([answer.ok, answer.changes.map(({ path }) => path)]).toEqual([true, ['n']]);
}

/** Runs `impact` in a folder, on a command that writes a file there. Only the system's sandbox can stop that. */
async function expectWriteStopped(dir, bin) {
  if (lacksSandbox) return;
  writeFileSync(join(dir, 'sample.json'), '{"id":1}');
  const running = exec(dir, bin, 'impact', 'sample.json', 'sample.json', '--', 'sh', '-c', 'cat > written; echo 1');
  await expect(running).rejects.toThrow('tried to write to or delete written, and the sandbox stopped it');
  expect(existsSync(join(dir, 'written'))).toBe(false);
}

/** Writes files into a folder of the app, with tools from the checkout that a user would have installed. */
function inApp(name, files) {
  const dir = join(app, name);
  cpSync(folder({ 'package.json': { type: 'module' }, ...files }).dir, dir, { recursive: true });
  return dir;
}

test('the tarball holds the build, the schemas and the docs, and no sources', () => {
  const paths = packed.files.map(({ path }) => path);
  const shipped = SHIPPED.filter((name) => existsSync(join(ROOT, name)));
  expect([...new Set(paths.map((path) => path.split('/')[0]))].sort()).toEqual([...shipped, 'dist'].sort());
  expect(paths.filter((path) => /(?<!\.d)\.ts$/.test(path))).toEqual([]);
});

test('the command line runs, with no development package installed', async () => {
  const tools = ['vitest', 'typescript', 'esbuild'];
  expect(tools.filter((name) => existsSync(join(app, 'node_modules', name)))).toEqual([]);
  const fourcell = (...args) => exec(app, join(app, 'node_modules/.bin/fourcell'), ...args);
  const [version, run] = await Promise.all([fourcell('--version'), fourcell('run', '--json', '--out', 'reports')]);
  expect(version).toBe(`${manifest.version}\n`);
  expect(JSON.parse(run).cells.map(({ holds }) => holds)).toEqual([true, true, true, true]);
  expect(readFileSync(join(app, 'reports/matrix.html'), 'utf8')).toContain('reader@v1');
  const [, schema] = /\$schema=(.+)/.exec(readFileSync(join(app, 'matrix.yaml'), 'utf8'));
  expect([schema, existsSync(join(app, schema))]).toEqual([
    'node_modules/fourcell/json-schemas/matrix.schema.json',
    true,
  ]);
});

test('the library can be imported and required', async () => {
  const dir = inApp('library', {
    'use.mjs': `import { createRequire } from 'node:module';
      import { createAdapter, fuzzMatrix, loadMatrix } from 'fourcell';
      const project = await loadMatrix('../matrix.yaml');
      const { total_cents } = createAdapter(project, 'v1', 'v2')({ number: 'A', client: 'B', total: 0.29 });
      const required = createRequire(import.meta.url)('fourcell').loadMatrix === loadMatrix;
      console.log(JSON.stringify([(await fuzzMatrix(project, { runs: 20 })).ok, total_cents, required]));`,
  });
  expect(JSON.parse(await exec(dir, process.execPath, 'use.mjs'))).toEqual([true, 29, true]);
});

/** The TypeScript blocks of the library's page, by the file name on their first line. */
const DOCUMENTED = Object.fromEntries(
  [...readFileSync(join(ROOT, 'docs/library.md'), 'utf8').matchAll(/^```ts\n(\/\/ (\S+)\n.*?)^```/gms)].map(
    ([, code, name]) => [name, code],
  ),
);

const MISUSES = `import * as fourcell from 'fourcell';
import { type Adapter, type Consumer, type Project, createAdapter, gateCutover, runMatrix } from 'fourcell';
import { testMatrix, type TestMatrixOptions } from 'fourcell/vitest';
declare const project: Project;
export type Answers = [fourcell.RunAnswer, fourcell.FuzzAnswer, fourcell.ReplayAnswer, fourcell.GateAnswer,
  fourcell.DiffAnswer, fourcell.RunOptions, fourcell.FuzzOptions, fourcell.ReplayOptions, fourcell.GateOptions,
  fourcell.DiffOptions, fourcell.AdapterTools, fourcell.Unresolved, TestMatrixOptions];
// @ts-expect-error: there is no such outcome
(await runMatrix(project)).cells[0]?.bare === 'fine';
// @ts-expect-error: the matrix cannot be skipped
gateCutover(project, { to: 'v2', skip: ['matrix'] });
// @ts-expect-error: it may be unresolved
createAdapter<{ n: number }>(project, 'v1', 'v2')({}).n;
// @ts-expect-error: not the reading
export const consumer: Consumer<{ n: number }, string> = ({ n }) => n;
// @ts-expect-error: a note is text
export const adapter: Adapter = (_, { lossy }) => lossy(1);
// @ts-expect-error: no such option
testMatrix('matrix.yaml', { runs: 1 });
`;

test("the shipped types compile strictly, with the docs' code, and refuse misuse", async () => {
  const compilerOptions = {
    ...{ strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false, noEmit: true },
    ...{ module: 'nodenext', target: 'es2022', types: ['node'], typeRoots: [join(ROOT, 'node_modules/@types')] },
  };
  const dir = inApp('types', { ...DOCUMENTED, 'misuses.ts': MISUSES, 'tsconfig.json': { compilerOptions } });
  const files = await exec(dir, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), '--listFiles');
  expect(files).toContain(join(app, 'node_modules/fourcell/dist/types/index.d.ts'));
});

test("fourcell/vitest registers the checks, and the docs' code runs", async () => {
  expect(Object.keys(DOCUMENTED)).toEqual([
    'survive.test.ts',
    'check.ts',
    'matrix.test.ts',
    'receive.ts',
    'authors.ts',
  ]);
  const dir = inApp('vitest', {
    ...DOCUMENTED,
    'docs.test.ts': `import { expect, test } from 'vitest';
      import './check.js';
      import { receive } from './receive.js';
      import { size, upgrade } from './authors.js';
      test('docs', async () => {
        expect(process.exitCode).toBe(0);
        expect(receive({ symbol: 'A', price: 0.29 })).toEqual({ symbol: 'A', price_cents: 29, currency: 'USD' });
        expect(() => receive({ symbol: 'A' })).toThrow('price is missing');
        expect(await size(await upgrade({ price: 100 }, {}), { budget: 1000 })).toEqual({ quantity: 10 });
      });`,
  });
  copy(['matrix.yaml', 'schemas', 'consumers', 'adapters', 'fixtures', 'traces'], dir);
  symlinkSync(join(ROOT, 'node_modules/vitest'), join(app, 'node_modules/vitest'), 'junction');
  const vitest = join(ROOT, 'node_modules/vitest/vitest.mjs');
  await exec(dir, process.execPath, vitest, 'run', '--reporter=json', '--outputFile=result.json');
  const tests = JSON.parse(readFileSync(join(dir, 'result.json'), 'utf8')).testResults.flatMap(
    (f) => f.assertionResults,
  );
  expect(tests.filter(({ status }) => status !== 'passed').map(({ title }) => title)).toEqual([
    'sizer@v1 on v1, hundred-dollars: missing price [waived]',
    'sizer@v1 on v1, hundred-dollars: null price [waived]',
  ]);
  expect(tests.map(({ title }) => title)).toContain('sizer@v1 on v2, hundred-dollars: new');
});

test('the installed command runs impact', () =>
  expectImpact(inApp('impact', { 'package.json': '{}' }), join(app, 'node_modules/.bin/fourcell')));

test('the installed command stops a write', () =>
  expectWriteStopped(inApp('write', {}), join(app, 'node_modules/.bin/fourcell')));

/** The git URL of a commit of the sources, from which the package has to build itself. */
function publishToGit() {
  const repository = folder();
  copy([...SOURCES, ...SHIPPED], repository.dir);
  // Every development package is installed first, and these large ones have no part in the build.
  const tools = /biome|knip|publint|playwright|axe-core|vitest|schema-generator/;
  const needed = Object.entries(manifest.devDependencies).filter(([name]) => !tools.test(name));
  repository.write({ 'package.json': { ...manifest, devDependencies: Object.fromEntries(needed) } }).commit('release');
  return `git+${pathToFileURL(repository.dir)}#${repository.git('rev-parse', 'HEAD').trim()}`;
}

function addWithPnpm(dir, source) {
  // As the manual says: pnpm builds a git dependency only if that very commit is allowed.
  if (source.startsWith('git+'))
    writeFileSync(join(dir, 'pnpm-workspace.yaml'), `allowBuilds:\n  "fourcell@${source}": true\n`);
  return exec(dir, 'npm', 'exec', '--yes', '--prefer-offline', '--', PNPM, 'add', '--prefer-offline', source);
}

test.each([
  ['npm', 'a git URL', (dir) => exec(dir, 'npm', 'install', ...QUICKLY, publishToGit())],
  ['pnpm', 'a tarball', (dir) => addWithPnpm(dir, join(scratch, 'source', packed.filename))],
  ['pnpm', 'a git URL', (dir) => addWithPnpm(dir, publishToGit())],
])(
  '%s installs it from %s, and it runs and stops a write',
  { timeout: 600_000 },
  async (_manager, _source, install) => {
    const user = folder({ 'package.json': { private: true } });
    await install(user.dir);
    const bin = user.path('node_modules/.bin/fourcell');
    await exec(user.dir, bin, 'init');
    expect(JSON.parse(await exec(user.dir, bin, 'run', '--json')).ok).toBe(true);
    await expectImpact(user.dir, bin);
    await expectWriteStopped(user.dir, bin);
    expect(user.has('node_modules/fourcell/dist/types/index.d.ts')).toBe(true);
  },
);
