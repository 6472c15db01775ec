// Puts drafted fields into words, for the comments of the matrix file and for the answer.

import type { Place } from '../fields/field.js';
import { NEW, OLD, type OldAndNew } from '../infer/both.js';
import type { Column } from '../infer/columns.js';
import type { ColumnMatch } from '../infer/forms.js';
import { formatPath } from '../json/path.js';
import { show } from '../json/stringify.js';
import { jsonType } from '../json/value.js';

/** `19.99, …` */
export function describeValues({ entries }: Column): string {
  return `${show(entries[0]?.value ?? null, 30)}${entries.length > 1 ? ', …' : ''}`;
}

/** `lines[*].price (19.99, …)` */
export function describeColumn(column: Column): string {
  return `${column.pathText} (${describeValues(column)})`;
}

function describeUnit({ unit, currency }: Place): string | undefined {
  if (unit === 'major') return currency?.toUpperCase() ?? 'whole currency units';
  return unit === 'minor' ? 'minor units' : unit;
}

function describeMove(old: Place, next: Place): string | undefined {
  if (old.keyedBy !== undefined) return `the list is now a map, by ${old.keyedBy}`;
  if (next.keyedBy !== undefined) return `the map is now a list, by ${next.keyedBy}`;
  if (formatPath(old.path) === formatPath(next.path)) return undefined;
  return formatPath(old.path.slice(0, -1)) === formatPath(next.path.slice(0, -1)) ? 'renamed' : 'moved';
}

/** How a field's two places differ: `renamed, from EUR to minor units`. Empty if they differ in none of these ways. */
export function describeConversion(places: OldAndNew<Place>): string {
  const [old, next] = places;
  const [oldType, newType] = places.map(({ values = {} }) => jsonType(Object.values(values)[0] ?? null));
  const parts = [
    describeMove(old, next),
    old.unit !== next.unit && `from ${describeUnit(old)} to ${describeUnit(next)}`,
    old.scale !== next.scale && (old.scale === 1 ? `divided by ${next.scale}` : `multiplied by ${old.scale}`),
    oldType !== newType && `from ${oldType} to ${newType}`,
    !old.asString !== !next.asString && (next.asString ? 'now written as text' : 'no longer written as text'),
  ];
  return parts.filter(Boolean).join(', ');
}

/** What happened to a value between two samples, and what the draft had to assume. */
export function describeMatch({ columns, places, note, isCurrencyAssumed }: ColumnMatch): string {
  if (note) return note;
  const [old, next] = places;
  const fallback =
    old.unit || old.asString ? 'spelt another way' : 'unchanged, and declared so that something is tested';
  const parts = [
    describeConversion(places) || fallback,
    columns[OLD].pathText === columns[NEW].pathText && old.unit !== next.unit && 'the key is the same',
    isCurrencyAssumed && 'USD is a placeholder, as no currency goes with it',
    old.values && 'add the values that the samples do not show',
    old.scale && 'its name gives no unit',
  ];
  return parts.filter(Boolean).join('; ');
}
