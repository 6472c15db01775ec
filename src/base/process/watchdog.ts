// A thread in the child process that kills it when a call passes its time limit, or when the parent dies.
// A timer could not do that, because users' code may block the main thread.

import { Worker } from 'node:worker_threads';
import { REPLIES_FD } from './protocol.js';
import { removeScratch, SCRATCH } from './scratch.js';

/** What the main thread shares with its watchdog, as indexes of an `Int32Array`. */
export const CALL = 0;
export const TIMEOUT_MS = 1;
/** A counter. Each change restarts the time limit. */
export const TURN = 2;
/** The call that scheduled the callback that is running now, if that is known. */
export const ORIGIN = 3;

/** Special values of `CALL`: a module is loading, or Fourcell is waiting for something else. */
export const LOADING = -1;
export const WAITING = -2;

/** Fourcell's process. In the sandbox it is not this one's direct parent, and does not lead this one's group. */
const PARENT = Number(process.env.FOURCELL_PARENT);
const IS_IN_OWN_SANDBOX = PARENT !== process.ppid;
/** What to kill to end this process and all that it started. 0 is the whole group. */
const GROUP = process.platform === 'win32' ? process.pid : 0;

/** Ends this process when its parent has gone. In the sandbox, the shell around it removes the folder and ends the rest. */
export function endAsOrphan(): void {
  if (!IS_IN_OWN_SANDBOX) removeScratch(SCRATCH);
  process.kill(IS_IN_OWN_SANDBOX ? process.pid : GROUP, 'SIGKILL');
}

// The thread's code is a string, so that it starts without loading a file.
const SOURCE = `
const { workerData: { shared, parent, scratch } } = require('node:worker_threads');
const { rmSync, writeSync } = require('node:fs');
const pause = new Int32Array(new SharedArrayBuffer(4));
const directParent = process.ppid;
function endAsOrphan() {
  if (${IS_IN_OWN_SANDBOX}) process.kill(process.pid, 'SIGKILL');
  try { rmSync(scratch, { recursive: true, force: true }); } finally { process.kill(${GROUP}, 'SIGKILL'); }
}
function sendAlarm(call, message) {
  const body = Buffer.from(JSON.stringify({ type: 'alarm', call, message }));
  const lengths = Buffer.alloc(8);
  lengths.writeUInt32BE(body.length);
  writeSync(${REPLIES_FD}, Buffer.concat([lengths, body]));
}
let watched = '';
let since = 0;
for (; ; Atomics.wait(pause, 0, 0, 25)) {
  try { process.kill(parent, 0); } catch (error) { if (error.code === 'ESRCH') endAsOrphan(); }
  if (process.ppid !== directParent) endAsOrphan();
  const call = Atomics.load(shared, ${CALL});
  const limit = Atomics.load(shared, ${TIMEOUT_MS});
  const current = Atomics.load(shared, ${TURN}) + ' ' + call;
  if (call === 0 || current !== watched) {
    watched = current;
    since = performance.now();
  } else if (performance.now() - since >= limit) {
    const blamed = Atomics.load(shared, ${ORIGIN}) || call;
    const what = blamed === call && call !== ${WAITING} ? 'it gave no answer' : 'it left work running that did not end';
    try { sendAlarm(Math.max(blamed, 0), what + ' within ' + limit + ' ms'); } finally { process.kill(${GROUP}, 'SIGKILL'); }
  }
}`;

/** Starts the thread, and returns the array through which the main thread tells it what is running. */
export function startWatchdog(): Int32Array {
  const shared = new Int32Array(new SharedArrayBuffer(16));
  const workerData = { shared, parent: PARENT, scratch: SCRATCH };
  new Worker(SOURCE, { eval: true, execArgv: [], workerData }).unref();
  return shared;
}
