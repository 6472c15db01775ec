// Shows on stderr that a long command is still working: a bar on a terminal, and elsewhere a line every ten seconds.
import { escapeControls } from '../report/terminal/style.js';
import type { Call, ProgressBar } from './call.js';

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

export function startProgress(command: string, call: Pick<Call, 'io' | 'flags' | 'note'>): RunningProgress {
  const { stderr } = call.io;
  return stderr.isTTY && !call.flags.quiet ? startTerminalBar(stderr) : startLogLines(command, call.note);
}
