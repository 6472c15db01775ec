// Clears up after a command, even one that exits early or is interrupted: its processes, and the folders of its
// children.

import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const pending = new Set<() => void>();

function setListening(on: boolean): void {
  const method = on ? 'on' : 'off';
  process[method]('exit', runAll);
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

function runAll(): void {
  for (const cleanup of [...pending].reverse()) cleanup();
}

function onSignal(signal: NodeJS.Signals): void {
  runAll();
  // A listener stops Node from dying of the signal, so send it again, unless the host program handles it itself.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/** Runs `work` exactly once: when the returned function is called, on exit, or on Ctrl-C. */
export function registerCleanup(work: () => void): () => void {
  const cleanup = (): void => {
    if (!pending.delete(cleanup)) return;
    if (pending.size === 0) setListening(false);
    work();
  };
  if (pending.size === 0) setListening(true);
  pending.add(cleanup);
  return cleanup;
}

/** Kills a process that was started detached, and everything that it started. */
export function killGroup(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has already gone.
  }
}

// A child ends by being killed, so it cannot clear up. Whoever starts one names a folder for it, and removes that.

/** This process's folder, if it is a child. It does not exist until it is needed. */
export const SCRATCH: string | undefined = process.env.FOURCELL_SCRATCH;
delete process.env.FOURCELL_SCRATCH;

/** A name for a new child's folder, which goes with this process's own. */
export const makeScratchPath = (): string =>
  join(SCRATCH ?? tmpdir(), `fourcell-${process.pid}-${Math.random().toString(36).slice(2)}`);

export function removeScratch(path: string | undefined): void {
  try {
    if (path) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // What users' code has made impossible to remove must not stop the rest of the clearing up.
  }
}

/** A new folder that lasts no longer than this child. */
export function createTemporaryFolder(): string {
  mkdirSync(SCRATCH as string, { recursive: true, mode: 0o700 });
  return realpathSync(mkdtempSync(join(SCRATCH as string, 'build-')));
}
