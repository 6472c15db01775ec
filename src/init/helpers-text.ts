import { exponentOf } from '../fields/units.js';

const checked = (name: string, type: string, test: string, wanted: string): string =>
  `export function ${name}(value: unknown, path: string): ${type} {
  return ${test} ? value : refuse(value, path, '${wanted}');
}`;

/** The functions that starter builds call, by name. Each may call only those before it. */
const HELPERS = {
  string: checked('string', 'string', "typeof value === 'string'", 'text'),
  number: checked('number', 'number', "typeof value === 'number'", 'a number'),
  boolean: checked('boolean', 'boolean', "typeof value === 'boolean'", 'true or false'),
  present: checked('present', 'unknown', 'value !== undefined && value !== null', 'a value'),
  own: `/** For a key such as "constructor", which every object seems to have. */
export function own<T extends object, K extends keyof T>(object: T | null | undefined, key: K): T[K] | undefined {
  return object && Object.hasOwn(object, key) ? object[key] : undefined;
}`,
  list: `export function list<T>(value: T[] | null | undefined, path: string): T[] {
  return Array.isArray(value) ? value : refuse(value, path, 'a list');
}`,
  member: `export function member(value: unknown, path: string, members: [meaning: string, spelling: unknown][]): string {
  return members.find(([, spelling]) => spelling === value)?.[0] ?? refuse(value, path, 'a known value');
}`,
  decimal: String.raw`export function decimal(value: unknown, path: string): number {
  return typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : refuse(value, path, 'decimal text');
}`,
  divide: `/** By a power of ten it moves the decimal point, since 8.2 / 100 is 0.08199999999999999 in binary floats. */
export function divide(value: number, by: number): number {
  const [digits, exponent] = value.toExponential().split('e');
  const places = Math.log10(by);
  const result = Number.isInteger(places) ? Number(digits + 'e' + (Number(exponent) - places)) : value / by;
  if (Math.abs(result) < 1e15) return result;
  throw new Error('a number is too large to read exactly');
}`,
  money: `export interface Money {
  amount: number;
  currency: string;
}

/** The minor units in one unit of each currency that these builds know. */
const MINOR_UNITS = new Map<string, number>(CURRENCIES);

export function money(value: number, unit: 'major' | 'minor', code: string): Money {
  const currency = code.toUpperCase();
  const minorUnits = MINOR_UNITS.get(currency) ?? refuse(code, 'the currency', 'a known one');
  if (unit === 'minor' && !Number.isInteger(value)) refuse(value, 'the amount', 'a whole number of minor units');
  return { amount: divide(value, unit === 'minor' ? minorUnits : 1), currency };
}`,
  rfc3339: String.raw`/** Milliseconds since 1970. A time with no zone is refused, since it could be any of several. */
export function rfc3339(value: unknown, path: string): number {
  const parts = typeof value === 'string' && /^(\d{4}-\d\d-\d\d)[T ]([\d:]{8})(\.\d+)?(Z|[+-][\d:]{5})$/.exec(value.toUpperCase());
  if (!parts) return refuse(value, path, 'an RFC 3339 time');
  return Date.parse(parts[1] + 'T' + parts[2] + parts[4]) + Number(parts[3] ?? 0) * 1000;
}`,
  instant: `/** In UTC, to the millisecond. It throws for a time that does not exist. */
export function instant(milliseconds: number): string {
  return new Date(Math.round(milliseconds)).toISOString();
}`,
  id: String.raw`export function id(value: unknown, path: string): bigint {
  const isWhole = typeof value === 'bigint' || Number.isSafeInteger(value) || typeof value === 'string';
  return isWhole && /^-?\d+$/.test(String(value)) ? BigInt(String(value)) : refuse(value, path, 'a whole number');
}`,
  parse: String.raw`/** JSON.parse, but the whole numbers that it would round are BigInts. */
export function parse<T>(text: string): T {
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? '"\\u0000' + token + '"' : token,
  );
  return JSON.parse(marked, (_key, value) => (typeof value === 'string' && /^\0-?\d+$/.test(value) ? BigInt(value.slice(1)) : value));
}`,
} as const;

export type Helper = keyof typeof HELPERS;

const HEAD = `// What the starter builds share. Each function gives the value that was asked for or throws, and never falls back:
// to Fourcell a throw is a refusal, which is safe, and a fallback is a wrong reading.

function refuse(value: unknown, path: string, wanted: string): never {
  throw new Error(value === undefined ? path + ' is missing' : path + ' is not ' + wanted);
}`;

/** The module of the helpers in use. `currencies` are ISO 4217 codes, in upper case. */
export function helpersText(used: ReadonlySet<Helper>, currencies: readonly string[]): string {
  const table = currencies.map((code) => `['${code}', ${10 ** (exponentOf(code) ?? 0)}]`).join(', ');
  const parts = (Object.keys(HELPERS) as Helper[])
    .filter((name) => used.has(name) || (name === 'divide' && used.has('money')))
    .map((name) => HELPERS[name].replace('CURRENCIES', `[${table}]`));
  return `${[HEAD, ...parts].join('\n\n')}\n`;
}
