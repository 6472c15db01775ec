// The entry point of `diff`: loads two schemas or documents, checks that they are of one kind, and compares them.
import { parseJson } from '../../base/json/text.js';
import { FourcellError, getErrorMessage } from '../../base/problems/error.js';
import { maskValue } from '../../base/problems/secrets.js';
import { loadSchema, loadSchemaFromValue } from '../load.js';
import { loadDocument } from '../load-document.js';
import type { ContractDocument } from '../parts.js';
import type { SchemaBundle } from '../schema.js';
import type { DiffAnswer, DiffOptions } from './answer.js';
import { diffDocuments } from './compare-documents.js';
import { diffBundles } from './compare-schemas.js';

/** A schema itself, or the name of a JSON or YAML file that holds one or a whole document, as `diff` takes it. */
export type SchemaSource = object | boolean | string;

type Comparable = SchemaBundle | (ContractDocument & { name: string });

function toJsonText(schema: SchemaSource, name: string): string {
  try {
    return JSON.stringify(schema) ?? 'null';
  } catch (thrown) {
    const message = `${name} is not JSON: ${getErrorMessage(thrown).split('\n')[0]}`;
    throw new FourcellError('invalid-schema', message, 'Use plain numbers, and $ref where it refers to itself.');
  }
}

function loadContract(source: SchemaSource, name: string, warn: (text: string) => void): Comparable {
  if (typeof source !== 'string')
    return loadSchemaFromValue(parseJson(toJsonText(source, name)), name, { literal: true }).bundle;
  const loaded = loadDocument(source) ?? loadSchema(source, process.cwd(), { literal: true });
  loaded.warnings.forEach(warn);
  if ('bundle' in loaded && loaded.bundle.standard)
    warn(`${source} is compared by the JSON Schema that it gives, which leaves out its refinements`);
  return 'bundle' in loaded ? loaded.bundle : { ...loaded, name: source };
}

const describeKind = (contract: Comparable): string =>
  'kind' in contract ? { openapi: 'an OpenAPI document', tools: 'a tool set' }[contract.kind] : 'a schema';

/** Compares two schemas, two OpenAPI documents or two tool sets. */
export function diffSources(
  oldSource: SchemaSource,
  newSource: SchemaSource,
  options: DiffOptions,
  warn: (text: string) => void,
): DiffAnswer {
  const old = loadContract(oldSource, 'the old schema', warn);
  const next = loadContract(newSource, 'the new schema', warn);
  if (!('kind' in old) && !('kind' in next)) return diffBundles(old, next, options);
  if (!('kind' in old) || !('kind' in next) || old.kind !== next.kind) {
    const message = `${old.name} is ${describeKind(old)}, and ${next.name} is ${describeKind(next)}`;
    throw new FourcellError('usage', message, 'Give two of a kind, or name a part, as in "api.yaml#GET /orders 200".');
  }
  if (old.operations.length + next.operations.length === 0) {
    const message = `neither ${old.name} nor ${next.name} has ${old.kind === 'tools' ? 'a tool' : 'an operation'} to compare`;
    throw new FourcellError('invalid-schema', message, 'Name a schema, as in api.yaml#/components/schemas/Quote.');
  }
  return diffDocuments(old, next, options);
}

/** Compares two schemas or documents as `fourcell diff` does. A break is part of the answer; unusable input rejects. */
export async function diffSchemas(
  old: SchemaSource,
  next: SchemaSource,
  options: DiffOptions = {},
): Promise<DiffAnswer> {
  return maskValue(await diffSources(old, next, options, () => {}));
}
