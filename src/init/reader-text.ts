// The source of `consumers/read.ts`, which `init` writes for the starter builds to import.

import { getCurrencyExponent } from '../fields/units.js';

/** `currencies` are ISO 4217 codes, in upper case. */
export function renderReaderModule(currencies: readonly string[]): string {
  const table = currencies.map((code) => `['${code}', ${10 ** (getCurrencyExponent(code) ?? 0)}]`).join(', ');
  return String.raw`// Helpers for the starter builds. They return the value that was asked for, or throw. They never fall back to a default:
// Fourcell counts a throw as a refusal, which is safe, and a fallback as a wrong reading.

/**
 * One step into a payload: a key, an index, a string that "holds" JSON, or "every" item. The items are read as a list,
 * as a map "by" one of their keys, or as the one value on which they "agree".
 */
type PathStep = string | number | { holds?: 'json' | 'base64' | 'lines'; every?: 'item' | 'key'; by?: string; agree?: true };

interface ValuePlace {
  path: PathStep[];
  is: 'string' | 'number' | 'boolean' | 'present' | 'member' | 'id' | 'quantity' | 'money' | 'instant';
  optional?: true;
  absentAs?: unknown[];
  members?: [meaning: string, spelling: unknown][];
  text?: true;
  /** A number is divided by per, and then offset is added. For a time, the result is in Unix milliseconds. */
  per?: number;
  offset?: number;
  unit?: string;
  zone?: string;
  currency?: string | PathStep[];
}

const MINOR_UNITS = new Map<string, number>([${table}]);

function refuse(wanted: string): never {
  throw new Error('is not ' + wanted);
}

/** Like JSON.parse, but a whole number that would be rounded becomes a BigInt. */
export function parse(text: string): unknown {
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? '"\\u0000' + token + '"' : token,
  );
  return JSON.parse(marked, (_key, value) => (typeof value === 'string' && /^\0-?\d+$/.test(value) ? BigInt(value.slice(1)) : value));
}

function getChild(value: unknown, step: PathStep): unknown {
  if (typeof step === 'number') return Array.isArray(value) ? value.at(step) : undefined;
  if (typeof step === 'string') return typeof value === 'object' && value && Object.hasOwn(value, step) ? Reflect.get(value, step) : undefined;
  const text = typeof value === 'string' ? value : refuse('in a text that holds JSON');
  if (step.holds === 'lines') return text.split('\n').filter((line) => line.trim()).map(parse);
  if (step.holds === 'json') return parse(text);
  return parse(new TextDecoder().decode(Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (c) => c.charCodeAt(0))));
}

/** Divides by moving the decimal point where possible, since 8.2 / 100 is 0.08199999999999999 in binary floats. */
function rescale(value: number, per: number, offset?: number): number {
  const [digits = '', exponent] = value.toExponential().split('e');
  const places = Math.log10(per);
  const result = Number.isInteger(places) ? Number(digits + 'e' + (Number(exponent) - places)) : value / per;
  if (!(Math.abs(result) < 1e15)) refuse('small enough to read exactly');
  const decimals = [value, offset].map((number) => String(number).split('.')[1]?.length ?? 0);
  return offset === undefined ? result : Number((result + offset).toFixed(Math.max(...decimals)));
}

function interpret(value: unknown, { is, members, text, per = 1, offset, unit, zone }: ValuePlace, code: unknown): unknown {
  if (is === 'present') return value;
  if (is === 'string' || is === 'number' || is === 'boolean') return typeof value === is ? value : refuse('a ' + is);
  if (is === 'member') return members?.find(([, spelling]) => spelling === value)?.[0] ?? refuse('a known value');
  if (zone !== undefined) {
    const time = typeof value === 'string' && /^(\d{4}-\d\d-\d\d)[T ]([\d:]{5,8})(\.\d+)?(Z|[+-][\d:]{5})$/.exec((value + zone).toUpperCase().replaceAll('/', '-'));
    if (!time) refuse('a time');
    return new Date(Date.parse(time[1] + 'T' + time[2] + time[4]) + Math.round(Number(time[3] ?? 0) * 1000)).toISOString();
  }
  const isNumber = text ? typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) : ['number', 'bigint'].includes(typeof value);
  if (!isNumber) refuse(text ? 'decimal text' : 'a number');
  if (is === 'id') return typeof value !== 'number' || Number.isSafeInteger(value) ? BigInt(String(value)) : refuse('a whole number');
  if (is === 'instant') return new Date(Math.round(Number(value) / per)).toISOString();
  if (is === 'quantity') return unit ? { value: rescale(Number(value), per), unit } : rescale(Number(value), per, offset);
  const currency = String(code).toUpperCase();
  const minorUnits = MINOR_UNITS.get(currency) ?? refuse('in a known currency');
  if (unit === 'minor' && !Number.isInteger(Number(value))) refuse('a whole number of minor units');
  return { amount: rescale(Number(value), unit === 'minor' ? minorUnits : 1), currency };
}

/** Reads the value at a place of the payload. "name" is for error messages. */
export function valueAt(payload: unknown, name: string, place: ValuePlace): unknown {
  const walk = (value: unknown, [step, ...rest]: PathStep[], keys: PathStep[]): unknown => {
    if (value === undefined || value === null || (step === undefined && place.absentAs?.includes(value)))
      return place.optional ? null : refuse('there');
    if (step === undefined) {
      // The currency's path goes through the same list items as the amount's.
      const { currency } = place;
      const unusedKeys = [...keys];
      const steps = Array.isArray(currency) && currency.map((one) => (typeof one === 'object' && one.every ? unusedKeys.shift() ?? one : one));
      return interpret(value, place, steps ? steps.reduce(getChild, payload) : currency);
    }
    if (typeof step !== 'object' || !step.every) return walk(getChild(value, step), rest, keys);
    if (typeof value !== 'object' || Array.isArray(value) !== (step.every === 'item')) refuse(step.every === 'item' ? 'in a list' : 'in a map');
    const entries = Object.entries(value).map(([key, item]) => [step.by === undefined ? key : getChild(item, step.by), walk(item, rest, [...keys, key])]);
    const items = entries.map(([, item]) => item);
    if (step.agree) return new Set(items.map((item) => JSON.stringify(item, (_, part) => (typeof part === 'bigint' ? String(part) : part)))).size === 1 ? items[0] : refuse('one value');
    if (step.every === 'item' && step.by === undefined) return items;
    return new Set(entries.flatMap(([key]) => key ?? [])).size === entries.length ? Object.fromEntries(entries) : refuse('under a key of its own');
  };
  try {
    return walk(payload, place.path, []);
  } catch (error) {
    throw new Error(name + ' ' + (error as Error).message);
  }
}
`;
}
