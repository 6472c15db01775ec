// Codecs and Standard Schemas are users' code that Fourcell calls in the middle of its own work, and so without waiting.

import { createRequire } from 'node:module';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { nameOf } from '../files/read.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { plainCopy } from '../json/value.js';
import { FourcellError, messageOf } from '../problems/error.js';
import type { Guard } from './guard.js';
import { jitiFor } from './jiti.js';
import { isSandboxOff, refuseInDryRun } from './sandbox.js';
import { nameScratch, removeScratch } from './scratch.js';

export interface ExportCall {
  /** Absolute. */
  file: string;
  /** The way from the module to the function: `['address', 'decode']`. */
  member: string[];
  args: Json[];
  /** Only this key of what it returns is wanted. */
  pick?: string;
  /** It may answer with a promise, as Zod's `validate` does once a refinement waits or throws. */
  mayWait?: boolean;
  /** The file as messages name it. A child may have another working folder than its caller has by now. */
  name?: string;
}

/** What it returned, as JSON; or the message of what it threw. */
export type Returned = { value?: Json } | { thrown: string };

const TIMEOUT_MS = 30_000;

const modules = new Map<string, unknown>();
const memberOf = (owner: unknown, name: string): unknown => (owner as Record<string, unknown> | undefined)?.[name];

function functionAt({ file, member, name }: ExportCall): (...args: unknown[]) => unknown {
  try {
    if (!modules.has(file)) modules.set(file, jitiFor(file, false, true)(file));
  } catch (thrown) {
    throw new FourcellError(
      'cannot-start',
      `${name ?? nameOf(file)} cannot be loaded: ${messageOf(thrown).split('\n')[0]}`,
      'Install what it imports, or correct it.',
    );
  }
  for (const root of [modules.get(file), memberOf(modules.get(file), 'default')]) {
    const owner = member.slice(0, -1).reduce(memberOf, root);
    const found = memberOf(owner, member.at(-1) as string);
    if (typeof found === 'function') return found.bind(owner);
  }
  throw new FourcellError(
    'cannot-start',
    `${name ?? nameOf(file)} has no function named ${member.join('.')}`,
    'Export it, or correct the name.',
  );
}

/** JSON would write null for such a number, and that would pass for a value. */
function finite(_key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`it returned ${value}`);
  return value;
}

const returned = ({ pick }: ExportCall, value: unknown): Returned =>
  JSON.parse(pick === undefined ? JSON.stringify({ value }, finite) : JSON.stringify({ value: memberOf(value, pick) }));

/** Calls it in this process. In the child, `guard` times the call. */
export function callHere(call: ExportCall, guard?: Guard): Returned | Promise<Returned> {
  guard?.announce(call.name ?? nameOf(call.file));
  const skipped = guard?.enter(TIMEOUT_MS);
  if (skipped !== undefined)
    throw new FourcellError(
      'cannot-start',
      `${call.member.join('.')} of ${call.name ?? nameOf(call.file)} failed: ${skipped}`,
      'It must return or throw at once.',
    );
  try {
    const value = functionAt(call)(...call.args.map(plainCopy));
    if (value instanceof Promise && call.mayWait)
      return value.then((result) => returned(call, result)).catch((thrown) => ({ thrown: messageOf(thrown) }));
    if (value instanceof Promise)
      throw new FourcellError(
        'cannot-start',
        `${call.member.join('.')} of ${call.name ?? nameOf(call.file)} is asynchronous`,
        'It must return or throw at once.',
      );
    return returned(call, value);
  } catch (thrown) {
    if (thrown instanceof FourcellError) throw thrown;
    return { thrown: messageOf(thrown) };
  } finally {
    guard?.leave();
  }
}

let relay: { port: MessagePort; answered: Int32Array } | undefined;

/** Calls it in a child process, by way of a thread that can wait for that while this one stands still. */
function callInChild(call: ExportCall): Returned {
  if (!relay) {
    const { port1, port2 } = new MessageChannel();
    relay = { port: port1, answered: new Int32Array(new SharedArrayBuffer(4)) };
    // A thread cannot clear up at exit, so its children get their folders inside one that this thread removes.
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
  // The wake-up for the call before may come only now, if that call saw its answer without waiting.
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

/** Calls a function of the user's, where users' code runs. One that cannot be loaded, or that hangs, is an error. */
export function callExport(call: ExportCall): Returned {
  return caller(call);
}

/** From now on, until the result is called, calls are made in this process: it is the child, or the user's own service. */
export function callExportsHere(guard?: Guard): () => void {
  const before = caller;
  caller = (call) => {
    const answer = callHere(call, guard);
    // Nothing here can wait for a promise, so another process does.
    return answer instanceof Promise ? callInChild(call) : answer;
  };
  return () => {
    caller = before;
  };
}
