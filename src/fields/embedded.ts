// Inside Fourcell a payload is opened: JSON that a version keeps in a string is inline. Users see it closed.

import { childOf, matches, withEach } from '../json/access.js';
import { bind, contains, formatPath, overlaps, type Path } from '../json/path.js';
import { show, stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { Issue } from '../schema/issues.js';
import { schemasAt } from '../schema/lookup.js';
import { TEXT_FORMS } from './embedded-text.js';
import { type Embedded, type Migration, pathsIn, previousOf, schemaOf, wildcardsIn } from './field.js';

/** What could not be opened is kept under this key, so that it is told from what could, and is sent as it came. */
export const UNOPENED = '\u0000unopened';

const declaredIn = ({ versions }: Migration, version: string | undefined): Embedded[] =>
  versions.find(({ name }) => name === version)?.embedded ?? [];

/** Whether a version says nothing of what is at a path. */
function isVacant(migration: Migration, version: string, path: Path): boolean {
  const schema = schemaOf(migration, version);
  const taken = [...pathsIn(migration, version), ...declaredIn(migration, version).map((own) => own.path)];
  return !taken.some((other) => overlaps(other, path)) && !(schema && schemasAt(schema, path, 'possible').length > 0);
}

/** Whether an older version's path could be read in a newer payload: each string on the way must be such there too. */
export function canStandBeside(migration: Migration, version: string, older: string, path: Path): boolean {
  const around = (name: string): Embedded[] =>
    declaredIn(migration, name).filter((string) => contains(string.path, path));
  const has = (name: string, { path: at, as }: Embedded): boolean =>
    around(name).some((string) => string.as === as && string.path.length === at.length);
  return (
    around(version).every((string) => has(older, string)) &&
    around(older).every((string) => has(version, string) || isVacant(migration, version, string.path))
  );
}

/** The strings that two versions keep in different ways, each with both in words. */
export function reembedded(
  migration: Migration,
  from: string,
  to: string,
): { path: Path; before: string; after: string }[] {
  const [olds, news] = [from, to].map((version) => stringsOf(migration, version)?.all ?? []) as [
    Embedded[],
    Embedded[],
  ];
  const paths = new Map([...olds, ...news].map(({ path }) => [formatPath(path), path]));
  const formIn = (strings: Embedded[], name: string): string => {
    const as = strings.find(({ path }) => formatPath(path) === name)?.as;
    return as ? `a string of ${TEXT_FORMS[as].noun}` : 'a plain value';
  };
  return [...paths]
    .map(([name, path]) => ({ path, before: formIn(olds, name), after: formIn(news, name) }))
    .filter(({ before, after }) => before !== after);
}

interface Strings {
  /** Outermost first. */
  all: Embedded[];
  /** Those of the previous version that hold its old spellings. A payload may as well have any other text there. */
  inherited: Embedded[];
  /** The closed form of payloads that were opened here. */
  origins: WeakMap<object, Json>;
  /** The samples of each string, by the JSON that they hold. */
  samples: Map<Embedded, Map<string, string>>;
}

const known = new WeakMap<Migration, Map<string, Strings | null>>();

function findStrings(migration: Migration, version: string): Strings | null {
  const older = previousOf(migration, version);
  const inherited = declaredIn(migration, older).filter(
    ({ path }) =>
      isVacant(migration, version, path) && pathsIn(migration, older as string).some((old) => contains(path, old)),
  );
  const all = [...declaredIn(migration, version), ...inherited].sort((a, b) => a.path.length - b.path.length);
  return all.length === 0 ? null : { all, inherited, origins: new WeakMap(), samples: new Map() };
}

function stringsOf(migration: Migration, version: string): Strings | null {
  if (!known.has(migration)) known.set(migration, new Map());
  const byVersion = known.get(migration) as Map<string, Strings | null>;
  if (!byVersion.has(version)) byVersion.set(version, findStrings(migration, version));
  return byVersion.get(version) ?? null;
}

export function hasEmbedded(migration: Migration, version: string): boolean {
  return stringsOf(migration, version) !== null;
}

/** A payload with its embedded JSON inline. A `sample` is a scenario's, whose strings show how to write others. */
export function opened(migration: Migration, version: string, payload: Json, sample: boolean = false): Json {
  const strings = stringsOf(migration, version);
  if (!strings) return payload;
  const open = (outer: Json, string: Embedded): Json =>
    withEach(outer, string.path, (text) => {
      if (typeof text !== 'string') return text === null ? null : { [UNOPENED]: text };
      const value = TEXT_FORMS[string.as].read(text, sample) ?? undefined;
      if (strings.inherited.includes(string)) return typeof value === 'object' ? value : text;
      if (value === undefined) return { [UNOPENED]: text };
      if (sample) string.samples = [...new Set([...(string.samples ?? []), text])];
      return value;
    });
  const result = strings.all.reduce(open, payload);
  if (result !== payload && typeof result === 'object' && result !== null) strings.origins.set(result, payload);
  return result;
}

function textOf({ samples }: Strings, string: Embedded, value: Json): string {
  const { read, write } = TEXT_FORMS[string.as];
  const written = string.samples ?? [];
  if (!samples.has(string))
    samples.set(string, new Map(written.toReversed().map((text) => [stringify(read(text, true)), text])));
  return samples.get(string)?.get(stringify(value)) ?? write(value, written.slice(0, 20));
}

/** An opened payload as builds, code adapters and people get it. */
export function closed(migration: Migration, version: string, payload: Json): Json {
  const strings = stringsOf(migration, version);
  if (!strings) return payload;
  const close = (outer: Json, string: Embedded): Json =>
    withEach(outer, string.path, (value) => {
      if (value === null || (typeof value !== 'object' && strings.inherited.includes(string))) return value;
      return childOf(value, UNOPENED) ?? textOf(strings, string, value);
    });
  return strings.origins.get(payload as object) ?? strings.all.reduceRight(close, payload);
}

const NONE: readonly Issue[] = [];

/** The places in an opened payload that did not hold what its version declares. */
export function embeddedIssues(migration: Migration, version: string, payload: Json): readonly Issue[] {
  if (!stringsOf(migration, version)) return NONE;
  return declaredIn(migration, version).flatMap(({ path, as }) =>
    matches(payload, path).flatMap(({ keys, value }): Issue[] => {
      if (value === undefined || value === null || keys.length < wildcardsIn(path)) return [];
      const found = childOf(value, UNOPENED) ?? (as === 'lines' && !Array.isArray(value) ? value : undefined);
      if (found === undefined) return [];
      const location = bind(path, keys);
      const message = `${formatPath(location)}: expected a string that holds ${TEXT_FORMS[as].noun}, got ${show(found)}`;
      return [{ code: 'wrong-type', keyword: 'contentMediaType', location, message }];
    }),
  );
}
