import { decimal, multiplesOf } from '../json/decimal.js';
import { stepOf } from './codecs/linear.js';
import type { Held, Place } from './field.js';
import { currencyRefusal, isClockText, sizeAt } from './units.js';

type Shortcut = (value: number) => number | undefined;
const shortcuts = new WeakMap<Place, WeakMap<Place, Map<string | undefined, Shortcut | null>>>();

const isScaledOnly = (place: Place): boolean =>
  !place.asString && !isClockText(place) && !place.codec && !place.absentAs && place.offset === undefined;

/** Between powers of ten, doubles of at most fifteen digits convert exactly, at a small part of the cost. */
function makeShortcut(held: Held, to: Place): Shortcut | null {
  const { place, currency } = held;
  const [fromSize, toSize] = [sizeAt(place, currency), sizeAt(to, currency)];
  if (!isScaledOnly(place) || !isScaledOnly(to) || !fromSize || !toSize || currencyRefusal(held, to)) return null;
  const { c, e, s } = decimal(fromSize).div(toSize);
  if (c.length !== 1 || c[0] !== 1 || s < 0 || Math.abs(e) > 15) return null;
  const power = Number(`1e${Math.abs(e)}`);
  const step = stepOf(to);
  const fits = step === undefined ? () => true : multiplesOf(step);
  return (value) => {
    const whole = e > 0 ? Math.round(value * power) : value;
    if (!Number.isInteger(whole) || Math.abs(whole) >= 1e15 || (e > 0 && whole / power !== value)) return undefined;
    const result = e > 0 ? whole : whole / power;
    return fits(result) && (place.unit !== 'minor' || Number.isInteger(value)) ? result : undefined;
  };
}

export function shortcutFor(held: Held, to: Place): Shortcut | null {
  const known = shortcuts.get(held.place)?.get(to)?.get(held.currency);
  if (known !== undefined) return known;
  const byTarget = shortcuts.get(held.place) ?? new WeakMap();
  const byCurrency = byTarget.get(to) ?? new Map();
  const shortcut = makeShortcut(held, to);
  // Payloads choose the currency, so they must not choose how much is remembered.
  if (byCurrency.size < 1000) shortcuts.set(held.place, byTarget.set(to, byCurrency.set(held.currency, shortcut)));
  return shortcut;
}
