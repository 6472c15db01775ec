// Finds the key that holds the currency of an amount, such as `currency` beside `total`.

import { getCurrencyExponent } from '../fields/units.js';
import { isWildcard, type Path } from '../json/path.js';
import { type Column, listValues } from './columns.js';
import { isCommonCurrency, readNameHints } from './hints.js';

/** Whether a column holds currency codes. Words like `all` and `top` are codes too, so a rare code needs a key named for it. */
export function holdsCurrencyCodes(column: Column): boolean {
  const key = column.path.at(-1);
  if (column.type !== 'string' || typeof key !== 'string') return false;
  const isCurrencyKey = /curr|ccy|^cur$/i.test(key);
  const codes = listValues(column) as string[];
  return codes.every(
    (code) => typeof getCurrencyExponent(code) === 'number' && (isCurrencyKey || isCommonCurrency(code)),
  );
}

function countSharedSteps(a: Path, b: Path): number {
  const firstDifference = a.findIndex((step, i) => step !== b[i]);
  return firstDifference < 0 ? a.length : firstDifference;
}

/** The currency column nearest to an amount, unless it is in another list. Undefined if two are equally near. */
export function findCurrency(amount: Column, currencies: readonly Column[]): Column | undefined {
  const { words } = readNameHints(amount.path);
  const [best, second] = currencies
    .filter(({ path }) => path.findLastIndex(isWildcard) < countSharedSteps(path, amount.path))
    .map((column) => {
      const sharedSteps = countSharedSteps(column.path, amount.path);
      const isInSharedObject = column.path.length === sharedSteps + 1;
      const sharesWord = readNameHints(column.path).words.some((word) => words.includes(word));
      return { column, score: sharedSteps * 4 + (isInSharedObject ? 2 : 0) + (sharesWord ? 1 : 0) };
    })
    .sort((a, b) => b.score - a.score);
  return best?.score === second?.score ? undefined : best?.column;
}
