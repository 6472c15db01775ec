// Judges the conditions `drift`, `replay`, `coverage`, `lock` and `producers`.

import { sumBy } from '../../base/collections.js';
import { formatCount, formatList } from '../../base/problems/words.js';
import type { Finding } from '../../engine/evidence/finding.js';
import type { Project } from '../../project/project.js';
import type { FuzzAnswer } from '../fuzz/answer.js';
import type { PinChange } from '../lock/pins.js';
import type { ReplayAnswer } from '../replay/answer.js';
import { type ConditionResult, failed, type GateAnswer, notNeeded, passed } from './answer.js';
import { lacksWitness } from './blind-spots.js';
import { type GateEvidence, hasCodeConsumer, hasPayloadsToReplay } from './evidence.js';

function countWaived({ cells }: FuzzAnswer | ReplayAnswer): number {
  return sumBy<{ waived: number }>(cells, ({ waived }) => waived);
}

function notNeededWithoutCode({ consumers }: Project): ConditionResult {
  return notNeeded(consumers.length > 0 ? 'Every build is a model' : 'There is no consumer');
}

function listMessages(findings: readonly Finding[]): string[] {
  return findings.map(({ message }) => message);
}

/** `payloads` is a phrase such as "200 replayed records". A pass that rests on waivers must say so. */
function judgePayloads(
  answer: FuzzAnswer | ReplayAnswer,
  payloads: string,
  next: string,
  notes: string[] = [],
): ConditionResult {
  const { ok, findings } = answer;
  if (!ok) return failed(`${formatCount(findings.length, 'finding')} in ${payloads}`, listMessages(findings), next);
  const waived = countWaived(answer);
  if (waived === 0) return passed(`Nothing failed in ${payloads}`, notes);
  return passed(`No findings in ${payloads}, with ${formatCount(waived, 'failure')} waived`, notes);
}

/** The condition `drift` passes if `fuzz` has no findings, on valid payloads or on malformed ones. */
export function judgeDrift({ project, fuzz }: GateEvidence): ConditionResult {
  if (!hasCodeConsumer(project)) return notNeededWithoutCode(project);
  const next = `Run "fourcell fuzz${fuzz ? ` --seed ${fuzz.seed}` : ''}" for the smallest payload that shows each fault.`;
  if (!fuzz) return failed('No payloads were generated', [], next);
  const total = sumBy(fuzz.cells, ({ runs, drifted }) => runs + drifted);
  return judgePayloads(fuzz, `${formatCount(total, 'generated payload')}, seed ${fuzz.seed}`, next);
}

export function judgeReplay({ project, history }: GateEvidence, replay: ReplayAnswer | undefined): ConditionResult {
  if (!hasCodeConsumer(project)) return notNeededWithoutCode(project);
  if (!hasPayloadsToReplay(project, history)) return notNeeded('No trace source has payloads');
  const missing = history.missing.filter(({ source }) =>
    project.traces.some(({ name, trafficOnly }) => name === source && !trafficOnly),
  );
  if (!replay || missing.length > 0) {
    return failed(
      `There are no records of ${formatList(missing.map(({ source }) => source)) || 'any source'} to replay`,
      missing.map(({ reason }) => reason),
      'Fetch the traces, or give a replay of every source to --replayed.',
    );
  }
  const next = 'Run "fourcell replay --out DIR" for a receipt of each record that was not preserved.';
  const untested = replay.cells.filter(({ tested }) => !tested).map(({ version }) => `None of them is ${version}`);
  return judgePayloads(replay, formatCount(replay.records.replayed, 'replayed record'), next, untested);
}

type RetiredAndBlindSpots = Pick<GateAnswer, 'retired' | 'blindSpots'>;

/**
 * Whether a finding of `impact` blocks the gate. It does, unless it is only about retired builds, is about a new member
 * of an enum, or has no witness and is listed in `gate.accept`.
 */
export function blocksCoverage(finding: Finding, { retired, blindSpots }: RetiredAndBlindSpots): boolean {
  const { cells, message } = finding;
  if (cells.length > 0 && cells.every(({ build }) => retired.includes(build))) return false;
  // Nothing says how a new member should read, so that is a blind spot and no failure.
  if (finding.code === 'unknown-member') return false;
  // A finding with no witness is also a blind spot, and stays in that list until it is accepted.
  return !lacksWitness(finding) || blindSpots.some((spot) => spot.message === message);
}

export function judgeCoverage({ project, impact }: GateEvidence, gate: RetiredAndBlindSpots): ConditionResult {
  if (!hasCodeConsumer(project)) return notNeededWithoutCode(project);
  const next = 'Run "fourcell impact" for a witness of each, and the line that would declare it.';
  if (!impact) return failed('The changes were not examined', [], next);
  const blocking = impact.findings.filter((finding) => blocksCoverage(finding, gate));
  const misread = blocking.filter((finding) => !lacksWitness(finding));
  if (misread.length > 0) {
    return failed(`${formatCount(misread.length, 'change is', 'changes are')} misread`, listMessages(blocking), next);
  }
  if (blocking.length > 0) {
    const hint = 'Mend each as its blind spot says, or accept it under gate.accept.';
    return failed('Some changes could not be tested', listMessages(blocking), hint);
  }
  const changes = impact.changes.filter(({ kind }) => kind !== 'differs');
  const read = changes.filter(({ readBy }) => readBy.length > 0).length;
  const waived = changes.filter((change) => change.waived).length;
  const misreadWords = waived > 0 ? `${waived}, which a waiver covers` : 'none';
  return passed(`Of ${formatCount(changes.length, 'change')}, the builds read ${read} and misread ${misreadWords}`);
}

const PIN_CHANGE_WORDS: Readonly<Record<PinChange['change'], string>> = {
  differs: 'differs from its pin',
  new: 'is not pinned',
  gone: 'is gone',
  repinned: 'was pinned anew, with no fixture changed',
};

export function judgeLock({ lock }: GateEvidence): ConditionResult {
  if (!lock?.exists) return failed('Nothing is pinned', [], 'Run "fourcell lock", and commit fourcell.lock.');
  if (lock.ok) {
    const evidence = lock.since ? [`No schema changed since ${lock.since.ref} without a fixture`] : [];
    return passed(formatCount(lock.pinned, 'file matches its pin', 'files match their pins'), evidence);
  }
  return failed(
    `${formatCount(lock.changes.length, 'file has', 'files have')} changed`,
    lock.changes.map(({ path, change }) => `${path} ${PIN_CHANGE_WORDS[change]}`),
    lock.changes.every(({ change }) => change === 'repinned')
      ? 'Add a fixture that shows what the changed schema now admits or refuses.'
      : 'Review the change, then run "fourcell lock --yes".',
  );
}

export function judgeProducers(evidence: GateEvidence): ConditionResult {
  const { producers } = evidence.project;
  const { failures, replays } = evidence.producers;
  const results = evidence.run.producers;
  if (producers.length === 0) return notNeeded('No producer is declared');
  const failing = producers.filter(({ name }) => !results.some((result) => result.name === name && result.ok));
  if (failing.length > 0) {
    return failed(
      `${formatList(failing.map(({ name }) => name))} did not emit what the matrix file declares`,
      [...failures, ...results.flatMap(({ name, problems }) => problems.map(({ message }) => `${name}: ${message}`))],
      'Run "fourcell verify", and correct the producer or what the matrix file says of it. If a build misread the output, mend that build.',
    );
  }
  const waived = sumBy(replays, countWaived);
  const passing = formatCount(producers.length, 'producer passes', 'producers pass');
  return passed(
    waived > 0 ? `${passing}, with ${formatCount(waived, 'failure')} waived` : passing,
    producers.map(({ name, emits, dual }) => `${name} emits ${emits}${dual ? ' with old spellings' : ''}`),
  );
}
