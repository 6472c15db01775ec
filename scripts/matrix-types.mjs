// Prints the TypeScript types of a matrix file as it is written, derived from its JSON Schema.
import { readFileSync } from 'node:fs';
import { compile } from 'json-schema-to-typescript';

/** Titles become the names of the types. */
const nameType = (name) => `Raw${name[0].toUpperCase()}${name.slice(1)}`;
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** Keeps only what a type can say. A key that takes any value holds `Json`, and a number may be an exact one. */
function simplify(schema) {
  if (schema.$ref) return { $ref: schema.$ref };
  if (schema.anyOf) return { anyOf: schema.anyOf.map(simplify) };
  if (schema.enum || schema.const) return { enum: schema.enum ?? [schema.const] };
  if (Array.isArray(schema.type)) return { anyOf: schema.type.map((type) => simplify({ ...schema, type })) };
  const { type, items = {}, properties, required, additionalProperties = {} } = schema;
  if (type === 'array') return { type, items: simplify(items) };
  if (type === 'object' && !properties) return { type, additionalProperties: simplify(additionalProperties) };
  if (type === 'object') return { type, properties: mapValues(properties, simplify), required };
  if (type === 'number') return { tsType: 'Numeric' };
  return type ? { type } : { tsType: 'Json' };
}

const root = JSON.parse(readFileSync('json-schemas/matrix.schema.json', 'utf8'));

/** The root with one branch of its `if` applied. */
function describeFile(branch, required) {
  const isAllowed = (key) => branch.properties[key] ?? branch.additionalProperties ?? true;
  const allowed = Object.entries(root.properties).filter(([key]) => isAllowed(key));
  const properties = Object.fromEntries(
    allowed.map(([key, schema]) => [key, { ...schema, ...branch.properties[key] }]),
  );
  return { type: 'object', properties, required: [...root.required, ...required] };
}

const definitions = {
  ...root.$defs,
  matrix: describeFile(root.else, root.else.required),
  check: describeFile(root.then, root.if.required),
};
const $defs = mapValues(definitions, (schema, name) => ({ title: nameType(name), ...simplify(schema) }));
const schema = { anyOf: [{ $ref: '#/$defs/matrix' }, { $ref: '#/$defs/check' }], $defs };
const bannerComment = `// The types of a matrix file as it is written.
// Generated from json-schemas/matrix.schema.json by "npm run generate". Do not edit.

import type { Json, Numeric } from '../base/json/value.js';`;
const style = { singleQuote: true, bracketSpacing: true, printWidth: 120 };
const types = await compile(schema, 'RawFile', { bannerComment, additionalProperties: false, style });
// TypeScript takes an alias for JSON, but never an interface.
const aliases = types.replace(/^export interface (\w+)(.*?^})/gms, 'export type $1 =$2;');
// The root is there only to reach the two kinds of file.
process.stdout.write(aliases.replace(/^export type RawFile .*\n/m, ''));
