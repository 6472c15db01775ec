import type { Evidence } from '../evidence/evidence.js';
import type { Finding, RecordPlace } from '../evidence/finding.js';
import type { Outcomes } from '../evidence/outcomes.js';
import type { Counterexample, FuzzAnswer } from '../fuzz/answer.js';
import { counted, digits, list } from '../problems/words.js';
import type { CellResult, Check, RolloutStep, RunAnswer, Structure } from '../run/answer.js';
import { isFailing } from '../run/findings.js';

// The phrases that every kind of report shares. All of them are plain text, for each report to escape.

export const SCOPE = 'This covers only the consumers and payloads tested.';

export const BARE = 'Bare: what happens with no adapter and no dual fields';

export const isUnverified = ({ required, outcome }: Check): boolean => required && outcome === 'unverified';

export const WANTED: Readonly<Record<NonNullable<Evidence['wanted']>, string>> = {
  refusal: 'a refusal',
  'refusal-or-nulls': 'a refusal, or null for what it cannot know',
};

export function verdictOf({ ok, cells, findings }: RunAnswer): string {
  const holding = cells.filter(({ holds }) => holds).length;
  const all = cells.flatMap((cell) => cell.checks);
  // Unverified checks pass, so the verdict itself must say that they are no evidence.
  const unverified = all.filter(isUnverified).length;
  const checks = counted(all.length, 'check') + (unverified > 0 ? `, ${digits(unverified)} unverified` : '');
  if (ok) return `${cells.length === 1 ? 'The cell holds' : `All ${cells.length} cells hold`} (${checks})`;
  const share = `${holding} of ${counted(cells.length, 'cell')} ${holding === 1 || cells.length === 1 ? 'holds' : 'hold'}`;
  return `${share} (${checks}), with ${counted(findings.length, 'finding')}`;
}

/** `holds`, `holds, 2 waived`, `3 checks fail`, `no claim` or `untested`. */
export function resultOf({ holds, claim, checks }: CellResult): string {
  if (checks.length === 0) return 'untested';
  if (claim === 'undeclared') return 'no claim';
  const count = (test: (check: Check) => boolean): number => checks.filter(test).length;
  if (!holds) return `${counted(count(isFailing), 'check fails', 'checks fail')}`;
  const notes = {
    waived: count(({ waived }) => waived),
    unverified: count(isUnverified),
  };
  return ['holds', ...Object.entries(notes).flatMap(([word, n]) => (n > 0 ? [`${digits(n)} ${word}`] : []))].join(', ');
}

export function bareOf({ bare }: CellResult): string {
  return bare === 'wrong' ? 'silently wrong' : (bare ?? 'untested');
}

export const STRUCTURE: Readonly<Record<Structure['verdict'], string>> = {
  identical: 'identical',
  'no-break-found': 'no break found',
  'breaks-on-undeclared-keys': 'break on undeclared keys',
  breaks: 'break',
};

/** The cross cells that only a bridge, or being kept apart, saves from a failure, each with what would happen. */
export function unbridged(cells: readonly CellResult[]): string[] {
  return cells.flatMap(({ claim, bareReason, bare, structure, holds }) => {
    const agree = bare === 'wrong' && structure && structure.verdict !== 'breaks';
    const bridged = claim === 'adapter' || claim === 'dual-field';
    if (!bareReason || !(agree || (bridged && holds))) return [];
    return [agree ? `${bareReason}. The schemas agree and the meaning does not` : bareReason];
  });
}

/** A base fixture is called old or new where there are two versions, and otherwise by its version. */
export function fixtureName({ fixture }: Check, { version }: CellResult, versions: readonly string[]): string {
  if (fixture !== 'base') return fixture;
  return versions.length === 2 ? (versions[0] === version ? 'old' : 'new') : version;
}

/** `hundred: missing price (lines[0].price)`. */
export function checkName(check: Check, cell: CellResult, { versions }: RunAnswer): string {
  const { scenario, field, variant } = check;
  const fixture = fixtureName(
    check,
    cell,
    versions.map(({ name }) => name),
  );
  return `${scenario}: ${[fixture, field, variant && `(${variant})`].filter(Boolean).join(' ')}`;
}

export function cellName({ build, version }: { build: string; version: string }): string {
  return `${build} on ${version}`;
}

/** `1,990 preserved, 10 wrong`. */
export function outcomesText(outcomes: Outcomes): string {
  const parts = Object.entries(outcomes).filter(([, count]) => count > 0);
  return parts.map(([outcome, count]) => `${digits(count)} ${outcome}`).join(', ') || 'no payloads';
}

function placeText({ file, line, path }: RecordPlace): string {
  return `${file}:${line}${path ? ` at ${path}` : ''}`;
}

/** The counterexample that shows a finding of `fuzz`, if it has one. */
export function counterexampleOf(
  { cells }: FuzzAnswer,
  { message, cells: [about] }: Finding,
): Counterexample | undefined {
  const cell = cells.find(({ build, version }) => build === about?.build && version === about.version);
  return cell?.counterexamples.find(({ problem, waived }) => !waived && problem?.message === message);
}

export type Located = Finding & { locations?: RecordPlace[] };

/** `3 checks in sizer@v1 on v2 (matrix file, line 24).` and `First at a.jsonl:4.`, as far as they are known. */
export function whereabouts({ message, count, cells, line, code, locations = [] }: Located, noun: string): string[] {
  const amount = counted(count, code === 'producer' ? 'problem' : noun);
  const names = list(cells.map(cellName), 'and', 4);
  const scope = [count > 0 && !message.startsWith(amount) && amount, names].filter(Boolean).join(' in ');
  const where = scope
    ? `${scope}${line === null ? '' : ` (matrix file, line ${line})`}.`
    : `Matrix file, line ${line}.`;
  const places = list(locations.map(placeText), 'and', 5);
  return [
    ...(scope || line !== null ? [where] : []),
    ...(places ? [`${count > locations.length ? 'First at' : 'At'} ${places}.`] : []),
  ];
}

export function shareText(share: number): string {
  return share > 0 && share < 0.001 ? '<0.1%' : `${(share * 100).toFixed(1)}%`;
}

export function rollbackText({ who, safe, reason }: RolloutStep['rollback'][number]): string {
  return `The ${who} ${safe ? 'can' : 'cannot'} roll back alone: ${reason}.`;
}
