// A part of a reading _follows_ a path if it changes when the value there does. A part that followed an old key, and
// follows nothing in the new version that could stand for that key, has _come loose_: the code no longer finds its value.

import { EVERY_ITEM, EVERY_KEY, formatPath, overlaps, type Path } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import {
  applyEdits,
  DATA_KEY,
  isRecordOrMap,
  type PathEdits,
  type Profile,
  type ProfileSide,
} from '../../infer/profile.js';
import type { Literals } from '../../runners/literals.js';
import { type Observation, OUTCOME_DIFFERS, type Prober } from './prober.js';
import { listPaths, listRounds, pickEdits, REMOVE, type Round, splitInHalf } from './reads.js';

/** A made-up part that means "the build refuses, or stops refusing". Code that only validates a value has no other. */
export const REFUSAL_PART: Path = OUTCOME_DIFFERS.location;

/** A part of a reading, with a call in which it took another value. */
export interface FollowingPart {
  part: Path;
  shownBy: Observation;
}

/** Edits a payload and calls the build, to find which parts of its reading follow which paths. */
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
    return [...new Map(parts.map((part) => [formatPath(part), part])).values()];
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
    const visit = async (round: Round, nodes: readonly Profile[]): Promise<void> => {
      if (nodes.length === 0 || isSpent()) return;
      const shownBy = await this.observe(base, limit(pickEdits(round.edits, nodes)));
      if (!shownBy) return;
      const parts = await this.listDifferingParts(base, shownBy);
      const isRefused = parts[0] === REFUSAL_PART;
      if (isRefused && round.removes) return;
      for (const part of parts) if (!found.has(formatPath(part))) found.set(formatPath(part), { part, shownBy });
      if (isRefused && nodes.length > 1) for (const half of splitInHalf(nodes)) await visit(round, half);
    };
    for (const round of this.listRoundsFor(base, side, isChosen)) await visit(round, [...round.edits.keys()]);
    // A refusal matters only if it is all that the paths are read for.
    const inReading = [...found.values()].filter(({ part }) => part !== REFUSAL_PART);
    return inReading.length > 0 ? inReading : [...found.values()];
  }

  /**
   * Those of `parts` that are loose in the reading of a new payload. A part is not loose if it follows a path that
   * `isNew`, or a path that it did not follow in `old`. Paths that are neither new nor `isShared` do not count.
   */
  async findLooseParts(
    parts: readonly Path[],
    { old, next }: { old: Observation; next: Observation },
    isNew: (node: Profile) => boolean,
    isShared: (node: Profile) => boolean,
  ): Promise<Path[]> {
    let loose = [...parts];
    for (const [isChosen, control] of [
      [isNew, undefined],
      [isShared, old],
    ] as const) {
      const isSpent = this.prober.startAllowance(control && !this.prober.isCostly ? 0.1 : 0.2);
      const visit = async (round: Round, nodes: readonly Profile[]): Promise<void> => {
        if (nodes.length === 0 || loose.length === 0 || isSpent()) return;
        const edits = pickEdits(round.edits, nodes);
        const changed = await this.listPartsChangedBy(next, edits);
        const isRefused = changed[0] === REFUSAL_PART;
        const follows = (part: Path, among: readonly Path[]): boolean =>
          among.some((other) =>
            part === REFUSAL_PART || other === REFUSAL_PART ? other === part : overlaps(other, part),
          );
        const moved = isRefused && round.removes ? [] : loose.filter((part) => follows(part, changed));
        const changedBefore =
          control && moved.length > 0 && nodes.length === 1 ? await this.listPartsChangedBy(control, edits) : [];
        // Several shared values at once can lead into another branch, so each must show its effect alone.
        const isUnclear = (part: Path): boolean =>
          control !== undefined &&
          (nodes.length > 1 || follows(part, changedBefore) || changedBefore[0] === REFUSAL_PART);
        loose = loose.filter((part) => !moved.includes(part) || isUnclear(part));
        if (nodes.length > 1 && (isRefused || moved.some(isUnclear)))
          for (const half of splitInHalf(nodes)) await visit(round, half);
      };
      for (const round of this.listRoundsFor(next, 'next', isChosen)) {
        if (loose.length === 0 || isSpent()) break;
        await visit(round, [...round.edits.keys()]);
      }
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
    const counts = this.prober.isCostly ? { values: 4, constants: 6 } : { values: 8, constants: 20 };
    yield* listRounds(chosen, side, this.literals, counts, this.prober);
    const chosenContainers = containers.filter(isChosen);
    const items = chosenContainers.filter((node) => node.key === undefined);
    for (const nodes of [items, chosenContainers])
      yield { edits: new Map(nodes.map((node) => [node, REMOVE])), removes: true };
  }

  private async listPartsChangedBy(base: Observation, edits: PathEdits): Promise<Path[]> {
    const edited = await this.observe(base, edits);
    return edited ? this.listDifferingParts(base, edited) : [];
  }

  private observe(base: Observation, edits: PathEdits): Promise<Observation | undefined> {
    return this.prober.probe(base, applyEdits(this.root, base.payload, edits));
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
