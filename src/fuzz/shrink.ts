import { smaller } from '../generate/shrink.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';
import type { Judged } from '../judge/rule.js';

/** A payload that fails, with the valid one that it is, or that it drifted from. */
export interface Example {
  start: Json;
  context: Json;
  from?: Json;
  fixture: Fixture;
  found: Judged;
}

/** Makes, from other valid payloads, the first example that fails for the same cause. */
export type Retry = (starts: Json[]) => Promise<Example | undefined>;

const MOST_LOOKED_AT = 20_000;

/** Takes smaller payloads that fail for the same cause, until none does or `budget` of them have been tried. */
export async function shrink(
  example: Example,
  retry: Retry,
  accepts: (payload: Json) => boolean,
  budget: number,
  batch: number,
): Promise<Example> {
  const tried = new Set<string>();
  const improve = async (start: Json): Promise<Example | undefined> => {
    const candidates = smaller(start)[Symbol.iterator]();
    for (let looked = 0, more = true; more && tried.size < budget; ) {
      const starts: Json[] = [];
      while (more && starts.length < batch) {
        const next = candidates.next();
        more = !next.done && ++looked < MOST_LOOKED_AT;
        if (!next.done && accepts(next.value) && tried.size < tried.add(stringify(next.value)).size)
          starts.push(next.value);
      }
      const found = await retry(starts);
      if (found) return found;
    }
    return undefined;
  };
  let best = example;
  for (let next = await improve(best.start); next; next = await improve(best.start)) best = next;
  return best;
}
