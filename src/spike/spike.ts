import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionOptions } from '../checks/session.js';
import type { Finding } from '../evidence/finding.js';
import type { PinChange } from '../lock/answer.js';
import { changesBetween, hashFiles, type Pins, pinsOf } from '../lock/pins.js';
import { FourcellError } from '../problems/error.js';
import { counted } from '../problems/words.js';
import { loadProject } from '../project/load.js';
import type { Project } from '../project/project.js';
import { runProject } from '../run/run.js';
import { ProducerError } from '../verify/producers.js';
import { codeState } from './code-state.js';

export interface SpikeAnswer {
  fourcell: 1;
  command: 'spike';
  ok: boolean;
  name: string;
  verdict: 'ship' | 'kill';
  reason: 'holds' | 'deadline' | 'pin-changed';
  hypothesis: string | null;
  minutes: number;
  /** The pinned files that changed. */
  changed: string[];
  /** Those of the last run that finished. */
  findings: Finding[];
  /** Why the last run could not be made, if it could not. */
  error?: string | undefined;
  warnings: string[];
  /** The verdict file, if it was written or would be in a dry run. */
  written?: string[] | undefined;
}

export interface SpikeOptions extends Omit<SessionOptions, 'signal'> {
  minutes: number;
  onTick(secondsLeft: number): void;
  /** Hears how a run that does not hold went, in a line. */
  onRun(summary: string): void;
}

export type SpikeEnd = Pick<SpikeAnswer, 'reason' | 'changed' | 'findings' | 'error'>;

const TICK_MS = 200;
/** Long enough for an editor to finish writing a file. */
const SETTLE_MS = 150;
/** A change that no watched folder shows, as in a linked package, is found by running anyway. */
const RERUN_MS = 30_000;
/** However short the time box, the first run gets this long to show that there is something to prove. */
const FIRST_RUN_MS = 5000;

/** A fresh load finds files that are newly pinned. If a half-saved module keeps it from loading, the old list serves. */
function pinChanges(project: Project, pinned: Pins, reload: boolean): PinChange[] {
  try {
    return changesBetween(pinned, pinsOf(reload ? loadProject(join(project.dir, project.file)) : project, pinned));
  } catch (thrown) {
    if (!(thrown instanceof FourcellError)) throw thrown;
    return changesBetween(pinned, hashFiles(project.dir, pinned));
  }
}

/**
 * Runs the matrix again on every change until it holds, time is up or a pinned file changes. Every run judges the
 * project as it was first loaded, so an edit to a schema or fixture cannot sway one even for a moment.
 */
export async function spike(project: Project, { minutes, onTick, onRun, ...session }: SpikeOptions): Promise<SpikeEnd> {
  const start = performance.now();
  const timeUp = start + minutes * 60_000;
  let deadline = Math.max(timeUp, start + FIRST_RUN_MS);
  const pinned = pinsOf(project);
  const stopper = new AbortController();
  let last: Pick<SpikeEnd, 'findings' | 'error'> = { findings: [] };
  let running: Promise<void> | undefined;
  let end: { holds: true } | { thrown: unknown } | undefined;

  const runOnce = async (isFirst: boolean): Promise<void> => {
    try {
      const { ok, findings } = await runProject(project, { ...session, signal: stopper.signal });
      if (stopper.signal.aborted) return;
      if (ok && isFirst) {
        const hint = 'Start from a scenario that fails, so that the spike has something to make pass.';
        throw new FourcellError('usage', 'the matrix already holds, so there is nothing to prove', hint);
      }
      last = { findings };
      if (ok) end = { holds: true };
      else onRun(`${counted(findings.length, 'finding')}: ${findings[0]?.message}`);
    } catch (thrown) {
      if (stopper.signal.aborted) return;
      // A failing producer may be the very thing to mend. Any other error at the start is in the set-up.
      if (!(thrown instanceof FourcellError) || (isFirst && !(thrown instanceof ProducerError))) end = { thrown };
      else {
        last = { ...last, error: thrown.message };
        onRun(thrown.message);
      }
    }
  };

  try {
    for (let ran: { state: string; at: number } | undefined, seen: string | undefined; ; ) {
      const began = performance.now();
      const ended = end;
      if (ended && 'thrown' in ended) throw ended.thrown;
      const state = codeState(project);
      if (pinChanges(project, pinned, ended !== undefined || (seen ?? state) !== state).length > 0) {
        await sleep(SETTLE_MS);
        const changed = pinChanges(project, pinned, true).map(({ path }) => path);
        if (changed.length > 0) return { reason: 'pin-changed', changed, ...last };
      }
      seen = state;
      if (ended) return { reason: 'holds', changed: [], ...last };
      if (began >= deadline) return { reason: 'deadline', changed: [], ...last };
      if (!running && !end && (ran?.state !== state || began - ran.at > RERUN_MS)) {
        running = runOnce(ran === undefined).then(() => {
          running = undefined;
          deadline = timeUp;
        });
        ran = { state, at: began };
      }
      onTick(Math.max(0, timeUp - began) / 1000);
      // In a large folder, looking takes no more than a fifth of the time.
      const now = performance.now();
      await sleep(Math.max(0, Math.min(Math.max(TICK_MS, 4 * (now - began)), deadline - now)));
    }
  } finally {
    stopper.abort();
    await running;
  }
}
