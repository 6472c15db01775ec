import { Worker } from 'node:worker_threads';
import { SIGNALS_FD } from './protocol.js';

/** What the main thread shares with its watchdog, as indexes of an `Int32Array`. */
export const CALL = 0;
export const TIMEOUT_MS = 1;
export const TASK = 2;

// It is text because it must start without loading a file, and must run while the main thread cannot.
const SOURCE = `
const { workerData: { shared, parent } } = require('node:worker_threads');
const { writeSync } = require('node:fs');
const pause = new Int32Array(new SharedArrayBuffer(4));
const endGroup = () => process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
for (let watched = '', since = 0; ; Atomics.wait(pause, 0, 0, 25)) {
  try { process.kill(parent, 0); } catch (error) { if (error.code === 'ESRCH') endGroup(); }
  if (process.ppid !== parent) endGroup();
  const call = Atomics.load(shared, ${CALL});
  const limit = Atomics.load(shared, ${TIMEOUT_MS});
  const current = Atomics.load(shared, ${TASK}) + ' ' + call;
  if (call === 0 || current !== watched) [watched, since] = [current, performance.now()];
  else if (performance.now() - since >= limit) {
    const alarm = { type: 'alarm', call, message: 'it gave no answer within ' + limit + ' ms' };
    try { writeSync(${SIGNALS_FD}, JSON.stringify(alarm) + '\\n'); } finally { endGroup(); }
  }
}`;

/** Starts a thread that names a call that outlasts its limit, and that ends the process group if the parent dies. */
export function startWatchdog(): Int32Array {
  const shared = new Int32Array(new SharedArrayBuffer(12));
  new Worker(SOURCE, { eval: true, execArgv: [], workerData: { shared, parent: process.ppid } }).unref();
  return shared;
}
