// Shrinks a counterexample: tries smaller payloads, and keeps one whenever it still fails for the same cause.

import { proposeSimpler } from '../generate/shrink.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';
import type { Judged } from '../judge/rule.js';

/** A checked payload. `start` is the valid payload that it was made from, which is what gets shrunk. */
export interface Example {
  start: Json;
  context: Json;
  from?: Json;
  fixture: Fixture;
  found: Judged;
}

/** Checks some valid payloads, and returns the first example that fails for the same cause. */
export type Retry = (starts: Json[]) => Promise<Example | undefined>;

const MAX_CANDIDATES = 20_000;

/** Stops when no smaller payload fails, or when `budget` payloads have been tried. */
export async function shrink(
  example: Example,
  retry: Retry,
  accepts: (payload: Json) => boolean,
  budget: number,
  batch: number,
): Promise<Example> {
  const tried = new Set<string>();
  const findSmaller = async (start: Json): Promise<Example | undefined> => {
    const candidates = proposeSimpler(start)[Symbol.iterator]();
    for (let looked = 0, more = true; more && tried.size < budget; ) {
      const starts: Json[] = [];
      while (more && starts.length < batch) {
        const next = candidates.next();
        more = !next.done && ++looked < MAX_CANDIDATES;
        if (next.done || !accepts(next.value)) continue;
        const text = stringify(next.value);
        if (!tried.has(text)) starts.push(next.value);
        tried.add(text);
      }
      const found = await retry(starts);
      if (found) return found;
    }
    return undefined;
  };
  let best = example;
  for (let next = await findSmaller(best.start); next; next = await findSmaller(best.start)) best = next;
  return best;
}
