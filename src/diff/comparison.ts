import { holding } from '../generate/rules/children.js';
import { type Goal, keyOf, type Nodes } from '../generate/rules/nodes.js';
import { same } from '../generate/rules/same.js';
import type { Key, Location } from '../json/path.js';
import type { Schema, SchemaNode } from '../schema/schema.js';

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

/** What a whole payload, or the container at a depth, must satisfy to have a value here that satisfies `here`. */
function wholeGoal(site: Comparison, here: Goal, depth: number = 0): Goal {
  let goal = here;
  for (let at = site; at.above && at.location.length > depth; at = at.above.site) {
    goal = [...at.above.nodes, holding(at.location.at(-1) as Key, { allOf: [...goal] })];
  }
  return goal;
}

/** The keywords by which a container may refuse a child that satisfies all that `childGoal` asks of it. */
const ENTANGLING = [
  'enum',
  'not',
  'if',
  'dependentSchemas',
  'contains',
  'uniqueItems',
  'unevaluatedProperties',
  'unevaluatedItems',
];

/** Satisfiable if a payload can have a value here. Plain containers further out were asked on the way, and are left out. */
export function reachingGoal(site: Comparison): Goal {
  let depth = site.location.length - 1;
  for (let { above } = site; above; above = above.site.above) {
    if (above.nodes.some((node) => ENTANGLING.some((keyword) => keyword in node))) depth = above.site.location.length;
  }
  return wholeGoal(site, site.writer, depth);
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

/** Copies of a schema are looked for this many levels up. Further out, that would compare every pair of definitions. */
const NEAR_LEVELS = 4;

/** Whether the same comparison is already being made further out, as it is in a recursive schema. */
export function repeats({ above, location, writer, reader }: Comparison): boolean {
  for (let outer = above?.site; outer; outer = outer.above?.site) {
    const alike = location.length - outer.location.length <= NEAR_LEVELS ? same : Object.is;
    const theirs = outer.writer;
    if (alike(outer.reader, reader) && theirs.length === writer.length && writer.every((s, i) => alike(s, theirs[i])))
      return true;
  }
  return false;
}
