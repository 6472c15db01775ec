// Runs whole commands, and measures their time or their peak memory.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

export const node = (script, ...args) => [process.execPath, join(ROOT, script), ...args];
export const fourcell = (...args) => node('dist/cli.js', ...args, '--json');

/**
 * Runs `{ argv, cwd, code, check, prepare }`. A run that exits otherwise, or whose output fails `check`, measures nothing.
 * `prepare` is called before the clock starts, and returns environment variables for the run.
 */
function runOnce({ argv: [program, ...args], cwd = ROOT, code = 0, check, prepare }, env = {}) {
  const options = { cwd, env: { ...process.env, ...prepare?.(), ...env }, encoding: 'utf8', maxBuffer: 2 ** 30 };
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  const ms = performance.now() - start;
  if (![code].flat().includes(status)) throw new Error(`${args.join(' ')} exited with ${status}: ${error ?? stderr}`);
  if (check && !check(stdout)) throw new Error(`${args.join(' ')} did not do the work: ${stdout.slice(0, 500)}`);
  return ms;
}

/** The median time of each command, by name. They take turns, so that a busy moment slows them all alike. */
export function race(commands, rounds) {
  const times = Object.entries(commands).map(([name, command]) => ({ name, command, all: [] }));
  for (let round = 0; round < rounds; round++) for (const { command, all } of times) all.push(runOnce(command));
  return Object.fromEntries(times.map(({ name, all }) => [name, all.sort((a, b) => a - b)[rounds >> 1]]));
}

export function inScratch(work, parent = tmpdir()) {
  const dir = mkdtempSync(join(parent, 'fourcell-bench-'));
  try {
    return work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** The most megabytes that any one of a command's Node processes held. */
export function peakMemory(command) {
  // The cache is the only place outside its own temporary folder where a process in the sandbox may write.
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  mkdirSync(cache, { recursive: true });
  return inScratch((dir) => {
    const log = join(dir, 'peaks');
    runOnce(command, { NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'bench/peak.cjs'))}`, PEAK_LOG: log });
    return (Math.max(...readFileSync(log, 'utf8').trim().split('\n').map(Number)) * 1024) / 1e6;
  }, cache);
}

export function copyExample(dir) {
  for (const name of ['schemas', 'consumers', 'adapters', 'fixtures']) {
    cpSync(join(ROOT, name), join(dir, name), { recursive: true });
  }
}

/** A line of the table: one figure over another. With no `target` it is only shown. */
export function ratio(name, figure, baseline, target, unit = 'ms') {
  return { name, ratio: figure / baseline, target, detail: `${Math.round(figure)} / ${Math.round(baseline)} ${unit}` };
}
