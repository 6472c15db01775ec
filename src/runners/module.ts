// Runs a JavaScript or TypeScript function in this process, and turns what it returns or throws into a result.

import { tryParseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import { plainCopy } from '../json/value.js';
import { isPlainObject, Opaque, toPayload, toReading } from '../judge/reading.js';
import type { Result } from '../judge/result.js';
import { FourcellError, messageOf } from '../problems/error.js';
import { cleanMessage } from '../process/last-words.js';
import type { ModuleCode } from '../project/project.js';
import { loadFunction, type UserFunction } from './load-export.js';
import { type Input, type Runner, type Setting, toResult } from './runner.js';

const NOT_INSTALLED = new Set<unknown>(['MODULE_NOT_FOUND', 'ERR_MODULE_NOT_FOUND']);

function isPromise(value: unknown): value is PromiseLike<unknown> {
  if (typeof value !== 'object' || value === null) return false;
  return (
    (!isPlainObject(value) || Object.hasOwn(value, 'then')) &&
    typeof (value as PromiseLike<unknown>).then === 'function'
  );
}

const RETURNED_NOTHING: Result = { kind: 'error', message: 'it returned nothing' };

export interface UserFunctionSpec {
  load(): Promise<UserFunction>;
  /** Pass the payload as JSON text, not as a value. */
  asText: boolean;
  /** Overrides how a returned value becomes a result. If this gives undefined, the value is the reading. */
  resultFor?: ((value: unknown) => Result | undefined) | undefined;
}

export type CallGuard = Pick<Setting['guard'], 'enter' | 'call' | 'leave'>;
type CallSetting = Pick<Setting, 'name' | 'role' | 'dir' | 'timeoutMs' | 'hangs'> & { guard: CallGuard };

/** Calls the function for one input at a time. Each call gets its own copy of the payload, which it may change. */
export function functionRunner({ load, asText, resultFor }: UserFunctionSpec, setting: CallSetting): Runner {
  const { name, role, hangs, guard } = setting;
  let call: UserFunction;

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
    if (thrown instanceof Opaque) {
      const hint = 'Return plain data there, or give the class a toJSON method.';
      throw new FourcellError(
        'opaque-reading',
        `${name} returned a value in which ${thrown.path} ${thrown.message}`,
        hint,
      );
    }
    const message = cleanMessage(messageOf(thrown), setting.dir);
    if (!NOT_INSTALLED.has((thrown as { code?: unknown } | null | undefined)?.code))
      return { kind: 'rejected', message };
    throw new FourcellError('cannot-start', `${name} cannot load a module: ${message.split('\n')[0]}`, 'Install it.');
  };

  return {
    async start() {
      call = await load();
    },
    async dispose() {},
    async read(inputs: readonly Input[]): Promise<Result[]> {
      const results: Result[] = [];
      for (const { payload, context, text, args, timeoutMs = setting.timeoutMs } of inputs) {
        const first = asText ? (text ?? stringify(payload)) : plainCopy(payload);
        const losses: string[] | undefined = role === 'adapter' ? [] : undefined;
        const second = losses ? { lossy: (note: unknown) => void losses.push(String(note)) } : plainCopy(context);
        const skipped = hangs.abandoned ?? guard.enter(timeoutMs);
        if (skipped !== undefined) {
          results.push(typeof skipped === 'string' ? hangs.lost(skipped) : skipped);
          continue;
        }
        let result: Result;
        let exited: string | undefined;
        try {
          const value = guard.call(args ? () => call(...args.map(plainCopy)) : call, first, second);
          // Getters and toJSON are users' code too, so the value is read while the guard still times the call.
          result = interpretReturned(isPromise(value) ? await value : value, losses);
        } catch (thrown) {
          result = interpretThrown(thrown);
        } finally {
          exited = guard.leave();
        }
        hangs.answered();
        results.push(exited === undefined ? result : { kind: 'error', message: exited });
      }
      return results;
    },
  };
}

export function moduleRunner(
  { entry, asText }: ModuleCode,
  setting: Setting,
  resultFor?: UserFunctionSpec['resultFor'],
): Runner {
  return functionRunner({ load: () => loadFunction(entry, setting), asText, resultFor }, setting);
}
