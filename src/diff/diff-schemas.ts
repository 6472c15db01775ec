import { parseJson } from '../json/parse.js';
import { FourcellError, messageOf } from '../problems/error.js';
import { loadSchema, schemaFromValue } from '../schema/load.js';
import type { SchemaBundle } from '../schema/schema.js';
import type { DiffAnswer, DiffOptions } from './answer.js';
import { diffBundles } from './diff-bundles.js';

/** A schema itself, or the name of a JSON or YAML file that holds one, perhaps with `#/a/pointer`. */
export type SchemaSource = object | boolean | string;

function textOf(schema: SchemaSource, name: string): string {
  try {
    return JSON.stringify(schema) ?? 'null';
  } catch (thrown) {
    const message = `${name} is not JSON: ${messageOf(thrown).split('\n')[0]}`;
    throw new FourcellError('invalid-schema', message, 'Use plain numbers, and $ref where it refers to itself.');
  }
}

function bundleFrom(source: SchemaSource, name: string): SchemaBundle {
  if (typeof source === 'string') return loadSchema(source, process.cwd(), { literal: true }).bundle;
  return schemaFromValue(parseJson(textOf(source, name)), name, { literal: true }).bundle;
}

/** Compares two schemas as `fourcell diff` does. A break is part of the answer; a schema that is unusable rejects. */
export async function diffSchemas(
  old: SchemaSource,
  next: SchemaSource,
  options: DiffOptions = {},
): Promise<DiffAnswer> {
  return diffBundles(bundleFrom(old, 'the old schema'), bundleFrom(next, 'the new schema'), options);
}
