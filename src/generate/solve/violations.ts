// Lists the ways in which a value can fail one schema node, each written as a schema that such values satisfy.

import type { Key } from '../../json/path.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { childGoal, keyPatterns, namedKeys, tupleLength } from '../rules/children.js';
import { type Nodes, negate, possibleNodes, TYPES } from '../rules/nodes.js';
import { generateKeys, generateUnnamedKeys, keyNameGoal } from './keys.js';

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

/**
 * The ways to fail a node's own keywords, apart from its children and unions. `context` is what the value satisfies.
 */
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
