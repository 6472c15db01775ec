// Writes the files that are derived from others and committed. A test fails when one is out of date.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const node = (...args) => execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });

writeFileSync('src/project/matrix-types.ts', node('scripts/matrix-types.mjs'));
writeFileSync('json-schemas/answer.schema.json', node('scripts/answer-schema.mjs'));
node('scripts/build.mjs');
node('dist/cli.js', 'run', '--out', 'reports');
node('dist/cli.js', 'gate', '--to', 'v2', '--as-of', '2026-12-01', '--out', 'reports');
