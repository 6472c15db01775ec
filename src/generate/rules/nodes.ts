// The generator's two views of a schema, `Goal` and `Nodes`, and basic questions about them, such as the allowed types.

import { memoize } from '../../json/memoize.js';
import type { Json } from '../../json/value.js';
import type { Schema, SchemaNode, SchemaType } from '../../schema/schema.js';

/** Schemas that one value must satisfy together. They are linked: none has a `ref`. */
export type Goal = readonly Schema[];
/** A goal as a flat list of schema objects, with the members of each `allOf` added to it. */
export type Nodes = readonly SchemaNode[];

/** The schema `false`, as a node. */
const NOTHING: SchemaNode = { enum: [] };

export const TYPES: readonly SchemaType[] = ['string', 'number', 'boolean', 'object', 'array', 'null'];

const KEYWORDS_BY_TYPE: Readonly<Partial<Record<SchemaType, RegExp>>> = {
  string: /^(pattern|format|m..Length)$/,
  number: /imum$|^multipleOf$/,
  object: /propert|required|^dependent/i,
  array: /items|contains/i,
};

/** The subschemas that apply to the same value as `node`, and not to its children. `not` is left out. */
export function sameValueSchemas(node: SchemaNode): (Schema | undefined)[] {
  const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
  return [...allOf, ...anyOf, ...oneOf, node.if, node.then, node.else, ...Object.values(dependentSchemas)];
}

/** The goal's nodes, and all that can be reached from them through `next`, each once. */
export function collectNodes(goal: Goal, next: (node: SchemaNode) => (Schema | undefined)[] | undefined): SchemaNode[] {
  const nodes = new Set<SchemaNode>();
  const visit = (schema: Schema | undefined): void => {
    if (schema === false) nodes.add(NOTHING);
    if (typeof schema !== 'object' || nodes.has(schema)) return;
    nodes.add(schema);
    next(schema)?.forEach(visit);
  };
  goal.forEach(visit);
  return [...nodes];
}

/** The nodes that apply to every value of a goal. */
export const flattenAllOf = (goal: Goal): SchemaNode[] => collectNodes(goal, (node) => node.allOf);

/** The nodes that may apply to a value of a goal, under any branch or condition. */
export const possibleNodes = (goal: Goal): SchemaNode[] => collectNodes(goal, sameValueSchemas);

let lastId = 0;
const getNodeId = memoize((_: SchemaNode) => ++lastId);

/** A cache key, which is equal for goals that are made of the same schema objects. */
export function goalKey(goal: Goal): string {
  return goal.map((schema) => (typeof schema === 'boolean' ? schema : getNodeId(schema))).join();
}

const negateNode = memoize((node: SchemaNode): SchemaNode => ({ not: node }));

/** Negates a schema. One schema always gives the same object, so that a search can detect a cycle. */
export function negate(schema: Schema): Schema {
  return typeof schema === 'boolean' ? !schema : negateNode(schema);
}

/** The values of the first `enum` among the nodes. Other nodes may still rule some of them out. */
export const findEnum = (nodes: Nodes): Json[] | undefined => nodes.find((node) => node.enum)?.enum;

function allowsType({ type }: SchemaNode, wanted: SchemaType): boolean {
  return !type || type.includes(wanted) || (wanted === 'number' && type.includes('integer'));
}

export function allowedTypes(nodes: Nodes): SchemaType[] {
  return TYPES.filter((type) => nodes.every((node) => allowsType(node, type)));
}

/**
 * The types that the schema's author meant. Without `type`, other keywords imply them: `minLength` implies a string.
 */
export function intendedTypes(nodes: Nodes): SchemaType[] {
  const allowed = allowedTypes(nodes);
  if (nodes.some((node) => node.type)) return allowed;
  const keywords = nodes.flatMap((node) => Object.keys(node));
  const implied = allowed.filter((type) => keywords.some((keyword) => KEYWORDS_BY_TYPE[type]?.test(keyword)));
  return implied.length > 0 ? implied : allowed;
}

/** Whether a value of the goal may be an object or a list whose children have to be generated. */
export function mayNest(goal: Goal): boolean {
  return flattenAllOf(goal).every((node) => !node.enum && (allowsType(node, 'object') || allowsType(node, 'array')));
}

/** The tightest limits on a size: for `Items`, the greatest `minItems` and the least `maxItems`. */
export function sizeLimits(nodes: Nodes, what: 'Length' | 'Items' | 'Properties'): [min: number, max: number] {
  let min = 0;
  let max = Infinity;
  for (const node of nodes) {
    min = Math.max(min, node[`min${what}`] ?? 0);
    max = Math.min(max, node[`max${what}`] ?? Infinity);
    if (what === 'Items' && node.items === false) max = Math.min(max, node.prefixItems?.length ?? 0);
  }
  return [min, max];
}
