import { fullFormats } from 'ajv-formats/dist/formats.js';
import { decimal, isWhole } from '../json/decimal.js';
import type { Numeric } from '../json/value.js';

export function isInt64(value: Numeric): boolean {
  if (typeof value === 'number') return Number.isInteger(value) && Math.abs(value) < 2 ** 63;
  return isWhole(value) && decimal(value).gte('-9223372036854775808') && decimal(value).lte('9223372036854775807');
}

/** The formats that are checked. The library's `byte` is content with one good line, and its `int64` has no bounds. */
export const FORMATS: typeof fullFormats = {
  ...fullFormats,
  byte: (text: string) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
  int64: { type: 'number', validate: isInt64 },
};
