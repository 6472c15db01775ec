// Runs a program to its end and collects what it prints, within limits of time and size. If the program failed, this
// reads from its stderr what the error was and whether it started at all.

import spawn from 'cross-spawn';
import { FourcellError } from '../problems/error.js';
import { formatNumber, shorten } from '../problems/words.js';
import { withDeadline } from './clock.js';
import {
  cannotStartError,
  describeExit,
  type Exit,
  type ProgramOptions,
  prepareSpawn,
  startProgram,
} from './program.js';

/** How shells and interpreters say that the program itself is missing or does not compile. */
const STARTUP_ERRORS: readonly RegExp[] = [
  // Python
  /^(ModuleNotFoundError|ImportError|IndentationError): |: can't open file |: No module named /m,
  /^ +File .*, line \d+\n.*\n.*\^.*\nSyntaxError: /m,
  // Node. The first stack frame shows whether a SyntaxError is in the script or in the payload.
  /Cannot find (module|package) |^SyntaxError: .*\n +at (\S*([cC]ompile|wrapSafe|Loader|ModuleJob)\S*) \(node:/m,
  // jq, shells and Ruby
  /^jq: \d+ compile errors?|^jq: .*Could not open /m,
  /^\w*sh: .*(cannot open |not found$|No such file or directory$)/m,
  /: \d+: Syntax error: |: line \d+: syntax error(: unexpected end of file| near unexpected token)/,
  /\(LoadError\)$/m,
];

/** Whether a program that exited with an error seems never to have reached its own code. */
export function failedToStart(stderr: string, code: number | null): boolean {
  return code === 126 || code === 127 || STARTUP_ERRORS.some((pattern) => pattern.test(stderr));
}

/** Shortens a message from users' code, and makes the paths in it relative to `dir`. */
export function cleanMessage(message: string, dir: string): string {
  if (dir.length <= 1 || !message.includes(dir)) return shorten(message.trim(), 1000);
  const relative = message.replaceAll(`file://${dir}/`, '').replaceAll(`${dir}/`, '').replaceAll(dir, '.');
  return shorten(relative.trim(), 1000);
}

const STACK_FRAME =
  /^\s+(at |from |File "|\.\.\. \d+ more)|^(Node\.js v\d|jq: \d+ compile error|Traceback |goroutine \d)/;

/**
 * Returns the last error in stderr, without its stack trace. The lines under the error are kept, since a validator
 * names the key and the fault there.
 */
export function findLastError(stderr: string, dir: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() !== '');
  const startsMessage = (line: string): boolean => !/^(\s|[}\]]$)/.test(line) && !STACK_FRAME.test(line);
  const error = lines.findLastIndex((line) => startsMessage(line) && /error|exception|^panic: /i.test(line));
  const start = error >= 0 ? error : lines.findLastIndex(startsMessage);
  const end = lines.findIndex((line, i) => i > start && STACK_FRAME.test(line));
  const errorLines = start < 0 ? lines.slice(-1) : lines.slice(start, end < 0 ? undefined : end);
  return cleanMessage(errorLines.map((line) => line.trim()).join(' '), dir);
}

/** Appends the last error in stderr to a reason, if there is one: `exited with code 1: KeyError: 'total'`. */
export function appendLastError(reason: string, stderr: string, dir: string): string {
  return [reason, findLastError(stderr, dir)].filter(Boolean).join(': ');
}

export const MAX_INPUT_BYTES = 128 * 1024 * 1024;

export interface CaptureOptions extends ProgramOptions {
  dir: string;
  input?: string | undefined;
  timeoutMs?: number | undefined;
}

interface FinishedProgram extends Exit {
  stdout: Buffer;
  stderr: string;
  /** Set if it was killed for passing a limit. */
  exceededLimit?: 'time' | 'size' | undefined;
}

export async function runProgram(command: CaptureOptions, maxBytes: number): Promise<FinishedProgram> {
  const { input, timeoutMs = Infinity } = command;
  const program = await startProgram(command);
  const chunks: Buffer[] = [];
  let size = 0;
  let exceededLimit: FinishedProgram['exceededLimit'];
  const stop = (limit: FinishedProgram['exceededLimit']): void => {
    exceededLimit ??= limit;
    program.kill();
  };
  const exited = new Promise((resolve) => program.process.on('exit', () => resolve(true)));
  withDeadline(exited, timeoutMs).then((isInTime) => isInTime || stop('time'));
  program.process.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > maxBytes) stop('size');
    else chunks.push(chunk);
  });
  program.process.stdin.end(input);
  return { ...(await program.ended), stdout: Buffer.concat(chunks), stderr: program.stderr(), exceededLimit };
}

const HINTS = {
  time: 'Make it print a sample and exit, or raise its timeoutMs.',
  size: 'Make it print a sample and exit.',
  exit: 'It must exit with 0. --verbose shows what it wrote to stderr.',
};

/** Returns stdout, or throws if the program failed. */
function requireSuccess(command: CaptureOptions, finished: FinishedProgram, hint?: string): Buffer {
  const { code, description, stdout, stderr, exceededLimit } = finished;
  if (code === 0 && !exceededLimit) return stdout;
  const reasons = {
    time: `did not finish in ${formatNumber(command.timeoutMs ?? 0)} ms`,
    size: 'printed more than 128 MiB',
    exit: appendLastError(description, stderr, command.dir),
  };
  const failure = exceededLimit ?? 'exit';
  throw new FourcellError('upstream', `${command.name} ${reasons[failure]}`, hint ?? HINTS[failure]);
}

/** Returns all that a command prints. Throws unless it exits with 0. */
export async function captureOutput(command: CaptureOptions): Promise<Buffer> {
  return requireSuccess(command, await runProgram(command, MAX_INPUT_BYTES));
}

/** The synchronous form of `captureOutput`. The command stays in this process's group, so Ctrl-C reaches it. */
export function captureOutputSync(command: Pick<CaptureOptions, 'name' | 'argv' | 'dir' | 'timeoutMs'>): Buffer {
  const [program = '', ...args] = command.argv;
  const limits = { timeout: command.timeoutMs, maxBuffer: MAX_INPUT_BYTES, killSignal: 'SIGKILL' } as const;
  const { status, signal, stdout, stderr, error } = spawn.sync(program, args, { ...prepareSpawn(command), ...limits });
  const failure = (error as NodeJS.ErrnoException | undefined)?.code;
  const exceededLimit = failure === 'ETIMEDOUT' ? 'time' : failure === 'ENOBUFS' ? 'size' : undefined;
  if (error && !exceededLimit) throw cannotStartError(command, error);
  const finished: FinishedProgram = {
    ...describeExit(status, signal),
    stdout,
    stderr: String(stderr).slice(-4000),
    exceededLimit,
  };
  return requireSuccess(
    command,
    finished,
    'It must print what is asked of it and exit with 0. Run it yourself to see more.',
  );
}
