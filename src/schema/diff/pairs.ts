// Remembers the comparison of each pair of subschemas, so that a shared definition is compared once, however many
// places and parts of a document use it.

import { getOrCreate } from '../../base/collections.js';
import { type Goal, goalKey, namedKeys, possibleNodes, schemaWithChild } from '../generate/nodes.js';
import { isSameSchema } from '../generate/same-schema.js';
import { Solver } from '../generate/solver.js';
import type { Schema, SchemaNode } from '../schema.js';
import { type Child, findDifferences, type SchemaDifference } from './differences.js';
import { findMisreadings } from './misreadings.js';

interface PairComparison {
  differences: SchemaDifference[];
  children: (Child & { pair: SchemaPair })[];
}

/** What the two schemas say about one value, where they do not say the same. */
export interface SchemaPair {
  writer: Goal;
  reader: Schema;
  /** The pairs that have this one as a child. */
  parents: SchemaPair[];
  /** Absent until the pair has been compared. */
  comparison?: PairComparison;
}

/** What the witnesses of a difference have shown so far: nothing, a break that needs an undeclared key, or a break. */
export const PROOF = { none: 0, undeclared: 1, outright: 2 } as const;
export type Proof = (typeof PROOF)[keyof typeof PROOF];

/** For each pair and each kind of proof: how many levels down the nearest difference with that proof is, if any. */
export type Distances = Map<SchemaPair, Partial<Record<Proof, number>>>;

export class Pairs {
  readonly solver: Solver = new Solver();
  readonly proofs: Map<SchemaDifference, Proof> = new Map();
  /** The cache of `makeDeclaredSchema`. */
  readonly declaredSchemas: Map<string, SchemaNode> = new Map();
  /** How many places have been visited and differences tried, in all searches together. */
  work = 0;
  private readonly pairsByKey = new Map<string, SchemaPair>();
  private lastMeasured: { distances: Distances; work: number } | undefined;

  /**
   * Undefined if the reader is sure to accept what the writer does. A break under a key that the writer does not name
   * proves less, so `isNamed` is part of a pair's identity.
   */
  getPair(writer: Goal, reader: Schema, isNamed: boolean = true): SchemaPair | undefined {
    if (writer.some((written) => written === false || isSameSchema(written, reader))) return undefined;
    const key = goalKey([...writer, reader, isNamed]);
    return getOrCreate(this.pairsByKey, key, () => ({ writer, reader, parents: [] }));
  }

  /** False only if the solver finds no value without having met a limit. */
  mayBeSatisfied(goal: Goal): boolean {
    const { limitsReached } = this.solver;
    return this.solver.solve(goal) !== undefined || this.solver.limitsReached > limitsReached;
  }

  /** Keeps only what some value can show. Past `lastStep`, the result is incomplete and is not stored. */
  compare(pair: SchemaPair, lastStep: number): PairComparison {
    if (pair.comparison) return pair.comparison;
    const comparison: PairComparison = { differences: [], children: [] };
    const addIfPossible = (difference: SchemaDifference): void => {
      if (this.mayBeSatisfied([...difference.nodes, ...difference.failing])) comparison.differences.push(difference);
    };
    for (const found of findDifferences(this.solver, pair.writer, pair.reader)) {
      if (this.solver.steps > lastStep) return comparison;
      if ('failing' in found) {
        addIfPossible(found);
        continue;
      }
      const isNamed = found.writer.length > 0 || namedKeys(possibleNodes(found.nodes)).includes(String(found.key));
      const child = this.getPair(found.writer, found.reader, isNamed);
      if (!child || !this.mayBeSatisfied([...found.nodes, schemaWithChild(found.key, { allOf: [...found.writer] })]))
        continue;
      comparison.children.push({ ...found, pair: child });
      child.parents.push(pair);
    }
    findMisreadings(this.solver, pair.writer, pair.reader).forEach(addIfPossible);
    pair.comparison = comparison;
    return comparison;
  }

  /** The result may be out of date. It is measured again only after as much other work as measuring takes. */
  getDistances(): Distances {
    const { lastMeasured, pairsByKey } = this;
    if (lastMeasured && this.work - lastMeasured.work < pairsByKey.size) return lastMeasured.distances;
    const distances: Distances = new Map([...pairsByKey.values()].map((pair) => [pair, {}]));
    for (const proof of Object.values(PROOF)) {
      // A pair that has not been compared may hold a difference with no proof yet.
      const hasProof = ({ comparison }: SchemaPair): boolean =>
        comparison?.differences.some((difference) => (this.proofs.get(difference) ?? PROOF.none) === proof) ??
        proof === PROOF.none;
      // This is a breadth-first search towards the roots: the map grows while it is read.
      const levels = new Map([...pairsByKey.values()].filter(hasProof).map((pair) => [pair, 0]));
      for (const [pair, level] of levels) {
        distances.set(pair, { ...distances.get(pair), [proof]: level });
        for (const parent of pair.parents) if (!levels.has(parent)) levels.set(parent, level + 1);
      }
    }
    this.lastMeasured = { distances, work: this.work };
    return distances;
  }
}
