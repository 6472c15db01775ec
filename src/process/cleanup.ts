import { spawnSync } from 'node:child_process';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const pending = new Set<() => void>();

function listen(on: boolean): void {
  const method = on ? 'on' : 'off';
  process[method]('exit', runAll);
  for (const signal of SIGNALS) process[method](signal, interrupt);
}

function runAll(): void {
  for (const cleanup of [...pending].reverse()) cleanup();
}

function interrupt(signal: NodeJS.Signals): void {
  runAll();
  // Listening switched off the default, which is to die of the signal. A host program's own handler comes first.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/** Makes sure that `work` is done once: when the returned function is called, on exit, or on Ctrl-C. */
export function atEnd(work: () => void): () => void {
  const cleanup = (): void => {
    if (!pending.delete(cleanup)) return;
    if (pending.size === 0) listen(false);
    work();
  };
  if (pending.size === 0) listen(true);
  pending.add(cleanup);
  return cleanup;
}

/** Ends a process that was started detached, with everything that it started. */
export function killGroup(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has already gone.
  }
}
