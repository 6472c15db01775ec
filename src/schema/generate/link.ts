// "Links" a schema: replaces each `ref` with the schema that it names, so that the result is a graph of plain objects.

import { memoize } from '../../base/json/memoize.js';
import { FourcellError } from '../../base/problems/error.js';
import {
  isAnnotation,
  ONE_SCHEMA,
  SCHEMA_LIST,
  SCHEMA_MAP,
  type Schema,
  type SchemaBundle,
  type SchemaNode,
} from '../schema.js';
import { sameValueSchemas } from './nodes.js';

/**
 * Each node's linked copy. Bundles with the same definitions share the copies, and so all that is cached about them.
 */
const copiesByDefinitions = memoize((_: Schema[]) => new WeakMap<SchemaNode, SchemaNode>());

function endlessLoopError({ name }: SchemaBundle): FourcellError {
  const hint = 'A $ref that loops must pass through properties or items.';
  return new FourcellError('invalid-schema', `${name} cannot be run: it refers to itself without end`, hint);
}

/** Throws if a schema applies to a value through itself, as `{ allOf: [{ $ref: '#' }] }` does. */
function throwOnLoops(nodes: Iterable<SchemaNode>, bundle: SchemaBundle): void {
  const finished = new Map<SchemaNode, boolean>();
  const visit = (schema: Schema | undefined): void => {
    if (typeof schema !== 'object' || finished.get(schema)) return;
    if (finished.has(schema)) throw endlessLoopError(bundle);
    finished.set(schema, false);
    [...sameValueSchemas(schema), schema.not].forEach(visit);
    finished.set(schema, true);
  };
  for (const node of nodes) visit(node);
}

/**
 * The bundle's root with no `ref` left. A schema that asserts nothing becomes `true`. Linked schemas from different
 * bundles can be combined, since they no longer depend on a list of definitions.
 */
export function linkSchemas(bundle: SchemaBundle): Schema {
  const earlierCopies = copiesByDefinitions(bundle.defs);
  const copies = new Map<SchemaNode, SchemaNode>();
  const linkSchema = (schema: Schema, hops: number = 0): Schema => {
    if (typeof schema === 'boolean') return schema;
    if (earlierCopies.has(schema)) return earlierCopies.get(schema) as SchemaNode;
    if (hops > bundle.defs.length) throw endlessLoopError(bundle);
    const { ref, ...rest } = schema;
    if (Object.keys(rest).every(isAnnotation)) {
      return ref === undefined ? true : linkSchema(bundle.defs[ref] as Schema, hops + 1);
    }
    if (!copies.has(schema)) copies.set(schema, rest);
    return copies.get(schema) as SchemaNode;
  };
  const root = linkSchema(bundle.root);
  // `copies` grows during this loop, which avoids deep recursion on a long chain of references.
  for (const [original, copy] of copies) {
    for (const keyword of ONE_SCHEMA) if (copy[keyword] !== undefined) copy[keyword] = linkSchema(copy[keyword]);
    for (const keyword of SCHEMA_LIST)
      if (copy[keyword]) copy[keyword] = copy[keyword].map((inner) => linkSchema(inner));
    for (const keyword of SCHEMA_MAP) {
      const entries = copy[keyword] && Object.entries(copy[keyword]);
      if (entries) copy[keyword] = Object.fromEntries(entries.map(([key, inner]) => [key, linkSchema(inner)]));
    }
    if (original.ref !== undefined) copy.allOf = [linkSchema({ ref: original.ref }), ...(copy.allOf ?? [])];
  }
  throwOnLoops(copies.values(), bundle);
  for (const [original, copy] of copies) earlierCopies.set(original, copy);
  return root;
}
