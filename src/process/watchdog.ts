import { Worker } from 'node:worker_threads';
import { SIGNALS_FD } from './protocol.js';
import { SCRATCH } from './scratch.js';

/** What the main thread shares with its watchdog, as indexes of an `Int32Array`. */
export const CALL = 0;
export const TIMEOUT_MS = 1;
/** Each change of this starts the time limit afresh. */
export const TURN = 2;
/** The call that left behind the callback that is running now, where that is known. */
export const ORIGIN = 3;

/** In place of a call's number: a module is loading, or Fourcell is waiting for something else. */
export const LOADING = -1;
export const WAITING = -2;

// It is text because it must start without loading a file, and must run while the main thread cannot.
const SOURCE = `
const { workerData: { shared, parent, scratch } } = require('node:worker_threads');
const { rmSync, writeSync } = require('node:fs');
const pause = new Int32Array(new SharedArrayBuffer(4));
const endGroup = () => process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
const orphaned = () => { try { rmSync(scratch, { recursive: true, force: true }); } finally { endGroup(); } };
for (let watched = '', since = 0; ; Atomics.wait(pause, 0, 0, 25)) {
  try { process.kill(parent, 0); } catch (error) { if (error.code === 'ESRCH') orphaned(); }
  if (process.ppid !== parent) orphaned();
  const call = Atomics.load(shared, ${CALL});
  const limit = Atomics.load(shared, ${TIMEOUT_MS});
  const current = Atomics.load(shared, ${TURN}) + ' ' + call;
  if (call === 0 || current !== watched) [watched, since] = [current, performance.now()];
  else if (performance.now() - since >= limit) {
    const blamed = Atomics.load(shared, ${ORIGIN}) || call;
    const what = blamed === call && call !== ${WAITING} ? 'it gave no answer' : 'it left work running that did not end';
    const alarm = { type: 'alarm', call: Math.max(blamed, 0), message: what + ' within ' + limit + ' ms' };
    try { writeSync(${SIGNALS_FD}, JSON.stringify(alarm) + '\\n'); } finally { endGroup(); }
  }
}`;

/** Starts a thread that names a call that outlasts its limit, and that ends the process group if the parent dies. */
export function startWatchdog(): Int32Array {
  const shared = new Int32Array(new SharedArrayBuffer(16));
  const workerData = { shared, parent: process.ppid, scratch: SCRATCH };
  new Worker(SOURCE, { eval: true, execArgv: [], workerData }).unref();
  return shared;
}
