import { FourcellError } from '../problems/error.js';
import { digits } from '../problems/words.js';
import { clearTimeout, setTimeout } from './clock.js';
import { lastWords } from './last-words.js';
import { type Exit, type Launch, startProgram } from './program.js';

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

/** All that a command prints. It must exit with 0. */
export async function capture(command: Capture): Promise<Buffer> {
  const { code, how, stdout, stderr, overran } = await runProgram(command, MAX_INPUT_BYTES);
  if (code === 0 && !overran) return stdout;
  const [reason, hint] =
    overran === 'time'
      ? [
          `did not finish in ${digits(command.timeoutMs ?? 0)} ms`,
          'Make it print a sample and exit, or raise its timeoutMs.',
        ]
      : overran === 'size'
        ? ['printed more than 128 MiB', 'Make it print a sample and exit.']
        : [
            [how, lastWords(stderr, command.dir)].filter(Boolean).join(': '),
            'It must exit with 0. --verbose shows what it wrote to stderr.',
          ];
  throw new FourcellError('upstream', `${command.name} ${reason}`, hint);
}
