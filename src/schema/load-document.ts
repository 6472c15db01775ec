// Loads an OpenAPI document or a tool set as a list of operations, and finds a part of it by name.

import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { displayPath } from '../base/files/read.js';
import type { Json } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { formatList } from '../base/problems/words.js';
import { Documents, type Site } from './documents.js';
import { refuseIfNoSchema } from './keywords.js';
import { Normaliser, withImpliedType } from './normalise.js';
import { readOperations } from './openapi.js';
import type { ContractDocument, Direction, RawOperation, RawPart } from './parts.js';
import type { Schema, SchemaBundle } from './schema.js';
import { type EnabledMembers, readToolSet, type ToolDefinition, type ToolSet } from './tools.js';

interface RawDocument extends Omit<ContractDocument, 'operations'> {
  operations: RawOperation[];
  gap?: ToolSet['gap'];
}

function describeToolAsOperation(tool: ToolDefinition): RawOperation {
  const { name, description, inputSchema, outputSchema, source } = tool;
  const sides = [
    [`${name} input`, 'in', inputSchema, tool.takesText ? 'string' : 'object'],
    [`${name} output`, 'out', outputSchema, undefined],
  ] as const;
  const parts = sides.flatMap(([key, direction, schema, type]): RawPart[] => {
    if (schema === undefined) return [];
    // Each schema is a document of its own, so two of them may have the same `$id`.
    const documents = new Documents();
    const site = documents.add(resolve(source), schema);
    return [{ name: key, key, direction, holds: 'body', documents, source: site, type }];
  });
  return { name, key: name, description, parts };
}

/** A toolset becomes one tool, whose input is the name of a member. A member that is turned off is then a break. */
function describeToolsetAsTool([name, { byDefault, exceptions }]: [string, EnabledMembers]): ToolDefinition {
  const member: Json = byDefault ? { type: 'string', not: { enum: exceptions } } : { enum: exceptions };
  const inputSchema = { required: ['name'], properties: { name: member } };
  return { name: `${name}.*`, description: undefined, inputSchema, outputSchema: undefined, source: name };
}

/** Undefined for a file that is neither an OpenAPI document nor a tool set. */
export function readDocument(file: string): RawDocument | undefined {
  if (!existsSync(file)) return undefined;
  const documents = new Documents();
  let root: Site | undefined;
  try {
    if (statSync(file).isFile()) root = documents.open(file);
  } catch (thrown) {
    // A tool set may be JSON Lines. If the file is not that either, `readToolSet` reports it.
    if (!(thrown instanceof FourcellError) || thrown.code !== 'invalid-file') throw thrown;
  }
  if (root?.openapi)
    return { kind: 'openapi', operations: readOperations(root, documents), files: [file], warnings: [] };
  const warnings: string[] = [];
  const set = readToolSet(file, (warning) => warnings.push(warning));
  if (!set) return undefined;
  const operations = [...set.tools, ...[...set.toolsets].map(describeToolsetAsTool)].map(describeToolAsOperation);
  return { kind: 'tools', operations, files: [...set.files], warnings, gap: set.gap };
}

/**
 * Normalises parts that all have one direction. The files that they refer to and any warnings are added to `document`.
 */
export function normaliseParts(
  parts: RawPart[],
  file: string,
  document: RawDocument,
  forComparison: boolean = false,
): { bundles: SchemaBundle[]; written: Json[] } {
  const normaliser = new Normaliser(parts[0]?.direction, forComparison);
  const { defs } = normaliser;
  const bundles = parts.map(({ name, source, documents, type }): SchemaBundle => {
    const rewrite = (site: Site): Schema => (site.value === undefined ? true : normaliser.add(site, documents));
    const root = withImpliedType(typeof source === 'function' ? source(rewrite) : rewrite(source), defs);
    const bundle = { name: `${displayPath(file)}#${name}`, root, defs };
    if (typeof source !== 'function' && !source.openapi) refuseIfNoSchema(source, documents, root, defs, bundle.name);
    if (!forComparison || !type || root === false) return bundle;
    return { ...bundle, root: { type: [type], ...(root === true ? {} : root) } };
  });
  const sources = [...new Set(parts.map(({ documents }) => documents))];
  document.files = [...new Set([...document.files, ...sources.flatMap(({ files }) => files)])];
  const warnings = [...sources.flatMap((documents) => documents.warnings), ...normaliser.warnings];
  document.warnings = [...new Set([...document.warnings, ...warnings])];
  return { bundles, written: [...normaliser.written] };
}

/** Loads a whole document for `diff`. Undefined for a file that is neither an OpenAPI document nor a tool set. */
export function loadDocument(path: string): ContractDocument | undefined {
  const file = resolve(path);
  const document = readDocument(file);
  if (!document) return undefined;
  if (document.gap) {
    const message = `${displayPath(file)} ${document.gap.reason}, so it cannot be compared`;
    throw new FourcellError('invalid-file', message, document.gap.cure);
  }
  for (const { name, parts } of document.operations) {
    if (document.kind !== 'tools' || parts.some(({ direction }) => direction === 'in')) continue;
    document.warnings.push(`${displayPath(file)} gives ${name} no input schema`);
  }
  // A validator needs its list of definitions to be complete, so all parts that share one are normalised at once.
  const bundles = new Map<RawPart, SchemaBundle>();
  for (const direction of ['in', 'out'] satisfies Direction[]) {
    const parts = document.operations.flatMap(({ parts }) => parts).filter((part) => part.direction === direction);
    const normalised = normaliseParts(parts, file, document, true).bundles;
    for (const [i, bundle] of normalised.entries()) bundles.set(parts[i] as RawPart, bundle);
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

const hasSchema = ({ holds, source }: RawPart): boolean =>
  holds === 'body' && (typeof source === 'function' || source.value !== undefined);

/** A media type may follow the name. Without one, JSON is preferred. */
export function findPartByName({ operations }: RawDocument, name: string, file: string): RawPart {
  const parts = operations.flatMap((operation) => operation.parts);
  const named = parts.filter((part) => name === part.name || name === `${part.name} ${part.mediaType}`);
  const bodies = named.filter(hasSchema);
  const json = bodies.filter(({ mediaType = '' }) => /[/+]json\b/.test(mediaType));
  const plain = json.filter(({ mediaType }) => mediaType === 'application/json');
  const [part, ...others] = [plain, json, bodies].find((found) => found.length > 0) ?? [];
  if (part && others.length === 0) return part;
  if (part) {
    const choices = [part, ...others].map(({ mediaType }) => `"${name} ${mediaType}"`);
    throw new FourcellError(
      'invalid-schema',
      `${file}#${name} has several bodies`,
      `Name one: ${formatList(choices, 'or')}.`,
    );
  }
  const nearest = [...new Set(parts.filter(hasSchema).map((other) => other.name))]
    .map((other) => ({ other, steps: distance(name.toLowerCase(), other.toLowerCase()) }))
    .sort((a, b) => a.steps - b.steps)
    .slice(0, 3)
    .map(({ other }) => `"${other}"`);
  const message = named.length > 0 ? `${file}#${name} has no body with a schema` : `${file} has no part named ${name}`;
  const hint = nearest.length > 0 ? `Did you mean ${formatList(nearest, 'or')}?` : 'None of its parts has a schema.';
  throw new FourcellError('invalid-schema', message, hint);
}
