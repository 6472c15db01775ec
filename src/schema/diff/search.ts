// Walks two schemas together, and yields each place and way in which the reader may refuse a payload of the writer's.
// Its limits keep the walk short in recursive schemas and large documents.

import type { Key, Location } from '../../base/json/path.js';
import { type Goal, goalKey, type Nodes, schemaWithChild } from '../generate/nodes.js';
import { isSameSchema } from '../generate/same-schema.js';
import { listSubschemas, type Schema, type SchemaNode } from '../schema.js';
import type { SchemaDifference } from './differences.js';
import { type Distances, type Pairs, PROOF, type Proof, type SchemaPair } from './pairs.js';

const recursionByNode = new WeakMap<SchemaNode, boolean>();

/** Uses Tarjan's search for strongly connected components, which gives the verdict for every subschema too. */
function isRecursive(schema: Schema): boolean {
  const stack: SchemaNode[] = [];
  const depths = new Map<SchemaNode, number>();
  /** Returns the position in `stack` of the outermost node that this one leads back to. */
  const visit = (node: SchemaNode): number => {
    if (recursionByNode.has(node)) return Infinity;
    if (depths.has(node)) return depths.get(node) as number;
    const depth = stack.push(node) - 1;
    depths.set(node, depth);
    let outermost = Infinity;
    for (const inner of listSubschemas(node)) {
      if (typeof inner === 'object') outermost = Math.min(outermost, visit(inner));
    }
    if (outermost < depth) return outermost;
    for (const member of stack.splice(depth)) recursionByNode.set(member, outermost === depth);
    return Infinity;
  };
  if (typeof schema === 'boolean') return false;
  visit(schema);
  return recursionByNode.get(schema) as boolean;
}

/** A place in a payload where the two schemas are compared, and what a whole payload must be like to reach it. */
interface ComparedPlace {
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
function makeReachingGoal(place: ComparedPlace): Goal | undefined {
  let depth: number | undefined;
  for (let { parent } = place; parent; parent = parent.place.parent) {
    const limitsChildren = parent.nodes.some((node) => KEYWORDS_ACROSS_CHILDREN.some((keyword) => keyword in node));
    if (limitsChildren) depth = parent.place.location.length;
  }
  return depth === undefined ? undefined : wrapGoal(place, place.pair.writer, depth);
}

function makeCandidate(place: ComparedPlace, difference: SchemaDifference): Candidate {
  const { refusingSchema, keyword, key } = difference;
  // `false` has no identity of its own, so it goes by its container and its key.
  const owner =
    refusingSchema === false
      ? [goalKey([place.parent?.node ?? false]), place.location.at(-1)]
      : [goalKey([refusingSchema])];
  return {
    difference,
    place,
    location: key === undefined ? place.location : [...place.location, key],
    declaration: place.isInRecursion ? JSON.stringify([...owner, keyword, key]) : undefined,
  };
}

/** Whether the same two schemas are being compared further out, as happens in a recursive schema. */
function repeatsOuterPlace({ parent, location, pair: { writer, reader } }: ComparedPlace): boolean {
  for (let outer = parent?.place; outer; outer = outer.parent?.place) {
    const isSame = location.length - outer.location.length <= LEVELS_TO_FIND_COPIES ? isSameSchema : Object.is;
    const outerWriter = outer.pair.writer;
    if (!isSame(outer.pair.reader, reader) || outerWriter.length !== writer.length) continue;
    if (writer.every((schema, i) => isSame(schema, outerWriter[i]))) return true;
  }
  return false;
}

/** The solver's steps for one search. If they run out, the whole comparison is undecided. */
const MAX_STEPS = 500_000;
/** How many paths to one pair of definitions are followed. It is fewer in a recursive part, and after many places. */
const MAX_PATHS = 50;
const FEW_PATHS = 3;
const MANY_PLACES = 5000;
/** After this much work on a document, a part repeats the breaks of earlier parts only in its first levels. */
const LARGE_DOCUMENT_WORK = 20_000;
const FIRST_LEVELS = 3;

export class BreakSearch {
  ranOutOfSteps = false;
  private readonly root: SchemaPair | undefined;
  private readonly lastStep: number;
  /** The most that a witness of this search has shown. */
  private bestProof: Proof = PROOF.none;

  constructor(
    private readonly pairs: Pairs,
    writer: Schema,
    reader: Schema,
  ) {
    this.root = pairs.getPair([writer], reader);
    this.lastStep = pairs.solver.steps + MAX_STEPS;
  }

  /** The caller reports each witness that it finds, so that the search can stop early. */
  recordProof(difference: SchemaDifference, needsUndeclaredKey: boolean): void {
    const proof = needsUndeclaredKey ? PROOF.undeclared : PROOF.outright;
    if (proof > this.bestProof) this.bestProof = proof;
    if (proof > (this.pairs.proofs.get(difference) ?? PROOF.none)) this.pairs.proofs.set(difference, proof);
  }

  /**
   * Where every definition leads to every other, every part has every break, and to list them all would take quadratic
   * time. So in a large document a part gets the candidates that are near its root or new, and then enough of the rest
   * to prove its verdict.
   */
  *findCandidates(): Generator<Candidate> {
    if (this.pairs.work < LARGE_DOCUMENT_WORK) return yield* this.walk(() => true);
    const distances = this.pairs.getDistances();
    const isNearOrNew = ({ location, pair }: ComparedPlace): boolean =>
      mayLeadTo(PROOF.none, pair, distances) ||
      Object.values(distances.get(pair) ?? {}).some((levels) => location.length + levels <= FIRST_LEVELS);
    for (const candidate of this.walk(isNearOrNew)) {
      if (candidate.location.length <= FIRST_LEVELS || this.mayProveMore(candidate)) yield candidate;
    }
    yield* this.seekProof(PROOF.outright, distances);
    yield* this.seekProof(PROOF.undeclared, distances);
  }

  /** Whether the difference is untried, or has shown more in another part than this part has shown yet. */
  private mayProveMore({ difference }: Candidate): boolean {
    return (this.pairs.proofs.get(difference) ?? Infinity) > this.bestProof;
  }

  /** Walks towards the differences that had this proof in other parts, until this part has it too. */
  private *seekProof(proof: Proof, distances: Distances): Generator<Candidate> {
    const levelsLeft = (pair: SchemaPair): number => distances.get(pair)?.[proof] ?? Infinity;
    const isOnShortestWay = ({ pair, parent }: ComparedPlace): boolean =>
      !parent || !distances.has(pair) || levelsLeft(pair) < levelsLeft(parent.place.pair);
    const isOnAnyWay = ({ pair }: ComparedPlace): boolean => mayLeadTo(proof, pair, distances);
    // The containers on the shortest way may rule the break out, and then the other ways are tried.
    for (const shouldEnter of [isOnShortestWay, isOnAnyWay]) {
      if (this.bestProof >= proof) return;
      for (const candidate of this.walk(shouldEnter)) {
        if (this.mayProveMore(candidate)) yield candidate;
        if (this.bestProof >= proof) return;
      }
    }
  }

  /** Breadth first, so that the outermost places come first. */
  private *walk(shouldEnter: (place: ComparedPlace) => boolean): Generator<Candidate> {
    const { pairs, root, lastStep } = this;
    const queue: ComparedPlace[] = root ? [{ location: [], isInRecursion: false, pair: root }] : [];
    const pathCounts = new Map<SchemaPair, number>();
    for (const [index, place] of queue.entries()) {
      const { pair, location } = place;
      // A key that one side knows nothing of is a break of its container, so there is no limit on paths to it.
      if (pair.reader !== false && pair.writer.length > 0) {
        const paths = pathCounts.get(pair) ?? 0;
        place.isInRecursion ||= isRecursive(pair.reader);
        const maxPaths = place.isInRecursion || index > MANY_PLACES ? FEW_PATHS : MAX_PATHS;
        if (paths >= maxPaths || (place.isInRecursion && repeatsOuterPlace(place))) continue;
        // A path that no payload can take must not count towards the limit.
        const reachingGoal = makeReachingGoal(place);
        if (reachingGoal && !pairs.mayBeSatisfied(reachingGoal)) continue;
        pathCounts.set(pair, paths + 1);
      }
      const { differences, children } = pairs.compare(pair, lastStep);
      pairs.work += 1 + differences.length;
      for (const difference of differences) {
        if (pairs.solver.steps <= lastStep) yield makeCandidate(place, difference);
      }
      this.ranOutOfSteps = pairs.solver.steps > lastStep;
      if (this.ranOutOfSteps) return;
      const { isInRecursion } = place;
      for (const { nodes, node, key, pair } of children) {
        const child = { parent: { place, nodes, node }, isInRecursion, location: [...location, key], pair };
        if (shouldEnter(child)) queue.push(child);
      }
    }
  }
}

/** A pair that is newer than the distances may lead anywhere. */
function mayLeadTo(proof: Proof, pair: SchemaPair, distances: Distances): boolean {
  const known = distances.get(pair);
  return !known || proof in known;
}
