import { descendants } from '../json/access.js';
import { decimal } from '../json/decimal.js';
import { contains, isWildcard, overlaps } from '../json/path.js';
import { isNumeric, type Json, type Numeric } from '../json/value.js';
import { type Column, isScalar, itemsOf, keyOf, sameValues } from './columns.js';
import { currencyColumns } from './currency.js';
import { type Forms, formsOf, type Measure, measureOf } from './forms.js';
import { hintOf, related } from './hints.js';
import { type Age, type Both, both, type Sample } from './sample.js';

/** Two columns whose values say the same. */
export interface Pair extends Forms {
  columns: Both<Column>;
}

export interface Matching {
  /** Those that nothing else could be. */
  pairs: Pair[];
  /** For each old column that the values do not settle, what it may have become. */
  doubts: Pair[][];
  /** The leaves that changed, and that nothing explains. */
  left: Both<Column[]>;
  /** The columns that are the same in both samples. */
  unchanged: Pair[];
}

export const asIs = (old: Column, next: Column): Pair => ({
  columns: [old, next],
  places: [{ path: old.path }, { path: next.path }],
});

/** Whether a value is too common to tell one key from another. */
function isCommon(value: Json): boolean {
  return [...descendants(value)].every(([, part]) =>
    typeof part === 'string' || isNumeric(part) ? /^(0(\.0+)?)?$/.test(String(part)) : true,
  );
}

const isScaled = ({ places: [old, next] }: Pair): boolean => old.unit !== next.unit || old.scale !== next.scale;

/** With fewer digits than this, one number is too easily another's times a hundred or a thousand. */
const TELLING_DIGITS = 4;

/** `is_active`, `isActive` and `is-active` are one key. */
const spellingOf = ({ path }: Column): string | undefined =>
  keyOf(path)
    ?.replace(/(?<=.)[-_ ](?=.)/g, '')
    .toLowerCase();

const shareKey = ({ columns: [old, next] }: Pair): boolean => spellingOf(old) === spellingOf(next);

/** Whether the values could as well agree by chance, as 1 and 1, or 25 and 25,000, under unrelated names. */
function isCoincidence(pair: Pair): boolean {
  const [old, next] = pair.columns;
  const values = old.entries.map(({ value }) => value);
  if (values.every(isCommon)) return true;
  const [before, after] = [hintOf(old.path), hintOf(next.path)];
  // Names that say seconds and milliseconds cannot both be right about one number.
  if (!isScaled(pair) && before.unit && after.unit && before.unit !== after.unit) return true;
  if (related(before, after) || new Set(values.map(String)).size > 1) return false;
  if (!isScaled(pair)) return old.leaf && String(values[0]) === '1';
  return pair.places[0].unit !== 'rfc3339' && decimal(values[0] as Numeric).c.length < TELLING_DIGITS;
}

/** The pairs that share a column with no other. */
function unrivalled(pairs: readonly Pair[]): Pair[] {
  const uses = new Map<Column, number>();
  for (const column of pairs.flatMap(({ columns }) => columns)) uses.set(column, (uses.get(column) ?? 0) + 1);
  return pairs.filter(({ columns }) => columns.every((column) => uses.get(column) === 1));
}

/** Takes the pairs that are beyond doubt: those under one path, then under one key, then by their values alone. */
function settle(candidates: readonly Pair[]): { sure: Pair[]; open: Pair[] } {
  const rounds: ((open: Pair[]) => Pair[])[] = [
    (open) => open.filter(({ columns: [old, next] }) => old.text === next.text),
    (open) => unrivalled(open.filter(({ columns: [old, next] }) => keyOf(old.path) === keyOf(next.path))),
    (open) => unrivalled(open.filter(shareKey)),
    (open) => unrivalled(open.filter((p) => !isScaled(p) || !isCoincidence(p))).filter((p) => !isCoincidence(p)),
  ];
  const sure: Pair[] = [];
  let open = [...candidates];
  for (const round of rounds) {
    sure.push(...round(open));
    const taken = new Set(sure.flatMap(({ columns }) => columns));
    open = open.filter(({ columns }) => !columns.some((column) => taken.has(column)));
  }
  return { sure, open };
}

/** Objects and lists that moved whole. Of one inside another, only the outer counts. */
function wholeMoves([gone, come]: Both<Column[]>): Pair[] {
  const isBranch = ({ leaf, path }: Column): boolean => !leaf && typeof path.at(-1) === 'string';
  const moves: Pair[] = [];
  for (const old of gone.filter(isBranch)) {
    for (const next of come.filter((column) => isBranch(column) && sameValues(old, column))) {
      const pair = asIs(old, next);
      const nests = (move: Pair, age: Age): boolean =>
        move.columns[age] !== pair.columns[age] && overlaps(move.columns[age].path, pair.columns[age].path);
      if (!moves.some((move) => nests(move, 0) || nests(move, 1))) moves.push(pair);
    }
  }
  return moves;
}

function leafMoves(samples: Both<Sample>, leaves: Both<Column[]>, currencies: Both<Column[]>): Pair[] {
  const [gone, come] = both((age) =>
    leaves[age]
      .filter(({ entries }) => entries.length > 0)
      .map((column): [Column, Measure?] => [column, measureOf(column, samples[age].payload, currencies[age])]),
  );
  return gone.flatMap(([old, before]) =>
    come.flatMap(([next, after]): Pair[] => {
      const same = sameValues(old, next);
      // Equal values need a unit only where it is the unit that makes them equal: 500 yen are 500 minor units.
      const forms = before && after && (!same || before.hint.unit !== after.hint.unit) && formsOf([before, after]);
      if (forms && (!same || forms.places[0].unit)) return [{ ...forms, columns: [old, next] }];
      return same ? [asIs(old, next)] : [];
    }),
  );
}

/**
 * What the values suggest for leaves that nothing else explains, and only the user can confirm: that one became a
 * certain item of a list, or the reverse, or that a new key is a second spelling of one that stays.
 */
function unconfirmedMoves(
  samples: Both<Sample>,
  left: Both<Column[]>,
  stayed: Column[],
  currencies: Both<Column[]>,
): Pair[] {
  const single = both((age) => left[age].filter(({ path }) => !path.some(isWildcard)));
  const items = both((age) => left[age].flatMap(itemsOf));
  const sides: Both<Column[]>[] = [
    [single[0], items[1]],
    [items[0], single[1]],
    [stayed.filter(({ leaf }) => leaf), left[1]],
  ];
  return sides.flatMap((side) => leafMoves(samples, side, currencies)).filter((p) => shareKey(p) || !isCoincidence(p));
}

/** Finds what became of each value of the old sample. */
export function matchSamples(samples: Both<Sample>): Matching {
  const byPath = new Map(samples[1].columns.map((column) => [column.text, column]));
  const unchanged = samples[0].columns.flatMap((old) => {
    const next = byPath.get(old.text);
    return next && sameValues(old, next) ? [asIs(old, next)] : [];
  });
  const kept = new Set(unchanged.flatMap(({ columns }) => columns));
  const changed = both((age) => samples[age].columns.filter((column) => !kept.has(column)));

  const wholes = wholeMoves(changed);
  const isLoose = (age: Age, { path }: Column): boolean => !wholes.some((w) => contains(w.columns[age].path, path));
  const leaves = both((age) => changed[age].filter((column) => column.leaf && isLoose(age, column)));
  const currencies = both((age) => currencyColumns(samples[age].columns).filter((column) => isLoose(age, column)));
  const { sure, open } = settle([...wholes, ...leafMoves(samples, leaves, currencies)]);

  // A currency key travels with its amount, and is no field of its own.
  const codes = both((age) => new Set(sure.map(({ places }) => places[age].currencyPath)));
  const isCode = ({ columns }: Pair): boolean => codes[0].has(columns[0].path) || codes[1].has(columns[1].path);
  const [pairs = [], doubtful = []] = [sure, open].map((found) => found.filter((pair) => !isCode(pair)));
  const unexplained = (): Both<Column[]> => {
    const explained = new Set([...pairs, ...doubtful].flatMap(({ columns }) => columns.map((c) => c.whole ?? c)));
    return both((age) => leaves[age].filter((column) => !explained.has(column) && !codes[age].has(column.path)));
  };
  const stayed = unchanged.map(({ columns }) => columns[0]);
  doubtful.push(...unconfirmedMoves(samples, unexplained(), stayed, currencies));
  const doubts = new Map<Column, Pair[]>();
  for (const pair of doubtful) if (!doubts.get(pair.columns[0])?.push(pair)) doubts.set(pair.columns[0], [pair]);
  const certain = unchanged.filter(({ columns: [old] }) => !doubts.has(old));
  const order = ({ columns }: Pair): number => samples[0].columns.indexOf(columns[0]);
  return {
    pairs: pairs.sort((a, b) => order(a) - order(b)),
    doubts: [...doubts.values()],
    left: unexplained(),
    unchanged: certain.some(({ columns: [old] }) => isScalar(old)) ? certain : unchanged,
  };
}
