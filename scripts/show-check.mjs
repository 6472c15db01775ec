// Shows `fourcell check` catching a break. It edits a scratch repository made from examples/mcp-server, so it needs no
// history of this clone and changes nothing in it. It exits 0 only if the break is caught.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BEFORE = "state: 'open'";
const AFTER = "state: 'OPEN'";

// A git hook's variables would lead git back to the clone, and those of CI would put this finding in the job's report.
const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT_|GITHUB_|FOURCELL_(CONFIG|OUT)$)/.test(name));

function showCheck(scratch) {
  const cwd = join(scratch, 'tracker');
  // The user's own git settings may ask for a signature, or run hooks.
  const settings = join(scratch, 'gitconfig');
  writeFileSync(settings, '[user]\nname = Example\nemail = example@example.com\n');
  const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: settings, GIT_CONFIG_NOSYSTEM: '1' };
  const run = (program, args) => spawnSync(program, args, { cwd, env, encoding: 'utf8' });

  const filter = (path) => !['node_modules', '.git'].includes(basename(path));
  cpSync(join(ROOT, 'examples/mcp-server'), cwd, { recursive: true, filter });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Serve tickets'], ['branch', '-M', 'main']]) {
    const { status, error, stderr } = run('git', args);
    if (status !== 0) return `This example needs git, and "git ${args[0]}" failed: ${error?.message ?? stderr}`;
  }
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  const server = join(cwd, 'server.js');
  writeFileSync(server, readFileSync(server, 'utf8').replace(BEFORE, AFTER));

  console.log(`In a copy of examples/mcp-server, a pull request changes ${BEFORE} to ${AFTER}.\n\n$ fourcell check\n`);
  const reports = join(scratch, 'reports');
  const cli = join(ROOT, 'dist/cli.js');
  const { status } = spawnSync(process.execPath, [cli, 'check', '--out', reports], { cwd, env, stdio: 'inherit' });
  // A check that tested nothing also exits with 1.
  const isCaught = status === 1 && JSON.parse(readFileSync(join(reports, 'check.json'), 'utf8')).verdict === 'breaks';
  if (!isCaught) return 'fourcell check did not catch the break.';
  console.log('\nThe break was caught, as it should be. Next is a planned migration, from matrix.yaml.\n');
  return undefined;
}

const scratch = mkdtempSync(join(tmpdir(), 'fourcell-example-'));
try {
  const failure = showCheck(scratch);
  if (failure) {
    console.error(failure);
    process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
