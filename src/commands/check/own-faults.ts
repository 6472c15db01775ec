// Finds how a consumer's new build fails whatever the producer does: it refuses the payload, or it has moved to a key
// that nobody sends. A build that has merely stopped using a value is not reported.

import { findMatches } from '../../base/json/access.js';
import { contains, formatPath, overlaps, type Path } from '../../base/json/path.js';
import { isObject, type Json } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { UNKNOWN_KEY } from '../../engine/checks/mutations.js';
import { toReportedReading } from '../../engine/evidence/explain.js';
import { applyEdits, findValues, isContainer, type Profile } from '../../infer/profile.js';
import { closeEmbeddedJson } from '../../project/fields/embedded.js';
import { describeResult } from '../impact/cell-changes.js';
import { REFUSAL_PART } from '../impact/follows.js';
import { splitInHalf } from '../impact/halving.js';
import type { Observation } from '../impact/prober.js';
import type { Situation } from '../impact/reads.js';
import type { Misreading, ProbedBuild } from '../impact/trial.js';
import type { BuildFailure, ExaminedBuild } from './mended.js';

/** A fault of the new build alone, with the path to name in order to accept it. */
type OwnFault = Pick<BuildFailure, 'subject' | 'witness'>;

function makeFault(head: ExaminedBuild, path: Path, { before, after }: Misreading, problem: Problem): OwnFault {
  const { project, build } = head.cell;
  const payload = closeEmbeddedJson(project, 'new', after.payload);
  const [expected, actual] = [before, after].map(({ result }) => toReportedReading(result));
  return { subject: formatPath(path), witness: { build: build.id, payload, expected, actual, problem, finding: '' } };
}

const MAX_KEYS_TRIED = 100;

/** Puts the words of the new source into the payload as keys, and returns one that has an effect on the lost parts. */
async function findUnsentKey(
  base: ProbedBuild,
  head: ProbedBuild,
  call: Observation,
  node: Profile,
  lost: Path[],
): Promise<string | undefined> {
  const { root } = head.upgrade;
  const isNewWord = (word: string): boolean => !base.literals.words.has(word);
  const words = [...head.literals.words]
    .sort((a, b) => Number(isNewWord(b)) - Number(isNewWord(a)))
    .slice(0, MAX_KEYS_TRIED);
  const value = [...findValues(node, call.payload), ...node.old.values].find((one) => one !== null) ?? 'x';
  // The new place may be inside a new object, as when `email` becomes `customer.email`.
  const wrapper = Object.fromEntries([...words.filter(isNewWord), String(node.key)].map((word) => [word, value]));
  for (const planted of [value, wrapper]) {
    const affectsLostParts = async (keys: readonly string[]): Promise<boolean> => {
      const added = Object.fromEntries(keys.map((key) => [key, planted]));
      const plant = (owner: Json | undefined): Json | undefined => (isObject(owner) ? { ...added, ...owner } : owner);
      const owners = [root, node.parent ?? root].map((owner) => [owner, plant] as const);
      const probe = await head.prober.probe(call, applyEdits(call.payload, new Map(owners)));
      const parts = probe ? await head.follows.listDifferingParts(call, probe) : [];
      return parts.some((part) => part === REFUSAL_PART || lost.some((other) => overlaps(part, other)));
    };
    // Code that reacts to any key at all, as by passing it on, is not looking for one.
    if (!(await affectsLostParts(words)) || (await affectsLostParts([UNKNOWN_KEY]))) continue;
    let suspects: readonly string[] = words;
    while (suspects.length > 1) {
      const [first, second] = splitInHalf(suspects);
      suspects = (await affectsLostParts(first)) ? first : second;
    }
    if (isNewWord(suspects[0] ?? '') || (await affectsLostParts(suspects))) return suspects[0];
  }
  return undefined;
}

/** The first of the lost parts that is still in the reading, and that no value of the payload has any effect on. */
async function findConstantPart(
  base: ProbedBuild,
  head: ProbedBuild,
  call: Observation,
  lost: Path[],
): Promise<Path | undefined> {
  const reading = call.result.kind === 'reading' ? call.result.reading : null;
  let constant = lost.filter((part) =>
    findMatches(reading, part).some(({ value }) => value !== undefined && !isContainer(value)),
  );
  // A path that the base build reads may lead into another branch, which would hide the effects of the others.
  const { reads } = base.search;
  const groups = [
    (node: Profile) => !reads.has(node),
    ...[...reads.keys()].map((read) => (node: Profile) => node === read),
  ];
  for (const isChosen of groups) {
    if (constant.length === 0) break;
    const following = await head.follows.findPartsFollowing(call, isChosen, 'next');
    constant = constant.filter((part) => !following.some((other) => contains(part, other.part)));
  }
  return constant[0];
}

/**
 * The parts that the new build still takes from `node` in the old payload, and misreads in the new one. For example,
 * `price * quantity` follows nothing once `price` is gone. That misreading is a finding already.
 */
async function listMaskedParts(
  head: ProbedBuild,
  node: Profile,
  before: Observation,
  after: Observation,
): Promise<Path[]> {
  const onOld = await head.prober.read(before.payload, before.context);
  const misread = await head.follows.listDifferingParts(onOld, after);
  if (misread.length === 0) return [];
  const following = await head.follows.findPartsFollowing(onOld, (other) => other === node);
  return misread.filter((part) => following.some((other) => overlaps(other.part, part)));
}

/** Finds a part of the reading that followed `node` in the base build, and that has come loose in the new build. */
async function findLoosePart(
  base: ExaminedBuild,
  head: ExaminedBuild,
  node: Profile,
  situation: Situation,
): Promise<OwnFault | undefined> {
  const { observation: before, pair, edits } = situation;
  const { upgrade } = base;
  const isChanged = (other: Profile): boolean => upgrade.findChangeAround(other) !== undefined;
  if (!pair || [...edits.keys()].some(isChanged)) return undefined;
  const after = await head.prober.read(applyEdits(pair.next, edits), before.context);
  if (after.result.kind !== 'reading') return undefined;

  const followed = await base.follows.findPartsFollowing(before, (other) => other === node);
  const mayHoldValue = (other: Profile): boolean => other === node || (isChanged(node) && isChanged(other));
  const following = await head.follows.findPartsFollowing(after, mayHoldValue, 'next');
  const missing = followed
    .map(({ part }) => part)
    .filter((part) => part !== REFUSAL_PART && !following.some((other) => overlaps(other.part, part)));
  if (missing.length === 0) return undefined;
  const masked = await listMaskedParts(head, node, before, after);
  const lost = missing.filter((part) => !masked.some((other) => overlaps(other, part)));
  if (lost.length === 0) return undefined;
  const unsentKey = await findUnsentKey(base, head, after, node, lost);
  const part = unsentKey === undefined ? await findConstantPart(base, head, after, lost) : lost[0];
  return part && makeFault(head, node.path, { before, after }, describeLoosePart(head, part, node, unsentKey));
}

function describeLoosePart({ cell }: ExaminedBuild, part: Path, node: Profile, unsentKey: string | undefined): Problem {
  const where = part.length > 0 ? `\`${formatPath(part)}\` in ` : '';
  const instead =
    unsentKey === undefined
      ? 'or on anything else in the payload'
      : `but on \`${unsentKey}\`, which the producer does not send`;
  return {
    code: 'reads-unsent-key',
    message: `${where}the reading of ${cell.build.id} no longer depends on \`${formatPath(node.path)}\`, ${instead}`,
    hint: 'Make it fall back on the key that is sent, or make the producer send the new one first.',
  };
}

/** Finds a pair that the base build read, and of which the new build refuses both halves. */
async function findNewRefusal(base: ExaminedBuild, head: ExaminedBuild): Promise<OwnFault | undefined> {
  for (const { old, next, context } of base.upgrade.pairs) {
    const after = await head.prober.read(next, context);
    if (after.result.kind === 'reading') continue;
    const before = await base.prober.read(old, context);
    if (before.result.kind !== 'reading' || (await head.prober.read(old, context)).result.kind === 'reading') continue;
    const message = `${head.cell.build.id} does not read a payload that ${base.cell.build.id} reads: ${describeResult(after.result)}`;
    const hint = 'Make it accept what the producer sends today.';
    return makeFault(head, [], { before, after }, { code: 'refuses-samples', message, hint });
  }
  return undefined;
}

/** Both builds must have been probed on one `Upgrade`. Paths that the base build misreads have a finding already. */
export async function findOwnFaults(base: ExaminedBuild, head: ExaminedBuild): Promise<OwnFault[]> {
  const refusal = await findNewRefusal(base, head);
  if (refusal) return [refusal];
  const faults: OwnFault[] = [];
  for (const [node, situation] of base.search.reads) {
    const isMisread = [...base.misreadings.keys()].some((change) => node.isInside(change.node));
    if (isMisread || base.search.findReadsInside(node).length > 1) continue;
    const fault = await findLoosePart(base, head, node, situation);
    if (fault) faults.push(fault);
  }
  return faults;
}
