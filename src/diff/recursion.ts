import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema, type SchemaNode } from '../schema/schema.js';

const verdicts = new WeakMap<SchemaNode, boolean>();

function subschemas(node: SchemaNode): SchemaNode[] {
  return [
    ...ONE_SCHEMA.map((keyword) => node[keyword]),
    ...SCHEMA_LIST.flatMap((keyword) => node[keyword] ?? []),
    ...SCHEMA_MAP.flatMap((keyword) => Object.values(node[keyword] ?? {})),
  ].filter((schema) => typeof schema === 'object');
}

/** Whether a linked schema can hold itself. Tarjan's search for components settles all that lies below it at once. */
export function isRecursive(schema: Schema): boolean {
  const open: SchemaNode[] = [];
  const depths = new Map<SchemaNode, number>();
  /** The place in `open` of the outermost node that this one leads back to. */
  const visit = (node: SchemaNode): number => {
    if (verdicts.has(node)) return Infinity;
    if (depths.has(node)) return depths.get(node) as number;
    const depth = open.push(node) - 1;
    depths.set(node, depth);
    let outermost = Infinity;
    for (const inner of subschemas(node)) outermost = Math.min(outermost, visit(inner));
    if (outermost < depth) return outermost;
    for (const member of open.splice(depth)) verdicts.set(member, outermost === depth);
    return Infinity;
  };
  if (typeof schema === 'boolean') return false;
  visit(schema);
  return verdicts.get(schema) as boolean;
}
