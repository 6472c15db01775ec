import type { Result } from '../../judge/result.js';
import type { Input, Runner } from '../runner.js';

export type ReadOne = (input: Input) => Promise<Result>;

export const readOne =
  (runner: Runner): ReadOne =>
  async (input) =>
    (await runner.read([input]))[0] as Result;

/** A runner that takes one input at a time, and does something before or after `inner` reads it. */
export function around(inner: Runner, step: (input: Input, read: ReadOne) => Promise<Result>): Runner {
  const read = readOne(inner);
  return {
    start: () => inner.start(),
    dispose: () => inner.dispose(),
    async read(inputs) {
      const results: Result[] = [];
      for (const input of inputs) results.push(await step(input, read));
      return results;
    },
  };
}

/** Runs a build that must fetch the payload. Whatever it says without having done so is not about the payload. */
export function mustAsk(inner: Runner, offer: (input: Input) => void, wasAsked: () => boolean, ask: string): Runner {
  return around(inner, async (input, read) => {
    offer(input);
    const result = await read(input);
    if (wasAsked() || result.kind === 'error' || ('unstarted' in result && result.unstarted)) return result;
    return { kind: 'error', message: `it never ${ask}${'message' in result ? `: ${result.message}` : ''}` };
  });
}
