import { columnsOf, isScalar, type Sample } from '../infer/columns.js';
import { descendants } from '../json/access.js';
import { parseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { digits } from '../problems/words.js';

const MOST_VALUES = 100_000;
const MOST_PATHS = 2000;
const MOST_LEVELS = 50;

/** Checks that a payload is one that a project can be drafted from. */
export function sampleOf(written: Json, name: string): Sample {
  const hint = 'Cut it down to the part that changes, with a few items in each list.';
  const tooLarge = (what: string): FourcellError => new FourcellError('invalid-file', `${name} ${what}`, hint);
  let values = 0;
  for (const [location] of descendants(written)) {
    if (++values > MOST_VALUES) throw tooLarge(`holds more than ${digits(MOST_VALUES)} values`);
    if (location.length > MOST_LEVELS) throw tooLarge(`is nested more than ${MOST_LEVELS} levels deep`);
  }
  // Spellings such as 1.50 have no say in a match.
  const payload = parseJson(stringify(written));
  const columns = columnsOf(payload);
  if (columns.length > MOST_PATHS) throw tooLarge(`has more than ${digits(MOST_PATHS)} different paths`);
  if (columns.some((column) => isScalar(column) || column.type === 'mixed')) return { payload, columns };
  throw new FourcellError('invalid-file', `${name} holds no value to read`, 'Give a payload with real values in it.');
}
