// Infers a schema from sample payloads, so that similar payloads can be generated for a version that has no schema.

import { groupBy } from '../../base/collections.js';
import { distinct } from '../../base/json/compare.js';
import { decimal, decimalPlaces, isComputable, numberFromDecimal } from '../../base/json/decimal.js';
import { isNumeric, isObject, type Json, type JsonObject, type Numeric } from '../../base/json/value.js';
import type { Schema, SchemaBundle, SchemaNode } from '../schema.js';
import { fits } from './fits.js';

// Days stop at 28 so that every date exists. Years stay within 1970 to 2037, which a 32-bit timestamp can hold.
const DATE = '(19[7-9]\\d|20[0-2]\\d|203[0-7])-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])';
const CLOCK = '([01]\\d|2[0-3]):[0-5]\\d';
const TIMESTAMP = /^\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(?:\.(\d+))?(Z|[+-]\d\d(:?)\d\d)?)?$/;

/** A regular expression for texts of the same form, if this is a date, a time, a UUID, a decimal or a long number. */
export function inferTextPattern(text: string): string | undefined {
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

/** Allows any string if a sample looks like prose. Otherwise, allows the recognised forms, such as dates. */
function inferTextSchemas(texts: string[]): SchemaNode[] {
  const shapes = new Set(texts.flatMap((text) => inferTextPattern(text) ?? []));
  if (texts.some((text) => /\S \S/.test(text) && !inferTextPattern(text))) return [{ type: ['string'] }];
  return [...shapes].map((shape) => ({ type: ['string'], pattern: `^${shape}$` }));
}

/** Allows numbers with as many decimal places as the samples, up to a billion or 1,000 times the largest sample. */
function inferNumberSchemas(all: Numeric[]): SchemaNode[] {
  const numbers = all.filter((value) => isComputable(decimal(value)) && decimal(value).e < 15);
  if (numbers.length === 0) return [];
  const largest = numbers.map((value) => decimal(value).abs()).reduce((a, b) => (a.gt(b) ? a : b));
  const seenPlaces = numbers.reduce((max: number, value) => Math.max(max, decimalPlaces(value)), 0);
  const places = Math.min(seenPlaces, 14 - Math.max(0, largest.e));
  const wanted = largest.gt(1e6) ? largest.times(1000) : decimal(1e9);
  const limit = decimal(1e15 - 1).times(`1e-${places}`);
  const maximum = numberFromDecimal(wanted.lt(limit) ? wanted.round(places, 0) : limit) as number;
  const minimum = numbers.some((value) => decimal(value).lt(0)) ? -maximum : 0;
  const grid: SchemaNode =
    seenPlaces === 0 ? { type: ['integer'] } : { type: ['number'], multipleOf: Number(`1e-${places}`) };
  return [{ ...grid, minimum, maximum }];
}

function inferListSchema(lists: Json[][]): SchemaNode {
  const items = lists.flat();
  if (items.length === 0) return { type: ['array'], maxItems: 0 };
  return { type: ['array'], items: inferNode(items), ...(lists.every((list) => list.length > 0) && { minItems: 1 }) };
}

function inferObjectSchema(objects: JsonObject[]): SchemaNode {
  const groups = [...groupBy(objects.flatMap(Object.entries), ([key]) => key)];
  const properties = Object.fromEntries(groups.map(([key, seen]) => [key, inferNode(seen.map(([, value]) => value))]));
  const required = groups.filter(([, seen]) => seen.length === objects.length).map(([key]) => key);
  return { type: ['object'], properties, ...(required.length > 0 && { required }) };
}

function inferNode(samples: readonly Json[]): Schema {
  const lists = samples.filter((sample) => Array.isArray(sample));
  const objects = samples.filter(isObject);
  const branches: SchemaNode[] = [
    ...inferTextSchemas(samples.filter((sample) => typeof sample === 'string')),
    ...inferNumberSchemas(samples.filter(isNumeric)),
  ];
  const scalars = samples.filter((sample) => typeof sample === 'string' || isNumeric(sample));
  const unmatched = [...distinct(scalars)].filter((sample) => !branches.some((branch) => fits(sample, branch)));
  if (unmatched.length > 0)
    branches.push({ type: [...new Set(unmatched.map((v) => (isNumeric(v) ? 'number' : 'string')))], enum: unmatched });
  if (samples.some((sample) => typeof sample === 'boolean')) branches.push({ type: ['boolean'] });
  if (lists.length > 0) branches.push(inferListSchema(lists));
  if (objects.length > 0) branches.push(inferObjectSchema(objects));
  if (samples.includes(null)) branches.push({ type: ['null'] });
  return branches.length > 1 ? { anyOf: branches } : (branches[0] ?? false);
}

/**
 * A schema that accepts every sample and values like them, or nothing if there is no sample. Text that may be a code or
 * an id is limited to the values seen, since a consumer may rightly refuse any other.
 */
export function inferSchema(samples: readonly Json[], name: string): SchemaBundle {
  return { name, root: inferNode(samples), defs: [] };
}
