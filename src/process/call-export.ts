// Calls a user's codec or Standard Schema synchronously. In the child process that is a plain call. The main process
// runs no users' code, so it blocks while a worker thread passes the call to a child.

import { createRequire } from 'node:module';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { nameOf } from '../files/read.js';
import { memoize } from '../json/memoize.js';
import { stringify } from '../json/stringify.js';
import { type Json, plainCopy } from '../json/value.js';
import { FourcellError, messageOf } from '../problems/error.js';
import type { Guard } from './guard.js';
import { findExport, getProperty, jitiFor } from './jiti.js';
import { isSandboxOff, refuseInDryRun } from './sandbox.js';
import { nameScratch, removeScratch } from './scratch.js';

export interface ExportCall {
  /** An absolute path. */
  file: string;
  /** The path from the module to the function: `['address', 'decode']`. */
  member: string[];
  args: Json[];
  /** Return only this key of the function's result. */
  pick?: string;
  /** Allow a promise as the result. Zod's `validate` returns one if a refinement is asynchronous or throws. */
  mayWait?: boolean;
  /** The file's name in messages. The caller sets it, since the child may have a different working folder. */
  name?: string;
}

/** The function's result as JSON, or the message of the error that it threw. */
export type Returned = { value?: Json } | { thrown: string };

const TIMEOUT_MS = 30_000;

const loadModule = memoize((file: string): unknown => jitiFor(file, false, true)(file), new Map());

function loadFunction({ file, member }: ExportCall, fileName: string): (...args: unknown[]) => unknown {
  let module: unknown;
  try {
    module = loadModule(file);
  } catch (thrown) {
    const message = `${fileName} cannot be loaded: ${messageOf(thrown).split('\n')[0]}`;
    throw new FourcellError('cannot-start', message, 'Install what it imports, or correct it.');
  }
  for (const root of [module, getProperty(module, 'default')]) {
    const found = findExport(root, member);
    if (typeof found === 'function') return found as (...args: unknown[]) => unknown;
  }
  const message = `${fileName} has no function named ${member.join('.')}`;
  throw new FourcellError('cannot-start', message, 'Export it, or correct the name.');
}

/** JSON would turn NaN or Infinity into null, which would look like a real result. */
function refuseNonFinite(_key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`it returned ${value}`);
  return value;
}

function toReturned({ pick }: ExportCall, value: unknown): Returned {
  if (pick !== undefined) return JSON.parse(JSON.stringify({ value: getProperty(value, pick) }));
  return JSON.parse(JSON.stringify({ value }, refuseNonFinite));
}

/** Calls the function in this process. In the child, `guard` times the call. */
export function callHere(call: ExportCall, guard?: Guard): Returned | Promise<Returned> {
  const fileName = call.name ?? nameOf(call.file);
  const noAnswerError = (problem: string): FourcellError =>
    new FourcellError(
      'cannot-start',
      `${call.member.join('.')} of ${fileName} ${problem}`,
      'It must return or throw at once.',
    );
  guard?.announce(fileName);
  const skipped = guard?.enter(TIMEOUT_MS);
  if (skipped !== undefined) throw noAnswerError(`failed: ${skipped}`);
  try {
    const value = loadFunction(call, fileName)(...call.args.map(plainCopy));
    if (!(value instanceof Promise)) return toReturned(call, value);
    if (!call.mayWait) throw noAnswerError('is asynchronous');
    return value.then((result) => toReturned(call, result)).catch((thrown) => ({ thrown: messageOf(thrown) }));
  } catch (thrown) {
    if (thrown instanceof FourcellError) throw thrown;
    return { thrown: messageOf(thrown) };
  } finally {
    guard?.leave();
  }
}

let relay: { port: MessagePort; answered: Int32Array } | undefined;

/** Calls the function in a child process. This thread blocks while the relay thread waits for the child. */
function callInChild(call: ExportCall): Returned {
  if (!relay) {
    const { port1, port2 } = new MessageChannel();
    relay = { port: port1, answered: new Int32Array(new SharedArrayBuffer(4)) };
    // A worker thread cannot clean up at exit, so its children's folders go inside one that this thread removes.
    const scratch = nameScratch();
    process.once('exit', () => removeScratch(scratch));
    const workerData = { port: port2, answered: relay.answered };
    new Worker(createRequire(import.meta.url).resolve('#child'), {
      workerData,
      env: { ...process.env, FOURCELL_SCRATCH: scratch },
      transferList: [port2],
      execArgv: [],
    }).unref();
  }
  Atomics.store(relay.answered, 0, 0);
  if (isSandboxOff()) refuseInDryRun(nameOf(call.file));
  relay.port.postMessage({ call: stringify({ ...call, name: nameOf(call.file) }), isOff: isSandboxOff() });
  // Loop, because the notification for the previous call may arrive late and wake this one.
  while (Atomics.wait(relay.answered, 0, 0, 4 * TIMEOUT_MS) === 'ok');
  const {
    returned,
    code = 'internal',
    message = 'the child gave no answer',
    hint = 'Run it again.',
  } = receiveMessageOnPort(relay.port)?.message ?? {};
  if (returned === undefined) throw new FourcellError(code, message, hint);
  return returned;
}

let caller: (call: ExportCall) => Returned = callInChild;

/** Calls a user's function in the process where users' code runs. Throws if it cannot be loaded, or hangs. */
export function callExport(call: ExportCall): Returned {
  return caller(call);
}

/** Makes `callExport` use this process, which is the child or the user's own service. Returns a function to undo that. */
export function callExportsHere(guard?: Guard): () => void {
  const before = caller;
  caller = (call) => {
    const answer = callHere(call, guard);
    // A synchronous caller cannot wait for a promise, so the call is repeated in a child that can.
    return answer instanceof Promise ? callInChild(call) : answer;
  };
  return () => {
    caller = before;
  };
}
