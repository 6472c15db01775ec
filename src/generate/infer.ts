import { decimal, decimalPlaces, isComputable, numberFromDecimal } from '../json/decimal.js';
import { isNumeric, isObject, type Json, type JsonObject, type Numeric } from '../json/value.js';
import type { Schema, SchemaBundle, SchemaNode } from '../schema/schema.js';
import { distinct } from './rules/fingerprint.js';
import { fits } from './rules/fits.js';

// Days stop at 28 so that every date exists, and years stay where every clock can count.
const DATE = '(19[7-9]\\d|20[0-2]\\d|203[0-7])-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])';
const CLOCK = '([01]\\d|2[0-3]):[0-5]\\d';
const TIMESTAMP = /^\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(?:\.(\d+))?(Z|[+-]\d\d(:?)\d\d)?)?$/;

/** A pattern for text of the same shape, if the shape says what the text is. */
export function shapeOf(text: string): string | undefined {
  const [timestamp, separator, seconds, fraction, zone = '', colon] = TIMESTAMP.exec(text) ?? [];
  if (timestamp && !separator) return DATE;
  if (timestamp) {
    const offset = zone.length > 1 ? `[+-](0[1-9]|1[01])${colon}[03]0` : zone;
    return `${DATE}${separator}${CLOCK}${seconds ? ':[0-5]\\d' : ''}${fraction ? `\\.\\d{${fraction.length}}` : ''}${offset}`;
  }
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) {
    const hex = /[A-F]/.test(text) ? '[0-9A-F]' : '[0-9a-f]';
    return `${hex}{8}-${hex}{4}-${text[14]}${hex}{3}-${text[19]}${hex}{3}-${hex}{12}`;
  }
  const [, sign, whole, places] = /^(-?)(0|[1-9]\d*)\.(\d+)$/.exec(text) ?? [];
  if (whole && places) {
    const digits = Math.max(whole.length, Math.min(9, 15 - places.length));
    return `(${sign && '-?'}[1-9]\\d{0,${digits - 1}}|0)\\.\\d{${places.length}}`;
  }
  // A few digits are more often a code, such as a status or a version, than a quantity.
  return /^\d{4,}$/.test(text) ? `${text[0] === '0' ? '\\d' : '[1-9]'}\\d{${text.length - 1}}` : undefined;
}

function textSchemas(texts: string[]): SchemaNode[] {
  const shapes = new Set(texts.flatMap((text) => shapeOf(text) ?? []));
  if (texts.some((text) => /\S \S/.test(text) && !shapeOf(text))) return [{ type: ['string'] }];
  return [...shapes].map((shape) => ({ type: ['string'], pattern: `^${shape}$` }));
}

function numberSchemas(all: Numeric[]): SchemaNode[] {
  const numbers = all.filter((value) => isComputable(decimal(value)) && decimal(value).e < 15);
  if (numbers.length === 0) return [];
  const largest = numbers.map((value) => decimal(value).abs()).reduce((a, b) => (a.gt(b) ? a : b));
  const seen = numbers.reduce((most: number, value) => Math.max(most, decimalPlaces(value)), 0);
  const places = Math.min(seen, 14 - Math.max(0, largest.e));
  const wanted = largest.gt(1e6) ? largest.times(1000) : decimal(1e9);
  const limit = decimal(1e15 - 1).times(`1e-${places}`);
  const maximum = numberFromDecimal(wanted.lt(limit) ? wanted.round(places, 0) : limit) as number;
  const minimum = numbers.some((value) => decimal(value).lt(0)) ? -maximum : 0;
  const grid: SchemaNode =
    seen === 0 ? { type: ['integer'] } : { type: ['number'], multipleOf: Number(`1e-${places}`) };
  return [{ ...grid, minimum, maximum }];
}

function listSchema(lists: Json[][]): SchemaNode {
  const items = lists.flat();
  if (items.length === 0) return { type: ['array'], maxItems: 0 };
  return { type: ['array'], items: schemaFor(items), ...(lists.every((list) => list.length > 0) && { minItems: 1 }) };
}

function objectSchema(objects: JsonObject[]): SchemaNode {
  const values = new Map<string, Json[]>();
  for (const [key, value] of objects.flatMap((object) => Object.entries(object))) {
    if (!values.get(key)?.push(value)) values.set(key, [value]);
  }
  const properties = Object.fromEntries([...values].map(([key, seen]) => [key, schemaFor(seen)]));
  const required = [...values].filter(([, seen]) => seen.length === objects.length).map(([key]) => key);
  return { type: ['object'], properties, ...(required.length > 0 && { required }) };
}

function schemaFor(samples: readonly Json[]): Schema {
  const [lists, objects] = [samples.filter((sample) => Array.isArray(sample)), samples.filter(isObject)];
  const kinds: SchemaNode[] = [
    ...textSchemas(samples.filter((sample) => typeof sample === 'string')),
    ...numberSchemas(samples.filter(isNumeric)),
  ];
  const scalars = samples.filter((sample) => typeof sample === 'string' || isNumeric(sample));
  const fixed = [...distinct(scalars)].filter((sample) => !kinds.some((kind) => fits(sample, kind)));
  if (fixed.length > 0)
    kinds.push({ type: [...new Set(fixed.map((v) => (isNumeric(v) ? 'number' : 'string')))], enum: fixed });
  if (samples.some((sample) => typeof sample === 'boolean')) kinds.push({ type: ['boolean'] });
  if (lists.length > 0) kinds.push(listSchema(lists));
  if (objects.length > 0) kinds.push(objectSchema(objects));
  if (samples.includes(null)) kinds.push({ type: ['null'] });
  return kinds.length > 1 ? { anyOf: kinds } : (kinds[0] ?? false);
}

/**
 * A schema for the samples with their values varied. It accepts every sample, and nothing if there is none. Text that
 * might be a code or an id keeps to the values seen, since a consumer may rightly refuse any other.
 */
export function inferSchema(samples: readonly Json[], name: string): SchemaBundle {
  return { name, root: schemaFor(samples), defs: [] };
}
