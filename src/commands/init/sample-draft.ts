// Drafts what samples show with no code: the fields that they confirm, questions about the rest, and a JSON Schema for
// each version.

import { getChild, walkValues } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { isWhole } from '../../base/json/decimal.js';
import { contains, EVERY_ITEM, EVERY_KEY, formatPath, type Path } from '../../base/json/path.js';
import { parseJson, stringify } from '../../base/json/text.js';
import { isNumeric, isObject, type Json, type JsonObject, jsonType } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatList, formatNumber } from '../../base/problems/words.js';
import {
  type Column,
  DRAFT_VERSIONS,
  getOtherSide,
  isScalar,
  listColumns,
  listUnsharedColumns,
  listValues,
  mapSides,
  matchEntryByEntry,
  NEW,
  OLD,
  type OldAndNew,
  type Sample,
  SIDES,
  type SideIndex,
  toSample,
} from '../../infer/columns.js';
import { makeEmptyMigration, openChangedStrings } from '../../infer/embedded.js';
import { type ConfirmedFields, confirmFields, createMatchNamer, type NamedMatch } from '../../infer/fields.js';
import { type Matching, matchAsIs, matchSamples } from '../../infer/match.js';
import { type ColumnMatch, matchAsEnum } from '../../infer/match-units.js';
import { findEmbeddingChanges } from '../../project/fields/embedded.js';
import type { Embedded, Migration, Place } from '../../project/fields/field.js';
import { getUnitKind } from '../../project/fields/units.js';
import { declareMatch, describeColumn, describeValues, type FieldEntry, type OpenQuestion } from './answer.js';
import { renderJson } from './project-text.js';
import { chooseReadingKind, readExpectedValue } from './starter-builds.js';

const MAX_VALUES = 100_000;
const MAX_PATHS = 2000;
const MAX_LEVELS = 50;

/** `name` is the sample's, for errors. */
export function toCheckedSample(payload: Json, name: string): Sample {
  const hint = 'Cut it down to the part that changes, with a few items in each list.';
  const tooLarge = (what: string): FourcellError => new FourcellError('invalid-file', `${name} ${what}`, hint);
  let values = 0;
  for (const [location] of walkValues(payload)) {
    if (++values > MAX_VALUES) throw tooLarge(`holds more than ${formatNumber(MAX_VALUES)} values`);
    if (location.length > MAX_LEVELS) throw tooLarge(`is nested more than ${MAX_LEVELS} levels deep`);
  }
  // Parsing it again turns 1.50 into 1.5, so that the way a number is written does not affect a match.
  const sample = toSample(parseJson(stringify(payload)));
  if (sample.columns.length > MAX_PATHS) throw tooLarge(`has more than ${formatNumber(MAX_PATHS)} different paths`);
  if (sample.columns.some((column) => isScalar(column) || column.type === 'mixed')) return sample;
  throw new FourcellError('invalid-file', `${name} holds no value to read`, 'Give a payload with real values in it.');
}

/** `choices` are fields that could answer the question. The user may keep one. */
function ask(question: OpenQuestion['code'], comment: string, choices: NamedMatch[] = []): FieldEntry {
  return { question, comment, fields: choices.map(declareMatch) };
}

export interface SampleDraft {
  embedded: OldAndNew<Embedded[]>;
  /** The samples, with their embedded JSON opened. */
  payloads: OldAndNew<Json>;
  /** For each version, what the built-in adapter makes of the other version's sample. */
  converted: OldAndNew<Json>;
  fields: NamedMatch[];
  /** What each version's starter build reads. These are the fields, unless the samples have nothing in common. */
  reads: OldAndNew<NamedMatch[]>;
  questions: FieldEntry[];
}

type MatchNamer = (match: ColumnMatch) => NamedMatch;

const MAX_UNCHANGED_READS = 3;
const MAX_CHOICES = 5;

/** A few values for the starter builds to read when no change was found. Those that are never absent come first. */
function pickValuesToRead(matches: readonly ColumnMatch[]): ColumnMatch[] {
  const rank = ({ columns: [column] }: ColumnMatch): number =>
    (column.isSometimesAbsent ? 2 : 0) + (isScalar(column) ? 0 : 1);
  return matches
    .filter(({ columns: [column] }) => isScalar(column) || column.type === 'mixed')
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_UNCHANGED_READS);
}

/** If the samples have nothing in common, each build reads keys of its own, so that it must refuse the other version. */
function pickOwnValuesToRead(samples: OldAndNew<Sample>, side: SideIndex): NamedMatch[] {
  const pick = (columns: Column[]): ColumnMatch[] =>
    pickValuesToRead(columns.map((column) => matchAsIs(column, column)));
  const own = pick(listUnsharedColumns(samples[side], samples[getOtherSide(side)]));
  return (own.length > 0 ? own : pick(samples[side].columns)).map(createMatchNamer());
}

function askAboutLeftovers({ changed, unmatched }: Matching, name: MatchNamer): FieldEntry[] {
  const questions = changed.map(([old, next]): FieldEntry => {
    const now = old.pathText === next.pathText ? describeValues(next) : describeColumn(next);
    // A value that changes and is not a number is most likely a member of an enum.
    const choices = old.type === 'number' ? [] : matchAsEnum([old, next]).map(name);
    return ask('changed', `${describeColumn(old)} is now ${now}, and no unit explains it`, choices);
  });
  for (const side of SIDES) {
    const paths = unmatched[side].map(({ pathText }) => pathText);
    const message = `nothing in the ${side === OLD ? 'new' : 'old'} sample matches ${formatList(paths, 'or')}`;
    if (paths.length > 0) questions.push(ask(side === OLD ? 'only-old' : 'only-new', message));
  }
  return questions;
}

/** Asks about each change of type that no field converts. Neither schema allows the other version's type. */
function askAboutTypes(newSample: Sample, convertedOld: Json): FieldEntry[] {
  const oldByPath = new Map(listColumns(convertedOld).map((column) => [column.pathText, column]));
  const describeTypes = (column: Column): string =>
    formatList([...new Set(listValues(column).map(jsonType))].sort(), 'or');
  return newSample.columns.flatMap((next): FieldEntry[] => {
    const old = oldByPath.get(next.pathText);
    if (!old || old.type === 'null' || next.type === 'null') return [];
    const before = describeTypes(old);
    const after = describeTypes(next);
    if (before !== after) {
      const message = `${next.pathText} changes from ${before} to ${after}, and run fails until a field or an adapter converts it`;
      return [ask('changed', message)];
    }
    if (
      !matchEntryByEntry(old, next) ||
      matchEntryByEntry(old, next, (a, b) => jsonType(a.value) === jsonType(b.value))
    )
      return [];
    const message = `${next.pathText} changes type in some items, which run cannot see: both schemas allow ${after}`;
    return [ask('changed', message)];
  });
}

/** Asks which of several matches of one old column is right. All the choices get the same name. */
function askWhichMatch(matches: readonly ColumnMatch[], name: MatchNamer): FieldEntry {
  const first = name(matches[0] as ColumnMatch);
  const targets = [...new Set(matches.map(({ columns }) => describeColumn(columns[NEW])))];
  const doubt = first.note ? `if ${first.note}` : 'but the values cannot tell';
  const message = `${describeColumn(first.columns[OLD])} may have become ${formatList(targets, 'or', MAX_CHOICES)}, ${doubt}`;
  const choices = matches.map((match) => ({ ...match, name: first.name, optional: first.optional }));
  return ask('ambiguous', message, choices.slice(0, MAX_CHOICES));
}

/** Keeps the guesses that the built-in adapter confirms, and that both starter builds would read alike. */
function confirmGuesses(
  guesses: readonly NamedMatch[],
  payloads: OldAndNew<Json>,
  migration: Migration,
): ConfirmedFields {
  const confirmed = confirmFields(guesses, payloads, migration);
  const isReadAlike = (field: NamedMatch): boolean => {
    const readings = SIDES.flatMap((side) =>
      [payloads[side], confirmed.converted[side]].map((payload) => readExpectedValue(field, side, payload)),
    );
    return readings.every((reading) => equal(reading, readings[0]));
  };
  const misread = confirmed.fields.filter((field) => !isReadAlike(field));
  if (misread.length === 0) return confirmed;
  const rest = confirmGuesses(confirmed.fields.filter(isReadAlike), payloads, migration);
  const reasons = misread.map((field) => [field, 'converting one sample does not give the other'] as const);
  return { ...rest, failed: new Map([...confirmed.failed, ...reasons, ...rest.failed]) };
}

/** `names` are those of the samples, for errors. */
export function draftFromSamples(given: OldAndNew<Json>, names: OldAndNew<string>): SampleDraft {
  const { embedded, payloads } = openChangedStrings(
    mapSides((side) => toCheckedSample(given[side], names[side]).payload),
  );
  const samples = mapSides((side) => toCheckedSample(payloads[side], names[side]));
  const migration = makeEmptyMigration(embedded);
  const matching = matchSamples(samples);
  // If JSON only changed its encoding, as from base64 to plain, a few of the values inside it test that.
  const reencoded = findEmbeddingChanges(migration, ...DRAFT_VERSIONS).flatMap(({ path, before, after }) => {
    const inside = matching.unchanged.filter(({ places }) => contains(path, places[OLD].path));
    const note = `${formatPath(path)} was ${before}, and is now ${after}`;
    return pickValuesToRead(inside).map((match) => ({ ...match, note }));
  });
  const name = createMatchNamer();
  const byOldPath = new Map([...matching.certain, ...reencoded].map((match) => [match.columns[OLD].pathText, match]));
  const changes = confirmGuesses([...byOldPath.values()].map(name), payloads, migration);
  const { fields, converted } =
    changes.fields.length > 0
      ? changes
      : confirmGuesses(pickValuesToRead(matching.unchanged).map(name), payloads, migration);

  const questions = matching.doubtful.map((matches) => askWhichMatch(matches, name));
  for (const [{ columns }, reason] of changes.failed) {
    const message = `${describeColumn(columns[OLD])} looks like ${describeColumn(columns[NEW])}, but ${reason}`;
    questions.push(ask('unconfirmed', message));
  }
  questions.push(...askAboutLeftovers(matching, name));
  if (fields.length > 0) {
    questions.push(...askAboutTypes(samples[NEW], converted[NEW]));
    return { embedded, payloads, converted, fields, reads: [fields, fields], questions };
  }
  const message =
    "the samples share no value for certain, so the builds only refuse each other's version. Give the same record in both";
  questions.unshift(ask('nothing-shared', message));
  const reads = mapSides((side) => pickOwnValuesToRead(samples, side));
  return { embedded, payloads, converted: payloads, fields, reads, questions };
}

interface SchemaDraftOptions {
  fields: readonly NamedMatch[];
  side: SideIndex;
  /** Whether the schema forbids keys that no sample has. */
  isClosed?: boolean;
}

function listTypes(values: readonly Json[]): string[] {
  // A producer that prints 1.0 may also print 1.5.
  const areWhole = values.filter(isNumeric).every((value) => isWhole(value) && !stringify(value).includes('.'));
  return [...new Set(values.map(jsonType))].map((type) => (type === 'number' && areWhole ? 'integer' : type));
}

/** The keywords that follow from a field at this path, such as `format: date-time` for a timestamp. */
function getFieldKeywords(path: Path, values: readonly Json[], { fields, side }: SchemaDraftOptions): JsonObject {
  const isHere = (other: Path | undefined): boolean => other?.length === path.length && contains(other, path);
  const field = fields.findLast(({ places }) => isHere(places[side].path) || isHere(places[side].currencyPath));
  if (!field) return {};
  const { currencyPath, values: members, unit, asString }: Place = field.places[side];
  const hasNull = values.includes(null);
  const isId = chooseReadingKind(field) === 'id';
  if (isHere(currencyPath)) return { enum: [...new Set(values)] };
  if (members) return { enum: [...Object.values(members), ...(hasNull ? [null] : [])] };
  if (unit === 'rfc3339') return { format: 'date-time' };
  if (asString) {
    const isUsuallyWhole = isId || unit === 'minor' || getUnitKind(unit) === 'instant';
    const hasFraction = !isUsuallyWhole || values.some((value) => String(value).includes('.'));
    return { pattern: `^-?(0|[1-9][0-9]${isId ? '{0,19}' : '*'})${hasFraction ? '(\\.[0-9]+)?' : ''}$` };
  }
  if (isId) return { exclusiveMinimum: -1e20, exclusiveMaximum: 1e20 };
  // A price may be 99.95, even if the sample has 100.
  return ['major', 'fraction', 'percent'].includes(unit ?? '') ? { type: hasNull ? ['number', 'null'] : 'number' } : {};
}

/** Whether all the fields at or under a path are optional. The adapter leaves the key out if they are all absent. */
function holdsOnlyOptionalFields(path: Path, { fields, side }: SchemaDraftOptions): boolean {
  const inside = fields.filter(({ places }) => contains(path, places[side].path));
  return inside.length > 0 && inside.every(({ optional }) => optional);
}

const listItems = (values: Json[]): Json[] => values.filter((value) => Array.isArray(value)).flat();
const listMapValues = (values: Json[]): Json[] => values.filter(isObject).flatMap((map) => Object.values(map));
const listValuesAt = (values: Json[], key: string): Json[] =>
  values.map((value) => getChild(value, key)).filter((child) => child !== undefined);

/** `converted` is what the adapter puts at this path. It can loosen the schema, but adds no key or type to it. */
function draftSchema(path: Path, sampled: Json[], converted: Json[], options: SchemaDraftOptions): JsonObject {
  const sampledTypes = new Set(sampled.filter((value) => value !== null).map(jsonType));
  const fitting = converted.filter(
    (value) => value === null || sampledTypes.size === 0 || sampledTypes.has(jsonType(value)),
  );
  const values = [...sampled, ...fitting];
  const types = listTypes(values);
  // A key that is always null has some other type too, which the samples do not show.
  if (types.every((type) => type === 'null')) return {};
  const schema: JsonObject = { type: types.length === 1 ? (types[0] as string) : types };
  const draftChild = (step: Path[number], pick: (parents: Json[]) => Json[]): JsonObject =>
    draftSchema([...path, step], pick(sampled), pick(fitting), options);

  if (listItems(sampled).length > 0) schema.items = draftChild(EVERY_ITEM, listItems);
  const fieldPaths = options.fields.map(({ places }) => places[options.side].path);
  const isMap = fieldPaths.some((fieldPath) => fieldPath[path.length] === EVERY_KEY && contains(path, fieldPath));
  if (isMap) return { ...schema, additionalProperties: draftChild(EVERY_KEY, listMapValues) };

  const keys = [...new Set(sampled.filter(isObject).flatMap((object) => Object.keys(object)))];
  const objects = values.filter(isObject);
  const required = keys.filter(
    (key) => objects.every((object) => Object.hasOwn(object, key)) && !holdsOnlyOptionalFields([...path, key], options),
  );
  const properties = keys.map((key) => [key, draftChild(key, (parents) => listValuesAt(parents, key))]);
  if (required.length > 0) schema.required = required;
  if (keys.length > 0) schema.properties = Object.fromEntries(properties);
  if (options.isClosed && objects.length > 0) schema.additionalProperties = false;
  return { ...schema, ...getFieldKeywords(path, values, options) };
}

/**
 * A schema that accepts a version's samples, and what the built-in adapter makes of the other version's. The schema is
 * for the user to keep and edit, so it states types and required keys, and no bounds. (`schema/generate/infer.ts` makes
 * much narrower schemas, which are only for generating values like the samples'.)
 */
export function renderSchema(samples: Json[], converted: Json[], options: SchemaDraftOptions): string {
  return renderJson({
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    $comment:
      'Drafted from samples. Review the types and what is required, and add the bounds and enum values you know.',
    ...draftSchema([], samples, converted, options),
  });
}
