// Loads the export of a TypeScript or JavaScript file that a build or an adapter names, calls it in this process, and
// turns what it returns or throws into a result.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ModuleCache } from 'jiti';
import { tryParseJson } from '../base/json/text.js';
import { copyAsDoubles } from '../base/json/value.js';
import { FourcellError, getErrorMessage } from '../base/problems/error.js';
import { suggestName } from '../base/problems/words.js';
import { cleanMessage } from '../base/process/capture.js';
import {
  cannotLoadError,
  createJitiForFile,
  findFunction,
  listExports,
  type UserFunction,
} from '../base/process/user-modules.js';
import type { Entry } from '../project/project.js';
import { isPlainObject, OpaqueValueError, toPayload, toReading } from './reading.js';
import type { Result } from './result.js';
import { getPayloadText, type Runner, type RunnerInput, type RunnerOptions, toResult } from './runner.js';

/** The files that jiti has compiled and run, so that each runs once. Packages and `.mjs` files are in Node's own caches. */
const cache: ModuleCache = {};

/** Node imports an `.mjs` file itself. jiti compiles other files, and those that Node fails to import. */
async function importFile(path: string, isCheckout: boolean): Promise<unknown> {
  const compileAndRun = (): unknown => {
    const jiti = createJitiForFile(path, isCheckout);
    const filename = jiti.resolve(path);
    const evalOptions = { filename, cache, async: true };
    return cache[filename]?.exports ?? jiti.evalModule(readFileSync(filename, 'utf8'), evalOptions);
  };
  if (!path.endsWith('.mjs')) return compileAndRun();
  const nativeImport: (url: string) => Promise<unknown> = createRequire(import.meta.url)('#native-import');
  return nativeImport(pathToFileURL(path).href).catch(compileAndRun);
}

/** Does `work` as part of loading a file. The guard times it, and an error names the file. */
export async function whileLoading<T>(file: string, options: RunnerOptions, work: () => Promise<T>): Promise<T> {
  const name = `${options.name}: ${file}`;
  try {
    return await options.guard.load(name, options.timeoutMs, work);
  } catch (thrown) {
    throw cannotLoadError(name, thrown, options.dir);
  }
}

function loadModule(file: string, options: RunnerOptions): Promise<unknown> {
  return whileLoading(file, options, () => importFile(resolve(options.dir, file), options.isCheckout));
}

function missingExportError(module: unknown, { file, member }: Entry, wanted: string, name: string): FourcellError {
  const names = Object.keys(module ?? {}).filter((key) => key !== 'default');
  const [first] = member;
  const createError = (hint: string): FourcellError =>
    new FourcellError('cannot-start', `${name}: ${file} has no ${wanted}`, hint);
  if (first === undefined) return createError(`Export one, or name it: ${file}#${names[0] ?? 'name'}.`);
  return createError(names.includes(first) ? 'Export it, or correct the name.' : suggestName(first, names));
}

/** Loads an export of any type. A named export must exist, but a missing default export is undefined. */
export async function loadValue(entry: Entry, options: RunnerOptions): Promise<unknown> {
  const module = await loadModule(entry.file, options);
  const found = listExports(module, entry.member);
  // The default export is the innermost `default`, and never the module itself.
  if (entry.member.length === 0) return found.slice(1).at(-1);
  if (found.length > 0) return found[0];
  throw missingExportError(module, entry, `export named ${entry.member.join('.')}`, options.name);
}

export async function loadFunction(entry: Entry, options: RunnerOptions): Promise<UserFunction> {
  const { file, member } = entry;
  const module = await loadModule(file, options);
  const found = findFunction(module, member);
  if (found) return found;
  const wanted = member.length === 0 ? 'default export that is a function' : `function named ${member.join('.')}`;
  throw missingExportError(module, entry, wanted, options.name);
}

const NOT_INSTALLED = new Set<unknown>(['MODULE_NOT_FOUND', 'ERR_MODULE_NOT_FOUND']);

function isPromise(value: unknown): value is PromiseLike<unknown> {
  if (typeof value !== 'object' || value === null) return false;
  return (
    (!isPlainObject(value) || Object.hasOwn(value, 'then')) &&
    typeof (value as PromiseLike<unknown>).then === 'function'
  );
}

const RETURNED_NOTHING: Result = { kind: 'error', message: 'it returned nothing' };

interface CallOptions {
  /** Pass the payload as JSON text, not as a value. */
  asText?: boolean;
  /** Overrides how a returned value becomes a result. If this gives undefined, the value is the reading. */
  resultFor?: ((value: unknown) => Result | undefined) | undefined;
}

export type CallGuard = Pick<RunnerOptions['guard'], 'enterCall' | 'call' | 'leaveCall'>;
type FunctionRunnerOptions = Pick<RunnerOptions, 'name' | 'role' | 'dir' | 'timeoutMs' | 'lostCalls'> & {
  guard: CallGuard;
};

/** Calls the function for one input at a time. Each call gets its own copy of the payload, which it may change. */
export function createFunctionRunner(
  call: UserFunction,
  options: FunctionRunnerOptions,
  callOptions: CallOptions = {},
): Runner {
  const { name, role, lostCalls, guard } = options;
  const { asText, resultFor } = callOptions;

  /** Only an adapter has `losses`: the notes that it passed to `lossy()`. Its output is a payload, not a reading. */
  const interpretReturned = (value: unknown, losses: string[] | undefined): Result => {
    if (!losses)
      return resultFor?.(value) ?? (value === undefined ? { ...RETURNED_NOTHING } : toResult(toReading(value)));
    const output = asText && typeof value === 'string' ? (tryParseJson(value) ?? value) : toPayload(value);
    if (output === undefined) return { ...RETURNED_NOTHING };
    const result = toResult(output);
    if (result.kind === 'reading') result.losses = losses;
    return result;
  };

  const interpretThrown = (thrown: unknown): Result => {
    if (thrown instanceof OpaqueValueError) {
      const message = `${name} returned a value in which ${thrown.path} ${thrown.message}`;
      throw new FourcellError('opaque-reading', message, 'Return plain data there, or give the class a toJSON method.');
    }
    const message = cleanMessage(getErrorMessage(thrown), options.dir);
    if (!NOT_INSTALLED.has((thrown as { code?: unknown } | null | undefined)?.code))
      return { kind: 'rejected', message };
    throw new FourcellError('cannot-start', `${name} cannot load a module: ${message.split('\n')[0]}`, 'Install it.');
  };

  return {
    async read(inputs: readonly RunnerInput[]): Promise<Result[]> {
      const results: Result[] = [];
      for (const input of inputs) {
        const { payload, context, args, timeoutMs = options.timeoutMs } = input;
        const first = asText ? getPayloadText(input) : copyAsDoubles(payload);
        const losses: string[] | undefined = role === 'adapter' ? [] : undefined;
        const second = losses ? { lossy: (note: unknown) => void losses.push(String(note)) } : copyAsDoubles(context);
        const skipped = lostCalls.abandoned ?? guard.enterCall(timeoutMs);
        if (skipped !== undefined) {
          results.push(typeof skipped === 'string' ? lostCalls.recordLostCall(skipped) : skipped);
          continue;
        }
        let result: Result;
        let exited: string | undefined;
        try {
          const value = guard.call(args ? () => call(...args.map(copyAsDoubles)) : call, first, second);
          // Getters and toJSON are users' code too, so the value is read while the guard still times the call.
          result = interpretReturned(isPromise(value) ? await value : value, losses);
        } catch (thrown) {
          result = interpretThrown(thrown);
        } finally {
          exited = guard.leaveCall();
        }
        lostCalls.recordAnswer();
        results.push(exited === undefined ? result : { kind: 'error', message: exited });
      }
      return results;
    },
  };
}

export async function startModuleRunner(code: { entry: Entry } & CallOptions, options: RunnerOptions): Promise<Runner> {
  return createFunctionRunner(await loadFunction(code.entry, options), options, code);
}
