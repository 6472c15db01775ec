import type { Path } from '../json/path.js';
import { contains, EVERY_ITEM, formatPath, parsePath } from '../json/path.js';
import type { Outcome } from '../judge/result.js';
import type { CheckKind, SourceName, Waiver } from '../project/project.js';
import { DAY_MS, parseTime } from '../project/time.js';

/** A failing check, as a waiver selects it. */
export interface Subject {
  build: string;
  version: string;
  fixture: CheckKind;
  field: string | null;
  scenario: string | null;
  outcome: Outcome;
  /** Every place where the readings differ, or a change's own. None for a refusal or an error. */
  paths: readonly Path[];
}

const NAMED = ['build', 'version', 'fixture', 'field', 'outcome'] as const;
const MOST_PATHS = 20;
const MOST_PRINTED_PATHS = 6;

/** What a waiver for several failing checks would have to select. */
export type Scope = Record<(typeof NAMED)[number] | 'path', (string | null)[]>;

/** A waiver as an answer shows it. */
export interface WaiverUse {
  /** Its line in the matrix file. */
  line: number;
  build: string[];
  fixture: CheckKind[];
  reason: string;
  until: string | null;
  /** `stale`: it matches no failing check. `expired`: it would, but its time is up. */
  status: 'applied' | 'expired' | 'stale';
  /** How many failing checks it matches. */
  matches: number;
}

const selects = (names: readonly string[] | undefined, name: string | null): boolean =>
  names === undefined || (name !== null && names.includes(name));

/**
 * The places, in the matrix file's list, of the waivers that select a failing check. Those that name paths select it
 * only if together they hold every difference, so that none can hide another fault beside its own.
 */
export function selecting(waivers: readonly Waiver[], command: SourceName, subject: Subject): number[] {
  const { paths, scenario } = subject;
  const holds = (waiver: Waiver, path: Path): boolean => waiver.path?.some((outer) => contains(outer, path)) === true;
  const named = waivers.filter(
    (waiver) =>
      (waiver.only ?? command) === command &&
      selects(waiver.scenario, scenario) &&
      NAMED.every((key) => selects(waiver[key], subject[key])),
  );
  const isWhole = paths.every((path) => named.some((waiver) => holds(waiver, path)));
  const applies = (waiver: Waiver): boolean =>
    !waiver.path ||
    (paths.length === 0 ? waiver.outcome !== undefined : isWhole && paths.some((path) => holds(waiver, path)));
  return named.filter(applies).map((waiver) => waivers.indexOf(waiver));
}

/** A bare date is the last day on which it applies. */
function hasExpired({ until }: Waiver, now: number): boolean {
  return until !== undefined && now > (parseTime(until) as number) + (until.length === 10 ? DAY_MS - 1 : 0);
}

/** Whether the waivers that select a check still cover it. */
export function covers(waivers: readonly Waiver[], selected: readonly number[], now: number): boolean {
  const all = selected.map((index) => waivers[index] as Waiver);
  const inForce = all.filter((waiver) => !hasExpired(waiver, now));
  const stillNames = (path: Path): boolean =>
    inForce.some((waiver) => waiver.path?.some((outer) => contains(outer, path)));
  return (
    inForce.some(({ path }) => !path) || (inForce.length > 0 && all.every(({ path = [] }) => path.every(stillNames)))
  );
}

/** The one command that runs every check that a waiver names, and so can tell that it is stale. */
function judgedBy({ only, fixture }: Waiver): SourceName | undefined {
  const commands = new Set(
    fixture.map(
      (kind): SourceName => (kind === 'change' ? 'impact' : kind === 'valid' || kind === 'retyped' ? 'fuzz' : 'run'),
    ),
  );
  return only ?? (commands.size === 1 ? [...commands][0] : undefined);
}

/** The waivers that matched something, and those that this command can tell are stale. */
export function usesOf(
  waivers: readonly Waiver[],
  matched: readonly number[],
  command: SourceName,
  now: number,
): WaiverUse[] {
  return waivers.flatMap((waiver, index): WaiverUse[] => {
    const { position, build, fixture, reason, until = null } = waiver;
    const matches = matched[index] ?? 0;
    if (matches === 0 && judgedBy(waiver) !== command) return [];
    const status = matches === 0 ? 'stale' : hasExpired(waiver, now) ? 'expired' : 'applied';
    return [{ line: position.line, build, fixture, reason, until, status, matches }];
  });
}

/** Paths as text, cut back to their parents until they are few. The keys of a map are not worth naming. */
function fewOf(paths: readonly Path[]): string[] {
  for (let depth = paths.reduce((most, { length }) => Math.max(most, length), 0); ; depth--) {
    const texts = new Set(paths.map((path) => formatPath(path.slice(0, depth))));
    if (texts.size <= MOST_PRINTED_PATHS) return [...texts];
  }
}

export function scopeOf({ build, version, fixture, field, outcome, paths }: Subject): Scope {
  const path = fewOf(paths.map((at) => at.map((step) => (typeof step === 'number' ? EVERY_ITEM : step))));
  return { build: [build], version: [version], fixture: [fixture], field: [field], outcome: [outcome], path };
}

export function widen(into: Scope, more: Scope): void {
  for (const key of NAMED) for (const name of more[key]) if (!into[key].includes(name)) into[key].push(name);
  // Those that sort first are kept, so that it makes no difference how a replay was divided.
  if (more.path.some((path) => !into.path.includes(path)))
    into.path = [...new Set([...into.path, ...more.path])].sort().slice(0, MOST_PATHS);
}

/** The narrowest one-line waiver for a scope, ready to paste. */
export function waiverFor(scope: Scope, command: SourceName): string {
  const quote = (name: string): string =>
    /^(?!null$|true$|false$)[a-z][\w@./-]*$/i.test(name) ? name : JSON.stringify(name);
  const named = { ...scope, path: fewOf(scope.path.map((text) => parsePath(text as string) as Path)) };
  const parts = [...NAMED, 'path' as const].flatMap((key) => {
    if (named[key].length === 0 || (named[key] as unknown[]).includes(null)) return [];
    const quoted = (named[key] as string[]).map(quote);
    return [`${key}: ${quoted.length > 1 ? `[${quoted.join(', ')}]` : quoted[0]}`];
  });
  return `- { ${[...parts, ...(command === 'run' || command === 'impact' ? [] : [`only: ${command}`]), 'reason: WHY'].join(', ')} }`;
}
