// Tests the changes that pairs cannot show: keys with no counterpart, and what only schemas or different records show.
// An old payload is given the new shape. It then holds values of another record, so its reading may rightly differ.
// It fails only for a refusal, a broken value such as NaN, an object where a text was, or a "loose" part of the reading,
// which no longer depends on any value of the payload that could be its source (see follows.ts).

import { getOrCreate } from '../../base/collections.js';
import { equal } from '../../base/json/compare.js';
import { overlaps, type Path } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import type { PathChange } from '../../infer/changes.js';
import { guessFieldFromChange } from '../../infer/fields.js';
import { isDistinctive } from '../../infer/names.js';
import { applyEdits, findValues, isContainer, type PathEdits, type Profile } from '../../infer/profile.js';
import { hasAffectedKind, isFormatChange, limitToKinds, reshape } from '../../infer/reshape.js';
import { createConverter } from '../../project/fields/convert.js';
import { isAbsent } from '../../project/fields/stored.js';
import { differences } from '../../runners/compare.js';
import { type FollowingPart, isAffected, REFUSAL_PART } from './follows.js';
import { narrowDown } from './halving.js';
import { listPlausibleEdits } from './pairs.js';
import type { Observation } from './prober.js';
import type { Situation } from './reads.js';
import type { Misreading, Trial } from './trial.js';

const BROKEN_VALUE = /NaN|\bundefined\b|Invalid Date|\[object Object\]/;

const hasBrokenValue = ({ result }: Observation): boolean =>
  result.kind === 'reading' && BROKEN_VALUE.test(stringify(result.reading));

/** Whether the build refuses or fails where it read before, or its reading now has `NaN` or the like in it. */
export function breaksDown(before: Observation, after: Observation): boolean {
  return after.result.kind !== 'reading' || (hasBrokenValue(after) && !hasBrokenValue(before));
}

/** The first of `parts` that was one value and is now a list or an object, or the other way round. */
function findMisshapenPart(
  { result: old }: Observation,
  { result: next }: Observation,
  parts: Path[],
): Path | undefined {
  if (old.kind !== 'reading' || next.kind !== 'reading') return undefined;
  const misshapen = [...differences(old.reading, next.reading)].filter(
    ({ expected, actual }) => !isAbsent(expected) && !isAbsent(actual) && isContainer(expected) !== isContainer(actual),
  );
  return parts.find((part) => misshapen.some(({ location }) => overlaps(location, part)));
}

export class ShapeTests {
  private readonly undeclared: PathChange[];
  private readonly convertDeclared: (payload: Json) => Json;
  private realSamples: Observation[] | undefined;

  constructor(private readonly trial: Trial) {
    const { project, build, version } = trial.cell;
    this.undeclared = trial.probed.upgrade.changes.filter(
      (change) => change.kind === 'added' || !trial.findDeclaredField(change),
    );
    // With no schemas, the converter does nothing but move the declared fields.
    const convert = createConverter(
      { fields: project.fields, versions: project.versions.map(({ name }) => ({ name })) },
      build.reads,
      version,
    );
    this.convertDeclared = (payload) => convert(payload).payload;
  }

  async test(): Promise<void> {
    const { trial } = this;
    const { prober, search } = trial.probed;
    const shapeChanges = this.undeclared.filter(({ kind, isDoubtful }) => kind !== 'differs' && !isDoubtful);
    const formatChanges = shapeChanges.filter((change) => !change.isInPair && isFormatChange(change));
    const lostKeys = shapeChanges.filter(
      (change) => (change.kind === 'removed' || change.kind === 'retyped') && !isFormatChange(change),
    );
    if (shapeChanges.some(({ isInPair }) => !isInPair)) {
      const samples = search.situations.filter(({ edits }) => edits.size === 0);
      for (const sample of samples.slice(0, prober.isSlow ? 2 : undefined)) await this.testForBreakdown(sample);
    }

    // Each change is tested where it was seen to matter before any is tested in the other branches.
    const queues = lostKeys
      .filter((change) => !this.isNeverSentByOlderVersion(change))
      .map((change) => ({
        change,
        situations: trial
          .listSituationsToTest(change.node)
          .filter(({ observation }) => hasAffectedKind(change, observation.payload)),
      }));
    const formatSituations = [...new Set(formatChanges.flatMap(({ node }) => trial.listSituationsToTest(node)))].filter(
      ({ isPlausible }) => isPlausible,
    );
    const turns = queues.reduce((max, { situations }) => Math.max(max, situations.length), formatSituations.length);
    for (let turn = 0; turn < turns; turn++) {
      if (turn > 0 && prober.mustStop()) return;
      const due = new Map<Situation, PathChange[]>();
      for (const { change, situations } of queues) {
        const situation = situations[turn];
        if (situation && !trial.misreadings.has(change)) getOrCreate(due, situation, () => []).push(change);
      }
      for (const [situation, changes] of due) await this.testLostKeys(changes, situation, turn === 0);
      const situation = formatSituations[turn];
      if (situation) await this.testFormatChanges(formatChanges, situation);
    }
    for (const change of formatChanges) await this.testOtherNumbers(change, formatChanges);
  }

  /** A number that becomes text may be read rightly only by chance: "3" sorts before "7", but so does "10". */
  private async testOtherNumbers(change: PathChange, formatChanges: readonly PathChange[]): Promise<void> {
    const { probed, misreadings } = this.trial;
    const field = change.kind === 'retyped' ? guessFieldFromChange(change) : undefined;
    const start = probed.search.reads.get(change.node);
    if (!field || !start?.isPlausible) return;
    for (const edit of listPlausibleEdits(probed, change.node, start, field, true)) {
      if (misreadings.has(change) || probed.prober.mustStop()) return;
      const edited = await probed.search.branchOff(start, new Map([[change.node, edit]]), true);
      if (edited) await this.testFormatChanges(formatChanges, edited);
    }
  }

  /**
   * Tests each lost key alone, while calls remain. A pass needs every key to have had its first test, so those that are
   * left are then tested as a group. It is halved only if a part comes loose.
   */
  private async testLostKeys(
    changes: readonly PathChange[],
    situation: Situation,
    isFirstTest: boolean,
  ): Promise<void> {
    const { trial } = this;
    const { prober } = trial.probed;
    const testGroup = async (group: readonly PathChange[]): Promise<boolean> => {
      const misreading = await this.findLoosePart(group, situation);
      if (misreading && group.length === 1) await trial.fail(group[0] as PathChange, misreading);
      return misreading !== undefined;
    };
    for (const [i, change] of changes.entries()) {
      if (prober.mustStop()) {
        if (isFirstTest)
          await narrowDown(changes.slice(i), async (group) => trial.misreadings.size === 0 && testGroup(group));
        return;
      }
      await testGroup([change]);
    }
  }

  /** A situation in the new shape. The changes that have already failed are not made, so that they hide no other. */
  reshape({ observation }: Situation, changes: readonly PathChange[] = this.undeclared): Json {
    const made = changes.filter((change) => !this.trial.misreadings.has(change));
    return reshape(this.convertDeclared(observation.payload), made);
  }

  private readReshaped(situation: Situation, changes?: readonly PathChange[]): Promise<Observation> {
    return this.trial.readNew(this.reshape(situation, changes), situation.observation.context);
  }

  private async readRealSamples(): Promise<Observation[]> {
    const { upgrade, prober } = this.trial.probed;
    if (this.realSamples) return this.realSamples;
    this.realSamples = [];
    for (const { payload, context } of upgrade.newSamples.slice(0, prober.isSlow ? 2 : 20)) {
      this.realSamples.push(await this.trial.readNew(payload, context));
    }
    return this.realSamples;
  }

  /** An optional key that the older version never had is not lost: a payload without it is just another situation. */
  private isNeverSentByOlderVersion({ node, kind, movedTo }: PathChange): boolean {
    return this.trial.isOtherVersionOlder && kind === 'removed' && !movedTo && node.old.isOptional;
  }

  /** A breakdown on a reshaped payload may be the fault of the reshaping. It counts if a real new sample breaks down too. */
  private async testForBreakdown(situation: Situation): Promise<void> {
    const { trial } = this;
    const before = situation.observation;
    const after = await this.readReshaped(situation);
    if (!breaksDown(before, after) || after.run.delivered === undefined) return;
    const isConfirmed = (await this.readRealSamples()).some((real) => breaksDown(before, real));
    for (const [change, witness] of await this.findCausesOfBreakdown(before, after)) {
      const isOnlyInSchema = change.isInSchema && change.kind !== 'removed' && change.node.next.values.length === 0;
      if (trial.findDeclaredField(change) || change.isInPair || !(isConfirmed || isOnlyInSchema)) continue;
      if (isOnlyInSchema && (await trial.judgeAgainstHomeBuild(after))?.verdict.ok) continue;
      await trial.fail(change, { before, after: witness });
    }
  }

  /** A part is loose only if it is so in the reshaped payload and in a real new one, which may carry a version's number. */
  private async findLoosePart(changes: readonly PathChange[], situation: Situation): Promise<Misreading | undefined> {
    const { trial } = this;
    const { follows, search, upgrade } = trial.probed;
    const before = situation.observation;
    const lost = new Set(changes.map(({ node }) => node));
    const isLost = (node: Profile): boolean => lost.has(node) || (node.parent !== undefined && isLost(node.parent));
    const following = await follows.findPartsFollowing(before, isLost, 'old', (edits) => limitToKinds(edits, changes));
    let loose = following.map(({ part }) => part);
    if (loose.length === 0) return undefined;

    const taken = await this.listPlacesTakenByOthers(changes, situation, loose);
    const isNew = (node: Profile): boolean => {
      const around = upgrade.findChangeAround(node);
      if (!around || around.kind === 'removed' || taken.has(node)) return false;
      return around.kind === 'added' || around.isInPair === true || isLost(node);
    };
    const isShared = (node: Profile): boolean => !isNew(node) && !isLost(node) && !taken.has(node);
    const reshaped = await this.readReshaped(situation);
    const hasNewType = changes.some(({ kind, isInPair }) => kind === 'retyped' && !isInPair);
    const misshapen = hasNewType ? findMisshapenPart(before, reshaped, loose) : undefined;
    if (misshapen) return { before, after: reshaped, part: misshapen };
    let isReadWithoutBreakdown = !breaksDown(before, reshaped);
    if (isReadWithoutBreakdown) {
      loose = await follows.findLooseParts(loose, reshaped, isNew);
      // A shared key that the build did not read before is the likeliest to have taken over, and the quickest to test.
      for (const wasRead of [false, true]) {
        const isChosen = (node: Profile): boolean => isShared(node) && search.reads.has(node) === wasRead;
        loose = await follows.findLooseParts(loose, reshaped, isChosen, before);
      }
    }

    const real = loose.length > 0 ? this.makeRealPayload(changes, situation) : undefined;
    const next = real === undefined ? undefined : await trial.readNew(real, before.context);
    if (next && !breaksDown(before, next)) {
      isReadWithoutBreakdown = true;
      // Another record may take another branch, so only a pair's own half can show what the part still follows.
      const isInPair = situation.pair !== undefined;
      const isStillSent = (node: Profile): boolean =>
        isInPair && isLost(node) && findValues(node, next.payload).length > 0;
      loose = await follows.findLooseParts(loose, next, (node) => isNew(node) || isStillSent(node));
      if (isInPair) loose = await follows.findLooseParts(loose, next, isShared, before);
    }
    if (loose.length === 0) return undefined;
    if (!isReadWithoutBreakdown) {
      const causes = await this.findCausesOfBreakdown(before, reshaped);
      if (!changes.some((change) => causes.has(change))) return undefined;
    }
    const looseParts = following.filter(({ part }) => loose.includes(part));
    return this.pickWitness(before, reshaped, looseParts);
  }

  /** The real new payload that is nearest to a situation. There is none for keys that only the schemas have. */
  private makeRealPayload(changes: readonly PathChange[], { pair, edits }: Situation): Json | undefined {
    const { upgrade } = this.trial.probed;
    const change = changes.find(({ node }) => node.old.values.length > 0);
    if (!change) return undefined;
    const real = pair?.next ?? upgrade.newSamples.find(({ payload }) => hasAffectedKind(change, payload))?.payload;
    const keptEdits: PathEdits = new Map([...edits].filter(([edited]) => !upgrade.findChangeAround(edited)));
    return real === undefined ? undefined : applyEdits(real, keptEdits);
  }

  /**
   * The new keys that other keys have moved to, and the objects around them, if `parts` followed those other keys too. A
   * sum of two renamed keys still follows the one that was mended, and that says nothing for the one that was forgotten.
   */
  private async listPlacesTakenByOthers(
    changes: readonly PathChange[],
    situation: Situation,
    parts: readonly Path[],
  ): Promise<Set<Profile>> {
    const { follows, search } = this.trial.probed;
    const allPartsFollow = async (call: Observation, sources: readonly PathChange[]): Promise<boolean> => {
      const following = await follows.findPartsFollowing(call, (node) => sources.some((one) => one.node === node));
      return parts.every((part) => following.some((other) => overlaps(other.part, part)));
    };
    const rest = this.undeclared.filter((change) => !changes.includes(change));
    const moved = rest.filter(({ node, movedTo }) => movedTo && search.reads.has(node));
    if (moved.length === 0) return new Set();

    // Two keys may instead have been merged into one. That is ruled out if the new key has just the old value, or if
    // the lost key has a new place of its own and the code still looks for it in the old one.
    const ownValues = changes.flatMap(({ node }) => node.old.values.slice(0, 1));
    const keptItsValue = ({ node, movedTo }: PathChange): boolean => {
      const [value] = node.old.values;
      return (
        isDistinctive(value) && equal(value, movedTo?.next.values[0]) && !ownValues.some((own) => equal(own, value))
      );
    };
    const isForgotten =
      changes.every(({ movedTo }) => movedTo) &&
      (await allPartsFollow(await this.readReshaped(situation, rest), changes));
    const others = isForgotten ? moved : moved.filter(keptItsValue);

    const taken = new Set<Profile>();
    if (!(await allPartsFollow(situation.observation, others))) return taken;
    for (const { movedTo } of others) for (let node = movedTo; node; node = node.parent) taken.add(node);
    return taken;
  }

  private async findCausesOfBreakdown(before: Observation, after: Observation): Promise<Map<PathChange, Observation>> {
    if (after.run.delivered === undefined) return new Map();
    return this.trial.findCauses(before, after, async (other) => !breaksDown(before, other));
  }

  /** Picks the two calls to report. The sample's own is clearest, unless its reading is right by chance. */
  private async pickWitness(
    sample: Observation,
    after: Observation,
    loose: readonly FollowingPart[],
  ): Promise<Misreading> {
    const differing = await this.trial.probed.follows.listDifferingParts(sample, after);
    const shown = loose.find(({ part }) => isAffected(part, differing));
    const { part, shownBy } = shown ?? (loose[0] as FollowingPart);
    return { before: shown ? sample : shownBy, after, part };
  }

  /**
   * A value that is only written another way, as 42 and "42" are, means the same, and must be read the same. Code
   * may tell the formats apart by their other keys, so a difference counts only if it shows both with and without those.
   */
  private async testFormatChanges(formatChanges: readonly PathChange[], situation: Situation): Promise<void> {
    const { trial } = this;
    const { follows } = trial.probed;
    const before = situation.observation;
    const others = this.undeclared.filter((change) => !formatChanges.includes(change));
    let witness: Observation | undefined;
    // Sizes cannot tell 1,000 from 1,024, or 60 from 100, so the build is right if it is so for any likely factor.
    const maxFactors = Math.max(1, ...formatChanges.map(({ factors = [] }) => factors.length));
    for (let n = 0; n < maxFactors; n++) {
      const open = formatChanges.filter((change) => !trial.misreadings.has(change));
      const made = open.map((change) => ({
        ...change,
        factors: change.factors?.slice(Math.min(n, change.factors.length - 1)),
      }));
      const whole = await this.readReshaped(situation, [...others, ...made]);
      const wrongParts = await follows.listDifferingParts(before, whole);
      if (wrongParts.length === 0 || whole.run.delivered === undefined) return;
      const alone = await this.readReshaped(situation, made);
      const dueToFormat = [
        await follows.listDifferingParts(before, alone),
        await follows.listDifferingParts(await this.readReshaped(situation, others), whole),
      ];
      const isDueToFormat = (part: Path): boolean =>
        dueToFormat.every((parts) => (part === REFUSAL_PART ? parts.length > 0 : isAffected(part, parts)));
      if (!wrongParts.some(isDueToFormat)) return;
      witness ??= alone.run.delivered === undefined ? whole : alone;
    }
    for (const [change, after] of await trial.findCauses(before, witness as Observation)) {
      if (formatChanges.includes(change)) await trial.fail(change, { before, after });
    }
  }
}
