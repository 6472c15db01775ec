// Names and phrases that every format shares. They are plain text, which each format must escape.
import type { Evidence } from '../evidence/evidence.js';
import type { Finding, RecordPlace } from '../evidence/finding.js';
import { formatCount, formatList } from '../problems/words.js';
import type { CellResult, Check } from '../run/answer.js';

/** What a check expects when no reading would be right. */
export const EXPECTED_REFUSALS: Readonly<Record<NonNullable<Evidence['wanted']>, string>> = {
  refusal: 'a refusal',
  'refusal-or-nulls': 'a refusal, or null for what it cannot know',
};

export const formatRerunCommand = (id: string): string => `fourcell run --check ${id}`;

export const formatCellName = ({ build, version }: { build: string; version: string }): string =>
  `${build} on ${version}`;

/** A base fixture is called old or new where there are two versions, and otherwise by its version. */
export function formatFixtureName(
  { fixture }: Check,
  { version }: CellResult,
  versions: readonly { name: string }[],
): string {
  if (fixture !== 'base') return fixture;
  if (versions.length !== 2) return version;
  return versions[0]?.name === version ? 'old' : 'new';
}

/** `hundred: missing price (lines[0].price)`. */
export function formatCheckName(check: Check, cell: CellResult, versions: readonly { name: string }[]): string {
  const { scenario, field, variant } = check;
  const parts = [formatFixtureName(check, cell, versions), field, variant && `(${variant})`];
  return `${scenario}: ${parts.filter(Boolean).join(' ')}`;
}

/** A finding, with its first records if it comes from `replay`. */
export type FindingWithRecords = Finding & { locations?: RecordPlace[] };

const describeRecordPlace = ({ file, line, path }: RecordPlace): string =>
  `${file}:${line}${path ? ` at ${path}` : ''}`;

/** Where a finding is, as in `['3 checks in sizer@v1 on v2 (matrix file, line 24).', 'First at a.jsonl:4.']`. */
export function describeFindingPlace(
  { message, count, cells, line, code, locations = [] }: FindingWithRecords,
  noun: string,
): string[] {
  const amount = formatCount(count, code === 'producer' ? 'problem' : noun);
  const showsAmount = count > 0 && !message.startsWith(amount);
  const scope = [showsAmount && amount, formatList(cells.map(formatCellName), 'and', 4)].filter(Boolean).join(' in ');
  const sentences: string[] = [];
  if (scope) sentences.push(line === null ? `${scope}.` : `${scope} (matrix file, line ${line}).`);
  else if (line !== null) sentences.push(`Matrix file, line ${line}.`);
  if (locations.length > 0) {
    const places = formatList(locations.map(describeRecordPlace), 'and', 5);
    sentences.push(`${count > locations.length ? 'First at' : 'At'} ${places}.`);
  }
  return sentences;
}
