// Gathers what failing checks have in common, and prints the narrowest waiver that covers them.

import { findMatches, walkValues } from '../../base/json/access.js';
import { contains, EVERY_ITEM, EVERY_KEY, formatPath, overlaps, type Path, parsePath } from '../../base/json/path.js';
import { toInlineYaml } from '../../base/json/text.js';
import { isObject, type Json } from '../../base/json/value.js';
import { compareText, matchesPattern } from '../../base/problems/words.js';
import type { SourceName } from '../../project/project.js';
import type { Vocabulary } from './vocabulary.js';
import { type CheckNames, containsAll, type Fault, formatCause, type NAME_KEYS } from './waivers.js';

const MAX_SCENARIOS = 20;
const MAX_CAUSES = 12;
/** When this many items of a list or keys of a map differ, the waiver names them all with a wildcard. */
const PATHS_FOR_A_WILDCARD = 3;

/** A path with wildcards for its indexes and map keys, and the first few exact paths that were seen for it. */
type PathGroup = [general: string, exact: string[]];

/** What a waiver for some failing checks has to name. In a list of names, null stands for any. It is plain data. */
export interface Scope extends Record<(typeof NAME_KEYS)[number], (string | null)[]> {
  causes: string[];
  paths: PathGroup[];
  /** Places that a printed path must not cover by accident: fixed keys, and the inside of a list or an object. */
  guarded: string[];
}

const toPath = (text: string): Path => parsePath(text) as Path;
const union = <T>(a: readonly T[], b: readonly T[]): T[] => [...new Set([...a, ...b])];

export const hasMapKey = ([general]: PathGroup): boolean => toPath(general).includes(EVERY_KEY);

/** `rates.CHF.steps[2]` becomes `rates.*.steps[*]`. */
export function generalisePath(path: Path, vocabulary: Vocabulary): Path {
  return path.map((step) => {
    if (typeof step === 'number') return EVERY_ITEM;
    return typeof step === 'string' && !vocabulary.isFixedKey(step) ? EVERY_KEY : step;
  });
}

/** The paths of a reading's fixed keys. */
export function listFixedPaths(reading: Json, vocabulary: Vocabulary): string[] {
  const paths = new Set<string>();
  for (const [location] of walkValues(reading)) {
    const key = location.at(-1);
    if (typeof key === 'string' && vocabulary.isFixedKey(key)) {
      paths.add(formatPath(generalisePath(location, vocabulary)));
    }
  }
  return [...paths];
}

function mergePathGroups(groups: readonly PathGroup[]): PathGroup[] {
  const merged = new Map<string, string[]>();
  for (const [general, exact] of groups) {
    const all = union(merged.get(general) ?? [], exact);
    merged.set(general, all.length >= PATHS_FOR_A_WILDCARD || all.includes(general) ? [general] : all.sort());
  }
  return [...merged].sort(([a], [b]) => compareText(a, b));
}

/** The whole words that all patterns start and end with, and `*` between them. */
function keepCommonEnds(patterns: readonly string[]): string {
  const [first = [], ...others] = patterns.map((pattern) => pattern.split(/(\P{L})/u).filter(Boolean));
  const shortest = Math.min(first.length, ...others.map(({ length }) => length));
  const isShared = (index: number): boolean => others.every((words) => words.at(index) === first.at(index));
  let head = 0;
  let tail = 0;
  while (head < shortest && isShared(head)) head++;
  while (head + tail < shortest && isShared(-1 - tail)) tail++;
  return [...first.slice(0, head), '*', ...first.slice(first.length - tail)].join('');
}

/** Drops patterns that another one matches. If too many are left, those that start alike are joined into one. */
function mergeCauses(causes: readonly string[]): string[] {
  if (causes.length === 1) return [...causes];
  const all = [...new Set(causes.map((cause) => cause.replace(/\*+/g, '*')))].sort();
  const widest = all.filter((cause) => !all.some((other) => other !== cause && matchesPattern(other, cause)));
  if (widest.length <= MAX_CAUSES) return widest;
  const firstWord = (cause: string): string | undefined => cause.split(' ')[0];
  const families = widest.map((cause) => widest.filter((other) => firstWord(other) === firstWord(cause)));
  const largest = families.reduce((a, b) => (b.length > a.length ? b : a));
  const joined = largest.length > 1 ? largest : widest;
  return mergeCauses([keepCommonEnds(joined), ...widest.filter((cause) => !joined.includes(cause))]);
}

/** The scope of one failing check. `readings` are what its paths lead into: both readings, or a change's payload. */
export function makeScope(
  check: CheckNames,
  faults: readonly Fault[],
  readings: readonly Json[],
  vocabulary: Vocabulary,
): Scope {
  const causes = new Map<string, string>();
  const paths: PathGroup[] = [];
  const guarded = new Set<string>();
  for (const fault of faults) {
    const cause = formatCause(fault);
    if (!causes.has(cause)) causes.set(cause, formatCause({ ...fault, message: vocabulary.toPattern(fault.message) }));
    if (!fault.path) continue;
    const general = check.fixture === 'change' ? fault.path : generalisePath(fault.path, vocabulary);
    // The next payload will have other data keys, and a recorded one must not end up in the matrix file.
    const hasDataKey = fault.path.some((step) => typeof step === 'string' && vocabulary.isDataKey(step));
    paths.push([formatPath(general), [formatPath(hasDataKey ? general : fault.path)]]);
    for (const { value } of readings.flatMap((reading) => findMatches(reading, fault.path as Path))) {
      if (Array.isArray(value)) guarded.add(formatPath([...general, EVERY_ITEM]));
      else if (isObject(value)) guarded.add(formatPath([...general, EVERY_KEY]));
    }
  }
  const groups = mergePathGroups(paths);
  const fixedPaths = groups.some(hasMapKey) ? readings.flatMap((reading) => listFixedPaths(reading, vocabulary)) : [];
  return {
    build: [check.build],
    version: [check.version],
    fixture: [check.fixture],
    field: [check.field],
    outcome: [check.outcome],
    scenario: [check.scenario],
    causes: mergeCauses([...causes.values()]),
    paths: groups,
    guarded: union([...guarded], fixedPaths).sort(),
  };
}

/** The scope that holds the checks of two scopes. */
export function mergeScopes(a: Scope, b: Scope): Scope {
  // In a large log, failure after failure has the same scope.
  if (JSON.stringify(a) === JSON.stringify(b)) return a;
  const scenarios = union(a.scenario, b.scenario);
  return {
    build: union(a.build, b.build),
    version: union(a.version, b.version),
    fixture: union(a.fixture, b.fixture),
    field: union(a.field, b.field),
    outcome: union(a.outcome, b.outcome),
    scenario: scenarios.length > MAX_SCENARIOS ? [null] : scenarios,
    causes: mergeCauses([...a.causes, ...b.causes]),
    paths: mergePathGroups([...a.paths, ...b.paths]),
    guarded: union(a.guarded, b.guarded).sort(),
  };
}

const listPaths = ({ paths }: Scope): string[] => paths.flatMap(([, exact]) => exact).sort();

/** Whether the waiver for one scope may also match some checks of another scope in the same cell. */
export function scopesOverlap(a: Scope, b: Scope): boolean {
  const shareKind = a.fixture.some((kind) => b.fixture.includes(kind));
  const shareField = a.field.some((field) => field === null || b.field.includes(field));
  const shareCause = a.causes.some((x) => b.causes.some((y) => matchesPattern(x, y) || matchesPattern(y, x)));
  const sharePath =
    a.paths.length === 0 || listPaths(a).some((x) => listPaths(b).some((y) => overlaps(toPath(x), toPath(y))));
  return shareKind && shareField && shareCause && sharePath;
}

/** The outermost guarded places that the printed paths would cover, though they were not seen to differ. */
function listExceptions(scope: Scope): string[] {
  const printed = listPaths(scope)
    .map(toPath)
    .filter(({ length }) => length > 0);
  const atRisk = scope.guarded
    .map(toPath)
    .filter((place) => printed.some((path) => contains(path, place) && !containsAll(place, path)))
    .filter((place) => !printed.some((path) => formatPath(path) === formatPath(place)));
  return atRisk
    .filter((place) => !atRisk.some((other) => other !== place && containsAll(other, place)))
    .map(formatPath);
}

/** The waiver for a scope, as one line to paste. `atMost` is a percentage. */
export function printWaiver(scope: Scope, command: SourceName, atMost?: number): string {
  const { build, version, fixture, field, outcome, causes } = scope;
  // `fuzz` meets most faults of `run` too, and its checks have no scenario. It has no `base` checks.
  const scenario = fixture.includes('base') ? scope.scenario : [];
  // A saved counterexample is a `valid` check of `run`. Its waiver must not cover all generated and recorded payloads.
  const isShared =
    command === 'impact' || (command === 'run' && !fixture.includes('valid') && !fixture.includes('retyped'));
  const lists: Record<string, (string | null)[]> = {
    ...{ build, version, fixture, field, outcome, scenario },
    cause: causes,
    path: listPaths(scope),
    except: listExceptions(scope),
  };
  const parts = Object.entries(lists).flatMap(([key, values]) => {
    if (values.length === 0 || values.includes(null)) return [];
    return `${key}: ${toInlineYaml(values.length > 1 ? values : (values[0] as string))}`;
  });
  if (atMost !== undefined) parts.push(`atMost: ${atMost}%`);
  if (!isShared) parts.push(`only: ${command}`);
  return `- { ${parts.join(', ')}, reason: WHY }`;
}
