// Bundles the entry points into dist/. With --types, also writes the declarations.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import standalone from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// Dependencies are bundled because their hundreds of files take longer to load than a run takes to check. The only ones
// that users install are jiti, the sandbox with its binary, and the two Ajv packages whose meta-schemas are read as files.
const COMMON = {
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['jiti', 'vitest'],
  mainFields: ['module', 'main'],
  metafile: true,
  logLevel: 'warning',
};

const library = build({
  ...COMMON,
  entryPoints: { index: 'src/index.ts', vitest: 'src/vitest.ts' },
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  // The CommonJS packages among them require Node's own modules.
  banner: {
    js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
  },
});

// The two programs are each one script, since Node 20 keeps bytecode only for those. src/launch.ts runs them.
const programs = build({
  ...COMMON,
  entryPoints: { 'cli.bundle': 'src/ui/cli/main.ts', 'child.bundle': 'src/child.ts' },
  format: 'cjs',
  minifyWhitespace: true,
  lineLimit: 200,
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'launcherUrl' },
  banner: { js: "(function (require, launcherUrl, saveBytecode) { 'use strict';" },
  footer: { js: '})' },
});
const cli = build({ ...COMMON, entryPoints: { cli: 'src/launch.ts' } });
// CommonJS starts sooner, and nobody calls this one by name.
const child = build({
  ...COMMON,
  entryPoints: { child: 'src/launch.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'launcherUrl' },
  banner: { js: "const launcherUrl = require('node:url').pathToFileURL(__filename).href;" },
});
// Only a check of an MCP server loads the SDK.
const mcpSdk = build({
  ...COMMON,
  stdin: {
    contents: `export { Client } from '@modelcontextprotocol/sdk/client/index.js';
      export { deserializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
      export { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';`,
    resolveDir: '.',
  },
  outdir: undefined,
  outfile: 'dist/mcp-sdk.cjs',
  format: 'cjs',
  minify: true,
});
const built = await Promise.all([library, programs, cli, child, mcpSdk]);
chmodSync('dist/cli.js', 0o755);
copyFileSync('src/runners/driver.py', 'dist/driver.py');
writeFileSync(
  'dist/native-import.cjs',
  '// A script run from bytecode cannot import.\nmodule.exports = (url) => import(url);\n',
);

// The matrix file's schema as code, which spares every start compiling it.
const ajv = new Ajv2020({ strictTypes: false, messages: false, inlineRefs: false, code: { source: true } });
const validator = ajv.compile(JSON.parse(readFileSync('json-schemas/matrix.schema.json', 'utf8')));
await build({
  stdin: { contents: standalone(ajv, validator), resolveDir: '.' },
  outfile: 'dist/matrix-validator.cjs',
  bundle: true,
  minify: true,
  platform: 'node',
  logLevel: 'warning',
});

const inputs = built.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const folders = inputs.flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}\n`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

if (process.argv.includes('--types')) {
  const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json'], { stdio: 'inherit' });
}
