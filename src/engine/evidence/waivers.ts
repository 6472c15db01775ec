// Decides which of the matrix file's waivers cover a failing check. `print-waiver.ts` writes new ones.

import { contains, isWildcard, type Path } from '../../base/json/path.js';
import { matchesPattern } from '../../base/problems/words.js';
import type { CheckKind, SourceName, Waiver } from '../../project/project.js';
import { DAY_MS, parseTime } from '../../project/time.js';
import type { Outcome } from '../../runners/result.js';

/** One thing that is wrong in a failing check. A reading that differs at two places has two faults. */
export interface Fault {
  /** Where the readings differ, or where a change is in the payload. A refusal or an error has no path. */
  path: Path | undefined;
  /** The finding's code. It is undefined for a refusal or an error, whose cause is its message alone. */
  code: string | undefined;
  /** What happened at the path, such as `changed` or `extra`. */
  change?: string;
  /** Text from users' code or data: the message of a refusal, or the endpoint of an extra call. It may be empty. */
  message: string;
}

/** The names by which a waiver selects a check. */
export interface CheckNames {
  build: string;
  version: string;
  fixture: CheckKind;
  field: string | null;
  scenario: string | null;
  outcome: Outcome;
}

export const NAME_KEYS = ['build', 'version', 'fixture', 'field', 'outcome', 'scenario'] as const;

/** The waivers that match a failing check, as indexes in the matrix file's list. Some may have expired. */
export interface WaiverMatch {
  waivers: number[];
  /** For each fault, the waivers that match it. The check is covered if each group has one that is in force. */
  waiverGroups: number[][];
}

/** A waiver as an answer shows it. */
export interface WaiverUse {
  /** Its line in the matrix file. */
  line: number;
  build: string[];
  fixture: CheckKind[];
  reason: string;
  until: string | null;
  /** `stale`: it matches no failing check. `expired`: its time is up. `exceeded`: more fail than its `atMost`. */
  status: 'applied' | 'expired' | 'exceeded' | 'stale';
  /** How many failing checks it matches. */
  matches: number;
}

/** A fault as a waiver's `cause` spells it: `empty sku`, `guessed` or `wrong-reading: changed`. */
export function formatCause({ code, change, message }: Fault): string {
  const detail = [change, message].filter(Boolean).join(' ');
  return [code, detail].filter(Boolean).join(': ');
}

/** A key that a waiver leaves out matches every name. */
export function listsName(listed: readonly string[] | undefined, name: string | null): boolean {
  return listed === undefined || (name !== null && listed.includes(name));
}

/** Like `contains`, but the key `total` does not contain the wildcard `*`. */
export function containsAll(outer: Path, inner: Path): boolean {
  return contains(outer, inner) && outer.every((step, i) => isWildcard(step) || !isWildcard(inner[i]));
}

function matchesPath({ path: listed, except = [], outcome }: Waiver, path: Path | undefined): boolean {
  if (path === undefined) return listed === undefined || outcome !== undefined;
  const exceptions = except.filter((exception) => contains(exception, path));
  if (listed === undefined) return exceptions.length === 0;
  return listed.some((outer) => {
    // `$` is the reading as one value. If it covered the keys inside, it would cover every later fault.
    if (outer.length === 0) return path.length === 0;
    // A path that is listed by name wins over an exception around it.
    return contains(outer, path) && exceptions.every((exception) => containsAll(exception, outer));
  });
}

function matchesCause({ cause }: Waiver, fault: Fault): boolean {
  return cause?.some((pattern) => pattern === fault.code || matchesPattern(pattern, formatCause(fault))) ?? true;
}

/** Finds the waivers for a failing check. If one of its faults has no waiver, none matches. */
export function matchWaivers(
  waivers: readonly Waiver[],
  command: SourceName,
  check: CheckNames,
  faults: readonly Fault[],
): WaiverMatch {
  const candidates = [...waivers.entries()].filter(
    ([, waiver]) =>
      (waiver.only ?? command) === command && NAME_KEYS.every((key) => listsName(waiver[key], check[key])),
  );
  const groups = new Map<string, number[]>();
  for (const fault of faults) {
    const group = candidates
      .filter(([, waiver]) => matchesPath(waiver, fault.path) && matchesCause(waiver, fault))
      .map(([index]) => index);
    if (group.length === 0) return { waivers: [], waiverGroups: [] };
    groups.set(group.join(), group);
  }
  const waiverGroups = [...groups.values()].sort();
  return { waivers: [...new Set(waiverGroups.flat())].sort((a, b) => a - b), waiverGroups };
}

/** A date with no time is the last day on which the waiver applies. */
function hasExpired({ until }: Waiver, now: number): boolean {
  return until !== undefined && now > (parseTime(until) as number) + (until.length === 10 ? DAY_MS - 1 : 0);
}

/** Whether every fault of a check has a waiver that has not expired, and is not among the `exceeded`. */
export function isWaived(
  waivers: readonly Waiver[],
  { waiverGroups = [] }: { waiverGroups?: number[][] | undefined },
  now: number,
  exceeded?: ReadonlyMap<number, unknown>,
): boolean {
  const isInForce = (index: number): boolean => !exceeded?.has(index) && !hasExpired(waivers[index] as Waiver, now);
  return waiverGroups.length > 0 && waiverGroups.every((group) => group.some(isInForce));
}

function commandForKind(kind: CheckKind): SourceName {
  if (kind === 'change') return 'impact';
  return kind === 'valid' || kind === 'retyped' ? 'fuzz' : 'run';
}

/** Whether a command runs every check that a waiver names. Only then can it tell that the waiver is stale. */
function canTellStale({ only, fixture }: Waiver, command: SourceName): boolean {
  return only === undefined ? fixture.every((kind) => commandForKind(kind) === command) : only === command;
}

/** Lists the waivers that matched something, and the stale ones. `matchCounts` has a count for each waiver. */
export function listWaiverUses(
  waivers: readonly Waiver[],
  matchCounts: readonly number[],
  exceeded: ReadonlyMap<number, unknown>,
  command: SourceName,
  now: number,
): WaiverUse[] {
  return waivers.flatMap((waiver, index): WaiverUse[] => {
    const { position, build, fixture, reason, until = null } = waiver;
    const matches = matchCounts[index] ?? 0;
    const use = (status: WaiverUse['status']): WaiverUse[] => [
      { line: position.line, build, fixture, reason, until, status, matches },
    ];
    if (matches === 0) return canTellStale(waiver, command) && !waiver.namesBuildLeftOut ? use('stale') : [];
    if (hasExpired(waiver, now)) return use('expired');
    return use(exceeded.has(index) ? 'exceeded' : 'applied');
  });
}
