import type Big from 'big.js';
import { isAbsent } from '../fields/absence.js';
import { formatInstant, parseInstant } from '../fields/instant.js';
import { childOf } from '../json/access.js';
import { decimal, isComputable, isDecimalText, numberFromDecimal } from '../json/decimal.js';
import type { Json, Numeric } from '../json/value.js';
import { isNumeric, isObject, own, typeOf } from '../json/value.js';

// How a value of one version is likely to be written in the other, where no field says.

const POWERS = [100, 1000, 1e6, 1e9, 60, 3600, 86_400, 60_000, 1024, 1024 ** 2, 1024 ** 3];

/** A ratio of two units. It is kept as two numbers, since a sixtieth has no decimal. */
export interface Factor {
  times: number;
  per: number;
}

export const FACTORS: readonly Factor[] = POWERS.flatMap((power) => [
  { times: power, per: 1 },
  { times: 1, per: power },
]);

function numberIn(value: Json | undefined): Big | undefined {
  const number = isNumeric(value) || (typeof value === 'string' && isDecimalText(value)) ? decimal(value) : undefined;
  return number && isComputable(number) ? number : undefined;
}

/** The factor that turns one number into the other. A coarse unit may have been rounded, if it kept three digits. */
export function factorBetween(old: Json | undefined, next: Json | undefined): Factor | undefined {
  const [a, b] = [numberIn(old), numberIn(next)];
  if (!a || !b || a.eq(0)) return undefined;
  return FACTORS.find(({ times, per }) => {
    const gap = a.times(times).minus(b.times(per)).abs();
    return gap.eq(0) || (gap.lt(times * per) && a.abs().gte(100) && b.abs().gte(100));
  });
}

const quartiles = (values: readonly Json[]): number[] => {
  const sorted = values
    .filter(isNumeric)
    .map((value) => Math.abs(Number(value)))
    .filter(Boolean)
    .sort((a, b) => a - b);
  return sorted.length === 0 ? [] : [1, 2, 3].map((n) => sorted[Math.floor((sorted.length * n) / 4)] as number);
};

/** Whether a number looks like a time of this century, in seconds or in a finer unit. */
const isEpoch = (value: number): boolean => [1, 1e3, 1e6, 1e9].some((unit) => value / unit > 9e8 && value / unit < 4e9);

/** The factor between the typical values of records that tell different situations. */
export function factorAmong(old: readonly Json[], next: readonly Json[]): Factor | undefined {
  const [a, b] = [quartiles(old), quartiles(next)];
  const areTimes = [...a, ...b].every(isEpoch);
  if (a.length === 0 || b.length === 0 || (!areTimes && Math.min(old.length, next.length) < 10)) return undefined;
  // Serial numbers grow by themselves.
  const isSerial = (values: readonly Json[]): boolean =>
    values.slice(0, 50).every((value, i) => i === 0 || Number(value) > Number(values[i - 1]));
  const spread = (values: number[]): number => (values[2] as number) / (values[0] as number);
  if (!areTimes && isSerial(old) && isSerial(next) && Math.abs(Math.log(spread(a) / spread(b))) > Math.log(1.2))
    return undefined;
  const misfit = ({ times, per }: Factor): number =>
    Math.max(...a.map((value, i) => Math.abs(Math.log(((b[i] as number) * per) / (value * times)))));
  // Sixty and a hundred, or 1,000 and 1,024, cannot be told apart this way, and the first is as good a witness.
  return (
    FACTORS.find((factor) => misfit(factor) < Math.log(1.3)) ?? FACTORS.find((factor) => misfit(factor) < Math.log(2))
  );
}

const UNIT_WORDS: Readonly<Record<string, number>> = { cents: 100, minor: 100, ms: 1000, millis: 1000, micros: 1e6 };

/** The factor that a unit at the end of one key's name tells, as in `price` and `price_cents`. */
export function factorNamed(old: string = '', next: string = ''): Factor | undefined {
  const sizeIn = (key: string, other: string): number =>
    key.startsWith(other)
      ? (own(
          UNIT_WORDS,
          key
            .slice(other.length)
            .replace(/^[-_]|^_?in_?/i, '')
            .toLowerCase(),
        ) ?? 1)
      : 1;
  const factor = { times: sizeIn(next, old), per: sizeIn(old, next) };
  return factor.times === factor.per ? undefined : factor;
}

export function scaled(value: Json, { times, per }: Factor): Json | undefined {
  const number = numberIn(value)?.times(times).div(per).prec(20);
  if (!number) return undefined;
  return typeof value === 'string' ? number.toFixed() : numberFromDecimal(number);
}

const TRUTHS: Readonly<Record<string, boolean>> = {
  true: true,
  yes: true,
  on: true,
  y: true,
  1: true,
  false: false,
  no: false,
  off: false,
  n: false,
  0: false,
};

const truthOf = (value: Json): boolean | undefined =>
  isObject(value) || Array.isArray(value) ? undefined : own(TRUTHS, String(value).toLowerCase());

const areAlike = (a: Json | undefined, b: Json | undefined): boolean =>
  isObject(a) && isObject(b) && Object.keys(a).some((key) => Object.hasOwn(b, key));

function inTypeOf(example: Json, value: Json): Json | undefined {
  const seconds = typeof value === 'string' ? parseInstant(value) : undefined;
  if (typeof example === 'boolean') return truthOf(value);
  if (isNumeric(example)) {
    const number =
      typeof value === 'boolean'
        ? decimal(Number(value))
        : (seconds?.times(Number(example) > 1e11 ? 1000 : 1) ?? numberIn(value));
    return number && numberFromDecimal(number);
  }
  // A list and an object are a record and a list of one, or a list and its envelope.
  if (Array.isArray(example)) {
    const lists = isObject(value) && !areAlike(value, example[0]) ? Object.values(value).filter(Array.isArray) : [];
    return lists.find(([item]) => areAlike(item, example[0])) ?? (lists.length === 1 ? lists[0] : [value]);
  }
  if (isObject(example)) {
    if (Array.isArray(value) && value.length === 1 && areAlike(value[0], example)) return value[0];
    const alike = Object.keys(example).filter((key) => typeOf(example[key] as Json) === typeOf(value));
    const key =
      alike.find((name) => areAlike(childOf(example[name], 0), childOf(value, 0))) ??
      alike.find((name) => /^(id|value|amount|name)$/.test(name)) ??
      alike[0];
    return key === undefined ? undefined : { ...example, [key]: value };
  }
  if (Array.isArray(value)) return value.every((item) => typeof item === 'string') ? value.join(',') : undefined;
  if (isObject(value))
    return ['id', 'value', 'name'].map((key) => own(value, key)).find((found) => typeof found === 'string');
  if (typeof value === 'boolean') return /^[01]$/.test(String(example)) ? String(Number(value)) : String(value);
  const isTime = typeof example === 'string' && parseInstant(example) !== undefined;
  return isTime ? formatInstant(decimal(value as Numeric).div(Number(value) > 1e11 ? 1000 : 1)) : String(value);
}

/** A value in the type of an example of the other version. Undefined if it has no counterpart there. */
export function retyped(value: Json, example: Json | undefined): Json | undefined {
  return isAbsent(example) || value === null || typeOf(value) === typeOf(example) ? value : inTypeOf(example, value);
}
