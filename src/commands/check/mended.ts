// Decides whether a pull request has mended the consumer that its change of the payload breaks.

import { equal } from '../../base/json/compare.js';
import { formatPath, overlaps, type Path } from '../../base/json/path.js';
import type { RoutedCell } from '../../engine/judge/cells.js';
import type { PathChange } from '../../infer/changes.js';
import type { ChangeInCell } from '../impact/cell-changes.js';
import { REFUSAL_PART } from '../impact/follows.js';
import type { Observation } from '../impact/prober.js';
import type { Misreading, ProbedBuild, Upgrade } from '../impact/trial.js';

/** What was found of one of a consumer's two builds. */
export interface ExaminedBuild {
  probed: ProbedBuild;
  cell: RoutedCell;
  entries: ChangeInCell[];
  misreadings: Map<PathChange, Misreading>;
}

export type MisreadingIn = Misreading & { build: ExaminedBuild };

/**
 * Finds a pair on which the new build and the new payload do not give the reading that the base gave. Only the parts
 * that the payload's change affects count, since the pull request may also have changed the consumer's own logic.
 */
export async function findUnmendedPair(
  base: ExaminedBuild,
  head: ExaminedBuild,
  open: MisreadingIn[],
  accepted: MisreadingIn[],
): Promise<Misreading | undefined> {
  const listParts = (before: Observation, after: Observation, { probed }: ExaminedBuild = head): Promise<Path[]> =>
    probed.follows.listDifferingParts(before, after);
  const nameParts = async (all: MisreadingIn[]): Promise<Set<string>> => {
    const names = new Set<string>();
    for (const { before, after, build } of all)
      for (const part of await listParts(before, after, build)) names.add(formatPath(part));
    return names;
  };
  const acceptedParts = await nameParts(accepted);
  const openParts = await nameParts(open);
  const isOpen = (part: Path): boolean => openParts.has(formatPath(part)) || !acceptedParts.has(formatPath(part));

  const judgePair = async ({
    old,
    next,
    context,
  }: Upgrade['pairs'][number]): Promise<Misreading | 'mended' | 'unaffected'> => {
    const before = await base.probed.prober.read(old, context);
    const after = await head.probed.prober.read(next, context);
    const affected = [
      ...(await listParts(before, await base.probed.prober.read(next, context), base)),
      ...(await listParts(await head.probed.prober.read(old, context), after)),
    ].filter(isOpen);
    if (affected.length === 0) return 'unaffected';
    const isAffected = (part: Path): boolean =>
      affected.some((other) => [part, other].includes(REFUSAL_PART) || overlaps(part, other));
    const part = (await listParts(before, after)).find(isAffected);
    return part ? { before, after, part } : 'mended';
  };

  for (const pair of base.probed.upgrade.pairs.filter(({ old, next }) => !equal(old, next))) {
    const verdict = await judgePair(pair);
    if (typeof verdict !== 'string') return verdict;
  }
  // The real pairs may not show a change, as when an amount is 0 in all of them. Its witness does.
  for (const { before, after, isNewSituation, build } of open) {
    const { payload, context } = after;
    const other = build === base ? head : base;
    const isAsBefore = async (): Promise<boolean> =>
      other.probed.prober.areSame(after, await other.probed.prober.read(payload, context));
    const verdict = isNewSituation ? undefined : await judgePair({ old: before.payload, next: payload, context });
    if (build === base && (verdict === undefined || verdict === 'unaffected') && (await isAsBefore()))
      return { before, after };
    if (typeof verdict === 'object' && open.length + accepted.length <= 2) return verdict;
  }
  return undefined;
}
