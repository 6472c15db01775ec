// The units that a field can have, such as `ms` and `minor`, and the decimal places of each currency, including
// withdrawn ones that old traces may still have.

import currencies from 'currency-codes';
import { show } from '../../base/json/text.js';
import { getOwn } from '../../base/json/value.js';
import { type Place, type PlacedValue, Refusal } from './field.js';

export type UnitKind = 'money' | 'duration' | 'instant' | 'ratio' | 'size';

/** Each unit's size in the base unit of its kind, as decimal text. Money depends on its currency. */
const SIZES: Readonly<Record<Exclude<UnitKind, 'money'>, Record<string, string>>> = {
  duration: { ns: '1e-9', us: '1e-6', ms: '1e-3', s: '1', min: '60', h: '3600', d: '86400' },
  instant: { 'unix-s': '1', 'unix-ms': '1e-3', 'unix-us': '1e-6', 'unix-ns': '1e-9', rfc3339: '1', local: '1' },
  ratio: { fraction: '1', percent: '1e-2', bps: '1e-4' },
  size: { B: '1', kB: '1e3', MB: '1e6', GB: '1e9', KiB: '1024', MiB: '1048576', GiB: '1073741824' },
};

const UNITS = new Map<string, { kind: UnitKind; size?: string }>([
  ['major', { kind: 'money' }],
  ['minor', { kind: 'money' }],
  ...Object.entries(SIZES).flatMap(([kind, sizes]) =>
    Object.entries(sizes).map(([unit, size]) => [unit, { kind: kind as UnitKind, size }] as const),
  ),
]);

export const UNIT_NAMES: readonly string[] = [...UNITS.keys()];

const withExponent = (exponent: number | null, codes: string): [string, number | null][] =>
  codes.split(' ').map((code) => [code, exponent]);

/** The decimal places of each currency's minor unit. A later entry wins. */
const EXPONENTS = new Map<string, number | null>([
  // These are withdrawn. Sources differ on ROL, so it is left out.
  ...withExponent(0, 'ADP BEF BYR ESP GRD ITL LUF MGF PTE TPE TRL'),
  ...withExponent(2, 'AFA ANG ATS AZM BGL BGN CSD CUC CYP DEM EEK FIM FRF GHC GWP HRK IEP LTL LVL MRO MTL MZM NLG'),
  ...withExponent(2, 'SDD SIT SKK SLL SRG STD TMM USS VEB VEF YUM ZMK ZWD ZWL ZWN ZWR'),
  ...currencies.data.map(({ code, digits }) => [code, digits] as const),
  // ISO 4217 gives these no minor unit, which the package reports as 0 digits.
  ...withExponent(null, 'XAG XAU XBA XBB XBC XBD XDR XPD XPT XSU XTS XUA XXX'),
  // The Caribbean guilder is newer than the package's list.
  ['XCG', 2],
]);

export function getUnitKind(unit: string | undefined): UnitKind | undefined {
  return unit === undefined ? undefined : UNITS.get(unit)?.kind;
}

/** The decimal places of a currency's minor unit: null if it has none, undefined if the code is unknown. */
export function getCurrencyExponent(code: string, place: Pick<Place, 'exponents'> = {}): number | null | undefined {
  const upper = code.toUpperCase();
  return (place.exponents && getOwn(place.exponents, upper)) ?? EXPONENTS.get(upper);
}

/** The size of a place's unit in the base unit: "1e-3" for `ms`. Undefined for `minor` if the currency has none. */
export function findUnitSize(place: Place, currency: string | undefined): string | undefined {
  if (place.unit !== 'minor') return UNITS.get(place.unit ?? '')?.size ?? String(place.scale ?? 1);
  const exponent = getCurrencyExponent(currency ?? '', place);
  return typeof exponent === 'number' ? `1e-${exponent}` : undefined;
}

/** Whether the place is declared to hold a quantity, rather than any value. */
export function isQuantity(place: Place): boolean {
  return place.unit !== undefined || place.scale !== undefined || place.offset !== undefined || place.asString === true;
}

/** Whether the place writes a time as text, with a date and a time of day. */
export function isClockText({ unit }: Place): boolean {
  return unit === 'rfc3339' || unit === 'local';
}

/** Refuses a currency that is unknown, or that differs from the fixed currency of `to`. */
export function checkCurrency({ currency, place }: PlacedValue, to: Place): Refusal | undefined {
  if (currency === undefined) return undefined;
  if (getCurrencyExponent(currency, place) === undefined && getCurrencyExponent(currency, to) === undefined) {
    return new Refusal('unit', `is in ${show(currency)}, which is no known currency`);
  }
  const isOtherCurrency = to.currency !== undefined && to.currency.toUpperCase() !== currency.toUpperCase();
  return isOtherCurrency
    ? new Refusal('currency', `is in ${currency}, and the target can only say ${to.currency}`)
    : undefined;
}
