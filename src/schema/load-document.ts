import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { nameOf } from '../files/read.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import type { ContractDocument, Direction } from './document-part.js';
import { Documents, type Site } from './documents.js';
import { refuseIfNoSchema } from './no-schema.js';
import { Normaliser, withImpliedType } from './normalise.js';
import { operationsOf } from './openapi-operations.js';
import type { Schema, SchemaBundle } from './schema.js';
import type { Enabled, ToolDefinition } from './tool-list.js';
import { readToolSet } from './tool-set.js';
import type { WrittenOperation, WrittenPart } from './written-part.js';

export interface WrittenDocument extends Omit<ContractDocument, 'operations'> {
  operations: WrittenOperation[];
}

function toolOperation(tool: ToolDefinition): WrittenOperation {
  const { name, description, inputSchema, outputSchema, source } = tool;
  const sides = [
    [`${name} input`, 'in', inputSchema, tool.takesText ? 'string' : 'object'],
    [`${name} output`, 'out', outputSchema, undefined],
  ] as const;
  const parts = sides.flatMap(([key, direction, schema, type]): WrittenPart[] => {
    if (schema === undefined) return [];
    // Each is a document of its own, so two may have one `$id`.
    const documents = new Documents();
    const site = documents.add(resolve(source), schema);
    return [{ name: key, key, direction, holds: 'body', documents, source: site, type }];
  });
  return { name, key: name, description, parts };
}

/** A toolset's members have no schemas here, so it is one tool whose input is the name of a member. */
function toolsetAsTool([name, { byDefault, exceptions }]: [string, Enabled]): ToolDefinition {
  const member: Json = byDefault ? { type: 'string', not: { enum: exceptions } } : { enum: exceptions };
  const inputSchema = { required: ['name'], properties: { name: member } };
  return { name: `${name}.*`, description: undefined, inputSchema, outputSchema: undefined, source: name };
}

/** Undefined for a file that is neither an OpenAPI document nor a tool set. */
export function readDocument(file: string): WrittenDocument | undefined {
  if (!existsSync(file)) return undefined;
  const documents = new Documents();
  let root: Site | undefined;
  try {
    if (statSync(file).isFile()) root = documents.open(file);
  } catch (thrown) {
    // A tool set may be JSON Lines. Its reader tells of a file that is not that either.
    if (!(thrown instanceof FourcellError) || thrown.code !== 'invalid-file') throw thrown;
  }
  if (root?.openapi) return { kind: 'openapi', operations: operationsOf(root, documents), files: [file], warnings: [] };
  const warnings: string[] = [];
  const set = readToolSet(file, (warning) => warnings.push(warning));
  if (!set) return undefined;
  if (set.isCutShort) warnings.push(`${nameOf(file)} lacks the last page of its tools`);
  const operations = [...set.tools, ...[...set.toolsets].map(toolsetAsTool)].map(toolOperation);
  return { kind: 'tools', operations, files: [...set.files], warnings };
}

/** The schemas of some parts of a document, all of one direction. The document hears of their files and warnings. */
export function bundlesOf(
  parts: WrittenPart[],
  file: string,
  document: WrittenDocument,
  asMeant: boolean = false,
): { bundles: SchemaBundle[]; written: Json[] } {
  const normaliser = new Normaliser(parts[0]?.direction, asMeant);
  const { defs } = normaliser;
  const bundles = parts.map(({ name, source, documents, type }): SchemaBundle => {
    const rewrite = (site: Site): Schema => (site.value === undefined ? true : normaliser.add(site, documents));
    const root = withImpliedType(typeof source === 'function' ? source(rewrite) : rewrite(source), defs);
    const bundle = { name: `${nameOf(file)}#${name}`, root, defs };
    if (typeof source !== 'function' && !source.openapi) refuseIfNoSchema(source, documents, root, defs, bundle.name);
    if (!asMeant || !type || root === false) return bundle;
    return { ...bundle, root: { type: [type], ...(root === true ? {} : root) } };
  });
  const read = [...new Set(parts.map(({ documents }) => documents))];
  const extend = (list: string[], more: string[]): void => {
    const known = new Set(list);
    for (const item of new Set(more)) if (!known.has(item)) list.push(item);
  };
  extend(
    document.files,
    read.flatMap(({ files }) => files),
  );
  extend(document.warnings, [...read.flatMap(({ warnings }) => warnings), ...normaliser.warnings]);
  return { bundles, written: [...normaliser.written] };
}

/** An OpenAPI document or a tool set. Undefined for a file that is neither. */
export function loadDocument(path: string): ContractDocument | undefined {
  const file = resolve(path);
  const document = readDocument(file);
  if (!document) return undefined;
  for (const { name, parts } of document.kind === 'tools' ? document.operations : []) {
    if (!parts.some(({ direction }) => direction === 'in'))
      document.warnings.push(`${nameOf(file)} gives ${name} no input schema, so it is taken to accept any arguments`);
  }
  // Validators take a list of definitions to be whole, so all that share one are rewritten before any is handed out.
  const bundles = new Map<WrittenPart, SchemaBundle>();
  for (const direction of ['in', 'out'] satisfies Direction[]) {
    const parts = document.operations.flatMap(({ parts }) => parts).filter((part) => part.direction === direction);
    for (const [i, bundle] of bundlesOf(parts, file, document, true).bundles.entries())
      bundles.set(parts[i] as WrittenPart, bundle);
  }
  const operations = document.operations.map((operation) => ({
    ...operation,
    parts: operation.parts.map((part) => {
      const { source: _source, documents: _documents, type: _type, ...described } = part;
      return { ...described, schema: () => bundles.get(part) as SchemaBundle };
    }),
  }));
  return { ...document, operations };
}
