// Searches that test many items in one call, and halve a group only if the call showed something. That keeps down the
// number of calls of a build, which is most of what `impact` costs.

type GroupTest<T> = (group: readonly T[]) => Promise<boolean>;

export function splitInHalf<T>(items: readonly T[]): [T[], T[]] {
  const middle = Math.floor(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

/** Tests all the items, and then both halves of each group for which the test is true, down to single items. */
export async function narrowDown<T>(items: readonly T[], needsCloserLook: GroupTest<T>): Promise<void> {
  if (items.length === 0 || !(await needsCloserLook(items)) || items.length === 1) return;
  for (const half of splitInHalf(items)) await narrowDown(half, needsCloserLook);
}

const MAX_GROUP_SIZE = 4;

/**
 * The items that make a difference. A group is one item, or a few that matter only together, as `a` and `b` do when both
 * are taken out of `a ?? b`. Once the calls are spent, all the items that have not been told apart count.
 */
export function findGroupsThatMatter<T>(
  all: readonly T[],
  matters: GroupTest<T>,
  isSpent: () => boolean,
): Promise<T[][]> {
  // The items in `beside` are part of every call.
  const search = async (items: readonly T[], beside: readonly T[]): Promise<T[][]> => {
    if (items.length === 0 || !(await matters([...beside, ...items]))) return [];
    if (items.length === 1 || isSpent()) return items.map((item) => [item]);
    const [left, right] = splitInHalf(items);
    const inHalves = [...(await search(left, beside)), ...(await search(right, beside))];
    if (inHalves.length > 0) return inHalves;
    const rightPartners = (await search(right, [...beside, ...left])).flat();
    const leftPartners = (await search(left, [...beside, ...rightPartners])).flat();
    const group = [...leftPartners, ...rightPartners];
    return group.length > MAX_GROUP_SIZE ? group.map((item) => [item]) : [group];
  };
  return search(all, []);
}

/**
 * A set of items that suffices, and from which none can be left out. All the items together must suffice. Earlier ones
 * are preferred. Once the calls are spent, what has not been ruled out stays in the set.
 */
export async function findSmallestSet<T>(
  all: readonly T[],
  suffices: GroupTest<T>,
  isSpent: () => boolean,
): Promise<T[]> {
  const search = async (kept: readonly T[], candidates: readonly T[], isKeptUntried: boolean): Promise<T[]> => {
    if (isSpent()) return [...candidates];
    if (isKeptUntried && (await suffices(kept))) return [];
    if (candidates.length <= 1) return [...candidates];
    const [first, second] = splitInHalf(candidates);
    const fromSecond = await search([...kept, ...first], second, true);
    const fromFirst = await search([...kept, ...fromSecond], first, fromSecond.length > 0);
    return [...fromFirst, ...fromSecond];
  };
  return all.length > 0 ? search([], all, true) : [];
}
