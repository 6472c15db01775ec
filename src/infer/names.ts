// Works with the names of keys: the unit that a name suggests, where a removed key seems to have moved, and names for
// drafted fields.

import { equal } from '../base/json/compare.js';
import { countSharedSteps, EVERY_KEY, formatPath, type Path } from '../base/json/path.js';
import { isNumeric, type Json } from '../base/json/value.js';
import { getCurrencyExponent, getUnitKind, type UnitKind } from '../project/fields/units.js';

/**
 * What the name of a key suggests about its value: `timeout_ms` is a duration in milliseconds. A name only chooses
 * among the units that the values allow.
 */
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

/** Whether one of two names has all the words of the other, as `price_cents` has those of `price`. */
export function holdsAllWordsOfOther(a: string[], b: string[]): boolean {
  const [shorter = [], longer = []] = [a, b].sort((one, other) => one.length - other.length);
  return shorter.length > 0 && shorter.every((word) => longer.includes(word));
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

/** Keys that a reading must not have. For example, a reading whose only key is `unresolved` is a refusal. */
const RESERVED_NAMES = ['unresolved', 'toJSON', 'then', ...Object.getOwnPropertyNames(Object.prototype)];

function joinIntoName(keys: string[]): string {
  const words = keys.join('_').match(/[A-Za-z][A-Za-z\d]*/g) ?? ['value'];
  return words.join('_').slice(0, 40);
}

/** Returns a function that gives each path a unique name, which needs no quotes in YAML, TypeScript or a file name. */
export function createNamer(): (path: Path) => string {
  const taken = new Set(RESERVED_NAMES);
  return (path) => {
    const keys = path.filter((step) => typeof step === 'string');
    const shortName = joinIntoName(keys.slice(-1));
    const longName = joinIntoName(keys.slice(-2));
    let name = taken.has(shortName) ? longName : shortName;
    for (let n = 2; taken.has(name); n++) name = `${longName}_${n}`;
    taken.add(name);
    return name;
  };
}

/** Keys of one version, each with a value that it holds. */
type SampledKeys<T> = ReadonlyMap<T, Json | undefined>;

/** With more candidate pairs than this, only equal names are looked for. */
const MAX_COMPARISONS = 250_000;

/** Whether a value is rare enough to say something when it is found under another key. 0, 1, true and "" are not. */
export function isDistinctive(value: Json | undefined): boolean {
  if (isNumeric(value)) return Math.abs(Number(value)) > 1;
  if (typeof value === 'string') return value !== '';
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

interface NamedKey<T> {
  key: T;
  path: Path;
  parent: string;
  words: string[];
  name: string;
  /** The words of every key on its path, so that `billing_zip` equals `billing.zip`. */
  fullName: string;
  example: Json | undefined;
}

function describeKey<T extends { path: Path }>([key, example]: [T, Json | undefined]): NamedKey<T> {
  const { path } = key;
  const last = path.at(-1);
  const words = typeof last === 'string' ? splitIntoWords(last) : [];
  const fullName = path.flatMap((step) => (typeof step === 'string' ? splitIntoWords(step) : [])).join('');
  return { key, path, example, words, name: words.join(''), fullName, parent: formatPath(path.slice(0, -1)) };
}

/** Tests for one sign that an old key has moved to a new one. */
type MoveTest = (old: NamedKey<unknown>, next: NamedKey<unknown>) => boolean;

const oneNameHoldsTheOther: MoveTest = (old, next) => holdsAllWordsOfOther(old.words, next.words);

const holdSameValue: MoveTest = (old, next) => isDistinctive(old.example) && equal(old.example, next.example);

/** The strongest sign comes first. A weak one counts only where it points at a single key. */
const MOVE_TESTS: readonly { holds: MoveTest; isWeak: boolean }[] = [
  { holds: (old, next) => old.fullName !== '' && old.fullName === next.fullName, isWeak: false },
  { holds: (old, next) => old.name !== '' && old.name === next.name, isWeak: false },
  { holds: (old, next) => oneNameHoldsTheOther(old, next) && holdSameValue(old, next), isWeak: false },
  { holds: (old, next) => oneNameHoldsTheOther(old, next) && old.parent === next.parent, isWeak: true },
  { holds: holdSameValue, isWeak: true },
];

const countMaps = (path: Path): number => path.filter((step) => step === EVERY_KEY).length;

/** How many steps up and down the tree lie between two paths. */
const countStepsBetween = (a: Path, b: Path): number => a.length + b.length - 2 * countSharedSteps(a, b);

/** The likely new place of each removed key. A key that neither a name nor a value points to is left out. */
export function guessMoves<T extends { path: Path }>(removed: SampledKeys<T>, added: SampledKeys<T>): Map<T, T> {
  const movedTo = new Map<T, T>();
  const unplaced = new Set([...removed].map(describeKey));
  const free = new Set([...added].map(describeKey));
  const tests = removed.size * added.size > MAX_COMPARISONS ? MOVE_TESTS.slice(0, 2) : MOVE_TESTS;
  for (const { holds, isWeak } of tests) {
    for (const old of unplaced) {
      // A single value cannot have moved into a map, since nothing tells under which key.
      const candidates = [...free].filter((next) => holds(old, next) && countMaps(next.path) <= countMaps(old.path));
      candidates.sort((a, b) => countStepsBetween(old.path, a.path) - countStepsBetween(old.path, b.path));
      const [nearest] = candidates;
      if (!nearest || (isWeak && candidates.length > 1)) continue;
      movedTo.set(old.key, nearest.key);
      free.delete(nearest);
      unplaced.delete(old);
    }
  }
  return movedTo;
}
