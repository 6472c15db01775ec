// A part of a reading _follows_ a path if it changes when the value there does. A part that followed an old key, and
// follows no key of the new version that could hold its value, has _come loose_: the code no longer finds its value.

import { getOrCreate, uniqueBy } from '../../base/collections.js';
import { EVERY_ITEM, EVERY_KEY, formatPath, overlaps, type Path } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import { DATA_KEY, isRecordOrMap, type PathEdits, type Profile, type ProfileSide } from '../../infer/profile.js';
import type { Literals } from '../../runners/literals.js';
import { narrowDown } from './halving.js';
import { type Observation, OUTCOME_DIFFERS, type Prober } from './prober.js';
import {
  listPaths,
  listRounds,
  pickEdits,
  REMOVE,
  type Round,
  THOROUGH_ROUNDS,
  THOROUGH_ROUNDS_IF_SLOW,
} from './reads.js';

/** A made-up part that means "the build refuses, or stops refusing". That is all that shows of a value that is only validated. */
export const REFUSAL_PART: Path = OUTCOME_DIFFERS.location;

function isAmong(part: Path, parts: readonly Path[]): boolean {
  return parts.some((other) =>
    part === REFUSAL_PART || other === REFUSAL_PART ? other === part : overlaps(other, part),
  );
}

/** Whether a part is among those that differ between two results. With a refusal, every part differs. */
export function isAffected(part: Path, differing: readonly Path[]): boolean {
  return differing.some((other) => other === REFUSAL_PART || overlaps(other, part));
}

/** A part of a reading, with a call in which it took another value. */
export interface FollowingPart {
  part: Path;
  shownBy: Observation;
}

/**
 * Edits a payload and calls the build, to find which parts of its reading follow which paths. `root` is the tree of the
 * payloads' paths, with a node for each.
 */
export class FollowProbe {
  constructor(
    private readonly prober: Prober,
    private readonly root: Profile,
    private readonly literals: Literals,
  ) {}

  /** The parts in which two results differ. List positions become `[*]`, and keys that are the payload's data become `*`. */
  async listDifferingParts(before: Observation, after: Observation): Promise<Path[]> {
    const found = await this.prober.compare(before, after);
    if (found[0] === OUTCOME_DIFFERS) return [REFUSAL_PART];
    const data = new Set<string>();
    if (found.length > 0) for (const { payload } of [before, after]) collectValuesAndMapKeys(this.root, payload, data);
    const { words } = this.literals;
    const isData = (key: string): boolean => !words.has(key) && (data.has(key) || DATA_KEY.test(key));
    const parts = found.map(({ location }) =>
      location.map((key) => (typeof key === 'number' ? EVERY_ITEM : isData(key) ? EVERY_KEY : key)),
    );
    return uniqueBy(parts, formatPath);
  }

  /**
   * The parts of a payload's reading that follow some paths. `side` says which version the payload is of, and `limit` may
   * narrow the edits that are tried.
   */
  async findPartsFollowing(
    base: Observation,
    isChosen: (node: Profile) => boolean,
    side: ProfileSide = 'old',
    limit: (edits: PathEdits) => PathEdits = (edits) => edits,
  ): Promise<FollowingPart[]> {
    const found = new Map<string, FollowingPart>();
    const isSpent = this.prober.startAllowance(0.1);
    for (const { edits, removes } of this.listRoundsFor(base, side, isChosen)) {
      // A refusal hides what the reading would have been, so its group is halved.
      await narrowDown([...edits.keys()], async (nodes) => {
        const shownBy = isSpent() ? undefined : await this.prober.probeEdits(base, limit(pickEdits(edits, nodes)));
        if (!shownBy) return false;
        const parts = await this.listDifferingParts(base, shownBy);
        const isRefused = parts[0] === REFUSAL_PART;
        if (isRefused && removes) return false;
        for (const part of parts) getOrCreate(found, formatPath(part), () => ({ part, shownBy }));
        return isRefused;
      });
    }
    // A refusal matters only if it is all that the paths are read for.
    const inReading = [...found.values()].filter(({ part }) => part !== REFUSAL_PART);
    return inReading.length > 0 ? inReading : [...found.values()];
  }

  /**
   * Those of `parts` that are loose in the reading of a new payload: they follow none of the chosen paths. With `old`, a
   * path counts only if the part did not follow it in the old payload already.
   */
  async findLooseParts(
    parts: readonly Path[],
    next: Observation,
    isChosen: (node: Profile) => boolean,
    old?: Observation,
  ): Promise<Path[]> {
    let loose = [...parts];
    const isSpent = this.prober.startAllowance(old && !this.prober.isSlow ? 0.1 : 0.2);
    const isDone = (): boolean => loose.length === 0 || isSpent();
    for (const round of this.listRoundsFor(next, 'next', isChosen)) {
      if (isDone()) break;
      await narrowDown([...round.edits.keys()], async (nodes) => {
        if (isDone()) return false;
        const edits = pickEdits(round.edits, nodes);
        const changed = await this.listPartsChangedBy(next, edits);
        const isRefused = changed[0] === REFUSAL_PART;
        const changedLooseParts = isRefused && round.removes ? [] : loose.filter((part) => isAmong(part, changed));
        const changedBefore =
          old && changedLooseParts.length > 0 && nodes.length === 1 ? await this.listPartsChangedBy(old, edits) : [];
        // With `old`, a changed part proves a new dependency only if one path was edited, since several can lead into
        // another branch. The same edit of the old payload must neither change that part nor cause a refusal.
        const isUnclear = (part: Path): boolean =>
          old !== undefined && (nodes.length > 1 || isAmong(part, changedBefore) || changedBefore[0] === REFUSAL_PART);
        loose = loose.filter((part) => !changedLooseParts.includes(part) || isUnclear(part));
        // True has the group halved, and each half tried.
        return isRefused || changedLooseParts.some(isUnclear);
      });
    }
    return loose;
  }

  private *listRoundsFor(
    { payload }: Observation,
    side: ProfileSide,
    isChosen: (node: Profile) => boolean,
  ): Generator<Round> {
    const { leaves, containers } = listPaths(this.root, payload, side);
    const chosen = new Map([...leaves].filter(([node]) => isChosen(node)));
    const counts = this.prober.isSlow ? THOROUGH_ROUNDS_IF_SLOW : { ...THOROUGH_ROUNDS, values: 8, constants: 20 };
    yield* listRounds(chosen, side, this.literals, counts, this.prober);
    const chosenContainers = containers.filter(isChosen);
    const items = chosenContainers.filter((node) => node.key === undefined);
    for (const nodes of [items, chosenContainers])
      yield { edits: new Map(nodes.map((node) => [node, REMOVE])), removes: true };
  }

  private async listPartsChangedBy(base: Observation, edits: PathEdits): Promise<Path[]> {
    const edited = await this.prober.probeEdits(base, edits);
    return edited ? this.listDifferingParts(base, edited) : [];
  }
}

/** Gathers the values of a payload as text, and the keys of its maps. */
function collectValuesAndMapKeys(node: Profile, value: Json, data: Set<string>): void {
  if (Array.isArray(value)) for (const item of value) collectValuesAndMapKeys(node.childFor(0), item, data);
  else if (!isRecordOrMap(value)) data.add(String(value));
  else {
    for (const [key, child] of Object.entries(value)) {
      if (node.isMap) data.add(key);
      collectValuesAndMapKeys(node.childFor(key), child, data);
    }
  }
}
