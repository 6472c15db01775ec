import { FourcellError } from '../../problems/error.js';
import {
  isAnnotation,
  ONE_SCHEMA,
  SCHEMA_LIST,
  SCHEMA_MAP,
  type Schema,
  type SchemaBundle,
  type SchemaNode,
} from '../../schema/schema.js';
import { inPlace } from './nodes.js';

/** Bundles with one list of definitions share its linked copy, and so all that is known of its nodes. */
const shared = new WeakMap<Schema[], WeakMap<SchemaNode, SchemaNode>>();

function endless({ name }: SchemaBundle): FourcellError {
  const hint = 'A $ref that loops must pass through properties or items.';
  return new FourcellError('invalid-schema', `${name} cannot be run: it refers to itself without end`, hint);
}

function refuseLoops(nodes: Iterable<SchemaNode>, bundle: SchemaBundle): void {
  const finished = new Map<SchemaNode, boolean>();
  const visit = (schema: Schema | undefined): void => {
    if (typeof schema !== 'object' || finished.get(schema)) return;
    if (finished.has(schema)) throw endless(bundle);
    finished.set(schema, false);
    [...inPlace(schema), schema.not].forEach(visit);
    finished.set(schema, true);
  };
  for (const node of nodes) visit(node);
}

/**
 * A bundle's root as a graph with no `ref`, in which a schema that asserts nothing is `true`. Parts of two such graphs
 * can be combined freely, as the parts of two bundles cannot.
 */
export function linked(bundle: SchemaBundle): Schema {
  const earlier = shared.get(bundle.defs) ?? new WeakMap<SchemaNode, SchemaNode>();
  const copies = new Map<SchemaNode, SchemaNode>();
  const copyOf = (schema: Schema, hops: number = 0): Schema => {
    if (typeof schema === 'boolean') return schema;
    if (earlier.has(schema)) return earlier.get(schema) as SchemaNode;
    if (hops > bundle.defs.length) throw endless(bundle);
    const { ref, ...rest } = schema;
    if (Object.keys(rest).every(isAnnotation)) {
      return ref === undefined || copyOf(bundle.defs[ref] as Schema, hops + 1);
    }
    if (!copies.has(schema)) copies.set(schema, rest);
    return copies.get(schema) as SchemaNode;
  };
  const root = copyOf(bundle.root);
  // The map grows as it is read, so a long chain of references needs no deep recursion.
  for (const [original, copy] of copies) {
    for (const keyword of ONE_SCHEMA) if (copy[keyword] !== undefined) copy[keyword] = copyOf(copy[keyword]);
    for (const keyword of SCHEMA_LIST) if (copy[keyword]) copy[keyword] = copy[keyword].map((inner) => copyOf(inner));
    for (const keyword of SCHEMA_MAP) {
      const entries = copy[keyword] && Object.entries(copy[keyword]);
      if (entries) copy[keyword] = Object.fromEntries(entries.map(([key, inner]) => [key, copyOf(inner)]));
    }
    if (original.ref !== undefined) copy.allOf = [copyOf({ ref: original.ref }), ...(copy.allOf ?? [])];
  }
  refuseLoops(copies.values(), bundle);
  for (const [original, copy] of copies) earlier.set(original, copy);
  shared.set(bundle.defs, earlier);
  return root;
}
