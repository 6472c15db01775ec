// What a command is given when it is called: its flags, its streams and its progress bar.

import type { VerifiedCase } from '../../commands/verify/tally.js';
import type { SessionOptions } from '../../engine/checks/session.js';
import type { Project } from '../../project/project.js';
import { escapeControls } from '../report/escape.js';
import type { ReportFolder } from './report-folder.js';

interface Output {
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
  stop(): void;
}

/** One call of a command. */
export interface Call<Flags = object> {
  args: string[];
  /** The words after `--`, if it was given. */
  program: string[] | undefined;
  flags: CommonFlags & Flags;
  io: Io;
  /** The clock, and with `--verbose` a listener for what builds print. */
  session: SessionOptions;
  /** A diagnostic for stderr. `--quiet` drops it. `--json` without `--verbose` keeps only one that starts `warning: `. */
  note(text: string): void;
  progress: ProgressBar;
  reports: ReportFolder;
  /** Set once the matrix file is loaded. The consumers that `--consumer` left out go into the answer. */
  project?: Pick<Project, 'dir' | 'file' | 'consumersLeftOut'>;
  /** Every payload that `verify` checked, for its JUnit report. */
  verified?: VerifiedCase[];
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

/** One line that redraws itself. */
function startTerminalBar(stderr: Output): ProgressBar {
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
function startLogLines(command: string, note: Call['note']): ProgressBar {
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

/** Shows on stderr that a command is still working: a bar on a terminal, or else a line every ten seconds. */
export function startProgress(command: string, call: Pick<Call, 'io' | 'flags' | 'note'>): ProgressBar {
  const { stderr } = call.io;
  return stderr.isTTY && !call.flags.quiet ? startTerminalBar(stderr) : startLogLines(command, call.note);
}
