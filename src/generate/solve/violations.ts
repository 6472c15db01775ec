import type { Key } from '../../json/path.js';
import type { Schema, SchemaNode } from '../../schema/schema.js';
import { childGoal, keyPatterns, namedKeys, tupleLength } from '../rules/children.js';
import { type Nodes, not, possibleNodes, TYPES } from '../rules/nodes.js';
import { nameGoal, namesFor, unnamedKeys } from './keys.js';

/** One way to fail a node: the values that satisfy `rule` all fail it, by `keyword`. */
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

const lacking = (key: string): SchemaNode => ({ type: ['object'], properties: { [key]: false } });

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

function* containerViolations(node: SchemaNode, context: Nodes): Generator<Violation> {
  for (const key of node.required ?? []) yield { keyword: 'required', rule: lacking(key), key };
  for (const [present, needed] of Object.entries(node.dependentRequired ?? {})) {
    for (const key of needed)
      yield { keyword: 'dependentRequired', rule: { ...lacking(key), required: [present] }, key };
  }
  if (node.propertyNames !== undefined) {
    const possible = possibleNodes(context);
    const refused = [...nameGoal(context), not(node.propertyNames)];
    const named = namedKeys(possible);
    const shapes: Schema[] = [{ enum: named }, ...keyPatterns(possible).map((pattern) => ({ pattern })), true];
    const ways = [
      true,
      ...possibleNodes([node.propertyNames]).flatMap((inner) => violationsOf(inner, []).map((f) => f.rule)),
    ];
    const keys = shapes.flatMap((shape) =>
      ways.flatMap((way) => namesFor([...refused, shape, way], 8, []).slice(0, shape === true ? 1 : 8)),
    );
    for (const key of new Set(keys))
      yield { keyword: 'propertyNames', rule: { type: ['object'], required: [key] }, key };
  }
  if (node.uniqueItems) {
    yield { keyword: 'uniqueItems', rule: { type: ['array'], minItems: 2, not: { uniqueItems: true } } };
  }
  const { contains, minContains = 1, maxContains } = node;
  if (contains === undefined) return;
  if (minContains === 1) yield { keyword: 'contains', rule: { type: ['array'], items: not(contains) } };
  if (minContains > 1) {
    yield { keyword: 'minContains', rule: { type: ['array'], contains, minContains: 0, maxContains: minContains - 1 } };
  }
  if (maxContains !== undefined) {
    yield { keyword: 'maxContains', rule: { type: ['array'], contains, minContains: maxContains + 1 } };
  }
}

/** The ways to fail a node that need no failing child and no combination. `context` is what the value does satisfy. */
export function violationsOf(node: SchemaNode, context: Nodes): Violation[] {
  const violations = [...scalarViolations(node), ...containerViolations(node, context)];
  for (const [size, type] of SIZES) {
    const [least, most] = [node[`min${size}`], node[`max${size}`]];
    if (least) violations.push({ keyword: `min${size}`, rule: { type: [type], [`max${size}`]: least - 1 } });
    if (most !== undefined)
      violations.push({ keyword: `max${size}`, rule: { type: [type], [`min${size}`]: most + 1 } });
  }
  return violations;
}

/** A key or index for each kind of child that `node` restricts and `context` tells apart, with the restriction. */
export function restrictedChildren(node: SchemaNode, context: Nodes): [Key, Schema][] {
  const restricts = (...schemas: (Schema | undefined)[]): boolean => schemas.some((s) => s !== undefined && s !== true);
  const keys: Key[] = Object.keys(node.properties ?? {});
  const possible = (): SchemaNode[] => possibleNodes([...context, node]);
  if (node.patternProperties || restricts(node.additionalProperties, node.unevaluatedProperties)) {
    // What a `propertyNames` under some alternative asks need not hold, so only the context's own are kept.
    const nodes = possible().map((inner) => (context.includes(inner) ? inner : { ...inner, propertyNames: true }));
    const both = keyPatterns(possibleNodes(context)).flatMap((pattern) => {
      const theirs = keyPatterns([node]).filter((other) => other !== pattern);
      const shapes = [...theirs.map((other) => [{ pattern: other }]), theirs.map((o) => ({ not: { pattern: o } }))];
      return shapes.flatMap((shape) => namesFor([...nameGoal(context), { pattern }, ...shape], 1, namedKeys(nodes)));
    });
    keys.push(...namedKeys(nodes), ...unnamedKeys(nodes, 1), ...both);
  }
  if (node.prefixItems || restricts(node.items, node.unevaluatedItems)) {
    for (let index = 0, last = tupleLength(possible()); index <= last; index++) keys.push(index);
  }
  return [...new Set(keys)].flatMap((key) => childGoal([node], key).map((child): [Key, Schema] => [key, child]));
}
