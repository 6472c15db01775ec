import { isWildcard, type Path, type Step } from '../json/path.js';
import { own } from '../json/value.js';
import { patternOf } from './pattern.js';
import { isAnnotation, type Schema, type SchemaBundle, type SchemaNode } from './schema.js';

/** `sure`: only what applies to every value there. `possible`: also what applies under some alternative. */
export type Certainty = 'sure' | 'possible';

function expand(bundle: SchemaBundle, schemas: (Schema | undefined)[], certainty: Certainty): SchemaNode[] {
  const nodes = new Set<SchemaNode>();
  const visit = (schema: Schema | undefined): void => {
    if (typeof schema !== 'object' || nodes.has(schema)) return;
    nodes.add(schema);
    if (schema.ref !== undefined) visit(bundle.defs[schema.ref]);
    schema.allOf?.forEach(visit);
    for (const union of [schema.anyOf, schema.oneOf]) {
      const notNull = union?.filter((branch) => typeof branch !== 'object' || branch.type?.join() !== 'null');
      if (certainty === 'possible' || notNull?.length === 1) notNull?.forEach(visit);
    }
    if (certainty === 'possible') [schema.then, schema.else].forEach(visit);
  };
  schemas.forEach(visit);
  return [...nodes];
}

function below(node: SchemaNode, step: Step, certainty: Certainty): (Schema | undefined)[] {
  if (typeof step === 'number') return [node.prefixItems?.[step] ?? node.items];
  const patterned = Object.entries(node.patternProperties ?? {});
  if (isWildcard(step)) {
    const possible = certainty === 'possible';
    if (step.every === 'item') return [node.items, ...(possible ? (node.prefixItems ?? []) : [])];
    const named = possible ? Object.values(node.properties ?? {}) : [];
    return [node.additionalProperties, ...patterned.map(([, schema]) => schema), ...named];
  }
  const found = patterned.filter(([source]) => patternOf(source).test(step)).map(([, schema]) => schema);
  const named = own(node.properties ?? {}, step);
  if (named !== undefined) found.push(named);
  return found.length > 0 ? found : [node.additionalProperties];
}

/** The schemas that describe the value at a path, with references and `allOf` followed. */
export function schemasAt(bundle: SchemaBundle, path: Path, certainty: Certainty): SchemaNode[] {
  let nodes = expand(bundle, [bundle.root], certainty);
  for (const step of path) {
    const next = nodes.flatMap((node) => below(node, step, certainty));
    nodes = expand(bundle, next, certainty);
  }
  return nodes;
}

/** Whether the schema names a path's last key, rather than only allowing it. */
export function namesPath(bundle: SchemaBundle, path: Path): boolean {
  const key = path.at(-1);
  if (typeof key !== 'string') return schemasAt(bundle, path, 'possible').length > 0;
  return schemasAt(bundle, path.slice(0, -1), 'possible').some(({ properties = {} }) => Object.hasOwn(properties, key));
}

/** Whether the object at a path has a schema for the values of keys that it does not name. */
export function isMapAt(bundle: SchemaBundle, path: Path): boolean {
  const describes = (schema: Schema | undefined): boolean =>
    typeof schema === 'object' && Object.keys(schema).some((keyword) => !isAnnotation(keyword));
  return schemasAt(bundle, path, 'possible').some(
    (node) =>
      describes(node.additionalProperties) ||
      describes(node.unevaluatedProperties) ||
      Object.values(node.patternProperties ?? {}).some(describes),
  );
}
