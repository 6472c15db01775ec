import spawn from 'cross-spawn';
import { FourcellError } from '../problems/error.js';
import { digits } from '../problems/words.js';
import { clearTimeout, setTimeout } from './clock.js';
import { lastWords } from './last-words.js';
import { cannotStart, type Exit, environmentOf, type Launch, startProgram } from './program.js';
import { refuseInDryRun } from './sandbox.js';

export const MAX_INPUT_BYTES = 128 * 1024 * 1024;
/** A longer delay makes a timer fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Capture extends Launch {
  dir: string;
  input?: string | undefined;
  timeoutMs?: number | undefined;
}

export interface Finished extends Exit {
  stdout: Buffer;
  stderr: string;
  /** The limit for which it was killed, if it was. */
  overran?: 'time' | 'size' | undefined;
}

/** Runs a program to its end, or to its limit of time or output. */
export async function runProgram(command: Capture, mostBytes: number): Promise<Finished> {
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
    if (size > mostBytes) stop('size');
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

function outputOf(command: Capture, { code, how, stdout, stderr, overran }: Finished, hints = HINTS): Buffer {
  if (code === 0 && !overran) return stdout;
  const [reason, hint] =
    overran === 'time'
      ? [`did not finish in ${digits(command.timeoutMs ?? 0)} ms`, hints.time]
      : overran === 'size'
        ? ['printed more than 128 MiB', hints.size]
        : [[how, lastWords(stderr, command.dir)].filter(Boolean).join(': '), hints.exit];
  throw new FourcellError('upstream', `${command.name} ${reason}`, hint);
}

/** All that a command prints. It must exit with 0. */
export async function capture(command: Capture): Promise<Buffer> {
  return outputOf(command, await runProgram(command, MAX_INPUT_BYTES));
}

/** As `capture`, for a caller that cannot wait. The command stays in this process's group, so Ctrl-C reaches it. */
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
  return outputOf(command, finished, { time: hint, size: hint, exit: hint });
}
