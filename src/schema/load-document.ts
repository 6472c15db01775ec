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
import type { Direction, DocumentPart, Operation, WrittenOperation, WrittenPart } from './parts.js';
import type { LoadedSchema, Schema, SchemaBundle } from './schema.js';
import { type EnabledMembers, readToolSet, type ToolDefinition, type ToolSet } from './tools.js';

export interface ContractDocument<Part = DocumentPart> {
  kind: 'openapi' | 'tools';
  operations: Operation<Part>[];
  /** What its schemas were read from. An OpenAPI document has one set of files, and each schema of a tool its own. */
  sources: Pick<Documents, 'files' | 'warnings'>[];
  incomplete?: ToolSet['incomplete'];
}

function describeToolAsOperation(tool: ToolDefinition, sources: ContractDocument['sources']): WrittenOperation {
  const { name, description, inputSchema, outputSchema } = tool;
  const makePart = (label: string, direction: Direction, schema: Json): WrittenPart => {
    // Each schema is a document of its own, so two of them may have the same `$id`.
    const source = new Documents().add(resolve(tool.source), schema);
    sources.push(source.documents);
    return { name: `${name} ${label}`, direction, holds: 'body', source };
  };
  const parts: WrittenPart[] = [];
  if (inputSchema !== undefined)
    parts.push({ ...makePart('input', 'in', inputSchema), type: tool.takesText ? 'string' : 'object' });
  if (outputSchema !== undefined) parts.push(makePart('output', 'out', outputSchema));
  return { name, key: name, description, parts };
}

/** A toolset becomes one tool, whose input is the name of a member. A member that is turned off is then a break. */
function describeToolsetAsTool([name, { byDefault, exceptions }]: [string, EnabledMembers]): ToolDefinition {
  const member: Json = byDefault ? { type: 'string', not: { enum: exceptions } } : { enum: exceptions };
  const inputSchema = { required: ['name'], properties: { name: member } };
  return { name: `${name}.*`, inputSchema, source: name };
}

/** Undefined for a file that is neither an OpenAPI document nor a tool set. */
function readDocument(file: string): ContractDocument<WrittenPart> | undefined {
  if (!existsSync(file)) return undefined;
  const documents = new Documents();
  let root: Site | undefined;
  try {
    if (statSync(file).isFile()) root = documents.open(file);
  } catch (thrown) {
    // A tool set may be JSON Lines. If the file is not that either, `readToolSet` reports it.
    if (!(thrown instanceof FourcellError) || thrown.code !== 'invalid-file') throw thrown;
  }
  if (root?.openapi) return { kind: 'openapi', operations: readOperations(root), sources: [documents] };
  const warnings: string[] = [];
  const set = readToolSet(file, (warning) => warnings.push(warning));
  if (!set) return undefined;
  const sources = [{ files: set.files, warnings }];
  const tools = [...set.tools, ...[...set.toolsets].map(describeToolsetAsTool)];
  return {
    kind: 'tools',
    operations: tools.map((tool) => describeToolAsOperation(tool, sources)),
    sources,
    incomplete: set.incomplete,
  };
}

function normalisePart({ name, source }: WrittenPart, file: string, normaliser: Normaliser): SchemaBundle {
  const { defs } = normaliser;
  const rewrite = (site: Site): Schema => (site.value === undefined ? true : normaliser.add(site));
  const root = withImpliedType(typeof source === 'function' ? source(rewrite) : rewrite(source), defs);
  const bundle = { name: `${displayPath(file)}#${name}`, root, defs };
  if (typeof source !== 'function' && !source.openapi) refuseIfNoSchema(source, bundle);
  return bundle;
}

function listWarnings({ sources }: ContractDocument<WrittenPart>, more: Iterable<string>): string[] {
  return [...new Set([...sources.flatMap(({ warnings }) => warnings), ...more])];
}

/** Loads a whole document for `diff`. Undefined for a file that is neither an OpenAPI document nor a tool set. */
export function loadDocument(path: string): (ContractDocument & { warnings: string[] }) | undefined {
  const file = resolve(path);
  const document = readDocument(file);
  if (!document) return undefined;
  if (document.incomplete) {
    const message = `${displayPath(file)} ${document.incomplete.reason}, so it cannot be compared`;
    throw new FourcellError('invalid-file', message, document.incomplete.hint);
  }
  const normalisers = { in: new Normaliser('in', true), out: new Normaliser('out', true) };
  const addSchema = (part: WrittenPart): DocumentPart => {
    const schema = normalisePart(part, file, normalisers[part.direction]);
    if (part.type && schema.root !== false)
      schema.root = { type: [part.type], ...(schema.root === true ? {} : schema.root) };
    return { ...part, schema };
  };
  const operations = document.operations.map((operation) => ({ ...operation, parts: operation.parts.map(addSchema) }));
  const withoutInput = operations
    .filter(({ parts }) => document.kind === 'tools' && !parts.some(({ direction }) => direction === 'in'))
    .map(({ name }) => `${displayPath(file)} gives ${name} no input schema`);
  const warnings = listWarnings(document, [...withoutInput, ...normalisers.in.warnings, ...normalisers.out.warnings]);
  return { ...document, operations, warnings };
}

const hasSchema = ({ holds, source }: WrittenPart): boolean =>
  holds === 'body' && (typeof source === 'function' || source.value !== undefined);

/** A media type may follow the name. Without one, JSON is preferred. */
function findPartByName(operations: WrittenOperation[], name: string, file: string): WrittenPart {
  const parts = operations.flatMap((operation) => operation.parts);
  const named = parts.filter((part) => name === part.name || name === `${part.name} ${part.mediaType}`);
  const bodies = named.filter(hasSchema);
  const json = bodies.filter(({ mediaType = '' }) => /[/+]json\b/.test(mediaType));
  const plain = json.filter(({ mediaType }) => mediaType === 'application/json');
  const [part, ...others] = [plain, json, bodies].find((found) => found.length > 0) ?? [];
  if (part && others.length === 0) return part;
  if (part) {
    const choices = [part, ...others].map(({ mediaType }) => `"${name} ${mediaType}"`);
    const message = `${file}#${name} has several bodies`;
    throw new FourcellError('invalid-schema', message, `Name one: ${formatList(choices, 'or')}.`);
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

/** Loads one part of a document. Undefined for a file that is neither an OpenAPI document nor a tool set. */
export function loadPart(file: string, name: string): LoadedSchema | undefined {
  const document = readDocument(file);
  if (!document) return undefined;
  const part = findPartByName(document.operations, name, displayPath(file));
  const normaliser = new Normaliser(part.direction);
  const bundle = normalisePart(part, file, normaliser);
  const files = [...new Set(document.sources.flatMap((source) => source.files))];
  return { bundle, files, warnings: listWarnings(document, normaliser.warnings), result: [...normaliser.written] };
}
