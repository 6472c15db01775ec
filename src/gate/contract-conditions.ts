// Judges the conditions `lock` and `producers`.

import type { LockAnswer, PinChange } from '../lock/answer.js';
import { formatCount, formatList } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { ProducerResult } from '../verify/answer.js';
import { type ConditionResult, failed, notNeeded, passed } from './condition.js';
import { countWaived } from './payload-conditions.js';
import type { ProducerEvidence } from './producers.js';

const PIN_CHANGE_WORDS: Readonly<Record<PinChange['change'], string>> = {
  differs: 'differs from its pin',
  new: 'is not pinned',
  gone: 'is gone',
  repinned: 'was pinned anew, with no fixture changed',
};

export function judgeLock(lock: LockAnswer | undefined): ConditionResult {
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

export function judgeProducers(
  { producers }: Project,
  results: ProducerResult[],
  { failures = [], replays = [] }: Partial<ProducerEvidence> = {},
): ConditionResult {
  if (producers.length === 0) return notNeeded('No producer is declared');
  const failing = producers.filter(({ name }) => !results.some((result) => result.name === name && result.ok));
  if (failing.length > 0) {
    return failed(
      `${formatList(failing.map(({ name }) => name))} did not emit what the matrix file declares`,
      [...failures, ...results.flatMap(({ name, problems }) => problems.map(({ message }) => `${name}: ${message}`))],
      'Run "fourcell verify", and correct the producer or what the matrix file says of it. If a build misread the output, mend that build.',
    );
  }
  const waived = countWaived(replays.flatMap(({ cells }) => cells));
  const passing = formatCount(producers.length, 'producer passes', 'producers pass');
  return passed(
    waived > 0 ? `${passing}, with ${formatCount(waived, 'failure')} waived` : passing,
    producers.map(({ name, emits, dual }) => `${name} emits ${emits}${dual ? ' with old spellings' : ''}`),
  );
}
