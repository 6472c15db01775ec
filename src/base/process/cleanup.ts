// Makes sure that clean-up work runs, even if the process exits early or is interrupted.

import { spawnSync } from 'node:child_process';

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
