// What a command is given when it is called: its settings, its progress bar, and the guard of the files that `--out`
// will write.

import { existsSync, realpathSync, rmSync } from 'node:fs';
import { holdsUserData } from '../../base/files/own-output.js';
import { withFileErrors } from '../../base/files/read.js';
import { backUpBeforeOverwriting, type WriteOptions } from '../../base/files/write.js';
import { FourcellError } from '../../base/problems/error.js';
import { escapeControls } from '../report/escape.js';

/** The four files of a report on cells. */
export const nameReports = (stem: string): string[] =>
  ['json', 'md', 'html', 'junit.xml'].map((extension) => `${stem}.${extension}`);

/** Guards the files that `--out` is about to write. A user's file is never lost, and an old verdict never survives. */
export class ReportGuard {
  private readonly options: WriteOptions;
  private readonly outputs: Set<string> = new Set();
  private readonly inputs: string[] = [];
  /** The user's files that `--yes` allowed to be replaced. Each has its backup. */
  private readonly approved: Set<string> = new Set();

  constructor(options: WriteOptions) {
    this.options = options;
  }

  /** Names files that the command will write. Throws if one is the user's, unless `--yes` was given. */
  addOutputs(files: readonly string[]): void {
    for (const file of files) this.outputs.add(file);
    this.check();
  }

  /** Names files that the command reads. An input is the user's, even if Fourcell once wrote it. */
  addInputs(files: readonly string[]): void {
    for (const file of files) this.inputs.push(file);
    this.check();
  }

  /** Deletes the reports of an earlier run. Receipts stay: they hold no verdict, and may be a trace source. */
  removeOldReports(): void {
    if (this.options.dryRun) return;
    const userFiles = this.findUserFiles();
    for (const file of this.outputs) {
      if (!existsSync(file) || userFiles.includes(file) || file.endsWith('.jsonl')) continue;
      withFileErrors(file, () => rmSync(file));
    }
  }

  private findUserFiles(): string[] {
    const existing = [...this.outputs].filter((file) => existsSync(file));
    if (existing.length === 0) return [];
    const inputs = new Set(this.inputs.filter((file) => existsSync(file)).map((file) => realpathSync(file)));
    return existing.filter((file) => inputs.has(realpathSync(file)) || holdsUserData(file));
  }

  private check(): void {
    const files = this.findUserFiles().filter((file) => !this.approved.has(file));
    backUpBeforeOverwriting(files, this.options, 'Choose another folder for --out. Or add --yes, which keeps a .bak.');
    for (const file of files) this.approved.add(file);
  }
}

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

const BAR_WIDTH = 20;
const REDRAW_MS = 100;
const LOG_LINE_MS = 10_000;
const ERASE_LINE = '\r\u001b[K';

/** `45s`, or `2m 05s`. */
export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.ceil(seconds));
  return whole < 60 ? `${whole}s` : `${Math.floor(whole / 60)}m ${String(whole % 60).padStart(2, '0')}s`;
}

type RunningProgress = ProgressBar & { stop(): void };

/** One line that redraws itself. */
function startTerminalBar(stderr: Call['io']['stderr']): RunningProgress {
  let drawnAt = 0;
  const clear = (): void => {
    if (drawnAt > 0) stderr.write(ERASE_LINE);
    drawnAt = 0;
  };
  return {
    update(share, detail) {
      if (Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      const filled = Math.round(Math.min(1, share ?? 0) * BAR_WIDTH);
      const bar = share === undefined ? '' : `${'█'.repeat(filled).padEnd(BAR_WIDTH, '░')} `;
      stderr.write(ERASE_LINE + (bar + escapeControls(detail)).slice(0, (stderr.columns || 80) - 1));
    },
    clear,
    stop: clear,
  };
}

/** Lines such as `gate has run for 20s: 1,200 of 4,000 payloads`. */
function startLogLines(command: string, note: Call['note']): RunningProgress {
  const startedAt = Date.now();
  let latestDetail = '';
  const timer = setInterval(() => {
    const elapsed = formatDuration(Math.round((Date.now() - startedAt) / 1000));
    note(`${command} has run for ${elapsed}${latestDetail && `: ${latestDetail}`}`);
    // The command may have moved on to a step that reports no detail.
    latestDetail = '';
  }, LOG_LINE_MS);
  // The timer must not keep alive a command that waits for something that will never happen.
  timer.unref();
  return {
    update(_share, detail) {
      latestDetail = detail;
    },
    clear() {
      latestDetail = '';
    },
    stop: () => clearInterval(timer),
  };
}

/**
 * Shows on stderr that a long command is still working: a bar on a terminal, and elsewhere a line every ten seconds.
 */
export function startProgress(command: string, call: Pick<Call, 'io' | 'flags' | 'note'>): RunningProgress {
  const { stderr } = call.io;
  return stderr.isTTY && !call.flags.quiet ? startTerminalBar(stderr) : startLogLines(command, call.note);
}
