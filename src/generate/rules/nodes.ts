import type { Schema, SchemaNode, SchemaType } from '../../schema/schema.js';

/** Linked schemas that one value must satisfy together. */
export type Goal = readonly Schema[];
/** A goal with each `allOf` spelled out. */
export type Nodes = readonly SchemaNode[];

/** What `false` becomes among nodes. */
const NOTHING: SchemaNode = { enum: [] };

export const TYPES: readonly SchemaType[] = ['string', 'number', 'boolean', 'object', 'array', 'null'];

const SPEAKS_OF: Readonly<Partial<Record<SchemaType, RegExp>>> = {
  string: /^(pattern|format|m..Length)$/,
  number: /imum$|^multipleOf$/,
  object: /propert|required|^dependent/i,
  array: /items|contains/i,
};

/** The schemas that may apply to the same value as `node`. */
export function inPlace(node: SchemaNode): (Schema | undefined)[] {
  const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
  return [...allOf, ...anyOf, ...oneOf, node.if, node.then, node.else, ...Object.values(dependentSchemas)];
}

export function reach(goal: Goal, next: (node: SchemaNode) => (Schema | undefined)[] | undefined): SchemaNode[] {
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

/** What applies to every value of a goal. */
export const sureNodes = (goal: Goal): SchemaNode[] => reach(goal, (node) => node.allOf);

/** What applies under some alternative or other. */
export const possibleNodes = (goal: Goal): SchemaNode[] => reach(goal, inPlace);

const ids = new WeakMap<SchemaNode, number>();
let lastId = 0;

/** Equal for goals made of the same schema objects. */
export function keyOf(goal: Goal): string {
  const idOf = (schema: Schema): number => {
    if (typeof schema === 'boolean') return -Number(schema);
    if (!ids.has(schema)) ids.set(schema, ++lastId);
    return ids.get(schema) as number;
  };
  return goal.map(idOf).join();
}

const negations = new WeakMap<SchemaNode, SchemaNode>();

/** Always the same object for one schema, so that a search can tell when it has come round in a circle. */
export function not(schema: Schema): Schema {
  if (typeof schema === 'boolean') return !schema;
  if (!negations.has(schema)) negations.set(schema, { not: schema });
  return negations.get(schema) as SchemaNode;
}

export function allowsType({ type }: SchemaNode, wanted: SchemaType): boolean {
  return !type || type.includes(wanted) || (wanted === 'number' && type.includes('integer'));
}

/** The types that the author had in mind: with no `type`, those that the other keywords speak of. */
export function intendedTypes(nodes: Nodes): SchemaType[] {
  const allowed = TYPES.filter((type) => nodes.every((node) => allowsType(node, type)));
  if (nodes.some((node) => node.type)) return allowed;
  const keywords = nodes.flatMap((node) => Object.keys(node));
  const spokenOf = allowed.filter((type) => keywords.some((keyword) => SPEAKS_OF[type]?.test(keyword)));
  return spokenOf.length > 0 ? spokenOf : allowed;
}

/** Whether a value of the goal may be a container whose children are left to choose. */
export function mayNest(goal: Goal): boolean {
  return sureNodes(goal).every((node) => !node.enum && (allowsType(node, 'object') || allowsType(node, 'array')));
}

/** The tightest of the nodes' limits on a size. */
export function sizeLimits(nodes: Nodes, what: 'Length' | 'Items' | 'Properties'): [least: number, most: number] {
  let [least, most] = [0, Infinity];
  for (const node of nodes) {
    least = Math.max(least, node[`min${what}`] ?? 0);
    most = Math.min(most, node[`max${what}`] ?? Infinity);
    if (what === 'Items' && node.items === false) most = Math.min(most, node.prefixItems?.length ?? 0);
  }
  return [least, most];
}
