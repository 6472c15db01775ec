import { atHome, runOne } from '../checks/route.js';
import { assertStable } from '../checks/stable.js';
import { EVERY_ITEM } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isObject, own, put, shallowCopy } from '../json/value.js';
import type { Result } from '../judge/result.js';
import type { Build } from '../project/project.js';
import { capabilitiesOf } from '../runners/kinds.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import type { Shape } from './shape.js';

/** What to do at a place: its new value, or undefined to take it out. */
export type Edits = ReadonlyMap<Shape, Json | undefined>;

/** A payload with every edit made, at every match of its place, in one pass. A key whose object is there is put in. */
export function withEdits(payload: Json, root: Shape, edits: Edits): Json {
  const onTheWay = new Map<Shape, Set<Shape>>();
  for (const edited of edits.keys()) {
    for (let shape = edited; shape.parent; shape = shape.parent)
      onTheWay.set(shape.parent, (onTheWay.get(shape.parent) ?? new Set()).add(shape));
  }
  const visit = (value: Json | undefined, shape: Shape): Json | undefined => {
    if (edits.has(shape)) return edits.get(shape);
    const below = [...(onTheWay.get(shape) ?? [])];
    const item = below.find(({ path }) => path.at(-1) === EVERY_ITEM);
    if (Array.isArray(value))
      return item ? value.map((each) => visit(each, item)).filter((each) => each !== undefined) : value;
    if (!isObject(value)) return value;
    const result = shallowCopy(value);
    for (const child of below.filter((other) => other !== item)) {
      for (const key of child.key === undefined ? Object.keys(value) : [child.key]) {
        const written = visit(own(value, key), child);
        if (written === undefined) delete result[key];
        else put(result, key, written);
      }
    }
    return result;
  };
  return visit(payload, root) ?? null;
}

/** A payload that a build has read. */
export interface Start extends Input {
  result: Result;
}

/** Calls one build on payloads of its own version, and counts the calls. */
export class Reader {
  readonly build: Build;
  readonly costly: boolean;
  private readonly runners: Runners;
  private calls = 0;

  constructor(runners: Runners, build: Build) {
    [this.runners, this.build, this.costly] = [runners, build, capabilitiesOf(build.code).costly];
  }

  /** Whether the search has cost all that it may. Budgets are counts, so every machine gives the same answer. */
  get isSpent(): boolean {
    return this.calls > (this.costly ? 500 : 12_000);
  }

  async read(payload: Json, context: Json): Promise<Start> {
    this.calls++;
    return { payload, context, result: (await runOne(this.runners, atHome(this.build), payload, context)).result };
  }

  /** Stops the command if the build no longer gives this result. */
  async confirm({ payload, context, result }: Start): Promise<void> {
    assertStable(this.build.id, 'payload', result, (await this.read(payload, context)).result);
  }
}

/**
 * The few items that make a difference, found by halving. Each group is one item, or several that make it only together,
 * as two keys that stand in for each other do.
 */
export async function culprits<T>(
  items: readonly T[],
  matters: (items: readonly T[]) => Promise<boolean>,
  isSpent: () => boolean,
): Promise<T[][]> {
  const search = async (some: readonly T[], beside: readonly T[], known: boolean = false): Promise<T[][]> => {
    if (some.length === 0 || (!known && !(await matters([...beside, ...some])))) return [];
    // With no calls left to tell them apart, all of them count.
    if (some.length === 1 || isSpent()) return some.map((item) => [item]);
    const [left, right] = [some.slice(0, some.length >> 1), some.slice(some.length >> 1)];
    const found = [...(await search(left, beside)), ...(await search(right, beside))];
    if (found.length > 0) return found;
    const partners = (await search(right, [...beside, ...left], true)).flat();
    return [[...partners, ...(await search(left, [...beside, ...partners])).flat()]];
  };
  return search(items, []);
}
