// The child's side of a `Pool`: it performs the parent's tasks. As a worker thread, it passes calls of users' functions
// on to a child instead.

import { createRequire } from 'node:module';
import { Socket } from 'node:net';
import { type MessagePort, workerData } from 'node:worker_threads';
import { parseMessage } from '../json/text.js';
import { FourcellError, getErrorMessage } from '../problems/error.js';
import { endAsOrphan, type Guard } from './guard.js';
import { Pool } from './pool.js';
import { type ChildMessage, type ParentMessage, REQUESTS_FD, readFrames, sendToParent } from './protocol.js';
import { DEFAULT_POLICY } from './sandbox.js';

/** A task's link to the parent, besides its input and output. */
export interface TaskChannel {
  /** Raw bytes that came with the task. The task may set `reply` to send bytes back. */
  bytes: Buffer;
  reply?: Buffer;
  progress(count: number): void;
}

export type PerformTask = (task: string, input: unknown, channel: TaskChannel) => Promise<unknown>;

function describeFailure(thrown: unknown): ChildMessage {
  if (thrown instanceof FourcellError)
    return { type: 'failed', code: thrown.code, message: thrown.message, hint: thrown.hint };
  console.error(thrown);
  const hint = 'This is a bug in Fourcell. --verbose shows where it happened.';
  return { type: 'failed', code: 'internal', message: getErrorMessage(thrown), hint };
}

let hasChangedFlags = false;

/** Sets a flag of V8. Only a long job gains by one, because Node must then compile its own modules again. */
export function setV8Flag(flag: string): void {
  const { setFlagsFromString }: typeof import('node:v8') = createRequire(import.meta.url)('node:v8');
  setFlagsFromString(flag);
  hasChangedFlags = true;
}

/** Bytecode that is saved under other flags is of no use to the next start. */
export const hasDefaultV8Flags = (): boolean => !hasChangedFlags;

const LARGE_INIT_DATA_BYTES = 4e6;

/** `open` gets the `initData` of the parent's first message, and returns the function that performs tasks. */
export function serve(guard: Guard, open: (initData: unknown) => Promise<PerformTask>): void {
  const requests = new Socket({ fd: REQUESTS_FD, readable: true, writable: false });
  requests.on('error', () => {}).on('close', endAsOrphan);
  let initData: unknown;
  // Each call gets a copy of its payload, and with large payloads V8 lets the heap grow to four times the live data. The
  // flag against that must be set before `initData` is parsed.
  requests.on('data', function watchSize(): void {
    if (initData === undefined && requests.bytesRead < LARGE_INIT_DATA_BYTES) return;
    requests.off('data', watchSize);
    if (initData === undefined) setV8Flag('--heap-growing-percent=60');
  });
  let opened: Promise<PerformTask> | undefined;
  readFrames<ParentMessage>(requests, async (request, bytes) => {
    if (request.type === 'open') {
      initData = request.initData;
      return;
    }
    try {
      opened ??= open(initData);
      const perform = await opened;
      const channel: TaskChannel = { bytes, progress: (count) => sendToParent({ type: 'progress', count }) };
      guard.beginTask(request);
      const output = await perform(request.task, request.input, channel);
      await guard.waitForStrayFailures();
      sendToParent({ type: 'done', output }, channel.reply);
    } catch (thrown) {
      sendToParent(describeFailure(thrown));
    }
    guard.setWaiting(true);
  });
}

/** After this long with no call the child goes, so that a later one finds the code as it is then. */
const IDLE_MS = 1000;

/** The thread behind `callExport`. It passes each call to a child, and wakes the caller with the answer. */
export function relayCalls(): void {
  const { port, answered }: { port: MessagePort; answered: Int32Array } = workerData;
  let pool: Pool | undefined;
  let idle: NodeJS.Timeout | undefined;
  let isPoolOff = false;
  const closePool = (): void => {
    pool?.close();
    pool = undefined;
  };
  port.on('message', async ({ call, isOff }: { call: string; isOff: boolean }) => {
    clearTimeout(idle);
    if (isOff !== isPoolOff) closePool();
    isPoolOff = isOff;
    pool ??= new Pool(null, undefined, { sandbox: !isOff && DEFAULT_POLICY });
    try {
      port.postMessage({ returned: JSON.parse((await pool.run<string>('call', parseMessage(call))).output) });
    } catch (thrown) {
      port.postMessage({ ...(thrown as FourcellError), message: getErrorMessage(thrown) });
    }
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
    idle = setTimeout(closePool, IDLE_MS);
  });
}
