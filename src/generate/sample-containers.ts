import { type Json, type JsonObject, put } from '../json/value.js';
import { childGoal, keyPatterns, namedKeys, tupleLength, withRequired } from './rules/children.js';
import { fingerprint } from './rules/fingerprint.js';
import { fitsAll } from './rules/fits.js';
import { type Goal, type Nodes, sizeLimits } from './rules/nodes.js';
import { nameGoal, takesAnyKey } from './solve/keys.js';
import { between, type Dice, pick } from './values/dice.js';

/** Draws a value. `room` is about how many values it may hold; below zero, it gives the smallest that it knows. */
export type Draw = (dice: Dice, room: number) => Json;

export interface Parts {
  drawOf(goal: Goal): Draw | undefined;
}

/** The room of each of `count` children. It always falls, so a recursive schema comes to an end. */
const shareOf = (room: number, count: number): number => (room < 1 ? -1 : room / Math.max(1.5, count ** 0.7) - 0.5);

export function listSampler(nodes: Nodes, parts: Parts): Draw {
  const [least, most] = sizeLimits(nodes, 'Items');
  const tuple = tupleLength(nodes);
  const goals = Array.from({ length: tuple + 1 }, (_, index) => childGoal(nodes, index));
  const draws = goals.map((goal) => parts.drawOf(goal));
  const quotas = nodes.flatMap(({ contains, minContains = 1 }) =>
    contains === undefined ? [] : [{ count: minContains, draws: goals.map((g) => parts.drawOf([...g, contains])) }],
  );
  const wanted = quotas.flatMap((quota) => Array<typeof quota.draws>(quota.count).fill(quota.draws));
  const unique = nodes.some((node) => node.uniqueItems);
  // A tuple that says nothing of further items is not meant to have any.
  const longest = tuple > 0 && goals[tuple]?.length === 0 ? Math.max(tuple, least) + wanted.length : Infinity;

  return (dice, room) => {
    const from = Math.max(least, wanted.length, dice() < 0.8 ? tuple : 0);
    const extra = between(dice, 0, Math.min(Math.ceil(room), dice() < 0.97 ? 4 : 40));
    const length = Math.min(from + extra, most, longest);
    const [start, share] = [between(dice, 0, length - wanted.length), shareOf(room, length)];
    const seen = unique ? new Set<string>() : undefined;
    const items: Json[] = [];
    for (let misses = 0; items.length < length && misses < 10 + 4 * least; ) {
      const slot = Math.min(items.length, tuple);
      const draw = wanted[items.length - start]?.[slot] ?? draws[slot];
      if (!draw) break;
      const repeats = !unique && items.length > tuple && dice() < 0.05;
      const item = repeats ? (items.at(-1) as Json) : draw(dice, misses > 0 ? Math.max(share, 1) : share);
      if (seen && seen.size === seen.add(fingerprint(item)).size) misses++;
      else items.push(item);
    }
    return items;
  };
}

/** The chances that an optional key is there. One holds for a whole object, so that bare and full ones both occur. */
const FULLNESS = [0.1, 0.5, 0.5, 0.9, 1];

export function objectSampler(nodes: Nodes, parts: Parts): Draw {
  const [least, most] = sizeLimits(nodes, 'Properties');
  const [required, names, named] = [withRequired(nodes), nameGoal(nodes), namedKeys(nodes)];
  const fields = named.flatMap((key) => {
    const draw = fitsAll(key, names) ? parts.drawOf(childGoal(nodes, key)) : undefined;
    return draw ? [{ key, draw, needed: required.has(key) }] : [];
  });
  const dependent = nodes.some((node) => node.dependentRequired);
  const shapes: Goal[] = keyPatterns(nodes).map((pattern) => [{ pattern }]);
  if (takesAnyKey(nodes) || fields.length < least) shapes.push(names.length > 0 ? [] : [{ minLength: 1 }]);
  const keyDraws = shapes.flatMap((shape) => parts.drawOf([{ type: ['string'] }, ...names, ...shape]) ?? []);
  const nested = fields.filter(({ key }) => childGoal(nodes, key).some(mayNest)).length + keyDraws.length * 2;

  return (dice, room) => {
    const object: JsonObject = {};
    const fullness = room < 1 ? 0 : pick(dice, FULLNESS);
    const share = Math.max(shareOf(room, nested), room < 1 ? -1 : 0);
    let spare = most - required.size;
    for (const { key, draw, needed } of fields) {
      if (needed || (dice() < fullness && spare-- > 0)) put(object, key, draw(dice, share));
    }
    if (!dependent && least === 0 && keyDraws.length === 0) return object;

    const add = (key: string): void => {
      const draw = Object.hasOwn(object, key) ? undefined : parts.drawOf(childGoal(nodes, key));
      if (draw) put(object, key, draw(dice, share));
    };
    const size = (): number => Object.keys(object).length;
    const wanted = Math.min(
      most,
      Math.max(least, size() + (keyDraws.length > 0 && room >= 1 ? between(dice, 0, 3) : 0)),
    );
    for (let tries = 3 * wanted; tries > 0 && size() < wanted; tries--) {
      add(keyDraws.length > 0 ? (pick(dice, keyDraws)(dice, 1) as string) : (pick(dice, fields)?.key ?? ''));
    }
    if (dependent) withRequired(nodes, Object.keys(object)).forEach(add);
    return object;
  };
}

function mayNest(schema: Goal[number]): boolean {
  if (typeof schema === 'boolean') return schema;
  return !schema.enum && (schema.type?.some((type) => type === 'object' || type === 'array') ?? true);
}
