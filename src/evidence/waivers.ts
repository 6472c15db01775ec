import type { Path } from '../json/path.js';
import { contains, EVERY_ITEM, EVERY_KEY, formatPath, isWildcard, parsePath } from '../json/path.js';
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
const MOST_SCENARIOS = 5;
/** So many items of one list that differ alike stand for all of them. */
const ITEMS_FOR_ALL = 3;

/** What a waiver for several failing checks would have to select. */
export type Scope = Record<(typeof NAMED)[number] | 'scenario' | 'path', (string | null)[]>;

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

const selects = (listed: readonly string[] | undefined, name: string | null): boolean =>
  listed === undefined || (name !== null && listed.includes(name));

/** `$` is the reading as one value, and not all that is in it: that would be a waiver for every later fault too. */
const names = (outer: Path, path: Path): boolean => (outer.length === 0 ? path.length === 0 : contains(outer, path));

/**
 * The places, in the matrix file's list, of the waivers that select a failing check. Those that name paths select it
 * only if together they hold every difference, so that none can hide another fault beside its own.
 */
export function selecting(waivers: readonly Waiver[], command: SourceName, subject: Subject): number[] {
  const { paths, scenario } = subject;
  const holds = (waiver: Waiver, path: Path): boolean => waiver.path?.some((outer) => names(outer, path)) === true;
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
    inForce.some((waiver) => waiver.path?.some((outer) => names(outer, path)));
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
    if (matches === 0 && waiver.namesBuildLeftOut) return [];
    if (matches === 0 && judgedBy(waiver) !== command) return [];
    const status = matches === 0 ? 'stale' : hasExpired(waiver, now) ? 'expired' : 'applied';
    return [{ line: position.line, build, fixture, reason, until, status, matches }];
  });
}

/** Paths as text, as exact as they can be while they are few. Past that, what varies among them must be data. */
function fewOf(paths: readonly Path[]): string[] {
  const general = (path: Path): string =>
    formatPath(path.map((step) => (typeof step === 'number' ? EVERY_ITEM : step)));
  const items = new Map<string, Set<string>>();
  for (const path of paths) {
    const alike = items.get(general(path)) ?? new Set<string>();
    items.set(general(path), alike.size < ITEMS_FOR_ALL ? alike.add(formatPath(path)) : alike);
  }
  let texts = [...items].flatMap(([all, some]) => (some.size >= ITEMS_FOR_ALL || some.has(all) ? all : [...some]));
  for (
    let kept = paths.reduce((most, { length }) => Math.max(most, length), 0) - 1;
    texts.length > MOST_PATHS && kept >= 0;
    kept--
  ) {
    const starred = texts.map((text) =>
      formatPath(
        (parsePath(text) as Path).map((step, i) => (i >= kept && typeof step === 'string' ? EVERY_KEY : step)),
      ),
    );
    texts = [...new Set(starred)];
  }
  return texts.sort();
}

const parsed = (texts: readonly (string | null)[]): Path[] => texts.map((text) => parsePath(text as string) as Path);

export function scopeOf({ build, version, fixture, field, outcome, paths, scenario }: Subject): Scope {
  const path = paths.length === 1 ? [formatPath(paths[0] as Path)] : fewOf(paths);
  const named = { build: [build], version: [version], fixture: [fixture], field: [field], outcome: [outcome] };
  return { ...named, scenario: [scenario], path };
}

export function widen(into: Scope, more: Scope): void {
  for (const key of NAMED) for (const name of more[key]) if (!into[key].includes(name)) into[key].push(name);
  const scenarios = [...new Set([...into.scenario, ...more.scenario])];
  into.scenario = scenarios.length > MOST_SCENARIOS ? [null] : scenarios;
  const held =
    more.path.every((path) => into.path.includes(path)) ||
    parsed(more.path).every((path) =>
      parsed(into.path).some(
        (outer) =>
          outer.length === path.length &&
          outer.some(isWildcard) &&
          contains(outer, path) &&
          !path.some((step, i) => isWildcard(step) && !isWildcard(outer[i])),
      ),
    );
  if (!held) into.path = fewOf(parsed([...into.path, ...more.path]));
}

/** The narrowest one-line waiver for a scope, ready to paste. */
export function waiverFor(scope: Scope, command: SourceName): string {
  const quote = (name: string): string =>
    /^(?!null$|true$|false$)[a-z][\w@./-]*$/i.test(name) ? name : JSON.stringify(name);
  const parts = ([...NAMED, 'scenario', 'path'] as const).flatMap((key) => {
    // Unless a scenario's own payload fails, `fuzz` meets the fault too, and its checks have no scenario.
    if (key === 'scenario' && !scope.fixture.includes('base')) return [];
    if (scope[key].length === 0 || (scope[key] as unknown[]).includes(null)) return [];
    const quoted = (scope[key] as string[]).map(quote);
    return [`${key}: ${quoted.length > 1 ? `[${quoted.join(', ')}]` : quoted[0]}`];
  });
  return `- { ${[...parts, ...(command === 'run' || command === 'impact' ? [] : [`only: ${command}`]), 'reason: WHY'].join(', ')} }`;
}
