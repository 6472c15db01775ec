// Supports `embedded`, for JSON that a version keeps inside a string: as plain JSON, as base64, or as JSON Lines. To
// "open" a payload is to parse those strings, so that paths can lead into them. Fourcell works on opened payloads, and
// "closes" them again for users and their code.

import { memoize } from '../../base/collections.js';
import { tryDecode } from '../../base/files/read.js';
import { findMatches, getChild, mapMatches } from '../../base/json/access.js';
import { contains, fillWildcards, formatPath, overlaps, type Path } from '../../base/json/path.js';
import { show, stringify, tryParseJson } from '../../base/json/text.js';
import { isObject, type Json, type JsonObject } from '../../base/json/value.js';
import type { Issue } from '../../schema/issues.js';
import { findSchemasAt } from '../../schema/lookup.js';
import {
  countWildcards,
  type Embedded,
  getVersionSchema,
  listVersionPaths,
  type Migration,
  previousVersion,
} from './field.js';

export interface TextForm {
  /** Its name in a message. */
  noun: string;
  /** Undefined if the text is not of this form. */
  read(text: string, keepNumberText: boolean): Json | undefined;
  /** Where the form has variants, such as padded and unpadded base64, it follows the samples. */
  write(value: Json, samples: readonly string[]): string;
}

const BASE64 = /^[\w+/\r\n-]*={0,2}\s*$/;
const UTF_8 = new TextDecoder('utf-8', { fatal: true });

function fromBase64(text: string): string | undefined {
  // Node decodes both base64 and base64url, but it silently skips invalid characters.
  return BASE64.test(text) ? tryDecode(Buffer.from(text, 'base64'), UTF_8) : undefined;
}

function toBase64(text: string, samples: readonly string[]): string {
  const anySampleHas = (pattern: RegExp): boolean => samples.some((sample) => pattern.test(sample));
  const isUnpadded = samples.some((sample) => sample.replace(/\s/g, '').length % 4 !== 0);
  const isForUrls = anySampleHas(/[-_]/) || (isUnpadded && !anySampleHas(/[+/]/));
  const standard = Buffer.from(text).toString('base64');
  const encoded = isForUrls ? standard.replaceAll('+', '-').replaceAll('/', '_') : standard;
  return isUnpadded || (isForUrls && !anySampleHas(/=/)) ? encoded.replaceAll('=', '') : encoded;
}

export const TEXT_FORMS: Readonly<Record<Embedded['as'], TextForm>> = {
  json: { noun: 'JSON', read: tryParseJson, write: (value) => stringify(value) },
  base64: {
    noun: 'base64 of JSON',
    read: (text, keepNumberText) => tryParseJson(fromBase64(text) ?? '', keepNumberText),
    write: (value, samples) => toBase64(stringify(value), samples),
  },
  lines: {
    noun: 'JSON Lines',
    read(text, keepNumberText) {
      const items = text.split('\n').flatMap((line) => (line.trim() ? [tryParseJson(line, keepNumberText)] : []));
      return items.includes(undefined) ? undefined : (items as Json[]);
    },
    write(value, samples) {
      const items = Array.isArray(value) ? value : [value];
      const lines = items.map((item) => `${stringify(item)}\n`).join('');
      return samples.some((sample) => /[^\n]$/.test(sample)) ? lines.slice(0, -1) : lines;
    },
  },
};

export const EMBEDDED_FORMS = Object.keys(TEXT_FORMS) as Embedded['as'][];

/** The objects that a string holds in this form, alone or in a list. None if the value is not such a string. */
export function readEmbeddedObjects(as: Embedded['as'], value: Json): JsonObject[] {
  return typeof value === 'string' ? [TEXT_FORMS[as].read(value, false) ?? null].flat().filter(isObject) : [];
}

/** A value that could not be opened is wrapped in an object with this key. Closing sends it on unchanged. */
export const UNOPENED = '\u0000unopened';

const listDeclared = ({ versions }: Migration, version: string | undefined): Embedded[] =>
  versions.find(({ name }) => name === version)?.embedded ?? [];

/** Whether a version has no field, no embedded string and no schema at a path. */
function isUnused(migration: Migration, version: string, path: Path): boolean {
  const schema = getVersionSchema(migration, version);
  const taken = [...listVersionPaths(migration, version), ...listDeclared(migration, version).map((own) => own.path)];
  return (
    !taken.some((other) => overlaps(other, path)) && !(schema && findSchemasAt(schema, path, 'possible').length > 0)
  );
}

/** Whether an older path can exist in a newer payload: both must have the same embedded strings around it. */
export function embeddingsAgree(migration: Migration, version: string, older: string, path: Path): boolean {
  const enclosing = (name: string): Embedded[] =>
    listDeclared(migration, name).filter((string) => contains(string.path, path));
  const has = (name: string, { path: at, as }: Embedded): boolean =>
    enclosing(name).some((string) => string.as === as && string.path.length === at.length);
  return (
    enclosing(version).every((string) => has(older, string)) &&
    enclosing(older).every((string) => has(version, string) || isUnused(migration, version, string.path))
  );
}

/** The paths that two versions embed in different ways, with a description of each way for a report. */
export function findEmbeddingChanges(
  migration: Migration,
  from: string,
  to: string,
): { path: Path; before: string; after: string }[] {
  const olds = getEmbeddedStrings(migration, from)?.all ?? [];
  const news = getEmbeddedStrings(migration, to)?.all ?? [];
  const paths = new Map([...olds, ...news].map(({ path }) => [formatPath(path), path]));
  const describeForm = (strings: Embedded[], name: string): string => {
    const as = strings.find(({ path }) => formatPath(path) === name)?.as;
    return as ? `a string of ${TEXT_FORMS[as].noun}` : 'a plain value';
  };
  return [...paths]
    .map(([name, path]) => ({ path, before: describeForm(olds, name), after: describeForm(news, name) }))
    .filter(({ before, after }) => before !== after);
}

interface EmbeddedStrings {
  /** Outermost first. */
  all: Embedded[];
  /** The previous version's strings that may hold legacy keys. A payload may have any other text there instead. */
  inherited: Embedded[];
  /** The original of each payload that was opened here. */
  origins: WeakMap<object, Json>;
  /** For each embedded string: the text of its samples, by the JSON that they hold. */
  samples: Map<Embedded, Map<string, string>>;
}

function findEmbeddedStrings(migration: Migration, version: string): EmbeddedStrings | null {
  const older = previousVersion(migration, version);
  const inherited = listDeclared(migration, older).filter(
    ({ path }) =>
      isUnused(migration, version, path) &&
      listVersionPaths(migration, older as string).some((old) => contains(path, old)),
  );
  const all = [...listDeclared(migration, version), ...inherited].sort((a, b) => a.path.length - b.path.length);
  return all.length === 0 ? null : { all, inherited, origins: new WeakMap(), samples: new Map() };
}

const stringsByMigration = memoize((migration: Migration) =>
  memoize((version: string) => findEmbeddedStrings(migration, version), new Map()),
);

function getEmbeddedStrings(migration: Migration, version: string): EmbeddedStrings | null {
  return stringsByMigration(migration)(version);
}

export function hasEmbedded(migration: Migration, version: string): boolean {
  return getEmbeddedStrings(migration, version) !== null;
}

/** Parses a payload's embedded strings. With `isSample`, later strings are written in the style of these. */
export function openEmbedded(migration: Migration, version: string, payload: Json, isSample: boolean = false): Json {
  const strings = getEmbeddedStrings(migration, version);
  if (!strings) return payload;
  const open = (outer: Json, string: Embedded): Json =>
    mapMatches(outer, string.path, (text) => {
      if (typeof text !== 'string') return text === null ? null : { [UNOPENED]: text };
      const value = TEXT_FORMS[string.as].read(text, isSample) ?? undefined;
      if (strings.inherited.includes(string)) return typeof value === 'object' ? value : text;
      if (value === undefined) return { [UNOPENED]: text };
      if (isSample) string.samples = [...new Set([...(string.samples ?? []), text])];
      return value;
    });
  const result = strings.all.reduce(open, payload);
  if (result !== payload && typeof result === 'object' && result !== null) strings.origins.set(result, payload);
  return result;
}

/** Writes a value as an embedded string. If a sample holds the same JSON, its exact text is used. */
function serialise({ samples }: EmbeddedStrings, string: Embedded, value: Json): string {
  const { read, write } = TEXT_FORMS[string.as];
  const sampleTexts = string.samples ?? [];
  if (!samples.has(string))
    samples.set(string, new Map(sampleTexts.toReversed().map((text) => [stringify(read(text, true)), text])));
  return samples.get(string)?.get(stringify(value)) ?? write(value, sampleTexts.slice(0, 20));
}

/** Turns the embedded JSON of an opened payload back into strings, for builds, adapters and reports. */
export function closeEmbeddedJson(migration: Migration, version: string, payload: Json): Json {
  const strings = getEmbeddedStrings(migration, version);
  if (!strings) return payload;
  const close = (outer: Json, string: Embedded): Json =>
    mapMatches(outer, string.path, (value) => {
      if (value === null || (typeof value !== 'object' && strings.inherited.includes(string))) return value;
      return getChild(value, UNOPENED) ?? serialise(strings, string, value);
    });
  return strings.origins.get(payload as object) ?? strings.all.reduceRight(close, payload);
}

/** The places in an opened payload that did not hold the kind of string that the version declares. */
export function embeddedIssues(migration: Migration, version: string, payload: Json): readonly Issue[] {
  if (!hasEmbedded(migration, version)) return [];
  return listDeclared(migration, version).flatMap(({ path, as }) =>
    findMatches(payload, path).flatMap(({ keys, value }): Issue[] => {
      if (value === undefined || value === null || keys.length < countWildcards(path)) return [];
      const found = getChild(value, UNOPENED) ?? (as === 'lines' && !Array.isArray(value) ? value : undefined);
      if (found === undefined) return [];
      const location = fillWildcards(path, keys);
      const message = `${formatPath(location)}: expected a string that holds ${TEXT_FORMS[as].noun}, got ${show(found)}`;
      return [{ code: 'wrong-type', keyword: 'contentMediaType', location, message }];
    }),
  );
}
