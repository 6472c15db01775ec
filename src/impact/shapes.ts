// Tests the changes that no pair can: keys with no counterpart, and what only schemas or different records show. An
// old payload is given the new shape. It holds values of another record then, so its reading may rightly differ, and
// only a refusal, a broken value or a part that has come loose is a failure.

import { converter } from '../fields/convert.js';
import type { PathChange } from '../infer/changes.js';
import { applyEdits, type PathEdits, type Profile } from '../infer/profile.js';
import { isRespelling, reshape } from '../infer/reshape.js';
import { overlaps, type Path } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { type FollowingPart, REFUSAL_PART } from './follows.js';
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
    const convert = converter(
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
    const respellings = shapeChanges.filter((change) => !change.isInPair && isRespelling(change));
    const lostKeys = shapeChanges.filter(
      (change) => (change.kind === 'removed' || change.kind === 'retyped') && !isRespelling(change),
    );
    if (shapeChanges.some(({ isInPair }) => !isInPair)) {
      const samples = search.situations.filter(({ edits }) => edits.size === 0);
      for (const sample of samples.slice(0, prober.isCostly ? 2 : undefined)) await this.testForBreakdown(sample);
    }

    // Each change is tested where it was seen to matter before any is tested in the other branches.
    const queues = lostKeys.map((change) => ({ change, situations: trial.listSituationsFor(change.node) }));
    const respelt = [...new Set(respellings.flatMap(({ node }) => trial.listSituationsFor(node)))].filter(
      ({ isPlausible }) => isPlausible,
    );
    for (let turn = 0; turn < respelt.length || queues.some(({ situations }) => turn < situations.length); turn++) {
      for (const { change, situations } of queues) {
        const situation = situations[turn];
        if (!situation || trial.misreadings.has(change) || this.isNeverSentByOlderVersion(change)) continue;
        if (turn > 0 && prober.mustStop()) return;
        await this.testForLooseParts(change, situation);
      }
      const situation = respelt[turn];
      if (situation && (turn === 0 || !prober.mustStop())) await this.testRespellings(respellings, situation);
    }
  }

  /** A situation in the new shape. The changes that have already failed are not made, so that they hide no other. */
  reshape({ observation }: Situation, changes: readonly PathChange[] = this.undeclared): Json {
    const made = changes.filter((change) => !this.trial.misreadings.has(change));
    return reshape(this.trial.root, this.convertDeclared(observation.payload), made);
  }

  private readReshaped(situation: Situation, changes?: readonly PathChange[]): Promise<Observation> {
    return this.trial.readNew(this.reshape(situation, changes), situation.observation.context);
  }

  private async readRealSamples(): Promise<Observation[]> {
    const { upgrade, prober } = this.trial.probed;
    if (this.realSamples) return this.realSamples;
    this.realSamples = [];
    for (const { payload, context } of upgrade.newSamples.slice(0, prober.isCostly ? 2 : 20)) {
      this.realSamples.push(await this.trial.readNew(payload, context));
    }
    return this.realSamples;
  }

  /** An optional key that the older version never had is not lost: a payload without it is just another situation. */
  private isNeverSentByOlderVersion({ node, kind, movedTo }: PathChange): boolean {
    const isOptional = node.old.isInSchema
      ? !node.old.isRequired
      : node.old.values.length < (node.parent?.old.objects.length ?? 0);
    return this.trial.isOtherVersionOlder && kind === 'removed' && !movedTo && isOptional;
  }

  private fail(
    change: PathChange,
    situation: Situation,
    misreading: Omit<Misreading, 'before'> & Partial<Misreading>,
  ): Promise<void> {
    const isRecorded = this.trial.probed.upgrade.hasRecordedSamples;
    return this.trial.fail(change, { before: situation.observation, isRecorded, ...misreading });
  }

  /** A breakdown on a reshaped payload may be the fault of the reshaping. It counts if a real new sample breaks down too. */
  private async testForBreakdown(situation: Situation): Promise<void> {
    const { trial } = this;
    const before = situation.observation;
    const after = await this.readReshaped(situation);
    if (!breaksDown(before, after) || after.run.delivered === undefined) return;
    const isConfirmed = (await this.readRealSamples()).some((real) => breaksDown(before, real));
    for (const [change, witness] of await trial.findCauses(
      before,
      after,
      async (other) => !breaksDown(before, other),
    )) {
      const isOnlyInSchema = change.isInSchema && change.kind !== 'removed' && change.node.next.values.length === 0;
      if (trial.findDeclaredField(change) || change.isInPair || !(isConfirmed || isOnlyInSchema)) continue;
      if (isOnlyInSchema && (await trial.judgeAgainstHomeBuild(after))?.verdict.ok) continue;
      await this.fail(change, situation, { after: witness });
    }
  }

  /** A part is loose only if it is so in the reshaped payload and in a real new one, which may carry a version's number. */
  private async testForLooseParts(change: PathChange, situation: Situation): Promise<void> {
    const { trial } = this;
    const { follows, upgrade } = trial.probed;
    const before = situation.observation;
    const following = await follows.findPartsFollowing(before, (node) => node.isInside(change.node));
    let loose = following.map(({ part }) => part);
    if (loose.length === 0) return;

    const isNew = (node: Profile): boolean => {
      const around = upgrade.findChangeAround(node);
      return (
        around?.kind === 'added' ||
        (around === change && change.kind === 'retyped') ||
        (around?.isInPair === true && around.kind !== 'removed')
      );
    };
    const isShared = (node: Profile): boolean => !isNew(node) && !node.isInside(change.node);
    const real = situation.pair?.next ?? upgrade.newSamples[0]?.payload;
    const keptEdits: PathEdits = new Map([...situation.edits].filter(([node]) => !upgrade.findChangeAround(node)));
    const reshaped = await this.readReshaped(situation);
    const calls = [reshaped];
    for (const next of calls) {
      if (!breaksDown(before, next))
        loose = await follows.findLooseParts(loose, { old: before, next }, isNew, isShared);
      if (loose.length === 0) return;
      // A real payload says nothing of a key that only the schemas have.
      const isShownBySamples = real !== undefined && change.node.old.values.length > 0;
      if (next === reshaped && isShownBySamples)
        calls.push(await trial.readNew(applyEdits(trial.root, real, keptEdits), before.context));
    }
    if (calls.every((next) => breaksDown(before, next)) && !(await this.causesBreakdown(change, before, reshaped)))
      return;
    await this.fail(
      change,
      situation,
      await this.pickWitness(
        before,
        reshaped,
        following.filter(({ part }) => loose.includes(part)),
      ),
    );
  }

  private async causesBreakdown(change: PathChange, before: Observation, after: Observation): Promise<boolean> {
    if (after.run.delivered === undefined) return false;
    return (await this.trial.findCauses(before, after, async (other) => !breaksDown(before, other))).has(change);
  }

  /** The sample's own reading shows the fault best. If it is right by chance, one with another value at the key is taken. */
  private async pickWitness(
    sample: Observation,
    after: Observation,
    loose: readonly FollowingPart[],
  ): Promise<Misreading> {
    const differing = await this.trial.probed.follows.listDifferingParts(sample, after);
    const shown = loose.find(({ part }) => differing.some((other) => other === REFUSAL_PART || overlaps(other, part)));
    const { part, shownBy } = shown ?? (loose[0] as FollowingPart);
    return { before: shown ? sample : shownBy, after, part };
  }

  /**
   * A value that is only written another way, as 42 and "42" are, tells the same situation, and must read the same. Code
   * may tell the formats apart by their other keys, so the respelling must make its difference with and without those.
   */
  private async testRespellings(respellings: readonly PathChange[], situation: Situation): Promise<void> {
    const { trial } = this;
    const { follows, prober } = trial.probed;
    const before = situation.observation;
    const others = this.undeclared.filter((change) => !respellings.includes(change));
    const meet = (a: Path, b: Path): boolean => a === REFUSAL_PART || b === REFUSAL_PART || overlaps(a, b);
    let witness: Observation | undefined;
    // Sizes cannot tell 1,000 from 1,024, or 60 from 100, so the build is right if it is so for any likely factor.
    const mostFactors = Math.max(1, ...respellings.map(({ factors = [] }) => factors.length));
    for (let n = 0; n < mostFactors; n++) {
      const open = respellings.filter((change) => !trial.misreadings.has(change));
      const made = open.map((change) => ({
        ...change,
        factors: change.factors?.slice(Math.min(n, change.factors.length - 1)),
      }));
      const whole = await this.readReshaped(situation, [...others, ...made]);
      const wrongParts = await follows.listDifferingParts(before, whole);
      if (wrongParts.length === 0 || whole.run.delivered === undefined) return;
      const alone = await this.readReshaped(situation, made);
      const dueToRespelling = [
        await follows.listDifferingParts(before, alone),
        await follows.listDifferingParts(await this.readReshaped(situation, others), whole),
      ];
      if (!wrongParts.some((part) => dueToRespelling.every((parts) => parts.some((other) => meet(part, other)))))
        return;
      witness ??= alone.run.delivered === undefined ? whole : alone;
    }
    for (const [change, after] of await trial.findCauses(before, witness as Observation, (other) =>
      prober.areSame(before, other),
    )) {
      if (respellings.includes(change)) await this.fail(change, situation, { after });
    }
  }
}
