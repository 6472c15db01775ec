// Runs builds that are other programs: a command that starts for each payload, one that stays and exchanges JSON lines,
// and a Python function behind such a stream.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { stringify, tryParseJson } from '../base/json/text.js';
import { isObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { appendLastError, cleanMessage, failedToStart, findLastError, runProgram } from '../base/process/capture.js';
import { clearInterval, elapsedMs, setInterval, withDeadline } from '../base/process/clock.js';
import { LEAST_LOAD_MS } from '../base/process/guard.js';
import { type Program, startProgram } from '../base/process/program.js';
import type { CommandCode, Entry, PythonCode } from '../project/project.js';
import { parseOutput } from './reading.js';
import type { Result } from './result.js';
import {
  describeLaunch,
  forwardLine,
  MAX_OUTPUT_BYTES,
  payloadText,
  type Runner,
  type RunnerInput,
  type RunnerOptions,
  readEachWith,
  toResult,
  toText,
} from './runner.js';

// Runs a command once for each payload. The payload goes to its stdin, and what it prints is the reading.

async function runOnce(argv: string[], input: RunnerInput, setting: RunnerOptions): Promise<Result> {
  const { hangs, role, dir } = setting;
  const { context, args = [], timeoutMs = setting.timeoutMs } = input;
  const launch = describeLaunch([...argv, ...args.map(toText)], setting);
  const env = { FOURCELL_CONTEXT: stringify(context), ...setting.env };
  const command = { ...launch, env, input: `${payloadText(input)}\n`, timeoutMs };
  const { code, signal, how, stdout, stderr, overran } = await runProgram(command, MAX_OUTPUT_BYTES);
  if (overran)
    return hangs.lost(overran === 'time' ? `it gave no answer within ${timeoutMs} ms` : 'it printed more than 64 MiB');
  hangs.answered();
  if (signal) return { kind: 'error', message: `its process ${how}` };
  const output = new TextDecoder().decode(stdout);
  if (code !== 0) {
    // Some programs print their reason to stdout.
    const printed = cleanMessage(output.trim().split('\n').at(-1) ?? '', dir);
    const message = findLastError(stderr, dir) || `exit code ${code}${printed && `: ${printed}`}`;
    return { kind: 'rejected', message, unstarted: failedToStart(stderr, code) };
  }
  const parsed = role === 'build' ? parseOutput(output) : tryParseJson(output, true);
  if (parsed !== undefined) return toResult(parsed);
  if (role === 'adapter') return { kind: 'error', message: 'it printed something other than one JSON value' };
  return { kind: 'reading', reading: output.replace(/\r?\n$/, '') };
}

/** The runs never overlap, so that a script with a fixed scratch file still works. */
export function commandRunner({ argv }: CommandCode, setting: RunnerOptions): Runner {
  return {
    async start() {},
    read: readEachWith(async (input) => setting.hangs.abandoned ?? runOnce(argv, input, setting)),
    async dispose() {},
  };
}

// Runs a command with `stream: true`: one long-lived process that answers each JSON line on stdin with one on stdout. A
// Python function is run the same way, through `driver.py`.

/** Added to the time limit of a process's first answer, which has to wait for its runtime to boot. */
const BOOT_MS = 2000;

/** Returns undefined for a line that is not an answer, such as a log line. */
function parseAnswer(line: string, setting: RunnerOptions): Result | undefined {
  const answer = parseOutput(line.replace(/^\ufeff/, ''));
  if (!isObject(answer)) return undefined;
  const { reading, unresolved = null, error = null } = answer;
  // A JSON log line may have an `error` key too. It is told from a refusal by its other keys.
  if (reading === undefined && Object.keys(answer).some((key) => key !== 'unresolved' && key !== 'error'))
    return undefined;
  if (error !== null) return { kind: 'rejected', message: cleanMessage(toText(error), setting.dir) };
  if (unresolved !== null) return { kind: 'unresolved', message: cleanMessage(toText(unresolved), setting.dir) };
  return reading === undefined ? undefined : toResult(reading);
}

function formatRequest(input: RunnerInput): string {
  const { context, args, entry } = input;
  if (args) return `${stringify({ args, entry })}\n`;
  return `{"payload":${payloadText(input)},"context":${stringify(context)}}\n`;
}

/** For speed, all inputs of a batch are written before the first answer is read. A lost process is started again. */
class StreamRunner implements Runner {
  private program: Program | undefined;
  private onAnswer: ((result: Result) => void) | undefined;
  private onEnd: ((reason: string) => void) | undefined;
  private hasAnswered = false;
  private isBooting = false;
  private gaveExtraAnswer = false;

  constructor(
    private readonly argv: string[],
    private readonly setting: RunnerOptions,
    private readonly loadedFile: string | undefined,
  ) {}

  /** A process that reports when it has loaded a file starts now. Any other starts with the first payload. */
  async start(): Promise<void> {
    if (this.loadedFile && !this.program) await this.launch();
  }

  async dispose(): Promise<void> {
    const { program } = this;
    this.program = undefined;
    program?.kill();
    await program?.ended;
  }

  async read(inputs: readonly RunnerInput[]): Promise<Result[]> {
    const { hangs, name, timeoutMs } = this.setting;
    const results: Result[] = [];
    while (results.length < inputs.length) {
      if (hangs.abandoned) {
        results.push(hangs.abandoned);
        continue;
      }
      const isReused = this.program !== undefined;
      const answeredBefore = results.length;
      const program = this.program ?? (await this.launch());
      const lines = inputs.slice(answeredBefore).map(formatRequest);
      const failure = await this.exchange(program, lines, timeoutMs, (result) => {
        hangs.answered();
        results.push(result);
      });
      if (this.gaveExtraAnswer) {
        const hint = 'It must answer each line with exactly one line. Print anything else to stderr.';
        throw new FourcellError('cannot-start', `${name} gave more answers than it was asked for`, hint);
      }
      if (failure === undefined) break;
      this.program = undefined;
      program.kill();
      const { code, signal } = await program.ended;
      if (!this.hasAnswered && signal === null) await this.assertCanStart(program, code);
      // A process may exit with 0 after an answer. That fails the next payload only if a new process does it at once.
      if (code !== 0 || (!isReused && results.length === answeredBefore)) results.push(hangs.lost(failure));
    }
    return results;
  }

  /** Sends the lines. Resolves with undefined once all are answered, or with the reason why the next will not be. */
  private exchange(
    program: Program,
    lines: string[],
    timeoutMs: number,
    onResult: (result: Result) => void,
  ): Promise<string | undefined> {
    return new Promise((resolve) => {
      let unanswered = lines.length;
      let lastAnswerAt = elapsedMs();
      const finish = (failure?: string): void => {
        clearInterval(timer);
        this.onAnswer = undefined;
        this.onEnd = undefined;
        resolve(failure);
      };
      const timer = setInterval(() => {
        if (elapsedMs() - lastAnswerAt < timeoutMs + (this.isBooting ? BOOT_MS : 0)) return;
        this.program = undefined;
        finish(`it gave no answer within ${timeoutMs} ms${this.hasAnswered ? '' : ' (does it flush its output?)'}`);
      }, 25);
      this.onEnd = finish;
      this.onAnswer = (result) => {
        this.hasAnswered = true;
        this.isBooting = false;
        lastAnswerAt = elapsedMs();
        onResult(result);
        if (--unanswered === 0) finish();
      };
      program.process.stdin.write(lines.join(''));
    });
  }

  private async launch(): Promise<Program> {
    const program = await startProgram(describeLaunch(this.argv, this.setting));
    this.program = program;
    this.isBooting = true;
    let partialLine = '';
    program.process.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (this.program !== program) return;
      const lines = text.split('\n');
      lines[0] = partialLine + lines[0];
      partialLine = lines.pop() as string;
      for (const line of lines) {
        const result = parseAnswer(line, this.setting);
        if (!result) forwardLine(line);
        else if (this.onAnswer) this.onAnswer(result);
        else this.gaveExtraAnswer = true;
      }
      if (partialLine.length > MAX_OUTPUT_BYTES) this.onEnd?.('it printed more than 64 MiB on one line');
    });
    program.ended.then(({ how }) => {
      if (this.program !== program) return;
      this.program = undefined;
      this.onEnd?.(appendLastError(`its process ${how}`, program.stderr(), this.setting.dir));
    });
    if (this.loadedFile) await this.awaitLoading(program);
    return program;
  }

  private async awaitLoading(program: Program): Promise<void> {
    const { name, timeoutMs } = this.setting;
    let refusal: string | undefined;
    const failure = await this.exchange(program, [''], Math.max(timeoutMs, LEAST_LOAD_MS), (result) => {
      if (result.kind === 'rejected') refusal = result.message;
    });
    if ((failure ?? refusal) === undefined) return;
    this.program = undefined;
    program.kill();
    const message = `${name}: ${this.loadedFile} cannot be loaded: ${failure ?? refusal}`;
    throw new FourcellError('cannot-start', message, 'Install what it imports, set interpreter, or correct it.');
  }

  /** The process died before its first answer. If a new one also dies with no input, the payload was not the cause. */
  private async assertCanStart(dead: Program, code: number | null): Promise<void> {
    if (!failedToStart(dead.stderr(), code)) {
      const idle = await startProgram(describeLaunch(this.argv, this.setting));
      idle.process.stdout.resume();
      const exit = await withDeadline(idle.ended, 1000);
      idle.kill();
      if (!exit) return;
    }
    const reason = findLastError(dead.stderr(), this.setting.dir) || `exit code ${code}`;
    const hint = 'With stream: true it must keep reading lines from stdin. Run it by hand to see why it stops.';
    throw new FourcellError('cannot-start', `${this.setting.name} exits before it reads a payload: ${reason}`, hint);
  }
}

/** With `loadedFile`, the program loads that file and then sends one answer unasked: an error if loading failed. */
export function streamRunner({ argv }: CommandCode, setting: RunnerOptions, loadedFile?: string): Runner {
  return new StreamRunner(argv, setting, loadedFile);
}

/** The keyword arguments of `main` in `driver.py`. */
export interface DriverOptions {
  /** The `state` and `reset` functions to load into the same process. */
  hooks?: Entry[];
  /** If the function returns `None`, use what it printed as the reading. */
  reads_output?: boolean;
  /** Before answering, wait up to a second for the tasks and threads that the function started. */
  waits_for_work?: boolean;
  /** The reading is a list: what the function returns, or each value that it yields. */
  lists_records?: boolean;
}

export function pythonRunner(
  { entry, interpreter }: PythonCode,
  setting: RunnerOptions,
  options?: DriverOptions,
): Runner {
  const driver = join(dirname(createRequire(import.meta.url).resolve('#child')), 'driver.py');
  const argv = [...interpreter, driver, JSON.stringify({ entry, ...options })];
  // A fixed seed makes every process iterate over a set in the same order.
  const env = { PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? '0', ...setting.env };
  return streamRunner({ kind: 'stream', argv }, { ...setting, env }, entry.file);
}
