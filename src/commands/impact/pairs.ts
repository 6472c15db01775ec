// Tests a build on pairs. A pair is one record in both versions, and each of its two payloads is a "half". The real
// pairs come first, and then more that are made by the same edit to both halves. Both halves are always in their real
// formats, so any difference between their readings is a failure.

import { equal } from '../../base/json/compare.js';
import { contains, overlaps } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import { listEditValues } from '../../infer/candidates.js';
import { DRAFT_VERSIONS, NEW, OLD } from '../../infer/columns.js';
import { getDraftPath, guessFields } from '../../infer/fields.js';
import { listEdits, PairMirror, type PayloadPair } from '../../infer/pair-edits.js';
import { applyEdits, findValues, isContainer, type PathEdit, type Profile } from '../../infer/profile.js';
import { hasValidForm } from '../../project/fields/dual.js';
import { hasEmbedded } from '../../project/fields/embedded.js';
import { type Field, getPlace } from '../../project/fields/field.js';
import { isAffected, REFUSAL_PART } from './follows.js';
import type { Observation } from './prober.js';
import { replaceOnly, replaceWith, type Situation } from './reads.js';
import type { ProbedBuild, Trial } from './trial.js';

/**
 * Runs both halves of every real pair, and returns how many were read differently. Nothing overrules such a difference.
 * With `leavesDeclaredToRun`, as in the gate, one that a declared field covers is reported by `run` and not again here.
 */
export async function testRealPairs(
  trial: Trial,
  leavesDeclaredToRun: boolean,
  needsEveryCause: boolean,
): Promise<number> {
  const { prober, upgrade } = trial.probed;
  const { project, route } = trial.cell;
  const isSentAsItIs = route.length === 0 && !hasEmbedded(project, upgrade.from) && !hasEmbedded(project, upgrade.to);
  const mayBeExcused = needsEveryCause || project.waivers.some(({ fixture }) => fixture.includes('change'));
  let differing = 0;
  for (const { old, next, context } of upgrade.pairs) {
    if (isSentAsItIs && JSON.stringify(old) === JSON.stringify(next) && equal(old, next)) continue;
    const before = await prober.read(old, context);
    const after = await trial.readNew(next, context);
    if (await prober.areSame(before, after)) continue;
    differing++;
    if (!upgrade.pairsAreSure) break;
    if (leavesDeclaredToRun && after.run.delivered === undefined) continue;
    for (const [change, witness] of await trial.findCauses(before, after)) {
      if (!leavesDeclaredToRun || !trial.findDeclaredField(change))
        await trial.fail(change, { before, after: witness, isFromRealPair: true });
    }
    // The cell has already failed, so further pairs could only add causes. With waivers, every cause is needed.
    if (trial.misreadings.size > 0 && !mayBeExcused && prober.mustStop()) break;
  }
  return differing;
}

/** The fields that the real pairs confirm, for the changed paths that the build reads and that nobody has declared. */
export function guessReadFields(trial: Trial): Field[] {
  const { upgrade, search } = trial.probed;
  const suspects = [...search.reads.keys(), ...[...trial.misreadings.keys()].map(({ node }) => node)];
  const paths = suspects.filter((node) => trial.hasUndeclaredChange(node)).map(({ path }) => path);
  if (!upgrade.hasSurePairs || paths.length === 0) return [];
  return guessFields(trial.root, upgrade.pairs, (guessed) => paths.some((path) => overlaps(path, guessed)));
}

/** The declared fields that both versions have, between `v1` and `v2` as guessed fields are. */
function listDeclaredFields({ cell }: Trial): Field[] {
  return cell.project.fields.flatMap((field) => {
    const old = getPlace(field, cell.build.reads);
    const next = getPlace(field, cell.version);
    return old && next ? [{ ...field, at: { [DRAFT_VERSIONS[0]]: old, [DRAFT_VERSIONS[1]]: next } }] : [];
  });
}

/** Edits that put values at a path which a producer could send. Unless `isThorough`, there are only two. */
export function listPlausibleEdits(
  { literals, prober }: ProbedBuild,
  node: Profile,
  situation: Situation,
  field: Field | undefined,
  isThorough: boolean,
): PathEdit[] {
  const all = findValues(node, situation.observation.payload);
  const current = all.find((value) => value !== null && !isContainer(value));
  if (current === undefined) return [];
  const mayHang = (value: Json): boolean => prober.hasHung && Math.abs(Number(value)) > 10 * Math.abs(Number(current));
  const values = listEditValues(node, current, field, literals).filter((value) => !mayHang(value));
  const edits = values.map((value) => replaceWith(value, current));
  if (!isThorough) return edits.slice(0, 2);
  // An order or a comparison among the items of a list shows only if they still differ, so one item is edited too.
  if (all.length > 1) for (const value of values) edits.push(replaceOnly(value, current));
  return edits;
}

/** Makes the same edit to both halves of a real pair, and tests that the build still reads them alike. */
export class EditedPairs {
  private readonly fields: Field[];
  private readonly mirror: PairMirror;
  private readonly newHalves = new Map<PayloadPair, Observation>();

  constructor(
    private readonly trial: Trial,
    private readonly guessed: readonly Field[],
  ) {
    this.fields = [...listDeclaredFields(trial), ...guessed];
    this.mirror = new PairMirror(trial.root, this.fields);
  }

  async test(): Promise<void> {
    const { trial } = this;
    const { prober, search, upgrade } = trial.probed;
    const situations = search.situations.filter(({ pair, isPlausible }) => pair && isPlausible);
    const changedReads = [...search.reads.keys()].filter((node) => trial.hasUndeclaredChange(node));
    if (upgrade.changes.every((change) => trial.findDeclaredField(change))) return;

    for (const situation of situations.filter(({ edits }) => edits.size > 0)) {
      if (prober.mustStop()) return;
      await this.testOnePair(situation, situation.observation.payload);
    }
    // Every path gets its first value before any gets its second, in case the budget runs out.
    const queues = changedReads.map((node) => this.listEditedPayloads(node, situations));
    for (let turn = 0; queues.some((queue) => turn < queue.length); turn++) {
      for (const { node, situation, edit } of queues.flatMap((queue) => queue[turn] ?? [])) {
        const change = upgrade.findChangeAround(node);
        if (change && trial.misreadings.has(change)) continue;
        if (prober.mustStop()) return;
        await this.testOnePair(situation, applyEdits(situation.observation.payload, new Map([[node, edit]])));
      }
    }
  }

  /** Every value for a path where it was seen to matter, and a few in each other situation. */
  private listEditedPayloads(
    node: Profile,
    situations: readonly Situation[],
  ): { node: Profile; situation: Situation; edit: PathEdit }[] {
    const { search } = this.trial.probed;
    const field = this.guessed.find((one) => contains(getDraftPath(one, OLD), node.path));
    const first = search.reads.get(node) as Situation;
    const ordered = situations.includes(first) ? [first, ...situations.filter((other) => other !== first)] : situations;
    return ordered.flatMap((situation, i) => {
      const edits = listPlausibleEdits(this.trial.probed, node, situation, field, i === 0);
      return edits.map((edit) => ({ node, situation, edit }));
    });
  }

  private async testOnePair({ pair: real, observation }: Situation, editedOld: Json): Promise<void> {
    const { trial } = this;
    const { prober } = trial.probed;
    const { project, build, version } = trial.cell;
    const pair = real && this.mirror.mirror(real, editedOld);
    if (!pair || !hasValidForm(project, build.reads, pair.old) || !hasValidForm(project, version, pair.next)) return;
    if (this.crossesUnitThreshold(real, pair)) return;
    const before = equal(pair.old, observation.payload) ? observation : await prober.probe(observation, pair.old);
    if (!before) return;
    const after = await trial.readNew(pair.next, observation.context);
    // An adapter may refuse or round a value that was made up. `fuzz` judges those.
    if (after.run.delivered === undefined || after.run.receipts.some(({ lossy }) => lossy.length > 0)) return;
    if ((await prober.areSame(before, after)) || !(await this.isEditToBlame(real, pair, before, after))) return;

    const causes = await trial.findCauses(before, after);
    // A new key that the build prefers may repeat the edited value in a form that no field explains.
    const isOnlyNewKeys = [...causes.keys()].every(({ kind }) => kind === 'added');
    for (const [change, witness] of causes) {
      if (!isOnlyNewKeys && !trial.findDeclaredField(change)) await trial.fail(change, { before, after: witness });
    }
  }

  /**
   * Code may tell two units under one key apart by size, as `share <= 1 ? share * 100 : share` does. Such a threshold lies
   * between the real values. No sample suggests that either version crosses it, so only a schema may lead an edit across.
   */
  private crossesUnitThreshold(real: PayloadPair, edited: PayloadPair): boolean {
    const { upgrade, literals } = this.trial.probed;
    const thresholds = literals.comparisons.flatMap(([, constant]) => (typeof constant === 'number' ? constant : []));
    return upgrade.changes.some(({ node, kind }) => {
      if (kind !== 'scaled' || node.old.schemas.length > 0) return false;
      const separates = (threshold: number, { old, next }: PayloadPair): boolean => {
        const side = (payload: Json): number => Math.sign(Number(findValues(node, payload)[0]) - threshold);
        return side(old) * side(next) < 0;
      };
      return thresholds.some((threshold) => separates(threshold, real) && !separates(threshold, edited));
    });
  }

  /**
   * The edit rests on a guess about where a value went. If it had no effect on a part of the new reading, the guess may
   * be wrong, and the build may take the value from elsewhere. So that part counts only if it follows nothing else.
   */
  private async isEditToBlame(
    real: PayloadPair,
    edited: PayloadPair,
    before: Observation,
    after: Observation,
  ): Promise<boolean> {
    const { trial } = this;
    const { follows, upgrade } = trial.probed;
    const realNew = this.newHalves.get(real) ?? (await trial.readNew(real.next, before.context));
    this.newHalves.set(real, realNew);
    const parts = await follows.listDifferingParts(before, after);
    const reached = await follows.listDifferingParts(realNew, after);
    if (after.result.kind !== 'reading') return true;
    if (parts.some((part) => part !== REFUSAL_PART && isAffected(part, reached))) return true;

    const explained = [
      ...listEdits(trial.root, [{ old: real.next, next: edited.next }]).keys(),
      ...this.fields.map((field) => trial.root.findNode(getDraftPath(field, NEW))),
    ];
    const isUnexplained = (node: Profile): boolean => !explained.some((other) => node.isInside(other));
    const isChanged = (node: Profile): boolean => upgrade.findChangeAround(node) !== undefined;
    let loose = await follows.findLooseParts(parts, after, (node) => isUnexplained(node) && isChanged(node));
    if (before.result.kind === 'reading') {
      loose = await follows.findLooseParts(loose, after, (node) => isUnexplained(node) && !isChanged(node), before);
    }
    return loose.length > 0;
  }
}
