// Lists the ways in which a value can fail a schema, and the ways to satisfy a keyword that offers a choice: `anyOf`,
// `oneOf`, `if`, `dependentSchemas` and `not`.

import { memoize } from '../../base/collections.js';
import type { Key } from '../../base/json/path.js';
import { findChildSchemas } from '../lookup.js';
import type { Schema, SchemaNode } from '../schema.js';
import { mayOverlap } from './fits.js';
import { generateKeys, generateUnnamedKeys, keyNameGoal } from './keys.js';
import {
  childGoal,
  flattenAllOf,
  type Goal,
  keyPatterns,
  type Nodes,
  namedKeys,
  negate,
  possibleNodes,
  schemaWithChild,
  TYPES,
  tupleLength,
  unevaluatedSchema,
} from './nodes.js';
import { isSameSchema } from './same-schema.js';

/** Every value that satisfies `rule` fails the node's `keyword`. For `minimum: 5`, it has `exclusiveMaximum: 5`. */
export interface Violation {
  keyword: keyof SchemaNode;
  rule: SchemaNode;
  /** The key that is missing or unwanted. */
  key?: string;
}

const OPPOSITE_BOUNDS = [
  ['minimum', 'exclusiveMaximum'],
  ['maximum', 'exclusiveMinimum'],
  ['exclusiveMinimum', 'maximum'],
  ['exclusiveMaximum', 'minimum'],
] as const;
const SIZES = [
  ['Length', 'string'],
  ['Items', 'array'],
  ['Properties', 'object'],
] as const;

const objectWithout = (key: string): SchemaNode => ({ type: ['object'], properties: { [key]: false } });

function* scalarViolations(node: SchemaNode): Generator<Violation> {
  const { type, pattern, format, multipleOf } = node;
  if (type) {
    const others = TYPES.filter((other) => !type.includes(other) && (other !== 'number' || !type.includes('integer')));
    if (type.includes('integer') && !type.includes('number')) {
      yield { keyword: 'type', rule: { type: ['number'], not: { multipleOf: 1 } } };
    }
    if (others.length > 0) yield { keyword: 'type', rule: { type: others } };
  }
  if (node.enum) yield { keyword: 'enum', rule: { not: { enum: node.enum } } };
  for (const [keyword, opposite] of OPPOSITE_BOUNDS) {
    if (node[keyword] !== undefined) yield { keyword, rule: { type: ['number'], [opposite]: node[keyword] } };
  }
  if (multipleOf !== undefined) yield { keyword: 'multipleOf', rule: { type: ['number'], not: { multipleOf } } };
  if (pattern !== undefined) yield { keyword: 'pattern', rule: { type: ['string'], not: { pattern } } };
  if (format !== undefined) yield { keyword: 'format', rule: { type: ['string', 'number'], not: { format } } };
}

/** Keys that `context` allows and `propertyNames` refuses. */
function generateRefusedKeys(propertyNames: Schema, context: Nodes): Set<string> {
  const possible = possibleNodes(context);
  const refused = [...keyNameGoal(context), negate(propertyNames)];
  const keyKinds: Schema[] = [
    { enum: namedKeys(possible) },
    ...keyPatterns(possible).map((pattern) => ({ pattern })),
    true,
  ];
  const violations = possibleNodes([propertyNames]).flatMap((node) => listViolations(node, []));
  const rules = [true, ...violations.map(({ rule }) => rule)];
  const keys = keyKinds.flatMap((kind) =>
    rules.flatMap((rule) => generateKeys([...refused, kind, rule], 8, []).slice(0, kind === true ? 1 : 8)),
  );
  return new Set(keys);
}

function* containerViolations(node: SchemaNode, context: Nodes): Generator<Violation> {
  for (const key of node.required ?? []) yield { keyword: 'required', rule: objectWithout(key), key };
  for (const [present, needed] of Object.entries(node.dependentRequired ?? {})) {
    for (const key of needed)
      yield { keyword: 'dependentRequired', rule: { ...objectWithout(key), required: [present] }, key };
  }
  if (node.propertyNames !== undefined) {
    for (const key of generateRefusedKeys(node.propertyNames, context))
      yield { keyword: 'propertyNames', rule: { type: ['object'], required: [key] }, key };
  }
  if (node.uniqueItems) {
    yield { keyword: 'uniqueItems', rule: { type: ['array'], minItems: 2, not: { uniqueItems: true } } };
  }
  const { contains, minContains = 1, maxContains } = node;
  if (contains === undefined) return;
  if (minContains === 1) yield { keyword: 'contains', rule: { type: ['array'], items: negate(contains) } };
  if (minContains > 1) {
    yield { keyword: 'minContains', rule: { type: ['array'], contains, minContains: 0, maxContains: minContains - 1 } };
  }
  if (maxContains !== undefined) {
    yield { keyword: 'maxContains', rule: { type: ['array'], contains, minContains: maxContains + 1 } };
  }
}

/** The ways to fail a node's keywords, other than its children and unions. The value satisfies `context`. */
export function listViolations(node: SchemaNode, context: Nodes): Violation[] {
  const violations = [...scalarViolations(node), ...containerViolations(node, context)];
  for (const [size, type] of SIZES) {
    const min = node[`min${size}`];
    const max = node[`max${size}`];
    if (min) violations.push({ keyword: `min${size}`, rule: { type: [type], [`max${size}`]: min - 1 } });
    if (max !== undefined) violations.push({ keyword: `max${size}`, rule: { type: [type], [`min${size}`]: max + 1 } });
  }
  return violations;
}

/**
 * The children that `node` restricts, each with its schema. One key or index stands for each group that `node` and
 * `context` treat alike, such as all keys that match one pattern.
 */
export function restrictedChildren(node: SchemaNode, context: Nodes): [Key, Schema][] {
  const restricts = (...schemas: (Schema | undefined)[]): boolean => schemas.some((s) => s !== undefined && s !== true);
  const keys: Key[] = Object.keys(node.properties ?? {});
  const possible = (): SchemaNode[] => possibleNodes([...context, node]);
  if (node.patternProperties || restricts(node.additionalProperties, node.unevaluatedProperties)) {
    // A `propertyNames` in some branch may not apply, so only those of the context are kept.
    const nodes = possible().map((inner) => (context.includes(inner) ? inner : { ...inner, propertyNames: true }));
    const patternKeys = keyPatterns(possibleNodes(context)).flatMap((pattern) => {
      const nodePatterns = keyPatterns([node]).filter((other) => other !== pattern);
      const keyGoals = [
        ...nodePatterns.map((other) => [{ pattern: other }]),
        nodePatterns.map((o) => ({ not: { pattern: o } })),
      ];
      return keyGoals.flatMap((keyGoal) =>
        generateKeys([...keyNameGoal(context), { pattern }, ...keyGoal], 1, namedKeys(nodes)),
      );
    });
    keys.push(...namedKeys(nodes), ...generateUnnamedKeys(nodes, 1), ...patternKeys);
  }
  if (node.prefixItems || restricts(node.items, node.unevaluatedItems)) {
    for (let index = 0, last = tupleLength(possible()); index <= last; index++) keys.push(index);
  }
  return [...new Set(keys)].flatMap((key) => childGoal([node], key).map((child): [Key, Schema] => [key, child]));
}

/** A keyword that a value can satisfy in several ways. */
export interface Branching {
  kind: 'union' | 'condition' | 'negation';
  /** The keyword, as a schema of its own. */
  rule: SchemaNode;
  /** The schemas to add for each way. `context` is what the value must satisfy anyway. */
  options(context: Nodes): Iterable<Goal>;
}

const ATOMIC_KEYWORDS = ['enum', 'pattern', 'format', 'multipleOf', 'uniqueItems'];

/** Whether a node's `not` cannot be rewritten, as with `not: { pattern }`. Candidates can only be tested against it. */
export function isPlainNegation(node: SchemaNode): boolean {
  const keywords = typeof node.not === 'object' ? Object.keys(node.not) : [];
  return keywords.length === 1 && ATOMIC_KEYWORDS.includes(keywords[0] as string);
}

export const schemaWithKey = (key: string): SchemaNode => ({ type: ['object'], required: [key] });

/**
 * Ways to fail `unevaluatedProperties` with a key that only some branch describes. Each is the key, with a goal for an
 * object that has the key but does not take that branch.
 */
export function* unevaluatedKeyFailures(node: SchemaNode): Generator<[Key, Goal]> {
  if (node.unevaluatedProperties === undefined || node.unevaluatedProperties === true) return;
  const sure = flattenAllOf([node]);
  const possible = possibleNodes([node]);
  for (const key of namedKeys(possible)) {
    const describing = possible.filter((inner) => findChildSchemas(inner, key).length > 0);
    if (describing.length === 0 || describing.some((inner) => sure.includes(inner))) continue;
    const describesKey = (branch: Schema = true): boolean =>
      possibleNodes([branch]).some((n) => describing.includes(n));
    const conditions = possible.flatMap((inner) => {
      if (inner.if === undefined) return [];
      if (describesKey(inner.then)) return [negate(inner.if)];
      return describesKey(inner.else) ? [inner.if] : [];
    });
    const hasRefusedValue = schemaWithChild(key, negate(unevaluatedSchema(node, key) as Schema));
    yield [key, [hasRefusedValue, ...(conditions.length > 0 ? conditions : describing.map(negate))]];
  }
}

/** Yields goals whose values fail `schema`. It skips the parts of `schema` that `context` demands too. */
function* waysToFail(schema: Schema, context: Nodes): Generator<Goal> {
  if (context.some((demanded) => isSameSchema(demanded, schema))) return;
  for (const node of flattenAllOf([schema])) {
    if (context.some((demanded) => isSameSchema(demanded, node))) continue;
    for (const { rule } of listViolations(node, context)) yield [rule];
    for (const [key, child] of restrictedChildren(node, context)) {
      if (!childGoal(context, key).some((demanded) => isSameSchema(demanded, child)))
        yield [schemaWithChild(key, negate(child))];
    }
    // A union fails if no branch matches, and `oneOf` also fails if two do.
    const { anyOf, oneOf = [] } = node;
    for (const union of [anyOf, node.oneOf]) if (union) yield union.filter((b) => mayOverlap(context, b)).map(negate);
    for (const [i, branch] of oneOf.entries()) {
      for (const other of oneOf.slice(0, i)) if (mayOverlap(other, branch)) yield [other, branch];
    }
    if (node.not !== undefined) yield [node.not];
    if (node.if !== undefined) {
      yield [node.if, negate(node.then ?? true)];
      yield [negate(node.if), negate(node.else ?? true)];
    }
    for (const [key, inner] of Object.entries(node.dependentSchemas ?? {})) yield [schemaWithKey(key), negate(inner)];
    for (const [, goal] of unevaluatedKeyFailures(node)) yield goal;
  }
}

function conditionBranching(condition: Schema, ifMet: Schema, ifUnmet: Schema): Branching {
  const options = [
    [condition, ifMet],
    [negate(condition), ifUnmet],
  ];
  return { kind: 'condition', rule: { anyOf: options.map((allOf) => ({ allOf })) }, options: () => options };
}

/** A goal for values that match one branch of a `oneOf` and no other. */
function exclusiveBranch(branch: Schema, index: number, oneOf: Schema[]): Goal {
  const overlapping = oneOf.filter((other, i) => i !== index && mayOverlap(branch, other));
  return overlapping.length > 0 ? [branch, { not: { anyOf: overlapping } }] : [branch];
}

const listNodeBranchings = memoize((node: SchemaNode): Branching[] => {
  const { anyOf, oneOf, not: negated, dependentSchemas = {} } = node;
  const branchings: Branching[] = [];
  if (anyOf) branchings.push({ kind: 'union', rule: { anyOf }, options: () => anyOf.map((branch) => [branch]) });
  if (oneOf) {
    const options = oneOf.map(exclusiveBranch);
    branchings.push({ kind: 'union', rule: { oneOf }, options: () => options });
  }
  if (node.if !== undefined) branchings.push(conditionBranching(node.if, node.then ?? true, node.else ?? true));
  for (const [key, inner] of Object.entries(dependentSchemas))
    branchings.push(conditionBranching(schemaWithKey(key), inner, true));
  if (negated !== undefined && !isPlainNegation(node)) {
    branchings.push({ kind: 'negation', rule: { not: negated }, options: (context) => waysToFail(negated, context) });
  }
  return branchings;
});

/** The branchings of the nodes, except those that are already `decided`. */
export function listBranchings(nodes: Nodes, decided: readonly Branching[] = []): Branching[] {
  return nodes.flatMap(listNodeBranchings).filter((branching) => !decided.includes(branching));
}

/** Expands a goal's unions: one list of nodes for each combination of branches, up to `maxCount` lists. */
export function expandAlternatives(goal: Goal, maxCount: number): SchemaNode[][] {
  const found: SchemaNode[][] = [];
  const expand = (nodes: SchemaNode[], decided: Branching[]): void => {
    const union = listBranchings(nodes, decided).find(({ kind }) => kind === 'union');
    if (!union) {
      found.push(nodes);
      return;
    }
    for (const option of union.options(nodes)) {
      if (found.length < maxCount) expand(flattenAllOf([...nodes, ...option]), [...decided, union]);
    }
  };
  expand(flattenAllOf(goal), []);
  return found;
}
