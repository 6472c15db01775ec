// Users' modules share the child process, and may pin its clock or fake its timers. These are taken before any loads.

export const realNow: () => number = Date.now;
export const elapsedMs: () => number = performance.now.bind(performance);
export const { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate } = globalThis;
