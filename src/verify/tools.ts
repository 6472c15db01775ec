import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, nameOf, readText } from '../files/read.js';
import { readData } from '../files/yaml.js';
import { childOf } from '../json/access.js';
import { equal } from '../json/equal.js';
import { isObject, type Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { loadSchema, schemaFromValue } from '../schema/load.js';
import type { SchemaBundle } from '../schema/schema.js';
import { documentsIn } from './documents.js';

export const ALLOWLIST = 'ALLOWLIST.txt';
export const SCHEMA_SUFFIX = '.schema.json';

export interface Toolbox {
  /** The tools that may be called. Each schema is loaded on first use, and is undefined if its file is missing. */
  allowed: Map<string, () => SchemaBundle | undefined>;
  /** Tools that have a schema and are not on the allowlist. */
  unlisted: string[];
  /** The list is one page of several, and the last is not there. */
  isCutShort: boolean;
  /** The files that define the tools. */
  files: string[];
}

/** OpenAI takes a function without `parameters` to have none. */
const NO_ARGUMENTS: Json = { type: 'object', additionalProperties: false };

function fromFolder(folder: string, entries: string[], warn: (text: string) => void): Toolbox {
  const allowlist = join(folder, ALLOWLIST);
  if (!existsSync(allowlist)) {
    const hint = 'List there each tool that may be called, one on a line.';
    throw new FourcellError('not-found', `${nameOf(allowlist)} does not exist`, hint);
  }
  const lines = readText(allowlist).split(/[\r\n]+/);
  const names = lines.map((line) => line.replace(/#.*/, '').trim()).filter(Boolean);
  const described = entries
    .filter((entry) => entry.endsWith(SCHEMA_SUFFIX))
    .map((entry) => entry.slice(0, -SCHEMA_SUFFIX.length));
  const allowed: Toolbox['allowed'] = new Map();
  for (const name of names) {
    const loaded = described.includes(name) ? loadSchema(name + SCHEMA_SUFFIX, folder) : undefined;
    for (const warning of loaded?.warnings ?? [`${name} is in ${ALLOWLIST}, but has no schema`]) warn(warning);
    allowed.set(name, () => loaded?.bundle);
  }
  const files = described.map((name) => join(folder, name + SCHEMA_SUFFIX));
  return { allowed, unlisted: described.filter((name) => !allowed.has(name)), isCutShort: false, files };
}

function definitionOf(item: Json): { name: string; schema: Json } | undefined {
  const tool = childOf(item, 'function') ?? childOf(item, 'custom') ?? item;
  if (!isObject(tool) || typeof tool.name !== 'string') return undefined;
  const schema = tool.inputSchema ?? tool.input_schema ?? tool.parameters ?? undefined;
  if (schema !== undefined) return { name: tool.name, schema };
  const type = childOf(item, 'type');
  if (type === 'function' || type === undefined) return { name: tool.name, schema: NO_ARGUMENTS };
  // A custom or built-in tool publishes no schema, so only its name can be checked.
  return { name: tool.name, schema: {} };
}

/** Every `tools` list at any depth, so that pages, a request and a whole recording all serve. */
function* pagesIn(value: Json, isRoot: boolean): Generator<{ tools: Json[]; hasNext: boolean }> {
  const tools = childOf(value, 'tools');
  const isTool = (item: Json): boolean => definitionOf(item) !== undefined && childOf(item, 'tools') === undefined;
  if (Array.isArray(tools)) yield { tools, hasNext: typeof childOf(value, 'nextCursor') === 'string' };
  else if (isRoot && Array.isArray(value) && value.some(isTool)) yield { tools: value, hasNext: false };
  else if (Array.isArray(value) || isObject(value))
    for (const child of Object.values(value)) yield* pagesIn(child, false);
}

function valuesOf(file: string): Json[] {
  if (/\.ya?ml$/i.test(file)) return [readData(file)];
  return [...documentsIn(readText(file), nameOf(file))].map((document) => {
    if ('value' in document) return document.value;
    const message = `${nameOf(file)}:${document.line}: cannot be read as JSON: ${document.unreadable}`;
    throw new FourcellError('invalid-file', message, 'Correct it there.');
  });
}

function fromList(file: string, warn: (text: string) => void): Toolbox {
  const pages = valuesOf(file).flatMap((value) => [...pagesIn(value, true)]);
  const schemas = new Map<string, Json>();
  for (const { name, schema } of pages.flatMap(({ tools }) => tools.flatMap((item) => definitionOf(item) ?? []))) {
    if (schemas.has(name) && !equal(schemas.get(name), schema)) {
      const message = `${nameOf(file)} gives ${name} two different schemas`;
      throw new FourcellError('invalid-file', message, 'Keep one of them.');
    }
    schemas.set(name, schema);
  }
  if (schemas.size === 0) {
    const hint = 'Give an MCP tools/list answer, an OpenAI or Anthropic tools array, or a folder of schemas.';
    throw new FourcellError('invalid-file', `${nameOf(file)} defines no tool`, hint);
  }
  const allowed: Toolbox['allowed'] = new Map();
  for (const [name, schema] of schemas) {
    allowed.set(name, () => {
      const { bundle, warnings } = schemaFromValue(schema, `${nameOf(file)} (${name.replaceAll('/', ' ')})`);
      warnings.forEach(warn);
      allowed.set(name, () => bundle);
      return bundle;
    });
  }
  return { allowed, unlisted: [], isCutShort: pages.every(({ hasNext }) => hasNext), files: [file] };
}

export function loadTools(path: string, warn: (text: string) => void): Toolbox {
  try {
    return statSync(path).isDirectory() ? fromFolder(path, readdirSync(path), warn) : fromList(path, warn);
  } catch (thrown) {
    throw (thrown as NodeJS.ErrnoException).syscall ? fileError(thrown, path) : thrown;
  }
}
