// The sentences of `impact`'s findings.

import { describeDifference, formatReading } from '../evidence/describe-difference.js';
import type { ChangeKind, PathChange } from '../infer/changes.js';
import { findValues } from '../infer/profile.js';
import { formatPath, overlaps } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { RoutedCell } from '../judge/claims.js';
import { differences } from '../judge/compare.js';
import { isRefusal, type Result } from '../judge/result.js';
import type { Problem } from '../problems/catalogue.js';
import type { Build } from '../project/project.js';
import { dropQuotedValues } from '../traces/quote.js';
import type { Misreading } from './trial.js';

const CURES: Readonly<Record<ChangeKind, string>> = {
  removed: 'Make the code read the value from its new place, or do without it.',
  added: 'Make the code ignore keys that it does not know.',
  retyped: 'Make the code accept both forms.',
  values: 'Make the code handle the member, or refuse those that it does not know.',
  optional: 'Make the code refuse a payload that lacks the value, or read it as its default.',
  scaled: 'Make the code tell the two units apart.',
  differs: 'Make the code read the new value as it read the old one.',
};

/** What a build did with a payload, in a few words. */
export function describeResult(result: Result): string {
  if (result.kind === 'reading') return `it read ${formatReading(result.reading)}`;
  return `it ${isRefusal(result) ? 'refused' : 'failed'} ("${'message' in result ? result.message : ''}")`;
}

/** `` `price` is gone in the new version``. */
function describeChange(
  { node, kind, detail }: PathChange,
  movedTo: string | undefined,
  version: string,
  { before, after }: Misreading,
): string {
  const path = node.path.length === 0 ? 'the payload' : `\`${formatPath(node.path)}\``;
  const where = version === 'new' ? 'in the new version' : `in ${version}`;
  if (kind === 'removed')
    return `${path} is gone ${detail ?? where}${movedTo ? `, and seems to have moved to \`${movedTo}\`` : ''}`;
  if (kind === 'added') return `${path} is new ${where}`;
  if (kind === 'retyped') return `${path} changes from ${detail} ${where}`;
  if (kind === 'scaled') return `${path} is ${detail} ${where}`;
  if (kind !== 'differs') return `${path} ${detail} ${where}`;
  const [change] = differences(findValues(node, before.payload), findValues(node, after.payload));
  const isOneValue = change && change.location.length === 1 && node.path.length > 0;
  return isOneValue
    ? `${path} was ${show(change.expected)} and is ${show(change.actual)} ${where}`
    : `${path} differs ${where}`;
}

/** `read due as 2598, not 25.98`. */
export function describeEffect(misreading: Misreading): string {
  const { after, part = [], isRecorded } = misreading;
  const expected = misreading.expected ?? misreading.before.result;
  const { result } = after;
  const quote = (message: string): string => `"${isRecorded ? dropQuotedValues(message, after.payload) : message}"`;
  if (result.kind === 'error') return `failed (${quote(result.message)})`;
  if (isRefusal(result))
    return `refused (${quote(result.message)})${isRefusal(expected) ? ', but only after making other calls' : ''}`;
  if (result.kind !== 'reading' || expected.kind !== 'reading') {
    return `accepted a payload that it ${isRefusal(expected) ? 'refused' : 'failed on'} before (${quote('message' in expected ? expected.message : '')})`;
  }
  const all = [...differences(expected.reading, result.reading)];
  const difference = all.find(({ location }) => overlaps(location, part)) ?? all[0];
  return difference
    ? `read ${describeDifference(difference, expected.reading, result.reading)}`
    : 'no longer finds a value';
}

export function describeMisreading(
  cell: RoutedCell,
  change: PathChange,
  movedTo: string | undefined,
  misreading: Misreading,
): Problem {
  const { run, result } = misreading.after;
  const cause = describeChange(change, movedTo, cell.version, misreading);
  const otherCure =
    cell.consumer.builds.length > 1 && cell.project.file === ''
      ? 'Or keep sending the old form.'
      : cell.project.file === ''
        ? 'To test an adapter instead, give the same arguments to "fourcell init".'
        : 'Or bridge it with an adapter.';
  const hint = `${CURES[change.kind]} ${otherCure}`;
  if (misreading.hasNoExpectedReading) {
    return {
      code: 'unknown-member',
      message: `${cause}, and ${cell.build.id} treats that as it treats any unknown value`,
      hint,
    };
  }
  const who = run.delivered === undefined ? `adapter ${run.receipts.at(-1)?.name}` : cell.build.id;
  return {
    code: result.kind === 'error' ? 'error' : 'change-misread',
    message: `${who} ${describeEffect(misreading)}: ${cause}`,
    hint,
  };
}

/** For a build that reads the new payload rightly, and the old one otherwise. */
export function describeNeedOfNewPayload(cell: RoutedCell, change: PathChange, misreading: Misreading): Problem {
  const effect = describeEffect({ ...misreading, before: misreading.after, after: misreading.before });
  const message = `On the old payload, ${cell.build.id} ${effect}: ${describeChange(change, undefined, cell.version, misreading)}`;
  return { code: 'change-misread', message, hint: CURES.retyped };
}

export function describeStaleRead(build: Build, path: string, movedTo: string | undefined): Problem {
  return {
    code: 'reads-removed-key',
    message: `${build.id} still reads \`${path}\`, which ${build.reads} no longer has${movedTo ? `, and never reads \`${movedTo}\`` : ''}`,
    hint: movedTo ? `Make it read ${movedTo}.` : 'Make it do without that key, or put the key back in the version.',
  };
}
