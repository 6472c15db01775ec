import type { Judged } from '../checks/agreement.js';
import { causeOf } from '../evidence/cause.js';
import { smaller } from '../generate/shrink.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';

/** A judged payload, with the valid one that it is, or that it drifted from. */
export interface Case {
  start: Json;
  from?: Json;
  trial: Fixture;
  judged: Judged;
}

/** Makes the same kind of case from other valid payloads. */
export type Retry = (starts: Json[]) => Promise<(Case | undefined)[]>;

export interface Failure {
  example: Case;
  retry: Retry;
  count: number;
}

/** Readings that are maps can part at any number of keys, all for one reason. */
const MOST_CAUSES = 3;

/** One cell's failing payloads, by kind and cause. */
export class Failures {
  private readonly groups = new Map<string, Map<string, Failure>>();

  add(example: Case, retry: Retry): void {
    const kind = JSON.stringify([example.trial.fixture, example.trial.field?.name]);
    const causes = this.groups.get(kind) ?? new Map<string, Failure>();
    this.groups.set(kind, causes);
    const cause = causeOf(example.judged);
    const known = causes.get(cause) ?? (causes.size < MOST_CAUSES ? undefined : [...causes.values()].at(-1));
    if (known) known.count++;
    else causes.set(cause, { example, retry, count: 1 });
  }

  all(): Failure[] {
    return [...this.groups.values()].flatMap((causes) => [...causes.values()]);
  }
}

/** Takes smaller payloads that fail for the same cause, until none does or `budget` of them have been tried. */
export async function shrink(
  { example, retry }: Failure,
  accepts: (payload: Json) => boolean,
  budget: number,
  batch: number,
): Promise<Case> {
  const { result } = example.judged.run;
  // Each try at a hang would cost a whole time limit.
  if (result.kind === 'error' && result.cost) return example;
  const cause = causeOf(example.judged);
  const tried = new Set<string>();
  const improve = async (start: Json): Promise<Case | undefined> => {
    const candidates = smaller(start)[Symbol.iterator]();
    for (let looked = 0, more = true; more && tried.size < budget; ) {
      const starts: Json[] = [];
      while (more && starts.length < batch) {
        const next = candidates.next();
        more = !next.done && ++looked < 20_000;
        if (!next.done && accepts(next.value) && tried.size < tried.add(stringify(next.value)).size)
          starts.push(next.value);
      }
      const found = (await retry(starts)).find(
        (other) => other && !other.judged.verdict.ok && causeOf(other.judged) === cause,
      );
      if (found) return found;
    }
    return undefined;
  };
  let best = example;
  for (let next = await improve(best.start); next; next = await improve(best.start)) best = next;
  return best;
}
