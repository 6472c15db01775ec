// Checks that a sample is small enough to draft a schema from, and that it holds something to read.

import { isScalar, type Sample, toSample } from '../infer/columns.js';
import { walkValues } from '../json/access.js';
import { parseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { formatNumber } from '../problems/words.js';

const MAX_VALUES = 100_000;
const MAX_PATHS = 2000;
const MAX_LEVELS = 50;

/** `name` is the sample's, for errors. */
export function toCheckedSample(payload: Json, name: string): Sample {
  const hint = 'Cut it down to the part that changes, with a few items in each list.';
  const tooLarge = (what: string): FourcellError => new FourcellError('invalid-file', `${name} ${what}`, hint);
  let values = 0;
  for (const [location] of walkValues(payload)) {
    if (++values > MAX_VALUES) throw tooLarge(`holds more than ${formatNumber(MAX_VALUES)} values`);
    if (location.length > MAX_LEVELS) throw tooLarge(`is nested more than ${MAX_LEVELS} levels deep`);
  }
  // Parsing it again turns 1.50 into 1.5, so that the spelling of a number does not affect a match.
  const sample = toSample(parseJson(stringify(payload)));
  if (sample.columns.length > MAX_PATHS) throw tooLarge(`has more than ${formatNumber(MAX_PATHS)} different paths`);
  if (sample.columns.some((column) => isScalar(column) || column.type === 'mixed')) return sample;
  throw new FourcellError('invalid-file', `${name} holds no value to read`, 'Give a payload with real values in it.');
}
