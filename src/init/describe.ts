import type { Place } from '../fields/field.js';
import type { Column } from '../infer/columns.js';
import type { Pair } from '../infer/forms.js';
import { formatPath } from '../json/path.js';
import { show } from '../json/stringify.js';

export function valuesText({ entries }: Column): string {
  return `${show(entries[0]?.value ?? null, 30)}${entries.length > 1 ? ', …' : ''}`;
}

/** `lines[*].price (19.99, …)`. */
export function columnText(column: Column): string {
  return `${column.text} (${valuesText(column)})`;
}

function unitText({ unit, currency }: Place): string | undefined {
  if (unit === 'major') return currency?.toUpperCase() ?? 'whole currency units';
  return unit === 'minor' ? 'minor units' : unit;
}

function moveText({ columns: [old, next], places }: Pair): string | undefined {
  const keyed = places.findIndex(({ keyedBy }) => keyedBy !== undefined);
  if (keyed >= 0) return `the ${keyed === 0 ? 'list is now a map' : 'map is now a list'}, by ${places[keyed]?.keyedBy}`;
  if (old.text === next.text) return undefined;
  return formatPath(old.path.slice(0, -1)) === formatPath(next.path.slice(0, -1)) ? 'renamed' : 'moved';
}

/** What happened to a value between the samples, and what the draft had to assume. */
export function changeText(pair: Pair): string {
  if (pair.note) return pair.note;
  const [old, next] = pair.places;
  const parts = [
    moveText(pair),
    old.unit !== next.unit && `from ${unitText(old)} to ${unitText(next)}`,
    old.scale && (old.scale === 1 ? `divided by ${next.scale}` : `multiplied by ${old.scale}`),
    old.values && `from ${pair.columns[0].type} to ${pair.columns[1].type}`,
    old.asString !== next.asString && (next.asString ? 'now written as text' : 'no longer written as text'),
  ].filter((part) => typeof part === 'string');
  const notes = [
    parts.join(', ') ||
      (old.unit || old.asString ? 'spelt another way' : 'unchanged, and declared so that something is tested'),
    pair.columns[0].text === pair.columns[1].text && old.unit !== next.unit && 'the key is the same',
    pair.assumed && 'USD is a placeholder, as no currency goes with it',
    old.values && 'add the values that the samples do not show',
    old.scale && 'its name gives no unit',
  ];
  return notes.filter(Boolean).join('; ');
}
