import type Big from 'big.js';
import type { Json } from '../../json/value.js';
import type { Codec } from '../codec.js';
import { type ClockLayout, type Place, Refusal } from '../field.js';
import { formatInstant, parseInstant } from '../instant.js';
import { offsetAt, offsetsShowing } from '../zone.js';
import { INEXACT } from './linear.js';
import { OUT_OF_RANGE } from './rfc3339.js';

const WALL_CLOCK = /^(\d{4})([-/])(\d\d)\2(\d\d)([T ])(\d\d:\d\d)(:\d\d(?:\.\d{1,100})?)?$/;

/** For a version with no sample: ISO 8601, with as much of a fraction as it takes. */
const ISO: ClockLayout[] = [3, 7, 10, 13].map((tail) => ({ dash: '-', gap: 'T', tail }));

export function layoutOf(sample: Json | undefined): ClockLayout | undefined {
  const [, , dash, , , gap, , seconds = ''] = (typeof sample === 'string' && WALL_CLOCK.exec(sample)) || [];
  return dash && gap ? { dash, gap, tail: seconds.length } : undefined;
}

/** The seconds since 1970 that a time would be in UTC. */
function parseWall(value: Json): Big | undefined {
  const [, year, , month, day, , time, seconds = ':00'] = (typeof value === 'string' && WALL_CLOCK.exec(value)) || [];
  return parseInstant(`${year}-${month}-${day}T${time}${seconds}Z`);
}

/** Undefined if the layout has too few digits. `iso` has no zone. */
function inLayout(iso: string, { dash, gap, tail }: ClockLayout): string | undefined {
  const seconds = (iso.includes('.') ? iso : `${iso}.`).slice(16).padEnd(tail, '0');
  if (/[1-9]/.test(seconds.slice(tail))) return undefined;
  return `${iso.slice(0, 10).replaceAll('-', dash)}${gap}${iso.slice(11, 16)}${seconds.slice(0, tail)}`;
}

const wholeSeconds = (seconds: Big): number => seconds.round(0, seconds.lt(0) ? 3 : 0).toNumber();

/** `unit: local`: a time with no offset, on the clocks of `zone`. */
export function wallClock(place: Place): Codec {
  const zone = place.zone as string;
  const offsetOf = (wall: Big): number | Refusal => {
    const [offset, second] = offsetsShowing(zone, wholeSeconds(wall));
    if (offset !== undefined && second === undefined) return offset;
    return new Refusal('clock', `a time that the clocks of ${zone} ${offset === undefined ? 'skip' : 'show twice'}`);
  };
  return {
    decode(spelt) {
      if (spelt.is !== 'json') return spelt;
      const wall = parseWall(spelt.value);
      if (!wall) return new Refusal('type', 'not a wall-clock time such as 2030-01-31 18:00:00');
      const offset = offsetOf(wall);
      return offset instanceof Refusal ? offset : { is: 'amount', amount: wall.minus(offset) };
    },
    encode(meant) {
      if (meant.is !== 'amount') return meant;
      // Intl throws on a date that is far out of range.
      if (meant.amount.abs().gt(1e12)) return OUT_OF_RANGE;
      const wall = meant.amount.plus(offsetAt(zone, wholeSeconds(meant.amount)));
      const iso = formatInstant(wall)?.slice(0, -1);
      if (iso === undefined) return OUT_OF_RANGE;
      const offset = offsetOf(wall);
      if (offset instanceof Refusal) return offset;
      const [value] = (place.layouts ?? ISO).flatMap((layout) => inLayout(iso, layout) ?? []);
      return value === undefined ? INEXACT : { is: 'json', value };
    },
  };
}
