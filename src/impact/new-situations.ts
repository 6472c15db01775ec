// Tests what the new version can say and the old one cannot: a value that may now be lacking, and a new member of an
// enum. No old payload tells the right reading, so a build may refuse these. It must not make something up.

import { distinct } from '../generate/rules/fingerprint.js';
import { foldSpelling, type PathChange } from '../infer/changes.js';
import { applyEdits, findValues } from '../infer/profile.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { judge } from '../judge/judge.js';
import { isSameApartFromEcho, makeUpMember } from '../judge/members.js';
import { isRefusal } from '../judge/result.js';
import type { Observation } from './prober.js';
import type { SearchStart } from './reads.js';
import type { ShapeTests } from './shapes.js';
import type { Trial } from './trial.js';

const MOST_MEMBERS = 50;

/** Reads the situation in the new shape, with a value at the changed path, or with none. */
type ReadWith = (value: Json | undefined) => Promise<Observation>;

async function testGaps(trial: Trial, change: PathChange, readWith: ReadWith, filled: Observation): Promise<void> {
  for (const gap of change.gaps ?? []) {
    const stands = gap === 'absent' ? change.node.next.schemaDefault : undefined;
    const before = stands === undefined ? filled : await readWith(stands);
    const after = await readWith(gap === 'null' ? null : undefined);
    if (await trial.probed.prober.areSame(before, after)) continue;
    const rule = {
      kind: stands === undefined ? 'absence' : 'preserve',
      expected: before.result,
      mayRefuse: true,
    } as const;
    if (judge(rule, after.run).ok || (await trial.judgeAgainstHomeBuild(after))?.verdict.ok) continue;
    await trial.fail(change, {
      before,
      after,
      isNewSituation: true,
      isRecorded: trial.probed.upgrade.hasRecordedSamples,
    });
  }
}

async function testMembers(
  trial: Trial,
  change: PathChange,
  situation: SearchStart,
  readWith: ReadWith,
): Promise<void> {
  const { node, gained = [], lost = [] } = change;
  const { upgrade } = trial.probed;
  // A member that replaces a lost one is a respelling, and one that a pair holds has been judged there.
  const isInPair = (member: Json): boolean =>
    upgrade.hasSurePairs &&
    upgrade.pairs.some(({ next }) => findValues(node, next).some((value) => equal(value, member)));
  const isNew = (member: Json): boolean =>
    !lost.some((other) => foldSpelling(other) === foldSpelling(member)) && !isInPair(member);
  for (const member of gained.slice(0, MOST_MEMBERS).filter(isNew)) {
    const after = await readWith(member);
    if (isRefusal(after.result)) continue;
    const misreading = {
      before: situation.observation,
      after,
      isNewSituation: true,
      isRecorded: trial.probed.upgrade.hasRecordedSamples,
    };
    const atHome = await trial.judgeAgainstHomeBuild(after);
    if (atHome?.verdict.ok) continue;
    const expected = atHome?.rule.expected;
    if (expected) return trial.fail(change, { ...misreading, expected });

    const madeUp = makeUpMember(member);
    const unknown = await readWith(madeUp);
    const isTreatedAsUnknown = async (value: Json): Promise<boolean> =>
      isSameApartFromEcho((await readWith(value)).result, value, unknown.result, madeUp);
    if (!(await isTreatedAsUnknown(member))) continue;
    // Code that treats every member so, and only repeats it, has nothing to know.
    for (const known of distinct([...node.listExamples('old'), ...lost])) {
      if (!(await isTreatedAsUnknown(known))) return trial.fail(change, { ...misreading, hasNoExpectedReading: true });
    }
  }
}

export async function testNewSituations(trial: Trial, shapes: ShapeTests): Promise<void> {
  const { prober, upgrade } = trial.probed;
  for (const change of upgrade.changes.filter(({ gaps, gained }) => gaps ?? gained)) {
    if (trial.findDeclaredField(change)) continue;
    const situations = trial.listSituationsFor(change.node).filter(({ isPlausible }, i) => isPlausible || i === 0);
    for (const [i, situation] of situations.slice(0, change.gaps ? undefined : 1).entries()) {
      if (trial.misreadings.has(change) || (i > 0 && prober.mustStop())) break;
      const reshaped = shapes.reshape(situation);
      const { context } = situation.observation;
      const readWith: ReadWith = (value) =>
        trial.readNew(applyEdits(trial.root, reshaped, new Map([[change.node, () => value]])), context);
      if (change.gaps) await testGaps(trial, change, readWith, await trial.readNew(reshaped, context));
      else await testMembers(trial, change, situation, readWith);
    }
  }
}
