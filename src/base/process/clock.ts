// The real clock and timers. Users' modules share the child process and may fake them, so they are saved here first.

export const realNow: () => number = Date.now;
export const elapsedMs: () => number = performance.now.bind(performance);
export const { setTimeout, clearTimeout, setInterval, setImmediate } = globalThis;

/** Node fires a timer at once if its delay is longer than this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export const sleep = (ms: number): Promise<void> => new Promise((resume) => setTimeout(resume, ms));

/** Resolves as `work` does, or with undefined if that takes longer than `ms`. */
export function withDeadline<T>(work: Promise<T>, ms: number): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.min(ms, MAX_TIMER_MS), undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
