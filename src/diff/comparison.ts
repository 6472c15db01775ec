// A place in a payload where the two schemas are compared, and what a whole payload must be like to reach it.
import { schemaWithChild } from '../generate/rules/children.js';
import { type Goal, goalKey, type Nodes } from '../generate/rules/nodes.js';
import { isSameSchema } from '../generate/rules/same.js';
import type { Key, Location } from '../json/path.js';
import type { SchemaNode } from '../schema/schema.js';
import type { SchemaDifference } from './differences.js';
import type { SchemaPair } from './pairs.js';

export interface ComparedPlace {
  /** The container, the nodes that it is assumed to satisfy, and the reader's node that led from it to here. */
  parent?: { place: ComparedPlace; nodes: Nodes; node: SchemaNode };
  /** Whether it lies in a recursive part of the reader. */
  isInRecursion: boolean;
  location: Location;
  pair: SchemaPair;
}

/** A difference at one place. It is a break once a payload proves it. */
export interface Candidate {
  difference: SchemaDifference;
  place: ComparedPlace;
  /** Where the reader would object. */
  location: Location;
  /** In a recursive part, this identifies the reader's keyword, which is one break however many paths reach it. */
  declaration?: string;
}

/** The keywords by which a container may refuse a child that satisfies the child's own schemas. */
const KEYWORDS_ACROSS_CHILDREN = [
  'enum',
  'not',
  'if',
  'dependentSchemas',
  'contains',
  'uniqueItems',
  'unevaluatedProperties',
  'unevaluatedItems',
];

/** Equal copies of a schema are looked for this many levels up. Further up, that would compare all definitions. */
const LEVELS_TO_FIND_COPIES = 4;

/** The goal for the whole payload, or for the container at `depth`, such that the value at `place` satisfies `goal`. */
function wrapGoal(place: ComparedPlace, goal: Goal, depth: number = 0): Goal {
  let wrapped = goal;
  for (let at = place; at.parent && at.location.length > depth; at = at.parent.place) {
    wrapped = [...at.parent.nodes, schemaWithChild(at.location.at(-1) as Key, { allOf: [...wrapped] })];
  }
  return wrapped;
}

/** What a whole payload must satisfy to prove the candidate. */
export function makeWitnessGoal({ place, difference }: Candidate): Goal {
  return wrapGoal(place, [...difference.nodes, ...difference.failing]);
}

/** A goal that can be satisfied if a payload can have a value here. Undefined if `Pairs` has settled that already. */
export function makeReachingGoal(place: ComparedPlace): Goal | undefined {
  let depth: number | undefined;
  for (let { parent } = place; parent; parent = parent.place.parent) {
    const limitsChildren = parent.nodes.some((node) => KEYWORDS_ACROSS_CHILDREN.some((keyword) => keyword in node));
    if (limitsChildren) depth = parent.place.location.length;
  }
  return depth === undefined ? undefined : wrapGoal(place, place.pair.writer, depth);
}

export function makeCandidate(place: ComparedPlace, difference: SchemaDifference): Candidate {
  const { refuser, keyword, key } = difference;
  // `false` has no identity of its own, so it goes by its container and its key.
  const owner =
    refuser === false ? [goalKey([place.parent?.node ?? false]), place.location.at(-1)] : [goalKey([refuser])];
  return {
    difference,
    place,
    location: key === undefined ? place.location : [...place.location, key],
    declaration: place.isInRecursion ? JSON.stringify([...owner, keyword, key]) : undefined,
  };
}

/** Whether the same two schemas are being compared further out, as happens in a recursive schema. */
export function repeatsOuterPlace({ parent, location, pair: { writer, reader } }: ComparedPlace): boolean {
  for (let outer = parent?.place; outer; outer = outer.parent?.place) {
    const isSame = location.length - outer.location.length <= LEVELS_TO_FIND_COPIES ? isSameSchema : Object.is;
    const outerWriter = outer.pair.writer;
    if (!isSame(outer.pair.reader, reader) || outerWriter.length !== writer.length) continue;
    if (writer.every((schema, i) => isSame(schema, outerWriter[i]))) return true;
  }
  return false;
}
