// The steps in converting a field's value. Reading takes a stored value through `absentAs`, then the user's own `codec`,
// and then one built-in codec, which gives its meaning: a number, or a member of an enum. Writing goes the other way.

import type { default as Big } from 'big.js';
import { equal } from '../../base/json/compare.js';
import { decimal, isComputable, isDecimalText, numberFromDecimal } from '../../base/json/decimal.js';
import { show } from '../../base/json/text.js';
import { copyAsDoubles, getOwn, hasExact, isNumeric, isObject, type Json } from '../../base/json/value.js';
import { shorten } from '../../base/problems/words.js';
import { callExport } from '../../base/process/user-modules.js';
import { compilePattern } from '../../schema/pattern.js';
import { type CodecEntry, type Place, Refusal } from './field.js';
import { isAbsent, isPlaceholder } from './stored.js';

/**
 * Converts between the JSON that a place holds and what it means. It refuses where it would have to guess. A refusal's
 * message continues "`price` is 5, …".
 */
export interface Codec<Meaning> {
  decode(value: Json, place: Place): Meaning | Refusal;
  encode(meaning: Meaning, place: Place): Json | Refusal;
}

export const INEXACT = new Refusal('inexact', 'which the target cannot hold exactly');
export const NO_VALUE = new Refusal('missing', 'which means no value');
const NO_COUNTERPART = new Refusal('enum', 'which has no counterpart');

/** All JSON values that a place's `values` lists. */
export function listEnumValues({ values = {} }: Place): Json[] {
  return Object.values(values).flat();
}

/**
 * With `values`, a value means the name of a member of an enum. A member may have several spellings: all are read, and
 * the first is written. Without `values`, a value means itself.
 */
export const enumCodec: Codec<Json> = {
  decode(value, { values }) {
    if (!values) return value;
    const isSpelling = (written: Json): boolean => equal(written, value);
    return Object.keys(values).find((name) => [values[name] as Json].flat().some(isSpelling)) ?? NO_COUNTERPART;
  },
  encode: (meaning, { values }) => (values ? ([getOwn(values, String(meaning))].flat()[0] ?? NO_COUNTERPART) : meaning),
};

/** Adds trailing zeros if the schema's pattern needs them: 1.5 becomes "1.50". */
function formatDecimal(number: Big, { pattern: source }: Place): string {
  const text = number.toFixed();
  if (source === undefined) return text;
  const pattern = compilePattern(source);
  for (let padded = text; padded.length < text.length + 20; padded += padded.includes('.') ? '0' : '.0') {
    if (pattern.test(padded)) return padded;
  }
  return text;
}

/** A payload holds a number as a JSON number or, with `as: string`, as decimal text. */
export const numberCodec: Codec<Big> = {
  decode(value, { asString, unit }) {
    const isWrittenRight = asString ? typeof value === 'string' && isDecimalText(value) : isNumeric(value);
    if (!isWrittenRight) return new Refusal('type', asString ? 'not decimal text' : 'not a number');
    const amount = decimal(value as string);
    if (!isComputable(amount)) return new Refusal('type', 'not a number of at most 500 digits');
    const isFractionOfMinorUnit = unit === 'minor' && !amount.round(0, 0).eq(amount);
    return isFractionOfMinorUnit ? new Refusal('type', 'not a whole number of minor units') : amount;
  },
  encode: (amount, place) => (place.asString ? formatDecimal(amount, place) : numberFromDecimal(amount)),
};

function survivesDoubles(value: Json): boolean {
  // It goes through JSON text, since a number too large for a double becomes Infinity, which `equal` cannot compare.
  return equal(JSON.parse(JSON.stringify(copyAsDoubles(value))), value);
}

function callUserCodec({ name, file, member }: CodecEntry, way: 'decode' | 'encode', value: Json): Json | Refusal {
  if (hasExact(value) && !survivesDoubles(value))
    return new Refusal('codec', `which has more digits than ${name} can be given`);
  const returned = callExport({ file, member: [...member, way], args: [value] });
  if ('thrown' in returned) return new Refusal('codec', `which ${name} refuses: ${shorten(returned.thrown, 200)}`);
  return isAbsent(returned.value) ? new Refusal('codec', `for which ${name} gives no value`) : returned.value;
}

/** With `paths`, a payload stores only the parts that have a path, so the others are dropped. */
function keepStoredParts(stored: Json, { paths }: Place): Json {
  if (!paths) return stored;
  const entries = Object.entries(isObject(stored) ? stored : {});
  return Object.fromEntries(entries.filter(([name]) => Object.hasOwn(paths, name)));
}

/** The result is decoded again at once, so that a faulty pair of functions never changes a value unnoticed. */
function encodeWithUserCodec(entry: CodecEntry, value: Json, place: Place): Json | Refusal {
  const encoded = callUserCodec(entry, 'encode', value);
  if (encoded instanceof Refusal) return encoded;
  const stored = keepStoredParts(encoded, place);
  const decoded = callUserCodec(entry, 'decode', stored);
  if (!(decoded instanceof Refusal) && equal(decoded, value)) return stored;
  const outcome = decoded instanceof Refusal ? 'cannot decode' : `decodes as ${show(decoded)}`;
  return new Refusal('round-trip', `which ${entry.name} encodes as ${show(stored)}, and then ${outcome}`);
}

/** What a stored value means. For a placeholder, it is the refusal `NO_VALUE`. */
export function decode<Meaning>(stored: Json, place: Place, codec: Codec<Meaning>): Meaning | Refusal {
  if (isPlaceholder(stored, place)) return NO_VALUE;
  const value = place.codec ? callUserCodec(place.codec, 'decode', stored) : stored;
  return value instanceof Refusal ? value : codec.decode(value, place);
}

/** A meaning as a place stores it. */
export function encode<Meaning>(meaning: Meaning, place: Place, codec: Codec<Meaning>): Json | Refusal {
  const value = codec.encode(meaning, place);
  if (value instanceof Refusal) return value;
  const stored = place.codec ? encodeWithUserCodec(place.codec, value, place) : value;
  if (stored instanceof Refusal || !isPlaceholder(stored, place)) return stored;
  return new Refusal('placeholder', `but \`${show(stored)}\` means no value in the target`);
}
