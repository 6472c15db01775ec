// What "no value" looks like: a missing key, null, or a placeholder from `absentAs`, such as -1.

import { equal } from '../json/equal.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { Field, Place } from './field.js';

/** Whether a value is missing or null. If a place is given, its placeholders count as absent too. */
export function isAbsent(value: Json | undefined): value is null | undefined;
export function isAbsent(value: Json | undefined, place: Place): boolean;
export function isAbsent(value: Json | undefined, place?: Place): boolean {
  return value === undefined || value === null || (place !== undefined && isPlaceholder(value, place));
}

export function isPlaceholder(value: Json | undefined, { absentAs }: Place): boolean {
  return absentAs?.some((placeholder) => equal(placeholder, value)) ?? false;
}

/** Explains a placeholder in a message. */
export function explainPlaceholder(placeholder: Json | undefined, version: string): string {
  return `\`${show(placeholder)}\` means no value in ${version}`;
}

/** What `target` writes for no value, given the absent `value` at `source`. Undefined means leaving the key out. */
export function convertAbsence(target: Place, field: Field, source: Place, value: Json | undefined): Json | undefined {
  const isNull = value === null && !isPlaceholder(value, source);
  // If the field has a default or the source has placeholders, null means something else than they do, and is kept.
  if (isNull && (field.default || source.absentAs)) return null;
  if (target.absentAs) return target.absentAs[0];
  return isNull || (value !== undefined && target.required) ? null : undefined;
}
