// Drafts a JSON Schema from samples, for the user to keep and edit. It states types and required keys, and no bounds.
// (`generate/infer.ts` makes much narrower schemas, which are only for generating values like the samples'.)

import type { Place } from '../fields/field.js';
import { getUnitKind } from '../fields/units.js';
import type { SideIndex } from '../infer/both.js';
import type { NamedMatch } from '../infer/fields.js';
import { getChild } from '../json/access.js';
import { isWhole } from '../json/decimal.js';
import { contains, EVERY_ITEM, EVERY_KEY, type Path } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { isNumeric, isObject, type Json, type JsonObject, jsonType } from '../json/value.js';
import { renderJson } from './project-files.js';
import { chooseReadingKind } from './reading.js';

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

/** A schema that accepts a version's samples, and what the built-in adapter makes of the other version's. */
export function renderSchema(samples: Json[], converted: Json[], options: SchemaDraftOptions): string {
  return renderJson({
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    $comment:
      'Drafted from samples. Review the types and what is required, and add the bounds and enum values you know.',
    ...draftSchema([], samples, converted, options),
  });
}
