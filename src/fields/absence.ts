import { equal } from '../json/equal.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import type { Field, Place } from './field.js';

/** The one test for "no value here", in a payload or in a reading. At a place, its placeholders count too. */
export function isAbsent(value: Json | undefined): value is null | undefined;
export function isAbsent(value: Json | undefined, place: Place): boolean;
export function isAbsent(value: Json | undefined, place?: Place): boolean {
  return value === undefined || value === null || (place !== undefined && isPlaceholder(value, place));
}

export function isPlaceholder(value: Json | undefined, { absentAs }: Place): boolean {
  return absentAs?.some((placeholder) => equal(placeholder, value)) ?? false;
}

export function meansNoValue(placeholder: Json | undefined, version: string): string {
  return `\`${show(placeholder)}\` means no value in ${version}`;
}

/** How `target` says that there is no value, where `source` said so with `value`. Undefined: by leaving the key out. */
export function absenceAt(target: Place, field: Field, source: Place, value: Json | undefined): Json | undefined {
  const isNull = value === null && !isPlaceholder(value, source);
  // Beside a default or a placeholder of the source's own, null is a state apart.
  if (isNull && (field.default || source.absentAs)) return null;
  if (target.absentAs) return target.absentAs[0];
  return isNull || (value !== undefined && target.required) ? null : undefined;
}
