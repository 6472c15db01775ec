// Watches the calls of users' code in the child process. A thread kills the child when a call passes its time limit, or
// when the parent dies, and says which call it was.

import { AsyncLocalStorage, createHook } from 'node:async_hooks';
import { Worker } from 'node:worker_threads';
import { getErrorMessage } from '../problems/error.js';
import { removeScratch, SCRATCH } from './cleanup.js';
import { setImmediate, setInterval, setTimeout } from './clock.js';
import { type Attempt, type ChildMessage, REPLIES_FD, sendToParent, writeRunningName } from './protocol.js';
import { SANDBOX_KIND } from './sandbox.js';

/** What the main thread shares with its watchdog, as indexes of an `Int32Array`. */
const CALL = 0;
const TIMEOUT_MS = 1;
/** A counter. Each change restarts the time limit. */
const TURN = 2;
/** The call that scheduled the callback that is running now, if that is known. */
const ORIGIN = 3;

/** Special values of `CALL`: a module is loading, or Fourcell is waiting for something else. */
const LOADING = -1;
const WAITING = -2;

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

/** Ends this process at once, over a failed call or something that the sandbox has stopped. */
export function sendAndDie(message: ChildMessage): void {
  sendToParent(message);
  process.kill(process.pid, 'SIGKILL');
}

// The thread's code is a string, so that it starts without loading a file.
const WATCHDOG_SOURCE = `
const { workerData: { shared, parent, scratch } } = require('node:worker_threads');
const { rmSync, writeSync } = require('node:fs');
const pause = new Int32Array(new SharedArrayBuffer(4));
const directParent = process.ppid;
function endAsOrphan() {
  if (${IS_IN_OWN_SANDBOX}) process.kill(process.pid, 'SIGKILL');
  try { rmSync(scratch, { recursive: true, force: true }); } finally { process.kill(${GROUP}, 'SIGKILL'); }
}
function sendAbort(call, message) {
  const body = Buffer.from(JSON.stringify({ type: 'abort', call, message }));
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
    try { sendAbort(Math.max(blamed, 0), what + ' within ' + limit + ' ms'); } finally { process.kill(${GROUP}, 'SIGKILL'); }
  }
}`;

/** Starts the thread, and returns the array through which the main thread tells it what is running. */
function startWatchdog(): Int32Array {
  const shared = new Int32Array(new SharedArrayBuffer(16));
  const workerData = { shared, parent: PARENT, scratch: SCRATCH };
  new Worker(WATCHDOG_SOURCE, { eval: true, execArgv: [], workerData }).unref();
  return shared;
}

/** Compiling a large module takes longer than calling it. */
export const MIN_LOAD_MS = 30_000;
/** Fourcell's own callbacks run while it waits too, and must not be taken for a module's that never ends. */
const MIN_STALL_MS = 1000;

/** The call from which a callback stems. */
interface CallOrigin {
  task: number;
  call: number;
  timeoutMs: number;
}

/** Stands between the child process and users' modules: it numbers each call, times it, and notices an exit. */
export class Guard {
  private readonly shared = startWatchdog();
  private readonly origin = new AsyncLocalStorage<CallOrigin>();
  private readonly tracer = createHook({
    before: () => {
      const origin = this.origin.getStore();
      if (origin?.task !== this.task) return;
      this.shared[ORIGIN] = origin.call;
      if (this.shared[CALL] === WAITING) this.shared[TIMEOUT_MS] = Math.max(origin.timeoutMs, MIN_STALL_MS);
    },
    after: () => {
      this.shared[ORIGIN] = 0;
      if (this.shared[CALL] === WAITING) this.shared[TIMEOUT_MS] = this.stallMs;
    },
  });
  /** How long a callback may block the thread while Fourcell waits. There is no limit until a module has loaded. */
  private stallMs = 0;
  private isWaiting = false;
  private skips = new Map<number, string>();
  tracesEachCall = false;
  private task = 0;
  private calls = 0;
  private current = 0;
  private exited: string | undefined;
  private running: string | undefined;

  constructor() {
    process.exit = (code): never => {
      const message = `it called process.exit(${code ?? ''})`;
      const origin = this.origin.getStore();
      const isFromCurrentCall =
        this.current !== 0 && (!origin || (origin.task === this.task && origin.call === this.current));
      if (isFromCurrentCall) this.exited ??= message;
      else this.reportStrayFailure(message);
      throw new Error(message);
    };
    const uncaught = (thrown: unknown): void =>
      this.reportStrayFailure(this.exited ?? `it left an uncaught error: ${getErrorMessage(thrown)}`);
    process.on('uncaughtException', uncaught).on('unhandledRejection', uncaught);
    setInterval(() => this.shared[CALL] === WAITING && Atomics.add(this.shared, TURN, 1), 250).unref();
  }

  beginTask({ skips, tracesEachCall }: Attempt): void {
    this.skips = new Map(skips.map(({ call, message }) => [call, message]));
    this.tracesEachCall = tracesEachCall;
    this.calls = 0;
    this.task++;
    this.setWaiting(false);
    if (tracesEachCall && this.stallMs > 0) this.tracer.enable();
    else this.tracer.disable();
    if (!tracesEachCall) this.origin.disable();
  }

  /** Says whether Fourcell is only waiting. If the thread then stands still, something that a module left is spinning. */
  setWaiting(isWaiting: boolean): void {
    this.isWaiting = isWaiting;
    Atomics.add(this.shared, TURN, 1);
    this.markOutsideCall();
  }

  async waitFor<T>(work: () => Promise<T>): Promise<T> {
    this.setWaiting(true);
    try {
      return await work();
    } finally {
      this.setWaiting(false);
    }
  }

  /** Gives what the task's calls left behind a moment to fail, while the failure can still be blamed on them. */
  async waitForStrayFailures(): Promise<void> {
    const later = this.tracesEachCall && this.calls > 0 ? setTimeout : setImmediate;
    await this.waitFor(() => new Promise((resume) => later(resume)));
    this.task++;
  }

  async load<T>(name: string, timeoutMs: number, work: () => Promise<T>): Promise<T> {
    sendToParent({ type: 'status', loading: name });
    this.stallMs = Math.max(this.stallMs, timeoutMs, MIN_STALL_MS);
    Atomics.add(this.shared, TURN, 1);
    this.watch(LOADING, Math.max(timeoutMs, MIN_LOAD_MS));
    try {
      return await work();
    } finally {
      const exited = this.leaveCall();
      if (exited) sendAndDie({ type: 'abort', call: 0, message: exited });
      sendToParent({ type: 'status', loading: null });
    }
  }

  /** Notes whose code runs from now on, so that the parent can name who was denied something. */
  setRunningName(name: string): void {
    if (SANDBOX_KIND && name !== this.running) writeRunningName(name);
    this.running = name;
  }

  /** Starts a call. If an earlier attempt died in it, returns why instead, and the call must not be made. */
  enterCall(timeoutMs: number): string | undefined {
    const call = ++this.calls;
    if (this.skips.size > 0 && this.skips.has(call)) return this.skips.get(call);
    if (this.tracesEachCall) sendToParent({ type: 'status', call });
    this.watch(call, timeoutMs);
    return undefined;
  }

  call<A, B>(work: (first: A, second: B) => unknown, first: A, second: B): unknown {
    return this.tracesEachCall ? this.origin.run(this.describeCurrentCall(), work, first, second) : work(first, second);
  }

  /** Makes the running callback, and all that follows from it, part of the current call. A socket hides that it is. */
  attachToCurrentCall(): void {
    if (!this.tracesEachCall) return;
    this.origin.enterWith(this.describeCurrentCall());
    this.shared[ORIGIN] = 0;
  }

  /** Ends a call. Returns how it tried to end the process, if it did. */
  leaveCall(): string | undefined {
    const { exited } = this;
    this.exited = undefined;
    this.markOutsideCall();
    return exited;
  }

  private describeCurrentCall(): CallOrigin {
    return { task: this.task, call: this.current, timeoutMs: this.shared[TIMEOUT_MS] as number };
  }

  private markOutsideCall(): void {
    this.watch(this.isWaiting && this.stallMs > 0 ? WAITING : 0, this.stallMs);
    this.current = 0;
  }

  private watch(call: number, timeoutMs: number): void {
    this.current = call;
    // Plain stores: these are whole words, the watchdog looks only now and then, and atomic ones show in a profile.
    if (call !== 0) this.shared[TIMEOUT_MS] = timeoutMs;
    this.shared[CALL] = call;
  }

  /** Something that a module left running has failed. It counts against the call that started it, and no other. */
  private reportStrayFailure(message: string): void {
    const origin = this.origin.getStore();
    if (origin && origin.task !== this.task) console.error(`after its check was over, ${message}`);
    else sendAndDie({ type: 'abort', call: origin?.call ?? 0, message });
  }
}
