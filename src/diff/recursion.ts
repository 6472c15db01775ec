// Tells whether a linked schema is recursive, that is, whether it contains itself at some depth.
import { listSubschemas, type Schema, type SchemaNode } from '../schema/schema.js';

const verdicts = new WeakMap<SchemaNode, boolean>();

/** Uses Tarjan's search for strongly connected components, which gives the verdict for every subschema too. */
export function isRecursive(schema: Schema): boolean {
  const stack: SchemaNode[] = [];
  const depths = new Map<SchemaNode, number>();
  /** Returns the position in `stack` of the outermost node that this one leads back to. */
  const visit = (node: SchemaNode): number => {
    if (verdicts.has(node)) return Infinity;
    if (depths.has(node)) return depths.get(node) as number;
    const depth = stack.push(node) - 1;
    depths.set(node, depth);
    let outermost = Infinity;
    for (const inner of listSubschemas(node)) {
      if (typeof inner === 'object') outermost = Math.min(outermost, visit(inner));
    }
    if (outermost < depth) return outermost;
    for (const member of stack.splice(depth)) verdicts.set(member, outermost === depth);
    return Infinity;
  };
  if (typeof schema === 'boolean') return false;
  visit(schema);
  return verdicts.get(schema) as boolean;
}
