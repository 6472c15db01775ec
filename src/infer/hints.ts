import { exponentOf, kindOf, type UnitKind } from '../fields/units.js';
import type { Path } from '../json/path.js';
import { keyOf } from './columns.js';

/** What a key's name says of its unit. It only ever chooses among units that the values allow. */
export interface Hint {
  unit: string | undefined;
  kinds: UnitKind[];
  /** As in `total_eur`. */
  currency: string | undefined;
  /** Its other words. */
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

/** Codes that are no English word, as `all`, `top` and `try` are. */
const CURRENCY_WORDS = 'usd eur gbp jpy chf cad aud nzd cny inr brl sek nok dkk pln krw mxn kwd';

/** The words of a key in lower case: `totalCents` and `total_cents` both give `total` and `cents`. */
export function splitIntoWords(key: string): string[] {
  const spaced = key.replace(/(\p{Ll}|\d)(\p{Lu})(?!\p{Lu}?$(?<=iB))/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function hintOf(path: Path): Hint {
  const own = splitIntoWords(keyOf(path) ?? '');
  // In `timeout.value` and `timeout.ms` the outer key is the one that names the thing.
  const outer = splitIntoWords(path.filter((step) => typeof step === 'string').at(-2) ?? '');
  const among = (words: string, list: string[] = own): string | undefined =>
    list.findLast((word) => words.split(' ').includes(word));
  const [unit, unitWords = ''] = Object.entries(UNIT_WORDS).find(([, words]) => among(words)) ?? [];
  const currency = among(CURRENCY_WORDS)?.toUpperCase();
  const named = own.filter((word) => !among(`${unitWords} value amount`, [word]));
  const words = named.length > 0 ? named : [...outer, ...own.filter((word) => !among(unitWords, [word]))];
  const kinds = (Object.keys(KIND_WORDS) as UnitKind[]).filter(
    (kind) =>
      kindOf(unit) === kind ||
      among(KIND_WORDS[kind], [...words, ...own]) ||
      (kind === 'money' && exponentOf(currency ?? '')),
  );
  return { unit, kinds, currency, words };
}

/** Whether two names seem to speak of one thing. */
export function related(a: Hint, b: Hint): boolean {
  return a.words.some((word) => b.words.includes(word)) || a.kinds.some((kind) => b.kinds.includes(kind));
}
