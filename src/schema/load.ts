import { resolve } from 'node:path';
import { isObject, type Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { Documents, type Site, siteName } from './documents.js';
import { Normaliser, withImpliedType } from './normalise.js';
import type { SchemaBundle } from './schema.js';

export interface LoadedSchema {
  bundle: SchemaBundle;
  /** Absolute paths of the schema's file and of those that it refers to. */
  files: string[];
  warnings: string[];
}

export interface SchemaOptions {
  /** Take the schema by the letter: a root with `properties` and no `type` then accepts what is not an object. */
  literal?: boolean;
}

function bundleOf(entry: Site, documents: Documents, name: string, { literal }: SchemaOptions): LoadedSchema {
  if (isObject(entry.value) && (entry.value.openapi ?? entry.value.swagger) !== undefined) {
    const hint = 'Point at one of its schemas, as in api.yaml#/components/schemas/Quote.';
    throw new FourcellError('invalid-schema', `${name} is a whole OpenAPI document, not a schema`, hint);
  }
  const normaliser = new Normaliser();
  const { defs, warnings } = normaliser;
  const root = normaliser.add(entry, documents);
  const typed = literal ? root : withImpliedType(root, defs);
  return {
    bundle: { name, root: typed, defs },
    files: documents.files,
    warnings: [...documents.warnings, ...warnings],
  };
}

/** Loads `file` or `file#/a/pointer`, in JSON or YAML and in any dialect. */
export function loadSchema(reference: string, base: string = process.cwd(), options: SchemaOptions = {}): LoadedSchema {
  const at = reference.indexOf('#');
  const documents = new Documents();
  const root = documents.open(resolve(base, at < 0 ? reference : reference.slice(0, at)));
  const entry = at < 0 ? root : documents.follow(reference.slice(at), root);
  return bundleOf(entry, documents, siteName(entry), options);
}

/** Loads a schema that is already in memory. References to files are relative to `name`. */
export function schemaFromValue(value: Json, name: string, options: SchemaOptions = {}): LoadedSchema {
  const documents = new Documents();
  return bundleOf(documents.add(resolve(name), value), documents, name, options);
}
