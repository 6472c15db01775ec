import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { isObject } from '../json/value.js';
import { oddName } from '../judge/reading.js';
import type { Result } from '../judge/result.js';
import { shorten } from '../problems/words.js';
import type { Guard } from '../process/guard.js';
import type { Launch } from '../process/program.js';
import type { Entry, Project } from '../project/project.js';
import type { Hangs } from './hangs.js';

export interface Input {
  payload: Json;
  context: Json;
  /** The payload's text as it was recorded, on one line. A runner that takes text gets this rather than a copy. */
  text?: string | undefined;
  /** A function's arguments in place of the payload and the context, or words for the end of a command. */
  args?: Json[] | undefined;
  /** A shorter time limit than the build's own, for a payload that was made up only to see what the build reads. */
  timeoutMs?: number | undefined;
  /** Another function to call in a Python build's process. */
  entry?: Entry | undefined;
}

/** A build or an adapter of any kind. `kinds.ts` lists the kinds. */
export interface Runner {
  /** Loads the code or starts the process. Code that cannot be run at all is an error here. */
  start(): Promise<void>;
  /** Answers in order, and may work on several inputs at once. */
  read(inputs: readonly Input[]): Promise<Result[]>;
  /** Ends what it started. It may be started again. */
  dispose(): Promise<void>;
}

/** What is known of a kind of runner before it starts. */
export interface Capabilities {
  /** Each call costs milliseconds, as the start of a program does, so it is given few payloads. */
  costly: boolean;
  /** It gets the payload as text, and so can tell `1.50` from `1.5`. */
  takesText: boolean;
  /** A process of its own lives on between calls, with the environment that it started in. */
  keepsProcess: boolean;
  /** It may keep state outside its process, as in a database, so two copies of it must not work at once. */
  exclusive: boolean;
  /** It must not share a process with any other build. */
  needsOwnProcess: boolean;
}

/** What every runner is made with. */
export interface Setting {
  /** `sizer@v1` or `adapter upgrade`. */
  name: string;
  role: 'build' | 'adapter';
  project: Project;
  /** The matrix file's folder, or its counterpart in a checked-out commit. */
  dir: string;
  /** Whether `dir` is such a counterpart, which lasts only as long as the run. */
  temporary: boolean;
  timeoutMs: number;
  hangs: Hangs;
  guard: Guard;
  /** Variables for the programs that it starts. */
  env?: Record<string, string> | undefined;
}

/** The most that a program may print for one payload. */
export const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** How a runner starts a program: in the child's group, which ends with the run, and heard with `--verbose`. */
export function launchOf(argv: readonly string[], { name, dir, env }: Setting): Launch & { dir: string } {
  return { name, argv, dir, env, inOurGroup: true, onOutput: (line) => void process.stderr.write(`${line}\n`) };
}

export const textOf = ({ payload, text }: Input): string => text ?? stringify(payload);

/** A value as one word of a command. */
export const wordOf = (value: Json): string => (typeof value === 'string' ? value : stringify(value));

/** `{ unresolved: "why" }`, that key alone and with text, is a refusal. Anything else is a reading. */
export function resultOf(value: Json): Result {
  const why = isObject(value) ? value.unresolved : undefined;
  const refuses = typeof why === 'string' && !oddName(why) && Object.keys(value as object).length === 1;
  return refuses ? { kind: 'unresolved', message: shorten(why, 1000) } : { kind: 'reading', reading: value };
}
