// Answers questions about a path in a schema: which subschemas describe the value there, and whether its key is named.
import { isWildcard, type Key, type Path, type Step } from '../base/json/path.js';
import { getOwn } from '../base/json/value.js';
import { compilePattern } from './pattern.js';
import { isAnnotation, type Schema, type SchemaBundle, type SchemaNode } from './schema.js';

/** `sure`: only what applies to every value there. `possible`: also what applies under some branch or condition. */
export type Certainty = 'sure' | 'possible';

const isOnlyNull = (schema: Schema): boolean => typeof schema === 'object' && schema.type?.join() === 'null';

/** The given schemas, and those that apply to the same value through references, `allOf` and unions. */
function expand(bundle: SchemaBundle, schemas: (Schema | undefined)[], certainty: Certainty): SchemaNode[] {
  const nodes = new Set<SchemaNode>();
  const visit = (schema: Schema | undefined): void => {
    if (typeof schema !== 'object' || nodes.has(schema)) return;
    nodes.add(schema);
    if (schema.ref !== undefined) visit(bundle.defs[schema.ref]);
    schema.allOf?.forEach(visit);
    for (const union of [schema.anyOf, schema.oneOf]) {
      // "X or null" is sure to be X wherever there is a value.
      const branches = union?.filter((branch) => !isOnlyNull(branch));
      if (certainty === 'possible' || branches?.length === 1) branches?.forEach(visit);
    }
    if (certainty === 'possible') [schema.then, schema.else].forEach(visit);
  };
  schemas.forEach(visit);
  return [...nodes];
}

/** The schemas that one node gives the value at a key or an index, apart from its `unevaluated*` keywords. */
export function findChildSchemas(node: SchemaNode, key: Key): Schema[] {
  if (typeof key === 'number') {
    const item = node.prefixItems?.[key] ?? node.items;
    return item === undefined ? [] : [item];
  }
  const named = node.properties && getOwn(node.properties, key);
  const found = named === undefined ? [] : [named];
  for (const source in node.patternProperties) {
    if (compilePattern(source).test(key)) found.push(node.patternProperties[source] as Schema);
  }
  return found.length > 0 || node.additionalProperties === undefined ? found : [node.additionalProperties];
}

function followStep(node: SchemaNode, step: Step, certainty: Certainty): (Schema | undefined)[] {
  if (!isWildcard(step)) return findChildSchemas(node, step);
  const { prefixItems = [], properties = {} } = certainty === 'possible' ? node : ({} as SchemaNode);
  if (step.every === 'item') return [node.items, ...prefixItems];
  return [node.additionalProperties, ...Object.values(node.patternProperties ?? {}), ...Object.values(properties)];
}

/** The schemas that describe the value at a path, with references and `allOf` followed. */
export function findSchemasAt(bundle: SchemaBundle, path: Path, certainty: Certainty): SchemaNode[] {
  let nodes = expand(bundle, [bundle.root], certainty);
  for (const step of path) {
    const children = nodes.flatMap((node) => followStep(node, step, certainty));
    nodes = expand(bundle, children, certainty);
  }
  return nodes;
}

/** Whether the schema names a path's last key, rather than only allowing it. */
export function namesPath(bundle: SchemaBundle, path: Path): boolean {
  const key = path.at(-1);
  if (typeof key !== 'string') return findSchemasAt(bundle, path, 'possible').length > 0;
  return findSchemasAt(bundle, path.slice(0, -1), 'possible').some(({ properties = {} }) =>
    Object.hasOwn(properties, key),
  );
}

/** Whether the object at a path has a schema for the values of keys that it does not name. */
export function isMapAt(bundle: SchemaBundle, path: Path): boolean {
  const assertsSomething = (schema: Schema | undefined): boolean =>
    typeof schema === 'object' && Object.keys(schema).some((keyword) => !isAnnotation(keyword));
  return findSchemasAt(bundle, path, 'possible').some(
    (node) =>
      assertsSomething(node.additionalProperties) ||
      assertsSomething(node.unevaluatedProperties) ||
      Object.values(node.patternProperties ?? {}).some(assertsSomething),
  );
}
