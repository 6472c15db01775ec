// The `spike` command: reruns a failing matrix each time the user edits code, until it holds or the time is up. It also
// warns of schemas that allow undeclared keys.

import { statSync } from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { sha256 } from '../../base/files/read.js';
import { walkValues, withValue } from '../../base/json/access.js';
import { formatPath, indexesToWildcards } from '../../base/json/path.js';
import { getOwn, isObject } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatCount, formatList } from '../../base/problems/words.js';
import type { SessionOptions } from '../../engine/checks/session.js';
import type { Finding } from '../../engine/evidence/finding.js';
import { listPythonPath, readCodeFiles } from '../../project/code-files.js';
import { loadProject } from '../../project/load.js';
import { listCodes, listPossiblePaths, type Project } from '../../project/project.js';
import { isMapAt } from '../../schema/lookup.js';
import { getValidator } from '../../schema/validator.js';
import { comparePins, computePins, hashFiles, type PinChange, type Pins } from '../lock/pins.js';
import { runProject } from '../run/run.js';
import { ProducerError } from '../verify/producers.js';

const IGNORED_FOLDERS = '**/{node_modules,__pycache__,.git,.venv,venv}';
const MAX_FILES = 50_000;

/** A file may vanish or be half written at any moment while someone edits. */
function ignoringErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A hash that changes with any file in the project's folder, or in a folder that its code imports from. */
export function hashCodeState(project: Project): string {
  const codes = listCodes(project);
  const words = [...codes.flatMap(listPossiblePaths), ...project.producers.flatMap(({ command }) => command)];
  const relativeWords = words.filter((word) => !isAbsolute(word));
  const codeFiles = readCodeFiles(project.dir, relativeWords, codes.flatMap(listPythonPath));
  const codeFolders = ignoringErrors(() => Array.from(codeFiles, ([file]) => dirname(file))) ?? [];
  const outside = codeFolders.filter((dir) => !dir.startsWith(project.dir + sep));
  const files = [...new Set([project.dir, ...outside])].flatMap((cwd) => {
    // A folder above the project may be a whole monorepo, so its subfolders are left out.
    const glob = project.dir.startsWith(join(cwd, sep)) ? '*' : '**';
    return globSync(glob, { cwd, absolute: true, dot: true, ignore: IGNORED_FOLDERS }).slice(0, MAX_FILES);
  });
  const stamps = files.map((file) => {
    const stats = ignoringErrors(() => statSync(file));
    return `${file} ${stats?.size} ${stats?.ctimeMs} ${stats?.mtimeMs}`;
  });
  return sha256(stamps.sort().join('\n'));
}

const INVENTED_KEY = 'anInventedKey';

/**
 * A warning for each version whose schema allows an undeclared key in an object of a scenario's payload. An adapter
 * could invent a key there, and nothing would notice.
 */
export function warnOfOpenSchemas({ versions, scenarios }: Project): string[] {
  return versions.flatMap(({ name, schema }) => {
    if (!schema) return [`${name} has no schema, so it admits invented keys`];
    const allowsKeyByPath = new Map<string, boolean>();
    for (const payload of scenarios.map(({ payloads }) => getOwn(payloads, name) ?? null)) {
      for (const [location, value] of walkValues(payload)) {
        const place = formatPath(indexesToWildcards(location));
        if (!isObject(value) || allowsKeyByPath.has(place) || isMapAt(schema, location)) continue;
        allowsKeyByPath.set(place, getValidator(schema).accepts(withValue(payload, [...location, INVENTED_KEY], 1)));
      }
    }
    const places = [...allowsKeyByPath]
      .filter(([, open]) => open)
      .map(([place]) => (place === '$' ? 'the root' : place));
    if (places.length === 0) return [];
    return [
      `the schema of ${name} admits invented keys in ${formatList(places, 'and', 5)}: set additionalProperties to false`,
    ];
  });
}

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
  /** The findings of the last run that finished. */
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
  /** Called with a one-line summary after each run that fails. */
  onRun(summary: string): void;
}

export type SpikeEnd = Pick<SpikeAnswer, 'reason' | 'changed' | 'findings' | 'error'>;

const TICK_MS = 200;
/** Long enough for an editor to finish writing a file. */
const SETTLE_MS = 150;
/** Run this often even with no edit seen, to notice a change outside the watched folders. */
const RERUN_MS = 30_000;
/** The first run always gets this long, so that it can show that the matrix fails. */
const FIRST_RUN_MS = 5000;

/** Loading the project again finds newly pinned files. If it does not load, as in mid-edit, the old list is checked. */
function findPinChanges(project: Project, pinned: Pins, reload: boolean): PinChange[] {
  try {
    return comparePins(pinned, computePins(reload ? loadProject(join(project.dir, project.file)) : project, pinned));
  } catch (thrown) {
    if (!(thrown instanceof FourcellError)) throw thrown;
    return comparePins(pinned, hashFiles(project.dir, pinned));
  }
}

/**
 * Runs the matrix again on every change, until it holds, time is up or a pinned file changes. Every run judges the
 * project as it was first loaded, so an edit to a schema or a fixture can never make a run pass.
 */
export async function spike(project: Project, { minutes, onTick, onRun, ...session }: SpikeOptions): Promise<SpikeEnd> {
  const start = performance.now();
  const timeUp = start + minutes * 60_000;
  let deadline = Math.max(timeUp, start + FIRST_RUN_MS);
  const pinned = computePins(project);
  const stopper = new AbortController();
  const { signal } = stopper;
  let codeState = hashCodeState(project);
  let lastResult: Pick<SpikeEnd, 'findings' | 'error'> = { findings: [] };

  const runMatrix = async (isFirst: boolean): Promise<boolean> => {
    try {
      const { ok, findings } = await runProject(project, { ...session, signal });
      signal.throwIfAborted();
      if (ok && isFirst) {
        const hint = 'Start from a scenario that fails, so that the spike has something to make pass.';
        throw new FourcellError('usage', 'the matrix already holds, so there is nothing to prove', hint);
      }
      lastResult = { findings };
      if (!ok) onRun(`${formatCount(findings.length, 'finding')}: ${findings[0]?.message}`);
      return ok;
    } catch (thrown) {
      // A failing producer may be what the spike is meant to mend. Any other error in the first run is bad set-up.
      const isMendable = thrown instanceof ProducerError || (thrown instanceof FourcellError && !isFirst);
      if (signal.aborted || !isMendable) throw thrown;
      lastResult = { ...lastResult, error: thrown.message };
      onRun(thrown.message);
      return false;
    }
  };
  const runUntilItHolds = async (): Promise<true> => {
    for (let isFirst = true; ; isFirst = false) {
      const stateAtStart = codeState;
      const rerunAt = performance.now() + RERUN_MS;
      if (await runMatrix(isFirst)) return true;
      deadline = timeUp;
      while (codeState === stateAtStart && performance.now() < rerunAt) await sleep(TICK_MS, undefined, { signal });
    }
  };

  const running = runUntilItHolds();
  try {
    for (let pause = 0; ; ) {
      const holds = await Promise.race([running, sleep(pause, false, { signal })]);
      const tickStart = performance.now();
      const previousState = codeState;
      codeState = hashCodeState(project);
      // A pass counts only once the pins have been checked again.
      if (findPinChanges(project, pinned, holds || codeState !== previousState).length > 0) {
        await sleep(SETTLE_MS);
        const changed = findPinChanges(project, pinned, true).map(({ path }) => path);
        if (changed.length > 0) return { reason: 'pin-changed', changed, ...lastResult };
      }
      if (holds || tickStart >= deadline) return { reason: holds ? 'holds' : 'deadline', changed: [], ...lastResult };
      onTick(Math.max(0, timeUp - tickStart) / 1000);
      // In a large folder, wait longer, so that looking for changes takes at most a fifth of the time.
      const now = performance.now();
      pause = Math.max(0, Math.min(Math.max(TICK_MS, 4 * (now - tickStart)), deadline - now));
    }
  } finally {
    stopper.abort();
    await Promise.allSettled([running]);
  }
}
