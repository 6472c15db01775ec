// The codec for `unit: local`: a time with no offset, such as "2030-01-31 18:00:00", in the place's `zone`.

import type Big from 'big.js';
import type { Json } from '../../json/value.js';
import type { Codec } from '../codec.js';
import { type ClockLayout, type Place, Refusal } from '../field.js';
import { floorSeconds, formatInstant, parseInstant } from '../instant.js';
import { findOffsetsForLocalTime, findUtcOffset } from '../zone.js';
import { INEXACT } from './linear.js';
import { OUT_OF_RANGE } from './rfc3339.js';

const WALL_CLOCK = /^(\d{4})([-/])(\d\d)\2(\d\d)([T ])(\d\d:\d\d)(:\d\d(?:\.\d{1,100})?)?$/;

/** The layouts for a version that has no sample: ISO 8601, with 0, 3, 6 or 9 digits after the seconds. */
const ISO_LAYOUTS: ClockLayout[] = [3, 7, 10, 13].map((tail) => ({ dash: '-', gap: 'T', tail }));

/** The separators and precision of a local time. Undefined if the sample is not one. */
export function detectClockLayout(sample: Json | undefined): ClockLayout | undefined {
  const [, , dash, , , gap, , seconds = ''] = (typeof sample === 'string' && WALL_CLOCK.exec(sample)) || [];
  return dash && gap ? { dash, gap, tail: seconds.length } : undefined;
}

/** Reads a local time as if it were in UTC, and returns seconds since 1970. */
function parseAsUtc(value: Json): Big | undefined {
  const [, year, , month, day, , time, seconds = ':00'] = (typeof value === 'string' && WALL_CLOCK.exec(value)) || [];
  return parseInstant(`${year}-${month}-${day}T${time}${seconds}Z`);
}

/** Rewrites an ISO time with no zone in a layout. Undefined if the layout has too few digits for it. */
function formatInLayout(iso: string, { dash, gap, tail }: ClockLayout): string | undefined {
  const seconds = (iso.includes('.') ? iso : `${iso}.`).slice(16).padEnd(tail, '0');
  if (/[1-9]/.test(seconds.slice(tail))) return undefined;
  return `${iso.slice(0, 10).replaceAll('-', dash)}${gap}${iso.slice(11, 16)}${seconds.slice(0, tail)}`;
}

export function createLocalTimeCodec(place: Place): Codec {
  const zone = place.zone as string;
  const findOnlyOffset = (wall: Big): number | Refusal => {
    const [offset, secondOffset] = findOffsetsForLocalTime(zone, floorSeconds(wall));
    if (offset !== undefined && secondOffset === undefined) return offset;
    return new Refusal('clock', `a time that the clocks of ${zone} ${offset === undefined ? 'skip' : 'show twice'}`);
  };
  return {
    decode(written) {
      if (written.is !== 'json') return written;
      const wall = parseAsUtc(written.value);
      if (!wall) return new Refusal('type', 'not a wall-clock time such as 2030-01-31 18:00:00');
      const offset = findOnlyOffset(wall);
      return offset instanceof Refusal ? offset : { is: 'amount', amount: wall.minus(offset) };
    },
    encode(meaning) {
      if (meaning.is !== 'amount') return meaning;
      // Intl throws on a date that is far out of range.
      if (meaning.amount.abs().gt(1e12)) return OUT_OF_RANGE;
      const wall = meaning.amount.plus(findUtcOffset(zone, floorSeconds(meaning.amount)));
      const iso = formatInstant(wall)?.slice(0, -1);
      if (iso === undefined) return OUT_OF_RANGE;
      const offset = findOnlyOffset(wall);
      if (offset instanceof Refusal) return offset;
      const [value] = (place.layouts ?? ISO_LAYOUTS).flatMap((layout) => formatInLayout(iso, layout) ?? []);
      return value === undefined ? INEXACT : { is: 'json', value };
    },
  };
}
