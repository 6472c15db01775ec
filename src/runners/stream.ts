import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from '../json/stringify.js';
import { isObject, type Json } from '../json/value.js';
import { parseOutput } from '../judge/reading.js';
import type { Result } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import { clearInterval, elapsedMs, setInterval } from '../process/clock.js';
import { LEAST_LOAD_MS } from '../process/guard.js';
import { lastWords, neverStarted, tidy } from '../process/last-words.js';
import { type Program, startProgram } from '../process/program.js';
import type { CommandCode } from '../project/project.js';
import { type Input, launchOf, MAX_OUTPUT_BYTES, type Runner, resultOf, type Setting } from './runner.js';

/** Added to the time limit of a process's first answer, which has to wait for its runtime to boot. */
const BOOT_MS = 2000;

function parseAnswer(line: string, setting: Setting): Result | undefined {
  const answer = parseOutput(line.replace(/^\ufeff/, ''));
  if (!isObject(answer)) return undefined;
  const why = (value: Json): string => tidy(typeof value === 'string' ? value : stringify(value), setting.dir);
  const { reading, unresolved = null, error = null } = answer;
  // A log line in JSON may have an `error` key too, so an answer has no keys but these.
  if (reading === undefined && Object.keys(answer).some((key) => key !== 'unresolved' && key !== 'error'))
    return undefined;
  if (error !== null) return { kind: 'rejected', message: why(error) };
  if (unresolved !== null) return { kind: 'unresolved', message: why(unresolved) };
  return reading === undefined ? undefined : resultOf(reading);
}

function lineOf({ payload, context, text, args, entry }: Input): string {
  return args
    ? `${stringify({ args, entry })}\n`
    : `{"payload":${text ?? stringify(payload)},"context":${stringify(context)}}\n`;
}

/** One long-lived process. Every input of a batch is written before the first answer is read. */
class StreamRunner implements Runner {
  private readonly argv: string[];
  private readonly setting: Setting;
  private readonly loads: string | undefined;
  private program: Program | undefined;
  private onAnswer: ((result: Result) => void) | undefined;
  private onEnd: ((reason: string) => void) | undefined;
  private hasAnswered = false;
  private booting = false;
  private surplus = false;

  constructor(argv: string[], setting: Setting, loads: string | undefined) {
    this.argv = argv;
    this.loads = loads;
    this.setting = setting;
  }

  /** Unless it says when it has loaded, the process starts with the first payload. It starts again once it is lost. */
  async start(): Promise<void> {
    if (this.loads && !this.program) await this.launch();
  }

  async dispose(): Promise<void> {
    const { program } = this;
    this.program = undefined;
    program?.kill();
    await program?.ended;
  }

  async read(inputs: readonly Input[]): Promise<Result[]> {
    const { hangs, name, timeoutMs } = this.setting;
    const results: Result[] = [];
    while (results.length < inputs.length) {
      if (hangs.abandoned) {
        results.push(hangs.abandoned);
        continue;
      }
      const reused = this.program !== undefined;
      const before = results.length;
      const program = this.program ?? (await this.launch());
      const failure = await this.exchange(program, inputs.slice(before).map(lineOf), timeoutMs, (result) => {
        hangs.answered();
        results.push(result);
      });
      if (this.surplus) {
        const hint = 'It must answer each line with exactly one line. Print anything else to stderr.';
        throw new FourcellError('cannot-start', `${name} gave more answers than it was asked for`, hint);
      }
      if (failure === undefined) break;
      this.program = undefined;
      program.kill();
      const { code, signal } = await program.ended;
      if (!this.hasAnswered && signal === null) await this.checkStarts(program, code);
      // A process may leave quietly after an answer. Only a fresh one that leaves is surely failing this payload.
      if (code !== 0 || (!reused && results.length === before)) results.push(hangs.lost(failure));
    }
    return results;
  }

  /** Resolves when all are answered, or with why the next one will not be. */
  private exchange(
    program: Program,
    lines: string[],
    timeoutMs: number,
    hear: (result: Result) => void,
  ): Promise<string | undefined> {
    return new Promise((resolve) => {
      let [awaited, since] = [lines.length, elapsedMs()];
      const finish = (failure?: string): void => {
        clearInterval(timer);
        this.onAnswer = undefined;
        this.onEnd = undefined;
        resolve(failure);
      };
      const timer = setInterval(() => {
        if (elapsedMs() - since < timeoutMs + (this.booting ? BOOT_MS : 0)) return;
        this.program = undefined;
        finish(`it gave no answer within ${timeoutMs} ms${this.hasAnswered ? '' : ' (does it flush its output?)'}`);
      }, 25);
      this.onEnd = finish;
      this.onAnswer = (result) => {
        [this.hasAnswered, this.booting, since] = [true, false, elapsedMs()];
        hear(result);
        if (--awaited === 0) finish();
      };
      program.process.stdin.write(lines.join(''));
    });
  }

  private async launch(): Promise<Program> {
    const program = await startProgram(launchOf(this.argv, this.setting));
    [this.program, this.booting] = [program, true];
    let rest = '';
    program.process.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (this.program !== program) return;
      const lines = text.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      for (const line of lines) {
        const result = parseAnswer(line, this.setting);
        if (!result) process.stderr.write(`${line}\n`);
        else if (this.onAnswer) this.onAnswer(result);
        else this.surplus = true;
      }
      if (rest.length > MAX_OUTPUT_BYTES) this.onEnd?.('it printed more than 64 MiB on one line');
    });
    program.ended.then(({ how }) => {
      if (this.program !== program) return;
      this.program = undefined;

      this.onEnd?.([`its process ${how}`, lastWords(program.stderr(), this.setting.dir)].filter(Boolean).join(': '));
    });
    if (this.loads) await this.awaitLoading(program);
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
    const hint = 'Install what it imports, set interpreter, or correct it.';
    throw new FourcellError('cannot-start', `${name}: ${this.loads} cannot be loaded: ${failure ?? refusal}`, hint);
  }

  /** A process that died before its first answer may have choked on the payload. If it dies with none, it cannot start. */
  private async checkStarts(dead: Program, code: number | null): Promise<void> {
    if (!neverStarted(dead.stderr(), code)) {
      const idle = await startProgram(launchOf(this.argv, this.setting));
      idle.process.stdout.resume();
      const survives = await Promise.race([idle.ended.then(() => false), sleep(1000, true)]);
      idle.kill();
      if (survives) return;
    }
    const reason = lastWords(dead.stderr(), this.setting.dir) || `exit code ${code}`;
    const hint = 'With stream: true it must keep reading lines from stdin. Run it by hand to see why it stops.';
    throw new FourcellError('cannot-start', `${this.setting.name} exits before it reads a payload: ${reason}`, hint);
  }
}

/** `loads` is a file that the program loads first. It then answers once unasked, with an error if it could not. */
export function streamRunner({ argv }: CommandCode, setting: Setting, loads?: string): Runner {
  return new StreamRunner(argv, setting, loads);
}
