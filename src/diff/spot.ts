import { holding } from '../generate/rules/children.js';
import { type Goal, keyOf, type Nodes } from '../generate/rules/nodes.js';
import { same } from '../generate/rules/same.js';
import type { Key, Location } from '../json/path.js';
import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema, type SchemaNode } from '../schema/schema.js';

/** A place where the two schemas are compared. */
export interface Spot {
  /** The container, what was assumed of it on the way here, and the reader's node that led here. */
  above?: { spot: Spot; nodes: Nodes; node: SchemaNode };
  /** Whether it lies in a part of the reader that can hold itself. */
  looping: boolean;
  location: Location;
  writer: Goal;
  reader: Schema;
}

/** A way in which a payload might fail the reader. */
export interface Lead {
  /** Where the reader would object, and by which keyword if that is known. */
  location: Location;
  keyword?: string;
  /** What the writer says of the value there, or of its container if a key is at fault. */
  nodes: Nodes;
  /** The value must satisfy this as well. */
  failing: Goal;
  /** In a recursive part, the reader's declaration, which is one break however many paths reach it. */
  origin?: string;
  /** What a whole payload must satisfy for all that to hold. */
  whole(): Goal;
}

/** What a whole payload must satisfy to have a value at the spot that satisfies `here`. */
export function wholeGoal(spot: Spot, here: Goal): Goal {
  let goal = here;
  for (let at = spot; at.above; at = at.above.spot) {
    goal = [...at.above.nodes, holding(at.location.at(-1) as Key, { allOf: [...goal] })];
  }
  return goal;
}

/** The lead that a value at the spot, satisfying `nodes` and `failing`, fails the reader's `refuser`. */
export function leadAt(spot: Spot, nodes: Nodes, refuser: Schema, failing: Goal, keyword?: string, key?: Key): Lead {
  const declaration =
    refuser === false ? [keyOf([spot.above?.node ?? false]), spot.location.at(-1)] : [keyOf([refuser])];
  return {
    location: key === undefined ? spot.location : [...spot.location, key],
    keyword,
    nodes,
    failing,
    origin: spot.looping ? JSON.stringify([...declaration, keyword, key]) : undefined,
    whole: () => wholeGoal(spot, [...nodes, ...failing]),
  };
}

const subschemas = (node: SchemaNode): (Schema | undefined)[] => [
  ...ONE_SCHEMA.map((keyword) => node[keyword]),
  ...SCHEMA_LIST.flatMap((keyword) => node[keyword] ?? []),
  ...SCHEMA_MAP.flatMap((keyword) => Object.values(node[keyword] ?? {})),
];

export function isRecursive(schema: Schema): boolean {
  const inside = new Set(typeof schema === 'object' ? subschemas(schema) : []);
  for (const inner of inside) {
    if (inner === schema) return true;
    if (typeof inner === 'object') for (const next of subschemas(inner)) inside.add(next);
  }
  return false;
}

/** Whether the same comparison is already being made further out, as it is in a recursive schema. */
export function repeats({ above, writer, reader }: Spot): boolean {
  for (let outer = above?.spot; outer; outer = outer.above?.spot) {
    const theirs = outer.writer;
    if (same(outer.reader, reader) && theirs.length === writer.length && writer.every((s, i) => same(s, theirs[i])))
      return true;
  }
  return false;
}
