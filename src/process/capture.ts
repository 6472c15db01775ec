// Runs a program to its end and collects what it prints, within limits of time and size.

import spawn from 'cross-spawn';
import { FourcellError } from '../problems/error.js';
import { digits } from '../problems/words.js';
import { clearTimeout, setTimeout } from './clock.js';
import { appendLastError } from './last-words.js';
import { cannotStart, type Exit, environmentOf, type Launch, startProgram } from './program.js';
import { refuseInDryRun } from './sandbox.js';

export const MAX_INPUT_BYTES = 128 * 1024 * 1024;
/** Node fires a timer at once if its delay is longer than this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Capture extends Launch {
  dir: string;
  input?: string | undefined;
  timeoutMs?: number | undefined;
}

export interface Finished extends Exit {
  stdout: Buffer;
  stderr: string;
  /** Set if it was killed for passing a limit. */
  overran?: 'time' | 'size' | undefined;
}

export async function runProgram(command: Capture, maxBytes: number): Promise<Finished> {
  const { input, timeoutMs = Infinity } = command;
  const program = await startProgram(command);
  const chunks: Buffer[] = [];
  let size = 0;
  let overran: Finished['overran'];
  const stop = (limit: Finished['overran']): void => {
    overran ??= limit;
    program.kill();
  };
  const timer = setTimeout(stop, Math.min(timeoutMs, LONGEST_TIMER_MS), 'time');
  program.process.on('exit', () => clearTimeout(timer));
  program.process.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > maxBytes) stop('size');
    else chunks.push(chunk);
  });
  program.process.stdin.end(input);
  return { ...(await program.ended), stdout: Buffer.concat(chunks), stderr: program.stderr(), overran };
}

const HINTS = {
  time: 'Make it print a sample and exit, or raise its timeoutMs.',
  size: 'Make it print a sample and exit.',
  exit: 'It must exit with 0. --verbose shows what it wrote to stderr.',
};

/** Returns stdout, or throws if the program failed. */
function requireSuccess(command: Capture, { code, how, stdout, stderr, overran }: Finished, hints = HINTS): Buffer {
  if (code === 0 && !overran) return stdout;
  const reasons = {
    time: `did not finish in ${digits(command.timeoutMs ?? 0)} ms`,
    size: 'printed more than 128 MiB',
    exit: appendLastError(how, stderr, command.dir),
  };
  const failure = overran ?? 'exit';
  throw new FourcellError('upstream', `${command.name} ${reasons[failure]}`, hints[failure]);
}

/** Returns all that a command prints. Throws unless it exits with 0. */
export async function capture(command: Capture): Promise<Buffer> {
  return requireSuccess(command, await runProgram(command, MAX_INPUT_BYTES));
}

/** The synchronous form of `capture`. The command stays in this process's group, so Ctrl-C reaches it. */
export function captureSync(command: Pick<Capture, 'name' | 'argv' | 'dir' | 'timeoutMs'>): Buffer {
  const { argv, dir, timeoutMs } = command;
  refuseInDryRun(command.name);
  const { status, signal, stdout, stderr, error } = spawn.sync(argv[0] ?? '', argv.slice(1), {
    cwd: dir,
    env: environmentOf(command),
    timeout: timeoutMs,
    maxBuffer: MAX_INPUT_BYTES,
    killSignal: 'SIGKILL',
    windowsHide: true,
  });
  const failure = (error as NodeJS.ErrnoException | undefined)?.code;
  const overran = failure === 'ETIMEDOUT' ? 'time' : failure === 'ENOBUFS' ? 'size' : undefined;
  if (error && !overran) throw cannotStart(command, error);
  const how = signal ? `was killed by ${signal}` : `exited with code ${status}`;
  const hint = 'It must print what is asked of it and exit with 0. Run it yourself to see more.';
  const finished: Finished = { code: status, signal, how, stdout, stderr: String(stderr).slice(-4000), overran };
  return requireSuccess(command, finished, { time: hint, size: hint, exit: hint });
}
