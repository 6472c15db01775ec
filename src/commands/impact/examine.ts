// Examines one build against one other version: `startProbing` picks the samples, and `examineCell` runs the tests in
// order. One of the tests is here too, that of values which only the new version can hold.

import { distinct, equal } from '../../base/json/compare.js';
import { type Json, jsonType } from '../../base/json/value.js';
import { assertStarted } from '../../engine/checks/survey.js';
import type { RoutedCell } from '../../engine/judge/cells.js';
import { isSameApartFromEcho, judge, makeUpMember } from '../../engine/judge/judge.js';
import { isSameWord, type PathChange } from '../../infer/changes.js';
import { applyEdits, countValues, findValues, type Profile } from '../../infer/profile.js';
import { hasAffectedKind } from '../../infer/reshape.js';
import type { Field } from '../../project/fields/field.js';
import type { Build } from '../../project/project.js';
import { isRefusal } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';
import { FollowProbe } from './follows.js';
import { narrowDown } from './halving.js';
import { EditedPairs, guessReadFields, testRealPairs } from './pairs.js';
import { type Observation, Prober } from './prober.js';
import { listPaths, REMOVE, ReadSearch, type Situation } from './reads.js';
import { breaksDown, ShapeTests } from './shapes.js';
import { type ProbedBuild, Trial, type Upgrade } from './trial.js';

const MAX_MEMBERS = 50;

/** Reads the situation in the new shape, with a value at the changed path, or with none. */
type ReadWith = (value: Json | undefined) => Promise<Observation>;

async function testAbsentOrNull(
  trial: Trial,
  change: PathChange,
  readWith: ReadWith,
  filled: Observation,
): Promise<void> {
  for (const gap of change.gaps ?? []) {
    const defaultValue = gap === 'absent' ? change.node.next.schemaDefault : undefined;
    const before = defaultValue === undefined ? filled : await readWith(defaultValue);
    const after = await readWith(gap === 'null' ? null : undefined);
    if (await trial.probed.prober.areSame(before, after)) continue;
    const rule = {
      kind: defaultValue === undefined ? 'absence' : 'preserve',
      expected: before.result,
      mayRefuse: true,
    } as const;
    if (judge(rule, after.run).ok || (await trial.judgeAgainstHomeBuild(after))?.verdict.ok) continue;
    await trial.fail(change, { before, after, isNewSituation: true });
  }
}

async function testNewEnumMembers(
  trial: Trial,
  change: PathChange,
  situation: Situation,
  readWith: ReadWith,
): Promise<void> {
  const { node, gained = [], lost = [] } = change;
  const { upgrade } = trial.probed;
  // A member is not new if it only spells a lost one differently. One that a pair holds was judged with that pair.
  const isInPair = (member: Json): boolean =>
    upgrade.hasSurePairs &&
    upgrade.pairs.some(({ next }) => findValues(node, next).some((value) => equal(value, member)));
  const isNew = (member: Json): boolean => !lost.some((other) => isSameWord(other, member)) && !isInPair(member);
  for (const member of gained.slice(0, MAX_MEMBERS).filter(isNew)) {
    const after = await readWith(member);
    if (isRefusal(after.result)) continue;
    const misreading = { before: situation.observation, after, isNewSituation: true };
    const againstHomeBuild = await trial.judgeAgainstHomeBuild(after);
    if (againstHomeBuild?.verdict.ok) continue;
    const expected = againstHomeBuild?.rule.expected;
    if (expected) return trial.fail(change, { ...misreading, expected });

    const madeUp = makeUpMember(member);
    const unknown = await readWith(madeUp);
    const isTreatedAsUnknown = async (value: Json): Promise<boolean> =>
      isSameApartFromEcho((await readWith(value)).result, value, unknown.result, madeUp);
    if (!(await isTreatedAsUnknown(member))) continue;
    // Code that only copies every member into its reading needs no branch for the new one.
    for (const known of distinct([...node.listExamples('old'), ...lost])) {
      if (!(await isTreatedAsUnknown(known))) return trial.fail(change, { ...misreading, hasNoExpectedReading: true });
    }
  }
}

/**
 * Tests values that only the new version can hold: a value that may now be absent or null, and a new member of an enum.
 * No old payload gives the right reading, so a build may refuse these. It must not make something up.
 */
async function testNewSituations(trial: Trial, shapes: ShapeTests): Promise<void> {
  const { prober, upgrade } = trial.probed;
  for (const change of upgrade.changes.filter(({ gaps, gained }) => gaps ?? gained)) {
    if (trial.findDeclaredField(change)) continue;
    const situations = trial.listSituationsToTest(change.node).filter(({ isPlausible }, i) => isPlausible || i === 0);
    for (const [i, situation] of situations.slice(0, change.gaps ? undefined : 1).entries()) {
      if (trial.misreadings.has(change) || (i > 0 && prober.mustStop())) break;
      const reshaped = shapes.reshape(situation);
      const { context } = situation.observation;
      const readWith: ReadWith = (value) =>
        trial.readNew(applyEdits(reshaped, new Map([[change.node, () => value]])), context);
      if (change.gaps) await testAbsentOrNull(trial, change, readWith, await trial.readNew(reshaped, context));
      else await testNewEnumMembers(trial, change, situation, readWith);
    }
  }
}

const MAX_SAMPLES_TRIED = 100;

/** How much of a build's budget may be gone at the end of each step. */
const BUDGET_AFTER = { pairs: 0.25, reads: 0.55, shapes: 0.75, editedPairs: 1 };

export interface ExamineOptions {
  /** The gate gets a larger budget of calls, and leaves what a declared field covers to `run`. */
  isForGate: boolean;
  /** Some causes will be excused, so the search must not stop at the first. */
  needsEveryCause?: boolean;
}

/** A few old samples that the build reads, and that between them have every path, type and changed kind that any has. */
async function pickSamples(prober: Prober, upgrade: Upgrade): Promise<Pick<ProbedBuild, 'samples' | 'firstRefusal'>> {
  const samples: Situation[] = [];
  const seen = new Map<Profile, Set<string>>();
  const contexts: Json[] = [];
  const pairs = new Map(upgrade.pairs.map((pair) => [pair.old, pair]));
  let firstRefusal: Observation | undefined;
  let tried = 0;
  for (const { payload, context, location } of upgrade.oldSamples) {
    const leaves = [...listPaths(upgrade.root, payload, 'old').leaves];
    const affected = upgrade.changes.filter((change) => change.inKinds && hasAffectedKind(change, payload));
    const types = [
      ...leaves.map(([node, current]) => [node, current === undefined ? 'absent' : jsonType(current)] as const),
      ...affected.map(({ node }) => [node, 'in a kind that changed'] as const),
    ];
    const isNewContext = !contexts.some((other) => equal(other, context));
    if (!isNewContext && types.every(([node, type]) => seen.get(node)?.has(type))) continue;
    if (samples.length >= (prober.isSlow ? 4 : 60) || ++tried > MAX_SAMPLES_TRIED) {
      prober.wasCutShort = true;
      break;
    }
    const observation = { ...(await prober.read(payload, context)), location };
    if (tried === 1) await prober.confirm(observation);
    if (observation.result.kind !== 'reading') {
      firstRefusal ??= observation;
      continue;
    }
    const pair = upgrade.pairsAreSure ? pairs.get(payload) : undefined;
    samples.push({ observation, pair, edits: new Map(), isPlausible: true });
    if (isNewContext) contexts.push(context);
    for (const [node, type] of types) seen.set(node, (seen.get(node) ?? new Set<string>()).add(type));
  }
  if (samples.length === 0 && firstRefusal) assertStarted(prober.build.id, firstRefusal.result);
  return { samples, firstRefusal };
}

/** Makes a build ready to be examined, and gives it its first samples. */
export async function startProbing(
  runners: Runners,
  build: Build,
  upgrade: Upgrade,
  { isForGate }: ExamineOptions,
): Promise<ProbedBuild> {
  runners.limitLostCalls({ beforeFirstAnswer: 3, inARow: 5, total: 10 });
  const literals = await runners.literals(build.id);
  const prober = new Prober(runners, build, countValues(upgrade.oldSamples[0]?.payload ?? null), isForGate ? 5 : 1);
  prober.newKeys = upgrade.changes.filter(({ kind }) => kind === 'added').map(({ node }) => node);
  const search = new ReadSearch(prober, upgrade.root, literals, (node) => upgrade.findChangeAround(node) !== undefined);
  const follows = new FollowProbe(prober, upgrade.root, literals);
  return { runners, upgrade, literals, prober, search, follows, ...(await pickSamples(prober, upgrade)) };
}

/** Searches for what the build reads, unless that has been done for another cell. */
export async function searchReads({ prober, search, samples }: ProbedBuild): Promise<void> {
  prober.allowUpTo(BUDGET_AFTER.reads);
  if (search.situations.length === 0) await search.search(samples);
}

/** All that was learnt of one cell. */
export interface CellExamination {
  trial: Trial;
  /** The fields that the pairs confirm, between `v1` and `v2`. */
  guessedFields: Field[];
  differingPairs: number;
  /** A call with a new sample, if the build breaks down on every one of them. */
  refusalOfAll: Observation | undefined;
  /** The new keys that make a difference to the build. */
  newKeysRead: Set<Profile>;
}

/** Runs every test of one cell: the real pairs first, since their verdict needs the fewest calls and outranks the rest. */
export async function examineCell(
  probed: ProbedBuild,
  cell: RoutedCell,
  { isForGate, needsEveryCause = false }: ExamineOptions,
): Promise<CellExamination> {
  const { prober, upgrade } = probed;
  const trial = new Trial(probed, cell);
  prober.allowUpTo(BUDGET_AFTER.pairs);
  const differingPairs = await testRealPairs(trial, isForGate, needsEveryCause);
  await searchReads(probed);

  prober.allowUpTo(BUDGET_AFTER.shapes);
  const shapes = new ShapeTests(trial);
  await shapes.test();
  await testNewSituations(trial, shapes);

  prober.allowUpTo(BUDGET_AFTER.editedPairs);
  const guessedFields = guessReadFields(trial);
  if (upgrade.hasSurePairs) await new EditedPairs(trial, guessedFields).test();

  const isExplained = trial.misreadings.size > 0 || (upgrade.hasSurePairs && differingPairs > 0);
  const newCall = isExplained ? undefined : await findNewSampleThatIsRead(trial);
  const isRefused = newCall !== undefined && breaksDown((probed.samples[0] as Situation).observation, newCall);
  const newKeysRead = newCall && !isRefused ? await findNewKeysRead(probed, newCall) : new Set<Profile>();
  return { trial, guessedFields, differingPairs, refusalOfAll: isRefused ? newCall : undefined, newKeysRead };
}

/** A call with the first new sample on which the build does not break down, or else with the last that was tried. */
async function findNewSampleThatIsRead(trial: Trial): Promise<Observation | undefined> {
  const { upgrade, samples } = trial.probed;
  const [sample] = samples;
  if (!sample) return undefined;
  let call: Observation | undefined;
  const ordered = sample.pair
    ? [{ payload: sample.pair.next, context: sample.observation.context }]
    : upgrade.newSamples;
  for (const { payload, context } of ordered.slice(0, MAX_SAMPLES_TRIED)) {
    call = await trial.readNew(payload, context);
    if (!breaksDown(sample.observation, call)) break;
  }
  return call;
}

/** The new keys whose removal changes the result. If the budget runs out, a whole group counts as read. */
async function findNewKeysRead({ prober }: ProbedBuild, call: Observation): Promise<Set<Profile>> {
  const read = new Set<Profile>();
  const isSpent = prober.startAllowance(0.1);
  await narrowDown(prober.newKeys, async (nodes) => {
    const without = applyEdits(call.payload, new Map(nodes.map((node) => [node, REMOVE])));
    if (await prober.areSame(call, await prober.readLike(call, without))) return false;
    if (nodes.length > 1 && !isSpent()) return true;
    for (const node of nodes) read.add(node);
    return false;
  });
  return read;
}
