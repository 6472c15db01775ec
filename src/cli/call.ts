// What a command is given when it is called, and how it reads its settings.
import { FourcellError } from '../problems/error.js';
import type { ReportGuard } from './report-guard.js';

export interface Output {
  /** A stream that returns false calls `done` when it can take more. */
  write(text: string, done?: () => void): unknown;
  isTTY?: boolean;
  columns?: number;
}

/** What the command line needs of a process. */
export interface Io {
  stdin: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
  env: Readonly<Record<string, string | undefined>>;
}

/** The flags that every command takes, and those that are handled alike for each command that takes them. */
export interface CommonFlags {
  json?: boolean;
  brief?: boolean;
  dryRun?: boolean;
  /** False with `--no-sandbox`. */
  sandbox?: boolean;
  yes?: boolean;
  quiet?: boolean;
  verbose?: boolean;
  config?: string;
  asOf?: string;
  out?: string;
  consumer?: string[];
}

export interface ProgressBar {
  /** `share` is from 0 to 1, or undefined if the total is not known. */
  update(share: number | undefined, detail: string): void;
  clear(): void;
}

/** One call of a command. */
export interface Call<Flags = object> {
  args: string[];
  /** The words after `--`, if it was given. */
  program: string[] | undefined;
  flags: CommonFlags & Flags;
  io: Io;
  /** A diagnostic for stderr. `--quiet` drops it. `--json` without `--verbose` keeps only one that starts `warning: `. */
  note(text: string): void;
  progress: ProgressBar;
  reports: ReportGuard;
  /** The consumers that `--consumer` left out. It is set when the project is loaded, and goes into the answer. */
  consumersLeftOut?: string[] | undefined;
}

type Variable = 'CONFIG' | 'AS_OF' | 'OUT' | 'SEED' | 'RUNS' | 'JOBS' | 'MODEL_URL' | 'MODEL_KEY';

/** A setting from its flag, or else from the environment, where an empty value counts as none. */
export function readSetting(flag: string | undefined, io: Io, variable: Variable): string | undefined {
  if (flag === '') {
    const name = `--${variable.toLowerCase().replace('_', '-')}`;
    throw new FourcellError('usage', `${name} cannot be empty`, 'Give it a value, or leave it out.');
  }
  return flag ?? (io.env[`FOURCELL_${variable}`] || undefined);
}

export function parseWholeNumber(text: string | undefined, name: string, least: number): number | undefined {
  if (text === undefined) return undefined;
  const value = Number(text);
  if (/^-?\d+$/.test(text) && Number.isSafeInteger(value) && value >= least) return value;
  const hint = `Give a whole number${Number.isFinite(least) ? ` from ${least} up` : ''}.`;
  throw new FourcellError('usage', `${name} cannot be ${JSON.stringify(text)}`, hint);
}
