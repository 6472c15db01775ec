// Finds the paths that a build reads: those at which another value gives another result. Many paths are changed in one
// call, so that one unchanged result clears them all.

import { distinct, equal } from '../../base/json/compare.js';
import { isWildcard, type Step } from '../../base/json/path.js';
import { isNumeric, type Json, jsonType } from '../../base/json/value.js';
import { isSameApartFromEcho, makeUpMember } from '../../engine/judge/judge.js';
import { fitConstant, listComparedConstants, listNumbersBeside, listProbeValues } from '../../infer/candidates.js';
import { isUnixTime } from '../../infer/changes.js';
import type { PayloadPair } from '../../infer/pair-edits.js';
import {
  isContainer,
  isRecordOrMap,
  type PathEdit,
  type PathEdits,
  type Profile,
  type ProfileSide,
} from '../../infer/profile.js';
import type { Literals } from '../../runners/literals.js';
import { findGroupsThatMatter } from './halving.js';
import type { Observation, Prober } from './prober.js';

/** The paths of one payload. */
export interface PayloadPaths {
  /** The paths with nothing inside them, each with its first value. That is undefined for a key that is absent here. */
  leaves: Map<Profile, Json | undefined>;
  /** The lists and objects that hold something. */
  containers: Profile[];
}

export function listPaths(root: Profile, payload: Json, side: ProfileSide): PayloadPaths {
  const paths: PayloadPaths = { leaves: new Map(), containers: [] };
  const visit = (node: Profile, values: Json[]): void => {
    const hasContents = values.some((value) => isContainer(value) && Object.keys(value).length > 0);
    const scalar = values.find((value) => value !== null && !isContainer(value));
    if (scalar !== undefined || !hasContents) paths.leaves.set(node, scalar ?? values[0]);
    if (!hasContents && !(node === root && isRecordOrMap(payload))) return;
    if (node !== root) paths.containers.push(node);
    for (const child of node.children) {
      const inside = node.collect(values, child.path.at(-1) as Step);
      const couldBeThere = child.key !== undefined && (child[side].values.length > 0 || child[side].isInSchema);
      if (inside.length > 0 || (couldBeThere && values.some(isRecordOrMap))) visit(child, inside);
    }
  };
  visit(root, [payload]);
  return paths;
}

const MAX_NUMBER_AFTER_HANG = 10_000;

export const REMOVE: PathEdit = () => undefined;

/** An edit that writes `value` wherever the path has the type of `current`. Other items of a mixed list stay. */
export function replaceWith(value: Json, current: Json | undefined): PathEdit {
  const typeOrAbsent = (one: Json | undefined): string => (one === undefined ? 'absent' : jsonType(one));
  return (present) => (typeOrAbsent(present) === typeOrAbsent(current) ? value : present);
}

/** An edit that writes `value` only where the path holds `current`, so that the items of a list still differ. */
export function replaceOnly(value: Json, current: Json | undefined): PathEdit {
  return (present) => (present === current ? value : present);
}

/** One set of edits that are tried together, with one edit for each of many paths. */
export interface Round {
  edits: PathEdits;
  /** The edits remove values. Most code throws when one is missing, so a refusal does not show that it checks them. */
  removes?: boolean;
}

/** How many rounds of each sort to make. */
interface RoundCounts {
  values: number;
  constants: number;
  singleItems: number;
}

/**
 * The rounds for some leaves, the most useful first: other values, removal, the constants in the build's code, and
 * other values in one item of a list.
 */
export function* listRounds(
  leaves: PayloadPaths['leaves'],
  side: ProfileSide,
  literals: Literals,
  counts: RoundCounts,
  prober: Prober,
): Generator<Round> {
  const replaceEach = (
    pick: (node: Profile, current: Json | undefined) => Json | undefined,
    replace = replaceWith,
  ): Round => {
    const edits = new Map<Profile, PathEdit>();
    for (const [node, current] of leaves) {
      const value = pick(node, current);
      const mayHang = prober.hasHung && isNumeric(value) && Math.abs(Number(value)) > MAX_NUMBER_AFTER_HANG;
      if (value !== undefined && !mayHang) edits.set(node, replace(value, current));
    }
    return { edits };
  };
  const values = new Map([...leaves].map(([node, current]) => [node, listProbeValues(node, side, current, literals)]));
  for (let n = 0; n < counts.values; n++) {
    yield replaceEach((node) => values.get(node)?.[n]);
    if (n !== 1) continue;
    const present = [...leaves.keys()].filter((node) => leaves.get(node) !== undefined);
    yield { edits: new Map(present.map((node) => [node, REMOVE])), removes: true };
  }
  for (let n = 0; n < counts.constants; n++) {
    const text = literals.texts[n];
    const number = literals.numbers[n];
    if (text === undefined && number === undefined) break;
    yield replaceEach(
      (_, current) =>
        (text === undefined ? undefined : fitConstant(current, text)) ??
        (number === undefined ? undefined : fitConstant(current, number)),
    );
  }
  // Code that compares the items of a list with each other does not notice if they all change alike.
  const hasSeveralItems = (node: Profile): boolean => node.path.some(isWildcard) && node[side].values.length > 1;
  for (let n = 0; n < counts.singleItems; n++) {
    yield replaceEach((node) => (hasSeveralItems(node) ? values.get(node)?.[n] : undefined), replaceOnly);
  }
}

/** The edits of a round for some of its paths. */
export function pickEdits(edits: PathEdits, nodes: readonly Profile[]): PathEdits {
  return new Map(nodes.map((node) => [node, edits.get(node) as PathEdit]));
}

/** An old payload that the build reads. It is a sample, or one that was edited to take another branch of the code. */
export interface Situation {
  observation: Observation;
  /** The pair whose old half it was made from, if there is one. */
  pair: PayloadPair | undefined;
  /** What was done to the sample. */
  edits: PathEdits;
  /** Whether a producer could send it. A payload with 1e14 in it shows what is read, but must not fail a build. */
  isPlausible: boolean;
}

const QUICK_ROUNDS: RoundCounts = { values: 2, constants: 0, singleItems: 0 };
export const THOROUGH_ROUNDS: RoundCounts = { values: 10, constants: 150, singleItems: 3 };
export const THOROUGH_ROUNDS_IF_SLOW: RoundCounts = { ...THOROUGH_ROUNDS, values: 4, constants: 6 };
const MAX_BRANCH_DEPTH = 3;
const MANY_PATHS = 100;
const OTHER_MADE_UP_TEXT = 'xkwq jbz';

export class ReadSearch {
  /** Each path that is read, with the situation in which that was first seen. */
  readonly reads = new Map<Profile, Situation>();
  /** The samples, and then each edited payload in which the build did something new. */
  readonly situations: Situation[] = [];

  constructor(
    private readonly prober: Prober,
    private readonly root: Profile,
    private readonly literals: Literals,
    /** The paths that changed between the versions. They are searched first, in case the budget runs out. */
    private readonly isChanged: (node: Profile) => boolean,
  ) {}

  async search(samples: readonly Situation[]): Promise<void> {
    const thorough = this.prober.isSlow ? THOROUGH_ROUNDS_IF_SLOW : THOROUGH_ROUNDS;
    this.situations.push(...samples);
    for (const [i, sample] of samples.entries()) await this.probe(sample, i < 2 ? thorough : QUICK_ROUNDS);
    for (const sample of samples.slice(0, 2)) await this.enterJoinedConditions(sample);
    // The loop also reaches the paths that its own branches add to `reads`.
    for (const [node, situation] of this.reads) {
      if (situation.edits.size < MAX_BRANCH_DEPTH) await this.enterBranches(node, situation);
    }
  }

  /** The paths that the build reads at or inside one path. */
  findReadsInside(outer: Profile): Profile[] {
    return outer.listSubtree().filter((node) => this.reads.has(node));
  }

  /** Tries every path of one payload that is not yet known to be read. */
  private async probe(situation: Situation, counts: RoundCounts): Promise<void> {
    if (this.prober.mustStop()) return;
    const { leaves, containers } = listPaths(this.root, situation.observation.payload, 'old');
    // The edits that led into a branch must stay, or the search would leave it again.
    const unread = [...leaves].filter(([node]) => !this.reads.has(node) && !situation.edits.has(node));
    const changed = unread.filter(([node]) => this.isChanged(node));
    const unchanged = unread.filter(([node]) => !this.isChanged(node));
    // Calls are saved by taking all the paths together, unless the budget may not last until the changed ones are done.
    const mayRunOut = this.prober.isSlow || unread.length > MANY_PATHS;
    const groups = mayRunOut ? [changed, unchanged] : [unread];
    for (const group of groups) {
      const rounds = listRounds(new Map(group), 'old', this.literals, counts, this.prober);
      for (const { edits } of rounds) await this.runRound(situation, edits);
    }
    // Whether a list is empty, or an object is there, may matter though nothing inside it does.
    const unreadContainers = containers.filter((node) => this.findReadsInside(node).length === 0);
    await this.runRound(situation, new Map(unreadContainers.map((node) => [node, REMOVE])));
  }

  private async runRound(situation: Situation, edits: PathEdits): Promise<void> {
    const nodes = [...edits.keys()].filter((node) => !this.reads.has(node));
    if (nodes.length === 0 || this.prober.mustStop()) return;
    const matters = async (some: readonly Profile[]): Promise<boolean> => {
      const edited = await this.prober.probeEdits(situation.observation, pickEdits(edits, some));
      return edited !== undefined && !(await this.prober.areSame(situation.observation, edited));
    };
    for (const group of await findGroupsThatMatter(nodes, matters, () => this.prober.mustStop())) {
      for (const node of group) {
        const partners = group.filter((other) => other !== node);
        const withPartners =
          partners.length > 0 ? await this.branchOff(situation, pickEdits(edits, partners), false) : undefined;
        if (withPartners) this.situations.push(withPartners);
        this.reads.set(node, withPartners ?? situation);
      }
    }
  }

  /** Conditions that are joined by `and` hold only together, so every key gets what the source compares it with, at once. */
  private async enterJoinedConditions(sample: Situation): Promise<void> {
    const { leaves } = listPaths(this.root, sample.observation.payload, 'old');
    const compared = [...leaves].map(([node, current]) => ({
      node,
      current,
      values: this.listComparedValues(node, current),
    }));
    for (let n = 0; n < (this.prober.isSlow ? 1 : 3) && !this.prober.mustStop(); n++) {
      const edits = new Map<Profile, PathEdit>();
      for (const { node, current, values } of compared) {
        const value = values[n];
        if (value !== undefined) edits.set(node, replaceWith(value, current));
      }
      const branch = edits.size > 0 ? await this.branchOff(sample, edits, true) : undefined;
      if (!branch) continue;
      if (!(await this.prober.areSame(sample.observation, branch.observation))) {
        this.situations.push(branch);
        await this.runRound(sample, edits);
      }
      await this.probe(branch, QUICK_ROUNDS);
    }
  }

  /** The constants that the source compares a key with. A time keeps its unit and its century. */
  private listComparedValues(node: Profile, current: Json | undefined): Json[] {
    const constants = listComparedConstants(node.key, this.literals);
    const values = [...constants.filter((constant) => typeof constant === 'string'), ...listNumbersBeside(constants)];
    const isLikeCurrent = (value: Json): boolean =>
      !isNumeric(current) ||
      !isUnixTime(Number(current)) ||
      (Number(value) / Number(current) > 0.5 && Number(value) / Number(current) < 2.2);
    const fitting = values.map((value) => fitConstant(current, value)).filter((value) => value !== undefined);
    return fitting.filter((value) => isLikeCurrent(value) && !equal(value, current));
  }

  /** Tries the values at which code is likeliest to do something else, and searches on from each that it reacts to. */
  private async enterBranches(node: Profile, from: Situation): Promise<void> {
    if (this.prober.mustStop()) return;
    const current = listPaths(this.root, from.observation.payload, 'old').leaves.get(node);
    const seen: [Observation, Json][] = [[from.observation, current ?? null]];
    const tryValue = async (value: Json): Promise<Situation | undefined> => {
      const branch = await this.branchOff(from, new Map([[node, replaceWith(value, current)]]), true);
      if (!branch) return undefined;
      const { result } = branch.observation;
      for (const [earlier, earlierValue] of seen) {
        if (isSameApartFromEcho(earlier.result, earlierValue, result, value)) return undefined;
        if (this.prober.varyingParts.size > 0 && (await this.prober.areSame(earlier, branch.observation)))
          return undefined;
      }
      seen.push([branch.observation, value]);
      return branch;
    };

    const { plausible, others } = await this.listBranchValues(node, current, from);
    for (const value of distinct([...plausible, ...others])) {
      if (equal(value, current)) continue;
      if (this.prober.mustStop()) return;
      const branch = await tryValue(value);
      if (!branch) continue;
      branch.isPlausible &&= plausible.includes(value);
      const readBefore = this.reads.size;
      await this.probe(branch, QUICK_ROUNDS);
      if (branch.isPlausible || this.reads.size > readBefore || !isNumeric(value)) this.situations.push(branch);
    }
  }

  private async listBranchValues(
    node: Profile,
    current: Json | undefined,
    from: Situation,
  ): Promise<{ plausible: Json[]; others: Json[] }> {
    const { isSlow } = this.prober;
    const compared = this.listComparedValues(node, current);
    const members = node.old.schemaMembers;
    if (typeof current === 'boolean') return { plausible: [!current], others: [] };
    if (members) return { plausible: members, others: [] };
    // The numbers of one record often depend on each other, so another record's number is not plausible in it.
    if (isNumeric(current))
      return { plausible: compared, others: this.prober.hasHung ? [] : isSlow ? [1e9] : [1e14, 0] };
    const examples = node.listExamples('old');
    if (typeof current !== 'string') return { plausible: [...examples.slice(0, 2), ...compared], others: [] };

    // If two made-up texts give different results, the build transforms the text, and every constant would seem a branch.
    const readWith = (text: Json): Promise<Observation | undefined> =>
      this.prober.probeEdits(from.observation, new Map([[node, replaceWith(text, current)]]));
    const madeUp = makeUpMember(current);
    const first = await readWith(madeUp);
    const second = await readWith(OTHER_MADE_UP_TEXT);
    if (!first || !second || !isSameApartFromEcho(first.result, madeUp, second.result, OTHER_MADE_UP_TEXT))
      return { plausible: compared, others: [] };
    const plausible = [...compared, ...examples];
    for (const text of this.literals.texts.slice(0, isSlow ? 4 : 60)) {
      if (this.prober.mustStop()) break;
      const withText = await readWith(text);
      if (withText && !isSameApartFromEcho(withText.result, text, first.result, madeUp)) plausible.push(text);
    }
    return { plausible, others: [madeUp] };
  }

  /** The situation after some more edits. Undefined if the build does not read it. */
  async branchOff(from: Situation, edits: PathEdits, isPlausible: boolean): Promise<Situation | undefined> {
    const observation = await this.prober.probeEdits(from.observation, edits);
    if (observation?.result.kind !== 'reading') return undefined;
    return {
      ...from,
      observation,
      edits: new Map([...from.edits, ...edits]),
      isPlausible: from.isPlausible && isPlausible,
    };
  }
}
