import { descendants } from '../json/access.js';
import { decimal } from '../json/decimal.js';
import { contains, isWildcard, overlaps } from '../json/path.js';
import { isNumeric, type Json, type Numeric } from '../json/value.js';
import { type Age, type Both, both } from './both.js';
import { type Column, isScalar, itemsOf, keyOf, type Sample, sameValues } from './columns.js';
import { currencyColumns } from './currency.js';
import { asMembers, formsOf, type Measure, measureOf, type Pair } from './forms.js';
import { hintOf, related } from './hints.js';
import { asKeyed, listedMapsIn, withLists } from './keyed-lists.js';
import { isShown, likelyForms } from './likely-forms.js';
import { guessMoves } from './moves.js';

export interface Matching {
  /** Those that nothing else could be. */
  pairs: Pair[];
  /** For each old column that the values do not settle, what it may have become. */
  doubts: Pair[][];
  /** The columns whose names say that they are one, and whose values do not. */
  changed: Both<Column>[];
  /** The other leaves that changed, and that nothing explains. */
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

/** Takes the pairs that are beyond doubt: those that `impact` also sees, and then those that nothing else could be. */
function settle(candidates: readonly Pair[], heirs: Map<Column, Column>): { sure: Pair[]; open: Pair[] } {
  const isLikely = (pair: Pair): boolean => shareKey(pair) || !isCoincidence(pair);
  const rounds: ((open: Pair[]) => Pair[])[] = [
    (open) => open.filter((pair) => heirs.get(pair.columns[0]) === pair.columns[1] && isLikely(pair)),
    (open) => unrivalled(open.filter((pair) => !isScaled(pair) || isLikely(pair))).filter(isLikely),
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

/** Where each of some old columns seems to be among some new ones: at its own path, or where it seems to have moved. */
function findNewColumns([oldColumns, newColumns]: Both<Column[]>): Map<Column, Column> {
  const newByPath = new Map(newColumns.map((column) => [column.text, column]));
  const oldPaths = new Set(oldColumns.map(({ text }) => text));
  const toKey = (column: Column) => ({ column, path: column.path, example: column.entries[0]?.value });
  const moves = guessMoves(
    oldColumns.filter(({ text }) => !newByPath.has(text)).map(toKey),
    newColumns.filter(({ text }) => !oldPaths.has(text)).map(toKey),
  );
  const found = new Map([...moves].map(([from, to]) => [from.column, to.column]));
  for (const old of oldColumns) {
    const inPlace = newByPath.get(old.text);
    if (inPlace) found.set(old, inPlace);
  }
  return found;
}

/** Objects and lists that moved whole. Of one inside another, only the outer counts. */
function wholeMoves(changed: Both<Column[]>): Pair[] {
  const moves = ['object', 'array'].flatMap((type) => {
    const branches = both((age) =>
      changed[age].filter((c) => c.type === type && !c.leaf && typeof c.path.at(-1) === 'string'),
    );
    return [...findNewColumns(branches)].filter(([old, next]) => sameValues(old, next));
  });
  const isInside = (move: Both<Column>, age: Age): boolean =>
    moves.some((outer) => outer !== move && contains(outer[age].path, move[age].path));
  return moves.filter((move) => !isInside(move, 0) && !isInside(move, 1)).map((move) => asIs(...move));
}

/** A text of this length is not met twice by chance. */
const TELLING_LENGTH = 8;

/** Whether two columns have one key; or, where values may meet by chance, one has every word of the other's. */
function areNamesakes([old, next]: Both<Column>): boolean {
  if (old.entries.length === 0 || next.entries.length === 0) return false;
  const [ours, theirs] = [hintOf(old.path).words, hintOf(next.path).words];
  const within = (a: string[], b: string[]): boolean => a.length > 0 && a.every((word) => b.includes(word));
  const isShort = old.entries.every(({ value }) => typeof value !== 'string' || value.length < TELLING_LENGTH);
  const areAlike = old.type === next.type && isShort && (within(ours, theirs) || within(theirs, ours));
  return shareKey(asIs(old, next)) || areAlike;
}

/** With more candidate pairs than this, values are compared only under equal names. */
const MOST_COMPARISONS = 40_000;

function leafMoves(samples: Both<Sample>, leaves: Both<Column[]>, currencies: Both<Column[]>): Pair[] {
  const [gone, come] = both((age) =>
    leaves[age]
      .filter(({ entries }) => entries.length > 0)
      .map((column): [Column, Measure?] => [column, measureOf(column, samples[age].payload, currencies[age])]),
  );
  const byName = new Map<string | undefined, typeof come>();
  for (const one of come) byName.set(spellingOf(one[0]), [...(byName.get(spellingOf(one[0])) ?? []).slice(0, 20), one]);
  const areFew = gone.length * come.length <= MOST_COMPARISONS;
  return gone.flatMap(([old, before]) =>
    (areFew ? come : (byName.get(spellingOf(old)) ?? [])).flatMap(([next, after]): Pair[] => {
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
export function matchSamples(given: Both<Sample>): Matching {
  const maps = listedMapsIn(given);
  const samples = withLists(given, maps);
  const inMaps = ({ path }: Column, age: Age): boolean =>
    maps.some((one) => overlaps((one.age === age ? one.list : one.map).path, path));
  const payloads = both((age) => samples[age].payload);
  const byPath = new Map(samples[1].columns.map((column) => [column.text, column]));
  const unchanged = samples[0].columns.flatMap((old) => {
    const next = byPath.get(old.text);
    return next && sameValues(old, next) && !inMaps(old, 0) ? [asIs(old, next)] : [];
  });
  const kept = new Set(unchanged.flatMap(({ columns }) => columns));
  const changed = both((age) => samples[age].columns.filter((column) => !kept.has(column)));

  const wholes = wholeMoves(both((age) => changed[age].filter((column) => !inMaps(column, age))));
  const isLoose = (age: Age, { path }: Column): boolean => !wholes.some((w) => contains(w.columns[age].path, path));
  const leaves = both((age) => changed[age].filter((column) => column.leaf && isLoose(age, column)));
  const currencies = both((age) => currencyColumns(samples[age].columns).filter((column) => isLoose(age, column)));
  const heirs = findNewColumns(leaves);
  // A key's name outweighs a chance match of its value with some other key's.
  const namesakes = [...heirs].filter(areNamesakes);
  const named = new Set(namesakes.flat());
  const { sure, open } = settle(
    leafMoves(samples, leaves, currencies).filter(
      ({ columns }) => !columns.some((column) => named.has(column)) || areNamesakes(columns),
    ),
    heirs,
  );
  const matched = new Set([...sure, ...open].flatMap(({ columns }) => columns));
  const unlike = namesakes.filter((columns) => !columns.some((column) => matched.has(column)));
  const inPlace = changed[0].flatMap((old): Both<Column>[] => {
    const next = byPath.get(old.text);
    return next && !matched.has(old) && !matched.has(next) ? [[old, next]] : [];
  });
  const suggested: Pair[] = [];
  for (const columns of [...inPlace, ...unlike.filter(([old, next]) => old.text !== next.text)]) {
    const forms = likelyForms(columns, payloads);
    const isRetyped =
      columns[0].type !== columns[1].type && named.has(columns[0]) && heirs.get(columns[0]) === columns[1];
    const shown =
      forms.find((pair) => isShown(pair, payloads)) ??
      (forms.length === 0 && isRetyped ? asMembers(columns)[0] : undefined);
    if (shown) sure.push(shown);
    else suggested.push(...forms);
  }
  sure.push(...wholes);

  // A currency key travels with its amount, and is no field of its own.
  const codes = both((age) => new Set(sure.map(({ places }) => places[age].currencyPath)));
  const isCode = ({ columns }: Pair): boolean => codes[0].has(columns[0].path) || codes[1].has(columns[1].path);
  const [pairs = [], doubtful = []] = [sure, open].map((found) => found.filter((pair) => !isCode(pair)));
  const unexplained = (): Both<Column[]> => {
    const explained = new Set([...pairs, ...doubtful].flatMap(({ columns }) => columns.map((c) => c.whole ?? c)));
    return both((age) => leaves[age].filter((column) => !explained.has(column) && !codes[age].has(column.path)));
  };
  const stayed = unchanged.map(({ columns }) => columns[0]);
  const positions = unconfirmedMoves(samples, unexplained(), stayed, currencies);
  doubtful.push(...suggested, ...positions);
  const doubts = new Map<Column, Pair[]>();
  for (const pair of doubtful) {
    const [old] = pair.columns;
    const rivals = doubts.get(old) ?? (old.whole?.entries.length === 1 ? doubts.get(old.whole) : undefined);
    if (!rivals?.push(pair)) doubts.set(old, [pair]);
  }
  const certain = unchanged.filter(({ columns: [old] }) => !doubts.has(old));
  const order = ({ columns }: Pair): number => samples[0].columns.indexOf(columns[0]);
  const left = unexplained();
  const differing = unlike.filter(([old, next]) => left[0].includes(old) && left[1].includes(next));
  const asGiven = (some: Pair[]): Pair[] => some.flatMap((pair) => asKeyed(pair, maps) ?? []);
  return {
    pairs: asGiven(pairs.sort((a, b) => order(a) - order(b))),
    doubts: [...doubts.values()].map(asGiven).filter((choices) => choices.length > 0),
    changed: differing,
    left: both((age) => left[age].filter((column) => !differing.some((columns) => columns[age] === column))),
    unchanged: certain.some(({ columns: [old] }) => isScalar(old)) ? certain : unchanged,
  };
}
