// Decides whether a pull request has mended the consumer that its change of the payload breaks.

import { equal } from '../../base/json/compare.js';
import { formatPath, overlaps, type Path } from '../../base/json/path.js';
import type { RoutedCell } from '../../engine/judge/cells.js';
import type { PathChange } from '../../infer/changes.js';
import type { ChangeInCell } from '../impact/cell-changes.js';
import { REFUSAL_PART } from '../impact/follows.js';
import type { Misreading, ProbedBuild, SamplePair } from '../impact/trial.js';

/** What was found of one of a consumer's two builds. */
export interface ExaminedBuild extends ProbedBuild {
  cell: RoutedCell;
  entries: ChangeInCell[];
  misreadings: Map<PathChange, Misreading>;
}

/** A change that one of the builds misreads. */
export interface BuildFailure extends Misreading {
  build: ExaminedBuild;
  change: PathChange;
  witness: NonNullable<ChangeInCell['witness']>;
  /** The path to name in order to accept it. */
  subject: string;
}

/** The parts of the readings that some failures show in, by their formatted paths. */
async function nameMisreadParts(failures: BuildFailure[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (const { before, after, build } of failures) {
    for (const part of await build.follows.listDifferingParts(before, after)) names.add(formatPath(part));
  }
  return names;
}

/**
 * Finds a pair on which the new build and the new payload do not give the reading that the base gave. Only the parts
 * that the payload's change affects count, since the pull request may also have changed the consumer's own logic.
 * `open` are those of the `failures` that are not accepted.
 */
export async function findUnmendedPair(
  base: ExaminedBuild,
  head: ExaminedBuild,
  failures: BuildFailure[],
  open: BuildFailure[],
): Promise<Misreading | undefined> {
  // A part is excused only if all the failures that show in it are accepted.
  const excusedParts = await nameMisreadParts(failures.filter((failure) => !open.includes(failure)));
  for (const part of await nameMisreadParts(open)) excusedParts.delete(part);
  const isOpen = (part: Path): boolean => !excusedParts.has(formatPath(part));

  const judgePair = async ({ old, next, context }: SamplePair): Promise<Misreading | 'mended' | 'unaffected'> => {
    const before = await base.prober.read(old, context);
    const after = await head.prober.read(next, context);
    const affected = [
      ...(await base.follows.listDifferingParts(before, await base.prober.read(next, context))),
      ...(await head.follows.listDifferingParts(await head.prober.read(old, context), after)),
    ].filter(isOpen);
    if (affected.length === 0) return 'unaffected';
    const isAffected = (part: Path): boolean =>
      affected.some((other) => [part, other].includes(REFUSAL_PART) || overlaps(part, other));
    const part = (await head.follows.listDifferingParts(before, after)).find(isAffected);
    return part ? { before, after, part } : 'mended';
  };

  for (const pair of base.upgrade.pairs.filter(({ old, next }) => !equal(old, next))) {
    const verdict = await judgePair(pair);
    if (typeof verdict === 'object') return verdict;
  }
  // The real pairs may not show a change, as when an amount is 0 in all of them. Its witness does.
  for (const { before, after, isNewSituation, build } of open) {
    const { payload, context } = after;
    const verdict = isNewSituation ? 'unaffected' : await judgePair({ old: before.payload, next: payload, context });
    // A witness mirrors only its own change, so it is a true pair only if there is no other. Each build may list that one.
    if (typeof verdict === 'object' && failures.length <= 2) return verdict;
    if (verdict !== 'unaffected' || build !== base) continue;
    // With no pair to judge by, the break is unmended if the new build misreads the witness just as the base did.
    if (await head.prober.areSame(after, await head.prober.read(payload, context))) return { before, after };
  }
  return undefined;
}
