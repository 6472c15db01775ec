// The interface of a codec, which is one step in converting a field's value, and the codecs for units, enums, numbers,
// `absentAs` and the user's own functions.

import type { default as Big } from 'big.js';
import { equal } from '../../base/json/compare.js';
import { decimal, isComputable, isDecimalText, numberFromDecimal } from '../../base/json/decimal.js';
import { show } from '../../base/json/text.js';
import {
  copyAsDoubles,
  getOwn,
  hasExact,
  isNumeric,
  isObject,
  type Json,
  type Numeric,
} from '../../base/json/value.js';
import { shorten } from '../../base/problems/words.js';
import { callExport } from '../../base/process/user-modules.js';
import { compilePattern } from '../../schema/pattern.js';
import { type CodecEntry, type Place, Refusal } from './field.js';
import { isAbsent, isPlaceholder } from './stored.js';
import { findUnitSize } from './units.js';

/** A field's value on its way through the codecs, from how one version writes it to what it means in all versions. */
export type Meaning =
  | { is: 'absent' }
  /** A JSON value that no codec has interpreted. */
  | { is: 'json'; value: Json }
  /** A quantity or a time. After the last codec, it is in its base unit, such as seconds. */
  | { is: 'amount'; amount: Big }
  /** A member of an enum, by the name that the field gives it. */
  | { is: 'member'; name: string };

/** What a codec may need besides the value. */
export interface CodecContext {
  /** For money: the code, as the payload or the matrix file writes it. */
  currency: string | undefined;
  /** With this, a value that cannot be held exactly is rounded half to even. Without it, it is refused. */
  onRounding?: (() => void) | undefined;
}

/**
 * Each option of a place, such as `unit` or `values`, has a codec. Reading runs a place's codecs in order, starting
 * from `{ is: 'json' }`, and writing runs them in reverse. A codec passes on unchanged what it does not handle, and
 * refuses where it would have to guess. A refusal's message continues "`price` is 5, …", unless its code is `unit`.
 */
export interface Codec {
  decode(written: Meaning, context: CodecContext): Meaning | Refusal;
  encode(meaning: Meaning, context: CodecContext): Meaning | Refusal;
}

export const INEXACT = new Refusal('inexact', 'which the target cannot hold exactly');

const noMinorUnit = (currency: string | undefined): Refusal =>
  new Refusal('unit', `is in ${show(currency)}, which has no known minor unit`);

/** The number that every value at a place must be a multiple of, if there is one. */
export const findStep = (place: Place): Numeric | undefined => place.step ?? (place.unit === 'minor' ? 1 : undefined);

/** The codec for `unit`, `scale` and `offset`: between a number in a place's own unit and one in the base unit. */
export const createUnitCodec = (place: Place): Codec => ({
  decode(written, { currency }) {
    if (written.is !== 'amount') return written;
    const size = findUnitSize(place, currency);
    if (size === undefined) return noMinorUnit(currency);
    const scaled = written.amount.times(size);
    return { is: 'amount', amount: place.offset === undefined ? scaled : scaled.plus(decimal(place.offset)) };
  },
  encode(meaning, { currency, onRounding }) {
    if (meaning.is !== 'amount') return meaning;
    const size = findUnitSize(place, currency);
    if (size === undefined) return noMinorUnit(currency);
    const scaled = place.offset === undefined ? meaning.amount : meaning.amount.minus(decimal(place.offset));
    const quotient = scaled.div(size);
    const step = findStep(place);
    let amount = quotient.times(size).eq(scaled) ? quotient : quotient.prec(15);
    if (step !== undefined) amount = quotient.div(decimal(step)).round().times(decimal(step));
    if (!amount.times(size).eq(scaled)) {
      if (!onRounding) return INEXACT;
      onRounding();
    }
    return { is: 'amount', amount };
  },
});

const NO_COUNTERPART = new Refusal('enum', 'which has no counterpart');

/** All JSON values that a place's `values` lists. */
export function listEnumValues({ values = {} }: Place): Json[] {
  return Object.values(values).flat();
}

/**
 * The codec for `values`, which maps the members of an enum to how one version writes them. A member may have several
 * spellings. All of them are read, and the first is written.
 */
export function createEnumCodec({ values = {} }: Place): Codec {
  const spellings = Object.entries(values).map(([name, written]) => ({ name, all: [written].flat() }));
  return {
    decode(written) {
      if (written.is !== 'json') return written;
      const member = spellings.find(({ all }) => all.some((spelling) => equal(spelling, written.value)));
      return member ? { is: 'member', name: member.name } : NO_COUNTERPART;
    },
    encode(meaning) {
      if (meaning.is !== 'member') return meaning;
      const [value] = [getOwn(values, meaning.name)].flat();
      return value === undefined ? NO_COUNTERPART : { is: 'json', value };
    },
  };
}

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

/** The codec for a number, which a payload holds as a JSON number or, with `as: string`, as decimal text. */
export const createNumberCodec = (place: Place): Codec => ({
  decode(written) {
    if (written.is !== 'json') return written;
    const { value } = written;
    if (place.asString ? typeof value !== 'string' || !isDecimalText(value) : !isNumeric(value)) {
      return new Refusal('type', place.asString ? 'not decimal text' : 'not a number');
    }
    const amount = decimal(value as Numeric | string);
    if (!isComputable(amount)) return new Refusal('type', 'not a number of at most 500 digits');
    const isFractionOfMinorUnit = place.unit === 'minor' && !amount.round(0, 0).eq(amount);
    return isFractionOfMinorUnit ? new Refusal('type', 'not a whole number of minor units') : { is: 'amount', amount };
  },
  encode(meaning) {
    if (meaning.is !== 'amount') return meaning;
    return {
      is: 'json',
      value: place.asString ? formatDecimal(meaning.amount, place) : numberFromDecimal(meaning.amount),
    };
  },
});

/** This codec is nearest to the payload, so it sees a value as it is written, before any scaling. */
export const createPlaceholderCodec = (place: Place): Codec => ({
  decode: (written) => (written.is === 'json' && isPlaceholder(written.value, place) ? { is: 'absent' } : written),
  encode(meaning) {
    if (meaning.is === 'absent') return { is: 'json', value: place.absentAs?.[0] ?? null };
    if (meaning.is !== 'json' || !isPlaceholder(meaning.value, place)) return meaning;
    return new Refusal('placeholder', `but \`${show(meaning.value)}\` means no value in the target`);
  },
});

const toMeaning = (value: Json | Refusal): Meaning | Refusal =>
  value instanceof Refusal ? value : { is: 'json', value };

function callUserFunction(
  { name, file, member }: CodecEntry,
  direction: 'decode' | 'encode',
  value: Json,
): Json | Refusal {
  if (hasExact(value) && !survivesDoubles(value))
    return new Refusal('codec', `which has more digits than ${name} can be given`);
  const returned = callExport({ file, member: [...member, direction], args: [value] });
  if ('thrown' in returned) return new Refusal('codec', `which ${name} refuses: ${shorten(returned.thrown, 200)}`);
  return isAbsent(returned.value) ? new Refusal('codec', `for which ${name} gives no value`) : returned.value;
}

function survivesDoubles(value: Json): boolean {
  // It goes through JSON text, since a number too large for a double becomes Infinity, which `equal` cannot compare.
  return equal(JSON.parse(JSON.stringify(copyAsDoubles(value))), value);
}

/** With `paths`, a payload stores only the parts that have a path, so the others are dropped. */
function keepStoredParts(stored: Json, { paths }: Place): Json {
  if (!paths) return stored;
  const entries = Object.entries(isObject(stored) ? stored : {});
  return Object.fromEntries(entries.filter(([name]) => Object.hasOwn(paths, name)));
}

/** Each encoded value is decoded again at once, so that a faulty pair of functions never changes a value unnoticed. */
export function createUserCodec(place: Place): Codec {
  const entry = place.codec as CodecEntry;
  return {
    decode: (written) =>
      written.is === 'json' ? toMeaning(callUserFunction(entry, 'decode', written.value)) : written,
    encode(meaning) {
      if (meaning.is !== 'json') return meaning;
      const encoded = callUserFunction(entry, 'encode', meaning.value);
      if (encoded instanceof Refusal) return encoded;
      const stored = keepStoredParts(encoded, place);
      const decoded = callUserFunction(entry, 'decode', stored);
      if (!(decoded instanceof Refusal) && equal(decoded, meaning.value)) return toMeaning(stored);
      const outcome = decoded instanceof Refusal ? 'cannot decode' : `decodes as ${show(decoded)}`;
      return new Refusal('round-trip', `which ${entry.name} encodes as ${show(stored)}, and then ${outcome}`);
    },
  };
}
