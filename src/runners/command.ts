// Runs builds that are other programs: a command that starts for each payload, one that stays and exchanges JSON lines,
// and a Python function behind such a stream.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { stringify, tryParseJson } from '../base/json/text.js';
import { isObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { appendLastError, cleanMessage, failedToStart, findLastError, runProgram } from '../base/process/capture.js';
import { withDeadline } from '../base/process/clock.js';
import { MIN_LOAD_MS } from '../base/process/guard.js';
import { type Program, startProgram } from '../base/process/program.js';
import { cannotLoadError } from '../base/process/user-modules.js';
import type { Entry, PythonCode } from '../project/project.js';
import { parseOutput } from './reading.js';
import type { Result } from './result.js';
import {
  forwardLine,
  getPayloadText,
  MAX_OUTPUT_BYTES,
  makeProgramOptions,
  type Runner,
  type RunnerInput,
  type RunnerOptions,
  readEachWith,
  toResult,
  toText,
} from './runner.js';

/** The payload goes to the command's stdin, and what it prints is the reading. */
async function runOnce(argv: string[], input: RunnerInput, options: RunnerOptions): Promise<Result> {
  const { lostCalls, role, dir } = options;
  const { context, args = [], timeoutMs = options.timeoutMs } = input;
  const launch = makeProgramOptions([...argv, ...args.map(toText)], options);
  const env = { FOURCELL_CONTEXT: stringify(context), ...options.env };
  const command = { ...launch, env, input: `${getPayloadText(input)}\n`, timeoutMs };
  const { code, signal, description, stdout, stderr, exceededLimit } = await runProgram(command, MAX_OUTPUT_BYTES);
  if (exceededLimit) {
    return lostCalls.recordLostCall(
      exceededLimit === 'time' ? `it gave no answer within ${timeoutMs} ms` : 'it printed more than 64 MiB',
    );
  }
  lostCalls.recordAnswer();
  if (signal) return { kind: 'error', message: `its process ${description}` };
  const output = new TextDecoder().decode(stdout);
  if (code !== 0) {
    // Some programs print their reason to stdout.
    const printed = cleanMessage(output.trim().split('\n').at(-1) ?? '', dir);
    const message = findLastError(stderr, dir) || `exit code ${code}${printed && `: ${printed}`}`;
    return { kind: 'rejected', message, failedToStart: failedToStart(stderr, code) };
  }
  const parsed = role === 'build' ? parseOutput(output) : tryParseJson(output, true);
  if (parsed !== undefined) return toResult(parsed);
  if (role === 'adapter') return { kind: 'error', message: 'it printed something other than one JSON value' };
  return { kind: 'reading', reading: output.replace(/\r?\n$/, '') };
}

/** The runs never overlap, so that a script with a fixed scratch file still works. */
export function createCommandRunner(argv: string[], options: RunnerOptions): Runner {
  return { read: readEachWith(async (input) => options.lostCalls.abandoned ?? runOnce(argv, input, options)) };
}

/** Added to the time limit of a process's first answer, which has to wait for its runtime to boot. */
const BOOT_MS = 2000;

/** Returns undefined for a line that is not an answer, such as a log line. */
function parseAnswer(line: string, options: RunnerOptions): Result | undefined {
  const answer = parseOutput(line.replace(/^\ufeff/, ''));
  if (!isObject(answer)) return undefined;
  const { reading, unresolved = null, error = null } = answer;
  // A JSON log line may have an `error` key too. It is told from a refusal by its other keys.
  if (reading === undefined && Object.keys(answer).some((key) => key !== 'unresolved' && key !== 'error'))
    return undefined;
  if (error !== null) return { kind: 'rejected', message: cleanMessage(toText(error), options.dir) };
  if (unresolved !== null) return { kind: 'unresolved', message: cleanMessage(toText(unresolved), options.dir) };
  return reading === undefined ? undefined : toResult(reading);
}

function formatRequest(input: RunnerInput): string {
  const { context, args, entry } = input;
  if (args) return `${stringify({ args, entry })}\n`;
  return `{"payload":${getPayloadText(input)},"context":${stringify(context)}}\n`;
}

/** One process of a stream, which answers each JSON line on its stdin with one on its stdout. */
class StreamProcess {
  /** Why it gives no more answers, once that is so. */
  failure: string | undefined;
  private readonly answers: Result[] = [];
  private unanswered = 0;
  private gaveExtraAnswer = false;
  private bootMs = BOOT_MS;
  private wakeUp: (isInTime: true) => void = () => {};

  constructor(
    readonly program: Program,
    private readonly options: RunnerOptions,
  ) {
    let partialLine = '';
    program.process.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (this.failure) return;
      const lines = text.split('\n');
      lines[0] = partialLine + lines[0];
      partialLine = lines.pop() as string;
      for (const line of lines) this.receive(line);
      if (partialLine.length > MAX_OUTPUT_BYTES) this.stop('it printed more than 64 MiB on one line');
    });
    program.ended.then(({ description }) =>
      this.stop(appendLastError(`its process ${description}`, program.stderr(), options.dir)),
    );
  }

  /** For speed, all lines are written before the first answer is read. With too few answers, `failure` says why. */
  async ask(lines: string[], timeoutMs: number, timeoutHint: string = ''): Promise<Result[]> {
    this.unanswered = lines.length;
    this.program.process.stdin.write(lines.join(''));
    while (this.unanswered > 0 && !this.failure) {
      const nextAnswer = new Promise((resolve) => (this.wakeUp = resolve));
      const isInTime = await withDeadline(nextAnswer, timeoutMs + this.bootMs);
      if (!isInTime) this.stop(`it gave no answer within ${timeoutMs} ms${this.bootMs ? timeoutHint : ''}`);
    }
    this.assertNoExtraAnswer();
    return this.answers.splice(0);
  }

  assertNoExtraAnswer(): void {
    if (!this.gaveExtraAnswer) return;
    const hint = 'It must answer each line with exactly one line. Print anything else to stderr.';
    throw new FourcellError('cannot-start', `${this.options.name} gave more answers than it was asked for`, hint);
  }

  stop(reason: string): void {
    this.failure ??= reason;
    this.program.kill();
    this.wakeUp(true);
  }

  private receive(line: string): void {
    const answer = parseAnswer(line, this.options);
    if (!answer) {
      forwardLine(line);
      return;
    }
    if (--this.unanswered < 0) this.gaveExtraAnswer = true;
    else this.answers.push(answer);
    this.bootMs = 0;
    this.wakeUp(true);
  }
}

/** A process died before any answer. If a new one also dies with no input, the payload was not the cause. */
async function assertCanStart(dead: Program, argv: string[], options: RunnerOptions): Promise<void> {
  const { code, signal } = await dead.ended;
  if (signal) return;
  if (!failedToStart(dead.stderr(), code)) {
    const idle = await startProgram(makeProgramOptions(argv, options));
    idle.process.stdout.resume();
    const exit = await withDeadline(idle.ended, 1000);
    idle.kill();
    if (!exit) return;
  }
  const reason = findLastError(dead.stderr(), options.dir) || `exit code ${code}`;
  const hint = 'With stream: true it must keep reading lines from stdin. Run it by hand to see why it stops.';
  throw new FourcellError('cannot-start', `${options.name} exits before it reads a payload: ${reason}`, hint);
}

/**
 * Runs a command with `stream: true`. It starts with the first payload, and again whenever it is lost. With
 * `loadedFile` it starts at once, loads that file, and then sends one answer unasked: an error if loading failed.
 */
export async function startStreamRunner(argv: string[], options: RunnerOptions, loadedFile?: string): Promise<Runner> {
  const { lostCalls, name, dir, timeoutMs } = options;
  const launch = async (): Promise<StreamProcess> => {
    const started = new StreamProcess(await startProgram(makeProgramOptions(argv, options)), options);
    if (!loadedFile) return started;
    const [answer] = await started.ask([''], Math.max(timeoutMs, MIN_LOAD_MS));
    if (answer?.kind === 'reading') return started;
    if (answer?.kind === 'rejected') started.failure = answer.message;
    started.program.kill();
    const hint = 'Install what it imports, set interpreter, or correct it.';
    throw cannotLoadError(`${name}: ${loadedFile}`, started.failure, dir, hint);
  };
  let stream = loadedFile ? await launch() : undefined;
  let hasAnswered = stream !== undefined;

  const read = async (inputs: readonly RunnerInput[]): Promise<Result[]> => {
    const results: Result[] = [];
    while (results.length < inputs.length && !lostCalls.abandoned) {
      stream?.assertNoExtraAnswer();
      const reused = stream?.failure ? undefined : stream;
      stream = reused ?? (await launch());
      const lines = inputs.slice(results.length).map(formatRequest);
      const answers = await stream.ask(lines, timeoutMs, hasAnswered ? '' : ' (does it flush its output?)');
      for (const answer of answers) {
        hasAnswered = true;
        lostCalls.recordAnswer();
        results.push(answer);
      }
      if (results.length === inputs.length) break;
      if (!hasAnswered) await assertCanStart(stream.program, argv, options);
      const { code } = await stream.program.ended;
      // A process may exit with 0 after an answer. That fails the next payload only if a new process does it at once.
      if (code !== 0 || (!reused && answers.length === 0))
        results.push(lostCalls.recordLostCall(stream.failure as string));
    }
    return inputs.map((_, i) => (results[i] ?? lostCalls.abandoned) as Result);
  };
  const dispose = async (): Promise<void> => {
    stream?.program.kill();
    await stream?.program.ended;
  };
  return { read, dispose };
}

/** The keyword arguments of `main` in `driver.py`. */
interface DriverOptions {
  /** The `state` and `reset` functions to load into the same process. */
  hooks?: Entry[];
  /** If the function returns `None`, use what it printed as the reading. */
  reads_output?: boolean;
  /** Before answering, wait up to a second for the tasks and threads that the function started. */
  waits_for_work?: boolean;
  /** The reading is a list: what the function returns, or each value that it yields. */
  lists_records?: boolean;
}

/** A Python function is run as a stream, through `driver.py`. */
export function startPythonRunner(
  { entry, interpreter }: Omit<PythonCode, 'kind'>,
  options: RunnerOptions,
  driverOptions?: DriverOptions,
): Promise<Runner> {
  const driver = join(dirname(createRequire(import.meta.url).resolve('#child')), 'driver.py');
  const argv = [...interpreter, driver, JSON.stringify({ entry, ...driverOptions })];
  // A fixed seed makes every process iterate over a set in the same order.
  const env = { PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? '0', ...options.env };
  return startStreamRunner(argv, { ...options, env }, entry.file);
}
