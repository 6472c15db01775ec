import { holding } from '../generate/rules/children.js';
import { type Goal, keyOf, type Nodes } from '../generate/rules/nodes.js';
import { same } from '../generate/rules/same.js';
import type { Key, Location } from '../json/path.js';
import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema, type SchemaNode } from '../schema/schema.js';

/** A place where the two schemas are compared. */
export interface Comparison {
  /** The container, what was assumed of it on the way here, and the reader's node that led here. */
  above?: { site: Comparison; nodes: Nodes; node: SchemaNode };
  /** Whether it lies in a part of the reader that can hold itself. */
  looping: boolean;
  location: Location;
  writer: Goal;
  reader: Schema;
}

/** A way in which a payload might fail the reader. */
export interface PossibleBreak {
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

/** What a whole payload, or the container `levels` up, must satisfy to have a value at the place that satisfies `here`. */
export function wholeGoal(site: Comparison, here: Goal, levels: number = Infinity): Goal {
  let goal = here;
  for (let at = site; at.above && site.location.length - at.location.length < levels; at = at.above.site) {
    goal = [...at.above.nodes, holding(at.location.at(-1) as Key, { allOf: [...goal] })];
  }
  return goal;
}

/** The possibility that a value at the place, satisfying `nodes` and `failing`, fails the reader's `refuser`. */
export function possibleBreakAt(
  site: Comparison,
  nodes: Nodes,
  refuser: Schema,
  failing: Goal,
  keyword?: string,
  key?: Key,
): PossibleBreak {
  const declaration =
    refuser === false ? [keyOf([site.above?.node ?? false]), site.location.at(-1)] : [keyOf([refuser])];
  return {
    location: key === undefined ? site.location : [...site.location, key],
    keyword,
    nodes,
    failing,
    origin: site.looping ? JSON.stringify([...declaration, keyword, key]) : undefined,
    whole: () => wholeGoal(site, [...nodes, ...failing]),
  };
}

const inner = new WeakMap<SchemaNode, SchemaNode[]>();

function subschemas(node: SchemaNode): SchemaNode[] {
  const found =
    inner.get(node) ??
    [
      ...ONE_SCHEMA.map((keyword) => node[keyword]),
      ...SCHEMA_LIST.flatMap((keyword) => node[keyword] ?? []),
      ...SCHEMA_MAP.flatMap((keyword) => Object.values(node[keyword] ?? {})),
    ].filter((schema) => typeof schema === 'object');
  inner.set(node, found);
  return found;
}

export function isRecursive(schema: Schema): boolean {
  const inside = new Set(typeof schema === 'object' ? subschemas(schema) : []);
  for (const node of inside) {
    if (node === schema) return true;
    for (const next of subschemas(node)) if (subschemas(next).length > 0) inside.add(next);
  }
  return false;
}

/** Whether the same comparison is already being made further out, as it is in a recursive schema. */
export function repeats({ above, writer, reader }: Comparison): boolean {
  for (let outer = above?.site; outer; outer = outer.above?.site) {
    const theirs = outer.writer;
    if (same(outer.reader, reader) && theirs.length === writer.length && writer.every((s, i) => same(s, theirs[i])))
      return true;
  }
  return false;
}
