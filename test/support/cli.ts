import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { runCli } from '../../src/ui/cli/program.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.js');

/** This process's variables, without those that change what the command line does. */
export const plainEnv = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(FOURCELL_|GITHUB_|FORCE_COLOR)/.test(name)));

function asBinary(cwd, args, input, env) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...plainEnv(), ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const done = new Promise((resolve) =>
    child.on('close', (code, signal) => resolve({ ...output, code: code ?? signal })),
  );
  return { child, done };
}

/** The working folder that calls in this process have moved to, and how many are still running there. */
const visit = { cwd: '', home: '', calls: 0 };

async function asFunction(cwd, args, input) {
  if (visit.calls === 0) Object.assign(visit, { cwd, home: process.cwd() });
  process.chdir(cwd);
  visit.calls++;
  const output = { stdout: '', stderr: '' };
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => ({ write: (text) => (output[name] += text) }));
  try {
    const code = await runCli(args, { stdin: Readable.from([Buffer.from(input)]), stdout, stderr, env: plainEnv() });
    return { ...output, code };
  } finally {
    if (--visit.calls === 0) process.chdir(visit.home);
  }
}

/**
 * Runs the command line: in this process, which saves a start, unless the call needs the built binary. It does if it
 * has an `env`, if `input: null` keeps its stdin open, or if the test takes its `child` before awaiting anything.
 */
export function fourcell(cwd, args, { input = '', env = undefined } = {}) {
  let [binary, begun] = [undefined, false];
  const start = () => (binary ??= asBinary(cwd, args, input, env));
  const done = Promise.resolve().then(() => {
    const elsewhere = visit.calls > 0 && visit.cwd !== cwd;
    if (binary || env || input === null || elsewhere) return start().done;
    begun = true;
    return asFunction(cwd, args, input);
  });
  return Object.defineProperty(done, 'child', {
    get() {
      if (begun) throw new Error('this call has no process: take its child before awaiting anything');
      return start().child;
    },
  });
}
