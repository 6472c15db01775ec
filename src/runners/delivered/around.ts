// Wrappers that add a step before or after each input of a runner.

import type { Result } from '../../judge/result.js';
import { type Input, type Runner, readEachWith } from '../runner.js';

export const readOne = async (runner: Runner, input: Input): Promise<Result> =>
  (await runner.read([input]))[0] as Result;

type InputStep = (input: Input, read: (input: Input) => Promise<Result>) => Promise<Result>;

/** Returns a runner that passes one input at a time to `step`, which may call `read` to have `inner` read it. */
export function wrapEachInput(inner: Runner, step: InputStep): Runner {
  return {
    start: () => inner.start(),
    dispose: () => inner.dispose(),
    read: readEachWith((input) => step(input, (changed) => readOne(inner, changed))),
  };
}

/**
 * Wraps a build that fetches the payload itself. If it did not, its result says nothing about the payload, and
 * becomes an error. `action` completes "it never …", as in `ran kubectl`.
 */
export function requireFetch(
  inner: Runner,
  offer: (input: Input) => void,
  wasAsked: () => boolean,
  action: string,
): Runner {
  return wrapEachInput(inner, async (input, read) => {
    offer(input);
    const result = await read(input);
    if (wasAsked() || result.kind === 'error' || ('unstarted' in result && result.unstarted)) return result;
    return { kind: 'error', message: `it never ${action}${'message' in result ? `: ${result.message}` : ''}` };
  });
}
