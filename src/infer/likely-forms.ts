import { layoutOf } from '../fields/codecs/wall-clock.js';
import { converter } from '../fields/convert.js';
import { containersOf, type Field, type Place, wildcardsIn } from '../fields/field.js';
import { parseInstant } from '../fields/instant.js';
import { disagreement } from '../fields/read.js';
import { matches } from '../json/access.js';
import { decimal, isComputable, numberFromDecimal } from '../json/decimal.js';
import { isWildcard } from '../json/path.js';
import type { Json, Numeric } from '../json/value.js';
import { type Age, type Both, both, otherThan, VERSIONS } from './both.js';
import type { Column } from './columns.js';
import { migrationOf } from './embedded-in.js';
import type { Pair } from './forms.js';

// Forms that are no unit. Each guess says how `ours` may be written, given `theirs`.

type FormGuess = (ours: Column, theirs: Column) => [note: string, ours: Partial<Place>, theirs?: Partial<Place>][];

const PLACEHOLDERS: Json[] = ['', -1, 'N/A', 'n/a', '-'];
const valuesOf = ({ entries }: Column): Json[] => entries.map(({ value }) => value);

const placeholder: FormGuess = (ours, theirs) => {
  const absentAs = PLACEHOLDERS.filter((value) => valuesOf(ours).includes(value) && !valuesOf(theirs).includes(value));
  return absentAs.length > 0 && theirs.gaps ? [['a placeholder stands for no value', { absentAs }]] : [];
};

/** Any two numbers differ by something, so it takes three, or the one offset that is famous. */
const shift: FormGuess = (ours, theirs) => {
  if (ours.type !== 'number' || theirs.type !== 'number') return [];
  const [a, b] = both((age) => decimal((age === 0 ? ours : theirs).entries[0]?.value as Numeric));
  return (isComputable(a) && isComputable(b) ? [1, -1] : []).flatMap((scale): ReturnType<FormGuess> => {
    const offset = b.minus(a.times(scale));
    const isShown = offset.gt(0) && (new Set(valuesOf(ours)).size >= 3 || offset.eq('273.15'));
    return isShown
      ? [['it is counted from another zero', { scale, offset: numberFromDecimal(offset) }, { scale: 1 }]]
      : [];
  });
};

const wallClock: FormGuess = (ours, theirs) => {
  const [wall, other] = [ours.entries[0]?.value, theirs.entries[0]?.value];
  if (!layoutOf(wall) || other === undefined) return [];
  const unit = typeof other === 'string' ? 'rfc3339' : Number(other) > 1e11 ? 'unix-ms' : 'unix-s';
  const seconds =
    unit === 'rfc3339' ? Number(parseInstant(other as string)) : Number(other) / (unit === 'unix-s' ? 1 : 1e3);
  const minutes = Math.round((Date.parse(`${wall}Z`.replaceAll('/', '-').replace(' ', 'T')) / 1e3 - seconds) / 60);
  if (!(Math.abs(minutes) <= 14 * 60 && minutes % 15 === 0)) return [];
  const zone = (minutes < 0 ? '-' : '+') + new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return [
    [
      'it is a local time (where clocks change, name the zone in place of the offset)',
      { unit: 'local', zone },
      { unit },
    ],
  ];
};

const inList: FormGuess = ({ path }, theirs) => {
  if (wildcardsIn(path) !== wildcardsIn(theirs.path) + 1) return [];
  const last = path.with(path.findLastIndex(isWildcard), -1);
  return [
    ['every item of a list holds it', {}],
    ['the last item of a list holds it', { path: last }],
  ];
};

/** The ways in which two columns may say the same, where the built-in conversion of the samples bears them out. */
export function likelyForms(columns: Both<Column>, payloads: Both<Json>): Pair[] {
  const guesses = ([0, 1] as Age[]).flatMap((age) =>
    [placeholder, shift, wallClock, inList]
      .flatMap((guess) => guess(columns[age], columns[otherThan(age)]))
      .map(([note, ours, theirs]) => ({
        columns,
        note,
        places: both((at): Place => ({ path: columns[at].path, ...(at === age ? ours : theirs) })),
      })),
  );
  return guesses.filter(({ places: [v1, v2] }) => {
    const field: Field = { name: 'guess', at: { v1, v2 }, optional: columns.some(({ gaps }) => gaps) };
    const { payload, refusals } = converter({ ...migrationOf([[], []]), fields: [field] }, ...VERSIONS)(payloads[0]);
    return refusals.length === 0 && !disagreement(field, { payload, place: v2 }, { payload: payloads[1], place: v2 });
  });
}

/** Whether the samples leave no likelier form. Only a place in a list can have one. */
export function isShown({ columns, places }: Pair, payloads: Both<Json>): boolean {
  const age = ([0, 1] as Age[]).find((at) => wildcardsIn(columns[at].path) > wildcardsIn(columns[otherThan(at)].path));
  if (age === undefined) return true;
  // The second of two items need not be the last, and a list that only one version has cannot be written to.
  const values = valuesOf(columns[age]);
  if (places[age].path.includes(-1)) return values.length > 2 && new Set(values).size > 1;
  const list = containersOf(columns[age].path).at(-1) ?? [];
  return matches(payloads[otherThan(age)], list).some(({ value }) => Array.isArray(value));
}
