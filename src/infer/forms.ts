import type { Held, Place } from '../fields/field.js';
import { parseInstant } from '../fields/instant.js';
import { currencyAt } from '../fields/read.js';
import { kindOf, sizeAt, UNIT_NAMES } from '../fields/units.js';
import { sameMeaning } from '../fields/value.js';
import { decimal, isComputable } from '../json/decimal.js';
import type { Json, Numeric } from '../json/value.js';
import { type Age, type Both, both } from './both.js';
import { type Column, type ColumnValue, isScalar, pairUp } from './columns.js';
import { currencyFor } from './currency.js';
import { type Hint, hintOf } from './hints.js';
import { respellInTypeOf } from './reshape.js';

/** A column of numbers or times, with what is known of it before it is compared with any other. */
export interface Measure {
  column: Column;
  payload: Json;
  form: 'number' | 'text' | 'rfc3339';
  /** The size of its first value that is not 0, roughly. For a time, in seconds. */
  size: number;
  hint: Hint;
  currency: Column | undefined;
}

/** How the two samples may write one quantity. */
interface Forms {
  places: Both<Place>;
  /** Whether its currency is only a placeholder. */
  assumed?: boolean;
}

/** Two columns whose values say the same. */
export interface Pair extends Forms {
  columns: Both<Column>;
  /** For a form that is no unit: what it is. */
  note?: string | undefined;
}

const DECIMAL_PATTERN = /^-?(0|[1-9]\d*)(\.\d+)?$/;

/** The largest amount that a starter build can compute with exactly. */
const LARGEST = 1e15;
const SCALES = [10, 100, 1e3, 1e4, 1e6, 1e9, 60, 3600, 1024];

/** Likelier units first: a factor of 1,000 is more often seconds and milliseconds than milliseconds and microseconds. */
const UNITS = [...new Set(['s', 'ms', ...UNIT_NAMES])].filter((u) => !['money', 'instant'].includes(kindOf(u) ?? ''));
const EPOCHS = ['unix-s', 'unix-ms', 'unix-us', 'unix-ns'];

const sizeOf = (unit: string): number => Number(sizeAt({ path: [], unit }, undefined));
const near = (a: number, b: number): boolean => Math.abs(a / b - 1) < 1e-9;

export function measureOf(column: Column, payload: Json, currencies: readonly Column[]): Measure | undefined {
  const values = column.entries.map(({ value }) => value);
  const isText = (test: (text: string) => unknown): boolean =>
    column.type === 'string' && values.every((value) => test(value as string));
  const form = column.type === 'number' ? 'number' : isText((t) => DECIMAL_PATTERN.test(t)) ? 'text' : 'rfc3339';
  if (form === 'rfc3339' && !isText(parseInstant)) return undefined;
  const numbers = values.map((v) => (form === 'rfc3339' && parseInstant(v as string)) || decimal(v as Numeric));
  if (!numbers.every(isComputable)) return undefined;
  const size = numbers.find((number) => !number.eq(0))?.toNumber() ?? 0;
  return { column, payload, form, size, hint: hintOf(column.path), currency: currencyFor(column, currencies) };
}

function placesOf(pair: Both<Measure>, form: (measure: Measure, age: Age) => Omit<Place, 'path'>): Both<Place> {
  return both((age) => {
    const { column, form: written } = pair[age];
    return { path: column.path, ...form(pair[age], age), ...(written === 'text' && { asString: true }) };
  });
}

function asInstant(pair: Both<Measure>): Forms[] {
  const stated = pair.find(({ form }) => form === 'rfc3339');
  if (!stated && pair.some(({ hint }) => hint.kinds.length > 0 && !hint.kinds.some((k) => /instant|duration/.test(k))))
    return [];
  // With no date to go by, a count from 1970 is one that falls between 1973 and 2286.
  const fits = (seconds: number): boolean => (stated ? near(seconds, stated.size) : seconds >= 1e8 && seconds < 1e10);
  const units = pair.map(({ form, size }) => (form === 'rfc3339' ? form : EPOCHS.find((u) => fits(size * sizeOf(u)))));
  if (units.includes(undefined) || (!stated && units[0] === units[1])) return [];
  return [{ places: placesOf(pair, (_, age) => ({ unit: units[age] })) }];
}

function asMoney(pair: Both<Measure>): Forms[] {
  const [old, next] = pair;
  const hinted = pair.findIndex(({ hint }) => hint.unit === 'minor');
  const equalSizes = near(old.size, next.size);
  if (equalSizes && (hinted < 0 || old.hint.unit === next.hint.unit)) return [];
  const minor = equalSizes ? hinted : Number(Math.abs(next.size) > Math.abs(old.size));
  const stated = (old.currency ?? next.currency)?.entries[0]?.value as string | undefined;
  const code = stated ?? old.hint.currency ?? next.hint.currency;
  const places = placesOf(pair, ({ currency }, age) => ({
    unit: age === minor ? 'minor' : 'major',
    ...(currency ? { currencyPath: currency.path } : { currency: code ?? 'USD' }),
  }));
  return [{ places, assumed: code === undefined }];
}

function inUnits(pair: Both<Measure>): Forms[] {
  const factor = pair[1].size / pair[0].size;
  return UNITS.flatMap((from) =>
    UNITS.filter((to) => to !== from && kindOf(to) === kindOf(from) && near(sizeOf(from) / sizeOf(to), factor)).map(
      (to) => ({ places: placesOf(pair, (_, age) => ({ unit: age === 0 ? from : to })) }),
    ),
  );
}

/** How much the names and the currency keys speak for some units. Below 1, nothing does, or a name says otherwise. */
function support(pair: Both<Measure>, { places }: Forms): number {
  const scores = pair.map(({ hint, currency }, age) => {
    const unit = places[age]?.unit;
    const kind = kindOf(unit);
    if (hint.unit !== undefined) return hint.unit === unit ? 8 : -100;
    return (kind && hint.kinds.includes(kind) ? 2 : 0) + (kind === 'money' && currency ? 1 : 0);
  });
  return scores.reduce((sum, score) => sum + score);
}

function hypotheses(pair: Both<Measure>): Forms[] {
  const [old, next] = pair;
  if (pair.some(({ form }) => form === 'rfc3339')) return asInstant(pair);
  const factor = next.size / old.size;
  const plain = { places: placesOf(pair, () => ({})) };
  if (old.size === 0 || next.size === 0) return [plain];
  // Sizes aside, every unit is a whole multiple of the smaller ones. This spares most pairs the rest.
  const times = Math.max(factor, 1 / factor);
  if (!near(times, Math.round(times)) && kindOf(old.hint.unit ?? next.hint.unit) !== 'size') return [];
  const named = [...asMoney(pair), ...inUnits(pair)]
    .filter((forms) => support(pair, forms) > 0)
    .sort((a, b) => support(pair, b) - support(pair, a));
  const scaled = SCALES.filter((scale) => near(scale, times)).map((scale) => ({
    places: placesOf(pair, (_, age) => (age === Number(factor < 1) ? { scale } : { scale: 1 })),
  }));
  return [...asInstant(pair), ...named, ...scaled, plain];
}

const isLong = ({ value }: ColumnValue): boolean => Math.abs(Number(String(value))) >= LARGEST;

/** Whether a column holds whole numbers that may be too long for a double. */
export const holdsIds = ({ entries }: Column): boolean =>
  entries.some(isLong) && entries.every(({ value }) => /^-?\d{1,20}$/.test(String(value)));

/** Whether a starter build can read every value at this place. Past `LARGEST`, it reads only ids and times. */
function isReadable({ column }: Measure, { unit, scale }: Place): boolean {
  return kindOf(unit) === 'instant' || !column.entries.some(isLong) || (!unit && !scale && holdsIds(column));
}

/** Two columns as the spellings of one enum, if each old value goes with one new one. A flag has both of its values. */
export function asMembers(columns: Both<Column>): Pair[] {
  const [old, next] = columns;
  if (!columns.every(isScalar) || !pairUp(old, next, () => true)) return [];
  const seen = old.entries.map(({ value }, i): Both<Json> => [value, next.entries[i]?.value as Json]);
  const flag = columns.findIndex(({ type }) => type === 'boolean');
  const [first] = seen as [Both<Json>];
  if (flag >= 0 && seen.every((pair) => pair[flag] === first[flag]) && /^(true|false|0|1)$/.test(`${first[1 - flag]}`))
    seen.push(both((age) => respellInTypeOf(first[age], !respellInTypeOf(true, first[age])) as Json));
  const members = new Map(seen.map((pair) => [String(pair[0]), pair]));
  const counts = [seen.map(([, value]) => String(value)), seen.map(String)].map((all) => new Set(all).size);
  if (counts.some((count) => count !== members.size)) return [];
  const places = both((age) => ({
    path: columns[age].path,
    values: Object.fromEntries([...members].map(([meaning, pair]) => [meaning, pair[age]])),
  }));
  return [{ columns, places }];
}

/** The likeliest way in which two columns say the same, by the conversion that the built-in adapter uses. */
export function formsOf(pair: Both<Measure>): Forms | undefined {
  return hypotheses(pair).find(({ places }) => {
    const heldAt = (age: Age, { keys, value }: ColumnValue): Held => ({
      value,
      place: places[age],
      currency: currencyAt(pair[age].payload, places[age], keys),
    });
    const agree = pairUp(pair[0].column, pair[1].column, (a, b) => sameMeaning(heldAt(0, a), heldAt(1, b)));
    return agree && isReadable(pair[0], places[0]) && isReadable(pair[1], places[1]);
  });
}
