import type { Place } from '../fields/field.js';
import { kindOf } from '../fields/units.js';
import type { Age } from '../infer/both.js';
import type { NamedPair } from '../infer/fields.js';
import { childOf } from '../json/access.js';
import { isWhole } from '../json/decimal.js';
import { contains, EVERY_ITEM, EVERY_KEY, type Path } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { isNumeric, isObject, type Json, type JsonObject, put, typeOf } from '../json/value.js';
import { readingKindOf } from './reading.js';

function typesOf(values: readonly Json[]): string[] {
  // What prints 1.0 may print 1.5.
  const whole = values.filter(isNumeric).every((value) => isWhole(value) && !stringify(value).includes('.'));
  return [...new Set(values.map(typeOf))].map((type) => (type === 'number' && whole ? 'integer' : type));
}

/** What a field's form adds to the type of its values. */
function formOf(field: NamedPair, place: Place, values: readonly Json[]): JsonObject {
  const isId = readingKindOf(field) === 'id';
  const whole = isId || place.unit === 'minor' || kindOf(place.unit) === 'instant';
  const fractional = !whole || values.some((value) => String(value).includes('.'));
  const orNull = (type: string): Json => (values.includes(null) ? [type, 'null'] : type);
  if (place.values) return { enum: [...Object.values(place.values), ...(values.includes(null) ? [null] : [])] };
  if (place.unit === 'rfc3339') return { format: 'date-time' };
  if (place.asString)
    return { pattern: `^-?(0|[1-9][0-9]${isId ? '{0,19}' : '*'})${fractional ? '(\\.[0-9]+)?' : ''}$` };
  if (isId) return { exclusiveMinimum: -1e20, exclusiveMaximum: 1e20 };
  // A price of 100 says nothing against one of 99.95.
  return ['major', 'fraction', 'percent'].includes(place.unit ?? '') ? { type: orNull('number') } : {};
}

/** What the fields say of the values at a path. */
function rulesAt(path: Path, values: readonly Json[], fields: readonly NamedPair[], age: Age): JsonObject {
  const isHere = (other: Path | undefined): boolean => other?.length === path.length && contains(other, path);
  const field = fields.findLast(({ places }) => isHere(places[age].path) || isHere(places[age].currencyPath));
  if (!field) return {};
  const place = field.places[age];
  return isHere(place.currencyPath) ? { enum: [...new Set(values)] } : formOf(field, place, values);
}

/** Whether the fields at or under a path are all optional. The adapter makes no object for an absent one. */
function mayLack(path: Path, fields: readonly NamedPair[], age: Age): boolean {
  const inside = fields.filter(({ places }) => contains(path, places[age].path));
  return inside.length > 0 && inside.every(({ optional }) => optional);
}

/** What a schema is drafted from, beside the samples. */
interface SchemaBasis {
  fields: readonly NamedPair[];
  age: Age;
  /** Whether it forbids keys that no sample has. */
  closed?: boolean;
}

/** `delivered` is what the adapter brings to this place. It can loosen the schema, but adds no key or type to it. */
function schemaAt(path: Path, given: Json[], delivered: Json[], basis: SchemaBasis): JsonObject {
  const { fields, age, closed } = basis;
  const shown = new Set(given.filter((value) => value !== null).map(typeOf));
  const arrived = delivered.filter((value) => value === null || shown.size === 0 || shown.has(typeOf(value)));
  const values = [...given, ...arrived];
  const types = typesOf(values);
  // A key that was only ever null has some other type too, which the samples do not show.
  if (types.every((type) => type === 'null')) return {};
  const schema: JsonObject = { type: types.length === 1 ? (types[0] as string) : types };
  const itemsOf = (all: Json[]): Json[] => all.filter((value) => Array.isArray(value)).flat();
  if (itemsOf(given).length > 0)
    schema.items = schemaAt([...path, EVERY_ITEM], itemsOf(given), itemsOf(arrived), basis);
  const isMap = fields.some(
    ({ places: { [age]: place } }) => place.path[path.length] === EVERY_KEY && contains(path, place.path),
  );
  const entriesOf = (all: Json[]): Json[] => all.filter(isObject).flatMap((map) => Object.values(map));
  if (isMap)
    return {
      ...schema,
      additionalProperties: schemaAt([...path, EVERY_KEY], entriesOf(given), entriesOf(arrived), basis),
    };
  const keys = [...new Set(given.filter(isObject).flatMap((object) => Object.keys(object)))];
  const under = (all: Json[], key: string): Json[] =>
    all.map((one) => childOf(one, key)).filter((v) => v !== undefined);
  const objects = values.filter(isObject).length;
  const required = keys.filter((key) => under(values, key).length === objects && !mayLack([...path, key], fields, age));
  if (required.length > 0) schema.required = required;
  const properties: JsonObject = {};
  for (const key of keys) put(properties, key, schemaAt([...path, key], under(given, key), under(arrived, key), basis));
  if (keys.length > 0) schema.properties = properties;
  if (closed && objects > 0) schema.additionalProperties = false;
  return { ...schema, ...rulesAt(path, values, fields, age) };
}

/** A schema that accepts a version's samples, and what the built-in adapter makes of the other version's. */
export function schemaText(samples: Json[], converted: Json[], basis: SchemaBasis): string {
  const schema = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    $comment:
      'Drafted from samples. Review the types and what is required, and add the bounds and enum values you know.',
    ...schemaAt([], samples, converted, basis),
  };
  return `${stringify(schema, 2)}\n`;
}
