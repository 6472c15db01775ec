// What the name of a key suggests about its value: `timeout_ms` is a duration in milliseconds.
// A name only chooses among the units that the values allow.

import { getCurrencyExponent, getUnitKind, type UnitKind } from '../fields/units.js';
import type { Path } from '../json/path.js';

export interface NameHints {
  unit: string | undefined;
  kinds: UnitKind[];
  /** `EUR` for `total_eur`. */
  currency: string | undefined;
  /** The words that say what the value is: `timeout` for `timeout_ms`. */
  words: string[];
}

const UNIT_WORDS: Readonly<Record<string, string>> = {
  minor: 'cents cent minor pence pennies subunits',
  major: 'dollars euros pounds major',
  ns: 'ns nanos nanoseconds',
  us: 'micros microseconds usec',
  ms: 'ms millis msec milliseconds',
  s: 's sec secs seconds',
  min: 'mins minutes',
  h: 'hrs hours',
  d: 'days',
  fraction: 'fraction frac',
  percent: 'percent pct percentage',
  bps: 'bps bp bips basis',
  B: 'bytes',
  kB: 'kb kilobytes',
  MB: 'mb megabytes',
  GB: 'gb gigabytes',
  KiB: 'kib',
  MiB: 'mib',
  GiB: 'gib',
};

const KIND_WORDS: Readonly<Record<UnitKind, string>> = {
  money: 'price amount cost total subtotal fee balance tax fare salary charge refund budget',
  duration: 'timeout duration delay ttl interval latency elapsed period wait age',
  instant: 'at time timestamp ts date created updated expires epoch',
  ratio: 'rate ratio share discount probability margin',
  size: 'size memory quota',
};

/** Common currency codes. None is also an English word, as `all`, `top` and `try` are. */
const CURRENCY_WORDS = 'usd eur gbp jpy chf cad aud nzd cny inr brl sek nok dkk pln krw mxn kwd';

const hasWord = (list: string, word: string): boolean => list.split(' ').includes(word);

export const isCommonCurrency = (code: string): boolean => hasWord(CURRENCY_WORDS, code.toLowerCase());

/** The words of a key in lower case: `totalCents` and `total_cents` both give `total` and `cents`. */
export function splitIntoWords(key: string): string[] {
  const spaced = key.replace(/(\p{Ll}|\d)(\p{Lu})(?!\p{Lu}?$(?<=iB))/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function readNameHints(path: Path): NameHints {
  const keys = path.filter((step) => typeof step === 'string');
  const keyWords = splitIntoWords(keys.at(-1) ?? '');
  const [unit, unitWords = ''] =
    Object.entries(UNIT_WORDS).find(([, list]) => keyWords.some((word) => hasWord(list, word))) ?? [];
  const currency = keyWords.findLast(isCommonCurrency)?.toUpperCase();

  const otherWords = keyWords.filter((word) => !hasWord(unitWords, word));
  let words = otherWords.filter((word) => word !== 'value' && word !== 'amount');
  // In `timeout.value` and `timeout.ms`, the outer key says what the value is.
  if (words.length === 0) words = [...splitIntoWords(keys.at(-2) ?? ''), ...otherWords];

  const isSuggested = (kind: UnitKind): boolean =>
    getUnitKind(unit) === kind ||
    [...words, ...keyWords].some((word) => hasWord(KIND_WORDS[kind], word)) ||
    (kind === 'money' && Boolean(getCurrencyExponent(currency ?? '')));
  return { unit, kinds: (Object.keys(KIND_WORDS) as UnitKind[]).filter(isSuggested), currency, words };
}

/** Whether two names share a word, or suggest the same kind of quantity. */
export function areRelatedNames(a: NameHints, b: NameHints): boolean {
  return a.words.some((word) => b.words.includes(word)) || a.kinds.some((kind) => b.kinds.includes(kind));
}

const EPOCH_UNITS_PER_SECOND = { 'unix-s': 1, 'unix-ms': 1e3, 'unix-us': 1e6, 'unix-ns': 1e9 };

/** Reads a number as a Unix time, in the unit that puts it between 1973 and 2286. Undefined if no unit does. */
export function guessUnixTime(value: number): { unit: string; seconds: number } | undefined {
  return Object.entries(EPOCH_UNITS_PER_SECOND)
    .map(([unit, perSecond]) => ({ unit, seconds: value / perSecond }))
    .find(({ seconds }) => seconds >= 1e8 && seconds < 1e10);
}
