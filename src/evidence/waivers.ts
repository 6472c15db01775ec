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
}

const PRINTED = ['build', 'version', 'fixture', 'field'] as const;

/** What a waiver for several failing checks would have to select. */
export type Scope = Record<(typeof PRINTED)[number] | 'outcome', (string | null)[]>;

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

/** The places, in the matrix file's list, of the waivers that select a failing check. */
export function selecting(waivers: readonly Waiver[], command: SourceName, subject: Subject): number[] {
  return waivers.flatMap((waiver, index) => {
    const applies = (waiver.only ?? command) === command && selects(waiver.scenario, subject.scenario);
    return applies && PRINTED.every((key) => selects(waiver[key], subject[key])) ? [index] : [];
  });
}

/** A bare date is the last day on which it applies. */
function hasExpired({ until }: Waiver, now: number): boolean {
  return until !== undefined && now > (parseTime(until) as number) + (until.length === 10 ? DAY_MS - 1 : 0);
}

/** Whether the waivers that select a check still cover it. */
export function covers(waivers: readonly Waiver[], selected: readonly number[], now: number): boolean {
  return selected.some((index) => !hasExpired(waivers[index] as Waiver, now));
}

/** The one command that runs every check that a waiver names, and so can tell that it is stale. */
function judgedBy({ only, fixture }: Waiver): SourceName | undefined {
  const generated = fixture.filter((kind) => kind === 'valid' || kind === 'retyped');
  return only ?? (generated.length === 0 ? 'run' : generated.length === fixture.length ? 'fuzz' : undefined);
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

export function scopeOf({ build, version, fixture, field, outcome }: Subject): Scope {
  return { build: [build], version: [version], fixture: [fixture], field: [field], outcome: [outcome] };
}

export function widen(into: Scope, more: Scope): void {
  for (const key of [...PRINTED, 'outcome'] as const)
    for (const name of more[key]) if (!into[key].includes(name)) into[key].push(name);
}

/** The narrowest one-line waiver for a scope, ready to paste. */
export function waiverFor(scope: Scope, command: SourceName): string {
  const quote = (name: string): string =>
    /^(?!null$|true$|false$)[a-z][\w@./-]*$/i.test(name) ? name : JSON.stringify(name);
  const parts = PRINTED.flatMap((key) => {
    if (scope[key].includes(null)) return [];
    const quoted = (scope[key] as string[]).map(quote);
    return [`${key}: ${quoted.length > 1 ? `[${quoted.join(', ')}]` : quoted[0]}`];
  });
  return `- { ${[...parts, ...(command === 'run' ? [] : [`only: ${command}`]), 'reason: WHY'].join(', ')} }`;
}
