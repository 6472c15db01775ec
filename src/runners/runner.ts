// The interface that every kind of build and adapter is run through, and the helpers that its implementations share,
// such as a counter of calls that hang or crash.

import { stringify } from '../base/json/text.js';
import { isObject, type Json } from '../base/json/value.js';
import { shorten } from '../base/problems/words.js';
import type { Guard } from '../base/process/guard.js';
import type { ProgramOptions } from '../base/process/program.js';
import type { Consumer, DeliveredCode, Entry, Hook, Project } from '../project/project.js';
import { findNonJsonName } from './reading.js';
import type { ErrorResult, Result } from './result.js';

/** How many lost calls a task allows one runner. */
export interface LostCallLimits {
  /** The limit while the runner has not answered any call. */
  beforeFirstAnswer: number;
  inARow: number;
  total: number;
}

/** Counts a runner's lost calls: those that hang or crash. Each is slow, so after too many the runner is abandoned. */
export class LostCallCounter {
  private limits: LostCallLimits = { beforeFirstAnswer: 1, inARow: 1, total: 1 };
  private lostInARow = 0;
  private lostInTotal = 0;
  private hasAnswered = false;
  /** Set once a limit is reached. Callers then use it as the result, and do not call the runner. */
  abandoned: ErrorResult | undefined;

  reset(limits: LostCallLimits): void {
    this.limits = limits;
    this.lostInARow = 0;
    this.lostInTotal = 0;
    this.hasAnswered = false;
    this.abandoned = undefined;
  }

  /** Continues counting from a copy that another process sent. */
  resume(copy: LostCallCounter): void {
    Object.assign(this, { abandoned: undefined }, copy);
  }

  recordAnswer(): void {
    this.hasAnswered = true;
    this.lostInARow = 0;
  }

  /** Counts a lost call, and returns its result. */
  recordLostCall(message: string): ErrorResult {
    const { beforeFirstAnswer, inARow, total } = this.limits;
    this.lostInTotal++;
    this.lostInARow++;
    if (this.lostInARow >= (this.hasAnswered ? inARow : beforeFirstAnswer) || this.lostInTotal >= total) {
      const reason = `it was not called again after ${this.lostInTotal} payloads on which ${message}`;
      this.abandoned = { kind: 'error', message: reason, callState: 'abandoned' };
    }
    return { kind: 'error', message, callState: 'lost' };
  }
}

export interface RunnerInput {
  payload: Json;
  context: Json;
  /** The payload's recorded text, on one line. A runner that takes text gets this, so `1.50` stays `1.50`. */
  text?: string | undefined;
  /** Arguments to call a function with instead of the payload and context, or to append to a command. */
  args?: Json[] | undefined;
  /** A shorter time limit than the build's own, for a payload that only probes what the build reads. */
  timeoutMs?: number | undefined;
  /** Calls this function (a `state` or `reset` hook) in a Python build's process, instead of the build. */
  entry?: Entry | undefined;
}

/** Runs one build or adapter. `kinds.ts` starts each kind. */
export interface Runner {
  /** Returns one result for each input, in order. It may work on several inputs at once. */
  read(inputs: readonly RunnerInput[]): Promise<Result[]>;
  /** Only a runner that keeps a process or a server between calls has this, to stop it. */
  dispose?: (() => Promise<void>) | undefined;
}

/** The simpler form of `read`, for code that takes one input at a time. */
export type ReadOne = (input: RunnerInput) => Promise<Result>;

/** What a runner is created with, besides its code. */
export interface RunnerOptions {
  /** `sizer@v1` or `adapter upgrade`. */
  name: string;
  role: 'build' | 'adapter';
  project: Project;
  /** The matrix file's folder. For a build that names a git ref, that folder in the checkout of the ref. */
  dir: string;
  /** Whether `dir` is in such a checkout. */
  isCheckout: boolean;
  timeoutMs: number;
  lostCalls: LostCallCounter;
  guard: Guard;
  /** Environment variables for the programs that it starts. */
  env?: Record<string, string> | undefined;
}

/** The most that a program may print for one payload. */
export const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Prints a line of a build's output on the child's stderr, which `--verbose` shows. */
export const forwardLine = (line: string): void => void process.stderr.write(`${line}\n`);

/** A runner's programs join the child's process group, so that they end with the run. */
export function makeProgramOptions(
  argv: readonly string[],
  { name, dir, env }: RunnerOptions,
): ProgramOptions & { dir: string } {
  return { name, argv, dir, env, inOurGroup: true, onOutput: forwardLine };
}

export const findConsumer = ({ project, name }: RunnerOptions): Consumer | undefined =>
  project.consumers.find(({ builds }) => builds.some(({ id }) => id === name));

export const isPythonHook = (hook: Hook | undefined): hook is { entry: Entry } =>
  hook !== undefined && 'entry' in hook && hook.entry.file.endsWith('.py');

/** Whether the build, or its `state` or `reset` hook, is a JavaScript or TypeScript module. */
export const hasModule = ({ code, effects }: DeliveredCode): boolean =>
  code.kind === 'module' ||
  [effects?.state, effects?.reset].some((hook) => hook && 'entry' in hook && !isPythonHook(hook));

/** Makes a runner's `read` from a function that reads one input. */
export function readEachWith(readOne: ReadOne): Runner['read'] {
  return async (inputs) => {
    const results: Result[] = [];
    for (const input of inputs) results.push(await readOne(input));
    return results;
  };
}

/** The reverse of `readEachWith`. */
export function toReadOne(runner: Runner): ReadOne {
  return async (input) => (await runner.read([input]))[0] as Result;
}

/**
 * Starts a runner that waits for other processes or for sockets. It tells the guard whenever it waits, so that the
 * guard notices if a module's leftover work blocks the thread.
 */
export async function startWaitingRunner(guard: Guard, start: () => Promise<Runner>): Promise<Runner> {
  const { read, dispose } = await guard.waitFor(start);
  return { read: (inputs) => guard.waitFor(() => read(inputs)), dispose: dispose && (() => guard.waitFor(dispose)) };
}

export const getPayloadText = ({ payload, text }: RunnerInput): string => text ?? stringify(payload);

/** Returns a string unchanged, and any other value as JSON. */
export const toText = (value: Json): string => (typeof value === 'string' ? value : stringify(value));

/** Turns what a build returned into a result. Exactly `{ unresolved: "why" }` is a refusal; all else is a reading. */
export function toResult(value: Json): Result {
  const why = isObject(value) ? value.unresolved : undefined;
  const isRefusal = typeof why === 'string' && !findNonJsonName(why) && Object.keys(value as object).length === 1;
  return isRefusal ? { kind: 'unresolved', message: shorten(why, 1000) } : { kind: 'reading', reading: value };
}
