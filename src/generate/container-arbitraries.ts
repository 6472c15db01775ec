import { type Arbitrary, array, constant, constantFrom, nat, oneof, tuple } from 'fast-check';
import { type Json, type JsonObject, put } from '../json/value.js';
import { childGoal, keyPatterns, namedKeys, tupleLength, withRequired } from './rules/children.js';
import { distinct } from './rules/fingerprint.js';
import { fitsAll } from './rules/fits.js';
import { type Goal, mayNest, type Nodes, sizeLimits } from './rules/nodes.js';
import { type ChildSolver, withKeys } from './solve/containers.js';
import { nameGoal, takesAnyKey } from './solve/keys.js';
import { inSteps, lazy, weighted } from './values/draws.js';

/** Where a container's children come from. */
interface ChildArbitraries {
  solver: ChildSolver;
  of(goal: Goal, room: number): Arbitrary<Json> | undefined;
}

/** The chances in 100 that an optional key is there. One holds for a whole object, so bare and full ones both occur. */
const FULLNESS = constantFrom(10, 50, 50, 90, 100);
const PERCENT = nat(99);
const OTHER_KEYS = nat(3);

/** The room of each of `count` children. It always falls, so a recursive schema comes to an end. */
const shareOf = (room: number, count: number): number =>
  room < 1 ? -1 : room / Math.max(1.5, count ** 0.7, count / 3);

export function listArbitrary(nodes: Nodes, room: number, children: ChildArbitraries): Arbitrary<Json> | undefined {
  const [least, most] = sizeLimits(nodes, 'Items');
  const fixed = tupleLength(nodes);
  const rest = childGoal(nodes, fixed);
  const quotas = nodes.flatMap(({ contains, minContains = 1 }) =>
    contains === undefined ? [] : [{ goal: [...rest, contains], count: minContains }],
  );
  const wanted = quotas.reduce((sum, { count }) => sum + count, 0);
  const unique = nodes.some((node) => node.uniqueItems);

  const ofLength = (length: number): Arbitrary<Json[]> => {
    const run = (goal: Goal, count: number): Arbitrary<Json[]> => {
      const item = count > 0 && children.of(goal, Math.max(shareOf(room, length), unique && room >= 1 ? 0 : -1));
      return item ? array(item, { minLength: count, maxLength: count }) : constant([]);
    };
    const head = Array.from({ length: Math.min(fixed, length) }, (_, index) => run(childGoal(nodes, index), 1));
    // Spare items make up for those that turn out to be repeats.
    const plain = run(rest, (length - head.length - wanted) * (unique ? 2 : 1));
    const matching = quotas.map(({ goal, count }) => run(goal, count));
    const runs = tuple(...head, ...(unique || length % 2 ? [...matching, plain] : [plain, ...matching]));
    const lists = runs.map((parts) => (unique ? [...distinct(parts.flat())] : parts.flat()).slice(0, length));
    if (unique || wanted > 0 || length < fixed + 2) return lists;
    const repeating = lists.map((items) => (items.length > fixed + 1 ? items.with(-1, items.at(-2) as Json) : items));
    return oneof({ weight: 9, arbitrary: lists }, repeating);
  };

  const from = Math.max(least, wanted);
  const usual = Math.min(most, Math.max(from, fixed));
  // A tuple that says nothing of further items is not meant to have any.
  const longest = Math.min(most, usual + (fixed > 0 && rest.length === 0 ? wanted : Math.min(Math.ceil(room), 40)));
  const lengths = Array.from({ length: Math.max(0, longest - from + 1) }, (_, more) => from + more);
  const chanceOf = (length: number): number => (length < usual ? 20 : length <= usual + 4 ? 200 : 1);
  return weighted<Json>(lengths.map((length) => [chanceOf(length), lazy(() => ofLength(length))]));
}

export function objectArbitrary(nodes: Nodes, room: number, children: ChildArbitraries): Arbitrary<Json> {
  const [least, most] = sizeLimits(nodes, 'Properties');
  const [required, names] = [withRequired(nodes), nameGoal(nodes)];
  const keys = namedKeys(nodes).filter((key) => fitsAll(key, names) && (room >= 1 || required.has(key)));
  const shapes: Goal[] = keyPatterns(nodes).map((pattern) => [{ pattern }]);
  if (takesAnyKey(nodes) || keys.length < least) shapes.push(names.length > 0 ? [] : [{ minLength: 1 }]);
  const share = shareOf(room, keys.filter((key) => mayNest(childGoal(nodes, key))).length + shapes.length * 2);
  const valueAt = (key: string): Arbitrary<Json> | undefined => children.of(childGoal(nodes, key), share);

  const fields = keys.map((key) => ({ key, values: valueAt(key), needed: required.has(key) }));
  const otherKeys = weighted(shapes.map((shape) => [1, children.of([{ type: ['string'] }, ...names, ...shape], 1)]));
  // Hundreds of wide definitions would otherwise make every payload a large one.
  const fullest = (300 * room) / Math.max(1, fields.length - required.size);
  const dependent = nodes.some((node) => node.dependentRequired);

  return inSteps((draw) => {
    const object: JsonObject = {};
    const fullness = fields.length > required.size ? Math.min(draw(FULLNESS), fullest) : 0;
    let spare = most - required.size;
    for (const { key, values, needed } of fields) {
      if (values && (needed || (draw(PERCENT) < fullness && spare-- > 0))) put(object, key, draw(values));
    }
    if (otherKeys) {
      const size = (): number => Object.keys(object).length;
      const wanted = Math.min(most, Math.max(least, size() + (room < 1 ? 0 : draw(OTHER_KEYS))));
      for (let tries = 3 * wanted; tries > 0 && size() < wanted; tries--) {
        const key = draw(otherKeys) as string;
        const values = valueAt(key);
        if (values) put(object, key, draw(values));
      }
    }
    return (dependent && withKeys(children.solver, nodes, object, Object.keys(object))) || object;
  });
}
