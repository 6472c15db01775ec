import type { Evidence } from '../evidence/evidence.js';
import type { Finding, RecordPlace } from '../evidence/finding.js';
import { counted, list } from '../problems/words.js';
import type { CellResult, Check } from '../run/answer.js';

// The phrases that every kind of report shares. All of them are plain text, for each report to escape.

export const WANTED: Readonly<Record<NonNullable<Evidence['wanted']>, string>> = {
  refusal: 'a refusal',
  'refusal-or-nulls': 'a refusal, or null for what it cannot know',
};

export const rerunCommand = (id: string): string => `fourcell run --check ${id}`;

export const cellName = ({ build, version }: { build: string; version: string }): string => `${build} on ${version}`;

/** A base fixture is called old or new where there are two versions, and otherwise by its version. */
export function fixtureName(
  { fixture }: Check,
  { version }: CellResult,
  versions: readonly { name: string }[],
): string {
  if (fixture !== 'base') return fixture;
  return versions.length === 2 ? (versions[0]?.name === version ? 'old' : 'new') : version;
}

/** `hundred: missing price (lines[0].price)`. */
export function checkName(check: Check, cell: CellResult, versions: readonly { name: string }[]): string {
  const { scenario, field, variant } = check;
  const parts = [fixtureName(check, cell, versions), field, variant && `(${variant})`];
  return `${scenario}: ${parts.filter(Boolean).join(' ')}`;
}

export type Located = Finding & { locations?: RecordPlace[] };

const placeText = ({ file, line, path }: RecordPlace): string => `${file}:${line}${path ? ` at ${path}` : ''}`;

/** `3 checks in sizer@v1 on v2 (matrix file, line 24).` and `First at a.jsonl:4.`, as far as they are known. */
export function whereabouts({ message, count, cells, line, code, locations = [] }: Located, noun: string): string[] {
  const amount = counted(count, code === 'producer' ? 'problem' : noun);
  const names = list(cells.map(cellName), 'and', 4);
  const scope = [count > 0 && !message.startsWith(amount) && amount, names].filter(Boolean).join(' in ');
  const where = line === null ? scope : scope ? `${scope} (matrix file, line ${line})` : `Matrix file, line ${line}`;
  const places = list(locations.map(placeText), 'and', 5);
  const at = places && `${count > locations.length ? 'First at' : 'At'} ${places}`;
  return [where, at].filter(Boolean).map((text) => `${text}.`);
}
