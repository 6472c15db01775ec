// Loads a user's TypeScript or JavaScript with jiti, and calls a codec or Standard Schema in it synchronously. In the
// child process that is a plain call. The main process runs no users' code, so it blocks while a worker thread passes
// the call to a child.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { createFilesMatcher, createPathsMatcher, getTsconfig, parseTsconfig } from 'get-tsconfig';
import type { Jiti, JitiOptions, TransformOptions, TransformResult } from 'jiti';
import { memoize } from '../collections.js';
import { cacheFolder } from '../files/cache.js';
import { displayPath, sha256 } from '../files/read.js';
import { stringify } from '../json/text.js';
import { copyAsDoubles, type Json } from '../json/value.js';
import { FourcellError, getErrorMessage } from '../problems/error.js';
import { cleanMessage } from './capture.js';
import { makeScratchPath, removeScratch } from './cleanup.js';
import type { Guard } from './guard.js';
import { isSandboxOff, refuseInDryRun } from './sandbox.js';

export type UserFunction = (...args: unknown[]) => unknown;

const getProperty = (owner: unknown, name: string): unknown => (owner as Record<string, unknown> | undefined)?.[name];

/** Follows a path such as `['address', 'decode']`. A method is bound to its owner. */
function getMember(root: unknown, member: string[]): unknown {
  if (member.length === 0) return root;
  const owner = member.slice(0, -1).reduce(getProperty, root);
  const value = getProperty(owner, member.at(-1) as string);
  // Not `value.bind`: an Express app has its own `bind`, for the HTTP method of that name.
  return typeof value === 'function' ? Function.prototype.bind.call(value, owner) : value;
}

/** What a module has at a path, outermost first. CommonJS may put exports under `default`, and compiled code under two. */
export function listExports(module: unknown, member: string[]): unknown[] {
  const inner = getProperty(module, 'default');
  const roots = [module, inner, getProperty(inner, 'default')];
  return roots.map((root) => getMember(root, member)).filter((value) => value !== undefined);
}

/** The function that a module exports at a path. A class does not count. */
export function findFunction(module: unknown, member: string[]): UserFunction | undefined {
  const found = listExports(module, member).find((value): value is UserFunction => typeof value === 'function');
  return found && /^class\b/.test(Function.prototype.toString.call(found)) ? undefined : found;
}

const LOAD_HINT = 'Install what it imports, or correct it.';

/** The error for a file that threw as it was loaded. Paths in the message are made relative to `dir`. */
export function cannotLoadError(name: string, thrown: unknown, dir: string, hint: string = LOAD_HINT): FourcellError {
  const message = getErrorMessage(thrown).replace(/\nRequire stack:.*/s, '');
  const reason = cleanMessage(message, dir).replace(/\s*\n\s*/g, ' ');
  return new FourcellError('cannot-start', `${name} cannot be loaded: ${reason}`, hint);
}

/** In Vite's layout, the nearest tsconfig only refers to the one that has a file's path aliases. jiti does not follow that. */
function findReferencedAliases(file: string): Record<string, string> | undefined {
  const nearest = getTsconfig(dirname(file));
  for (const reference of nearest?.config.references ?? []) {
    const named = resolve(dirname(nearest?.path ?? ''), reference.path);
    const path = named.endsWith('.json') ? named : join(named, 'tsconfig.json');
    const tsconfig = existsSync(path) ? { path, config: parseTsconfig(path) } : undefined;
    if (!tsconfig || !createFilesMatcher(tsconfig)(file)) continue;
    const findTargets = createPathsMatcher(tsconfig);
    const aliases: Record<string, string> = {};
    for (const pattern of Object.keys(tsconfig.config.compilerOptions?.paths ?? {})) {
      // `@/*` leads to `/app/src/*`, which jiti takes as `@` for `/app/src`.
      const [target] = findTargets?.(pattern) ?? [];
      if (target) aliases[pattern.replace(/\/\*$/, '')] = target.replace(/\/\*$/, '');
    }
    return aliases;
  }
  return undefined;
}

/**
 * jiti caches a file by its path, and a checkout has a new path in each run. So this compiles it under a name made from
 * its content. If that name shows in the result, as for `import.meta.url`, it is compiled again under its real one.
 */
function compileByContent(cached: Jiti, uncached: Jiti, options: TransformOptions): TransformResult {
  const hash = sha256(options.source).slice(0, 32);
  const code = cached.transform({ ...options, filename: resolve('/', hash, basename(options.filename ?? '')) });
  return { code: code.includes(hash) ? uncached.transform(options) : code };
}

/**
 * A jiti for one file, which may be in the checkout of a git ref. A file that is loaded synchronously needs
 * `interopDefault`, or `import fs from 'node:fs'` would give it nothing.
 */
export function createJitiForFile(path: string, isCheckout: boolean = false, interopDefault: boolean = false): Jiti {
  // Required, not imported: Node would first scan all of this CommonJS file for its exports.
  const { createJiti }: typeof import('jiti') = createRequire(import.meta.url)('jiti');
  const options: JitiOptions = {
    // From Node's cache, jiti would give a CommonJS module's second importer its bare exports, with no `default`.
    moduleCache: false,
    interopDefault,
    tsconfigPaths: true,
    alias: findReferencedAliases(path),
    jsx: /x$/.test(path),
  };
  const cached = createJiti(path, { ...options, fsCache: cacheFolder() });
  if (!isCheckout) return cached;
  const uncached = createJiti(path, { ...options, fsCache: false });
  const transform = (file: TransformOptions): TransformResult => compileByContent(cached, uncached, file);
  return createJiti(path, { ...options, fsCache: false, transform });
}

export interface ExportCall {
  /** An absolute path. */
  file: string;
  /** The path from the module to the function: `['address', 'decode']`. */
  member: string[];
  args: Json[];
  /** Return only this key of the function's result. */
  pick?: string;
  /** Allow a promise as the result. Zod's `validate` returns one if a refinement is asynchronous or throws. */
  allowsPromise?: boolean;
  /** The file's name in messages. The caller sets it, since the child may have a different working folder. */
  name?: string;
}

/** The function's result as JSON, or the message of the error that it threw. */
export type ExportOutcome = { value?: Json } | { thrown: string };

const TIMEOUT_MS = 30_000;

const loadModule = memoize((file: string): unknown => createJitiForFile(file, false, true)(file), new Map());

function loadFunction({ file, member }: ExportCall, fileName: string): UserFunction {
  let module: unknown;
  try {
    module = loadModule(file);
  } catch (thrown) {
    throw cannotLoadError(fileName, thrown, process.cwd());
  }
  const found = findFunction(module, member);
  if (found) return found;
  const message = `${fileName} has no function named ${member.join('.')}`;
  throw new FourcellError('cannot-start', message, 'Export it, or correct the name.');
}

/** JSON would turn NaN or Infinity into null, which would look like a real result. */
function refuseNonFinite(_key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`it returned ${value}`);
  return value;
}

function toOutcome({ pick }: ExportCall, value: unknown): ExportOutcome {
  if (pick !== undefined) return JSON.parse(JSON.stringify({ value: getProperty(value, pick) }));
  return JSON.parse(JSON.stringify({ value }, refuseNonFinite));
}

/** Calls the function in this process. In the child, `guard` times the call. */
export function callInThisProcess(call: ExportCall, guard?: Guard): ExportOutcome | Promise<ExportOutcome> {
  const fileName = call.name ?? displayPath(call.file);
  const name = `${call.member.join('.')} of ${fileName}`;
  const noAnswerError = (problem: string): FourcellError =>
    new FourcellError('cannot-start', `${name} ${problem}`, 'It must return or throw at once.');
  guard?.setRunningName(fileName);
  const earlierFailure = guard?.enterCall(TIMEOUT_MS);
  if (earlierFailure !== undefined) throw noAnswerError(`failed: ${earlierFailure}`);
  try {
    const value = loadFunction(call, fileName)(...call.args.map(copyAsDoubles));
    if (!(value instanceof Promise)) return toOutcome(call, value);
    if (!call.allowsPromise) throw noAnswerError('is asynchronous');
    return value.then((result) => toOutcome(call, result)).catch((thrown) => ({ thrown: getErrorMessage(thrown) }));
  } catch (thrown) {
    if (thrown instanceof FourcellError) throw thrown;
    return { thrown: getErrorMessage(thrown) };
  } finally {
    guard?.leaveCall();
  }
}

let relay: { port: MessagePort; answered: Int32Array } | undefined;

/** Calls the function in a child process. This thread blocks while the relay thread waits for the child. */
function callInChild(call: ExportCall): ExportOutcome {
  if (!relay) {
    const { port1, port2 } = new MessageChannel();
    relay = { port: port1, answered: new Int32Array(new SharedArrayBuffer(4)) };
    // A worker thread cannot clean up at exit, so its children's folders go inside one that this thread removes.
    const scratch = makeScratchPath();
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
  if (isSandboxOff()) refuseInDryRun(displayPath(call.file));
  relay.port.postMessage({ call: stringify({ ...call, name: displayPath(call.file) }), isOff: isSandboxOff() });
  // Loop, because the notification for the previous call may arrive late and wake this one.
  while (Atomics.wait(relay.answered, 0, 0, 4 * TIMEOUT_MS) === 'ok');
  const reply = receiveMessageOnPort(relay.port)?.message;
  if (!reply) throw new FourcellError('internal', 'the child gave no answer', 'Run it again.');
  if (reply.returned) return reply.returned;
  throw new FourcellError(reply.code ?? 'internal', reply.message, reply.hint ?? 'Run it again.');
}

let callStrategy: (call: ExportCall) => ExportOutcome = callInChild;

/** Calls a user's function in the process where users' code runs. Throws if it cannot be loaded, or hangs. */
export function callExport(call: ExportCall): ExportOutcome {
  return callStrategy(call);
}

/** Makes `callExport` use this process, which is the child or the user's own service. Returns a function to undo that. */
export function keepCallsInThisProcess(guard?: Guard): () => void {
  const before = callStrategy;
  callStrategy = (call) => {
    const answer = callInThisProcess(call, guard);
    // A synchronous caller cannot wait for a promise, so the call is repeated in a child that can.
    return answer instanceof Promise ? callInChild(call) : answer;
  };
  return () => {
    callStrategy = before;
  };
}
