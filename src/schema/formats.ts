// The one table of the string and number formats that are checked, for both Ajv and the generator's validator.
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { decimal, isWhole } from '../base/json/decimal.js';
import { getOwn, isNumeric, type Json, type Numeric } from '../base/json/value.js';

function isInt64(value: Numeric): boolean {
  if (typeof value === 'number') return Number.isInteger(value) && Math.abs(value) < 2 ** 63;
  return isWhole(value) && decimal(value).gte('-9223372036854775808') && decimal(value).lte('9223372036854775807');
}

/** Two checks of ajv-formats are replaced: `byte` passes if any one line is base64, and `int64` has no bounds. */
export const FORMATS: typeof fullFormats = {
  ...fullFormats,
  byte: (text: string) => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text),
  int64: { type: 'number', validate: isInt64 },
};

type FormatTest = true | RegExp | ((value: unknown) => boolean);
type Format = FormatTest | { type?: string; validate: FormatTest };

/** A format says nothing about values of another type, and an unknown format says nothing at all. */
export function hasFormat(value: Json, name: string): boolean {
  // No double can tell the bounds of int64 from their neighbours, so it gets the exact number.
  if (name === 'int64') return !isNumeric(value) || isInt64(value);
  const format = (getOwn(FORMATS as Record<string, unknown>, name) ?? true) as Format;
  const { type = 'string', validate } =
    typeof format === 'object' && 'validate' in format ? format : { type: undefined, validate: format };
  const plain = isNumeric(value) ? Number(value) : value;
  if (typeof plain !== type || validate === true) return true;
  return validate instanceof RegExp ? validate.test(plain as string) : validate(plain);
}
