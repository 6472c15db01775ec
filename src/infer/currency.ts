import { exponentOf } from '../fields/units.js';
import { isWildcard, type Path } from '../json/path.js';
import { type Column, keyOf } from './columns.js';
import { hintOf } from './hints.js';

/** The columns that hold currency codes. `all` and `TOP` are codes too, so the key's name or a common code must agree. */
export function currencyColumns(columns: readonly Column[]): Column[] {
  return columns.filter(({ path, type, entries }) => {
    const named = /curr|ccy|^cur$/i.test(keyOf(path) ?? '');
    const isCode = (code: string): boolean =>
      typeof exponentOf(code) === 'number' && (named || hintOf([code]).currency !== undefined);
    return (
      type === 'string' && typeof path.at(-1) === 'string' && entries.every(({ value }) => isCode(value as string))
    );
  });
}

function sharedSteps(a: Path, b: Path): number {
  const first = a.findIndex((step, i) => step !== b[i]);
  return first < 0 ? a.length : first;
}

/** The currency that goes with an amount: the nearest one that is in no other list. Undefined if two are as near. */
export function currencyFor(amount: Column, currencies: readonly Column[]): Column | undefined {
  const { words } = hintOf(amount.path);
  const [best, second] = currencies
    .filter(({ path }) => path.findLastIndex(isWildcard) < sharedSteps(path, amount.path))
    .map((column) => {
      const shared = sharedSteps(column.path, amount.path);
      const named = hintOf(column.path).words.some((word) => words.includes(word));
      return { column, nearness: shared * 4 + (column.path.length === shared + 1 ? 2 : 0) + Number(named) };
    })
    .sort((a, b) => b.nearness - a.nearness);
  return best?.nearness === second?.nearness ? undefined : best?.column;
}
