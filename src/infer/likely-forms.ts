// Guesses for two columns that differ by something other than a unit: a placeholder for null, an offset, a local time,
// or a move into a list. A guess is kept only if the built-in conversion turns the old sample into the new one.

import { detectClockLayout } from '../fields/codecs/wall-clock.js';
import { createConverter } from '../fields/convert.js';
import { countWildcards, type Field, listContainerPaths, type Place } from '../fields/field.js';
import { parseInstant } from '../fields/instant.js';
import { findDisagreement } from '../fields/read.js';
import { findMatches } from '../json/access.js';
import { decimal, isComputable, numberFromDecimal } from '../json/decimal.js';
import { isWildcard } from '../json/path.js';
import type { Json, Numeric } from '../json/value.js';
import { DRAFT_VERSIONS, getOtherSide, mapSides, NEW, OLD, type OldAndNew, SIDES } from './both.js';
import { type Column, listValues } from './columns.js';
import { makeEmptyMigration } from './embedded-in.js';
import type { ColumnMatch } from './forms.js';
import { guessUnixTime } from './hints.js';

/** The keys to add to the place of one column, and to the place of the other. */
interface FormGuess {
  note: string;
  place: Partial<Place>;
  otherPlace?: Partial<Place>;
}

const PLACEHOLDERS: Json[] = ['', -1, 'N/A', 'n/a', '-'];

function guessPlaceholder(column: Column, other: Column): FormGuess[] {
  const absentAs = PLACEHOLDERS.filter(
    (text) => listValues(column).includes(text) && !listValues(other).includes(text),
  );
  return absentAs.length > 0 && other.isSometimesAbsent
    ? [{ note: 'a placeholder stands for no value', place: { absentAs } }]
    : [];
}

/** Any two numbers differ by some offset. So it takes three different values, or the offset of kelvins from Celsius. */
function guessOffset(column: Column, other: Column): FormGuess[] {
  if (column.type !== 'number' || other.type !== 'number') return [];
  const value = decimal(column.entries[0]?.value as Numeric);
  const otherValue = decimal(other.entries[0]?.value as Numeric);
  if (!isComputable(value) || !isComputable(otherValue)) return [];
  return [1, -1].flatMap((scale) => {
    const offset = otherValue.minus(value.times(scale));
    if (offset.lte(0) || (new Set(listValues(column)).size < 3 && !offset.eq('273.15'))) return [];
    const place = { scale, offset: numberFromDecimal(offset) };
    return { note: 'it is counted from another zero', place, otherPlace: { scale: 1 } };
  });
}

function guessLocalTime(column: Column, other: Column): FormGuess[] {
  const localTime = column.entries[0]?.value;
  const instant = other.entries[0]?.value;
  if (!detectClockLayout(localTime) || instant === undefined) return [];
  const { unit, seconds } =
    typeof instant === 'string'
      ? { unit: 'rfc3339', seconds: Number(parseInstant(instant)) }
      : (guessUnixTime(Number(instant)) ?? { unit: 'unix-s', seconds: Number(instant) });
  const secondsIfUtc = Date.parse(`${localTime}Z`.replaceAll('/', '-').replace(' ', 'T')) / 1000;
  const minutesAhead = Math.round((secondsIfUtc - seconds) / 60);
  const isTimeZone = Math.abs(minutesAhead) <= 14 * 60 && minutesAhead % 15 === 0;
  if (!isTimeZone) return [];
  const zone = (minutesAhead < 0 ? '-' : '+') + new Date(Math.abs(minutesAhead) * 60_000).toISOString().slice(11, 16);
  const note = 'it is a local time (where clocks change, name the zone in place of the offset)';
  return [{ note, place: { unit: 'local', zone }, otherPlace: { unit } }];
}

function guessPlaceInList({ path }: Column, other: Column): FormGuess[] {
  if (countWildcards(path) !== countWildcards(other.path) + 1) return [];
  return [
    { note: 'every item of a list holds it', place: {} },
    { note: 'the last item of a list holds it', place: { path: path.with(path.findLastIndex(isWildcard), -1) } },
  ];
}

function convertsOldToNew({ columns, places: [v1, v2] }: ColumnMatch, payloads: OldAndNew<Json>): boolean {
  const field: Field = {
    name: 'guess',
    at: { v1, v2 },
    optional: columns.some(({ isSometimesAbsent }) => isSometimesAbsent),
  };
  const { payload, refusals } = createConverter(
    { ...makeEmptyMigration([[], []]), fields: [field] },
    ...DRAFT_VERSIONS,
  )(payloads[OLD]);
  return (
    refusals.length === 0 && !findDisagreement(field, { payload, place: v2 }, { payload: payloads[NEW], place: v2 })
  );
}

/** Every guess of this file that fits two columns. */
export function matchByOtherForms(columns: OldAndNew<Column>, payloads: OldAndNew<Json>): ColumnMatch[] {
  const guesses = SIDES.flatMap((guessedSide) =>
    [guessPlaceholder, guessOffset, guessLocalTime, guessPlaceInList]
      .flatMap((guess) => guess(columns[guessedSide], columns[getOtherSide(guessedSide)]))
      .map(({ note, place, otherPlace }) => {
        const places = mapSides((side) => ({
          path: columns[side].path,
          ...(side === guessedSide ? place : otherPlace),
        }));
        return { columns, places, note };
      }),
  );
  return guesses.filter((match) => convertsOldToNew(match, payloads));
}

/** Whether a guess that fits needs no question to the user. Only a move into a list can fit and still be in doubt. */
export function isConclusive({ columns, places }: ColumnMatch, payloads: OldAndNew<Json>): boolean {
  const listSide = SIDES.find(
    (side) => countWildcards(columns[side].path) > countWildcards(columns[getOtherSide(side)].path),
  );
  if (listSide === undefined) return true;
  // In a list of two, "the last item" could as well be "the second item".
  const values = listValues(columns[listSide]);
  if (places[listSide].path.includes(-1)) return values.length > 2 && new Set(values).size > 1;
  // A value can be written to every item only if the other version has the list too.
  const listPath = listContainerPaths(columns[listSide].path).at(-1) ?? [];
  return findMatches(payloads[getOtherSide(listSide)], listPath).some(({ value }) => Array.isArray(value));
}
