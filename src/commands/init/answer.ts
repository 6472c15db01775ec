// The answer of `init`, and the words for each drafted field, which the matrix file's comments use too.

import { formatPath } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import { jsonType } from '../../base/json/value.js';
import { type Column, NEW, OLD, type OldAndNew } from '../../infer/columns.js';
import { type NamedMatch, toRawField } from '../../infer/fields.js';
import type { Place } from '../../project/fields/field.js';
import type { RawField } from '../../project/raw.js';

/** A field that `init` drafted from the samples' values, for the user to review. */
export interface DraftedField {
  name: string;
  /** Its path in the old sample and in the new one. */
  old: string;
  new: string;
  /** What changed, and what was assumed. */
  change: string;
}

/** A question that the samples cannot answer. The matrix file has it as a SETTLE comment. */
export interface OpenQuestion {
  code: 'ambiguous' | 'unconfirmed' | 'changed' | 'only-old' | 'only-new' | 'nothing-shared' | 'undeclared';
  message: string;
}

export interface InitAnswer {
  fourcell: 1;
  command: 'init';
  ok: true;
  /** The matrix file. */
  file: string;
  /** What the project was drafted from: the built-in example, one version's samples, two samples, or those and code. */
  mode: 'example' | 'pin' | 'samples' | 'code';
  /** The two samples. Null if none were given, or only one. */
  samples: { old: string; new: string } | null;
  /** With code: the paths of the changes that break it. */
  breaks?: string[] | undefined;
  fields: DraftedField[];
  questions: OpenQuestion[];
  /** The files that were written, or that would be in a dry run. Files that need no change are left out. */
  written: string[];
  /** The written files that existed before. A `.bak` copy of each is kept. */
  replaced: string[];
  /** The starter builds, which the user's own code is to replace. */
  builds: string[];
  /** The command to run next. */
  next: string;
}

export interface DeclaredField extends DraftedField {
  declaration: RawField;
}

/** One comment under `fields`, with its fields: a guess to review, or a question and the fields that could answer it. */
export interface FieldEntry {
  question?: OpenQuestion['code'];
  comment: string;
  fields: DeclaredField[];
}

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

/** The field of a match. It says what happened to the value between two samples, and what the draft had to assume. */
export function declareMatch(match: NamedMatch): DeclaredField {
  const { name, columns, places, note, isCurrencyAssumed } = match;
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
  const change = note ?? parts.filter(Boolean).join('; ');
  return { name, old: columns[OLD].pathText, new: columns[NEW].pathText, change, declaration: toRawField(match) };
}
