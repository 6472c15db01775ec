import { holding } from '../generate/rules/children.js';
import { type Goal, keyOf, type Nodes } from '../generate/rules/nodes.js';
import { same } from '../generate/rules/same.js';
import type { Key, Location } from '../json/path.js';
import type { SchemaNode } from '../schema/schema.js';
import type { Suspect } from './differences.js';
import type { SchemaPair } from './pairs.js';

/** A place where the two schemas are compared. */
export interface Comparison {
  /** The container, what was assumed of it on the way here, and the reader's node that led here. */
  above?: { site: Comparison; nodes: Nodes; node: SchemaNode };
  /** Whether it lies in a part of the reader that can hold itself. */
  looping: boolean;
  location: Location;
  pair: SchemaPair;
}

/** A way in which a payload might fail the reader: a suspect at one place. */
export interface PossibleBreak {
  suspect: Suspect;
  /** Where the reader would object. */
  location: Location;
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

/** Satisfiable if a payload can have a value here. Undefined below plain containers, which `Pairs` has asked already. */
export function reachingGoal(site: Comparison): Goal | undefined {
  let depth: number | undefined;
  for (let { above } = site; above; above = above.site.above) {
    if (above.nodes.some((node) => ENTANGLING.some((keyword) => keyword in node))) depth = above.site.location.length;
  }
  return depth === undefined ? undefined : wholeGoal(site, site.pair.writer, depth);
}

export function possibleBreakAt(site: Comparison, suspect: Suspect): PossibleBreak {
  const { nodes, refuser, failing, keyword, key } = suspect;
  const declaration =
    refuser === false ? [keyOf([site.above?.node ?? false]), site.location.at(-1)] : [keyOf([refuser])];
  return {
    location: key === undefined ? site.location : [...site.location, key],
    suspect,
    origin: site.looping ? JSON.stringify([...declaration, keyword, key]) : undefined,
    whole: () => wholeGoal(site, [...nodes, ...failing]),
  };
}

/** Copies of a schema are looked for this many levels up. Further out, that would compare every pair of definitions. */
const NEAR_LEVELS = 4;

/** Whether the same comparison is already being made further out, as it is in a recursive schema. */
export function repeats({ above, location, pair: { writer, reader } }: Comparison): boolean {
  for (let outer = above?.site; outer; outer = outer.above?.site) {
    const alike = location.length - outer.location.length <= NEAR_LEVELS ? same : Object.is;
    const theirs = outer.pair.writer;
    if (
      alike(outer.pair.reader, reader) &&
      theirs.length === writer.length &&
      writer.every((s, i) => alike(s, theirs[i]))
    )
      return true;
  }
  return false;
}
