import { holding, namedKeys } from '../generate/rules/children.js';
import { type Goal, keyOf, possibleNodes } from '../generate/rules/nodes.js';
import { same } from '../generate/rules/same.js';
import { Solver } from '../generate/solve/solver.js';
import type { Schema, SchemaNode } from '../schema/schema.js';
import { type Descent, differencesOf, type Suspect } from './differences.js';

/** What the two schemas say of one value, where that is not the same. */
export interface SchemaPair {
  writer: Goal;
  reader: Schema;
  /** The pairs that have it as a child. */
  parents: SchemaPair[];
  /** Absent until it has been compared. */
  differences?: { suspects: Suspect[]; children: (Descent & { pair: SchemaPair })[] };
}

/** What a suspect's witness has shown so far, from the least to the most. */
export const PROOF = { none: 0, undeclared: 1, outright: 2 } as const;
export type Proof = (typeof PROOF)[keyof typeof PROOF];

/** For each pair, how many levels below it lies the nearest suspect with each proof. Absent if it has none. */
export type Distances = Map<SchemaPair, Partial<Record<Proof, number>>>;

/** Compares each pair of definitions once, however many places and parts of a document use it. */
export class Pairs {
  readonly solver: Solver = new Solver();
  readonly proofs: Map<Suspect, Proof> = new Map();
  /** What `declaredOnly` has worked out. */
  readonly declared: Map<string, SchemaNode> = new Map();
  /** How many places have been looked at and suspects tried, in all searches together. */
  work = 0;
  private readonly known = new Map<string, SchemaPair>();
  private measured: { distances: Distances; work: number } | undefined;

  /**
   * Undefined if the reader is sure to accept what the writer does. Whether the writer names the value's key decides
   * what a break there shows, so it tells two pairs apart.
   */
  pairOf(writer: Goal, reader: Schema, isNamed: boolean = true): SchemaPair | undefined {
    if (writer.some((held) => held === false || same(held, reader))) return undefined;
    const key = keyOf([...writer, reader, isNamed]);
    if (!this.known.has(key)) this.known.set(key, { writer, reader, parents: [] });
    return this.known.get(key);
  }

  mayHold(goal: Goal): boolean {
    const { limitsMet } = this.solver;
    return this.solver.solve(goal) !== undefined || this.solver.limitsMet > limitsMet;
  }

  /** The differences that some value can show. If the solver passes `lastStep`, they are only the first of them. */
  differencesOf(pair: SchemaPair, lastStep: number): NonNullable<SchemaPair['differences']> {
    if (pair.differences) return pair.differences;
    const found: SchemaPair['differences'] = { suspects: [], children: [] };
    for (const one of differencesOf(this.solver, pair.writer, pair.reader)) {
      if (this.solver.steps > lastStep) return found;
      if ('failing' in one) {
        if (this.mayHold([...one.nodes, ...one.failing])) found.suspects.push(one);
        continue;
      }
      const isNamed = one.writer.length > 0 || namedKeys(possibleNodes(one.nodes)).includes(String(one.key));
      const child = this.pairOf(one.writer, one.reader, isNamed);
      if (!child || !this.mayHold([...one.nodes, holding(one.key, { allOf: [...one.writer] })])) continue;
      found.children.push({ ...one, pair: child });
      child.parents.push(pair);
    }
    pair.differences = found;
    return found;
  }

  /** They may be out of date: they are measured again only after as much other work as measuring takes. */
  distances(): Distances {
    if (this.measured && this.work - this.measured.work < this.known.size) return this.measured.distances;
    const distances: Distances = new Map([...this.known.values()].map((pair) => [pair, {}]));
    for (const proof of Object.values(PROOF)) {
      const has = ({ differences }: SchemaPair): boolean =>
        differences?.suspects.some((suspect) => (this.proofs.get(suspect) ?? PROOF.none) === proof) ??
        proof === PROOF.none;
      const levels = new Map([...this.known.values()].filter(has).map((pair) => [pair, 0]));
      for (const [pair, level] of levels) {
        distances.set(pair, { ...distances.get(pair), [proof]: level });
        for (const parent of pair.parents) if (!levels.has(parent)) levels.set(parent, level + 1);
      }
    }
    this.measured = { distances, work: this.work };
    return distances;
  }
}
