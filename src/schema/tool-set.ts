// Reads a tool set from disk: a file that lists tools, or a folder of schemas with an allowlist.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { splitDocuments } from '../files/documents.js';
import { displayPath, fileError, readText } from '../files/read.js';
import { findRepeatedKeys } from '../files/repeated-keys.js';
import { readJsonOrYaml } from '../files/yaml.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { findToolList, type ToolDefinition, type ToolList } from './tool-list.js';

export const ALLOWLIST = 'ALLOWLIST.txt';
export const SCHEMA_SUFFIX = '.schema.json';

export interface ToolSet extends ToolList {
  /** Only for a folder: the tools that have a schema and are not on the allowlist. */
  notAllowed?: string[];
  /** The files that define the tools. The first is the one that lists them. */
  files: string[];
}

function readToolFolder(folder: string, warn?: (text: string) => void): ToolSet {
  const allowlist = join(folder, ALLOWLIST);
  if (!existsSync(allowlist)) {
    const hint = 'List there each tool that may be called, one on a line.';
    throw new FourcellError('not-found', `${displayPath(allowlist)} does not exist`, hint);
  }
  const lines = readText(allowlist).split(/[\r\n]+/);
  const allowed = new Set(lines.map((line) => line.replace(/#.*/, '').trim()).filter(Boolean));
  const withSchema = readdirSync(folder)
    .filter((entry) => entry.endsWith(SCHEMA_SUFFIX))
    .map((entry) => entry.slice(0, -SCHEMA_SUFFIX.length));
  const schemaFile = (name: string): string => join(folder, name + SCHEMA_SUFFIX);
  const tools = [...allowed].map((name): ToolDefinition => {
    const inputSchema = withSchema.includes(name) ? readJsonOrYaml(schemaFile(name), false, warn) : undefined;
    return {
      name,
      description: undefined,
      inputSchema,
      outputSchema: undefined,
      source: displayPath(schemaFile(name)),
    };
  });
  const notAllowed = withSchema.filter((name) => !allowed.has(name));
  return { tools, toolsets: new Map(), notAllowed, files: [allowlist, ...withSchema.map(schemaFile)] };
}

/** Reads YAML, JSON or JSON Lines. */
function readValues(file: string, warn?: (text: string) => void): Json[] {
  if (/\.ya?ml$/i.test(file)) return [readJsonOrYaml(file)];
  return [...splitDocuments(readText(file), displayPath(file))].map((document) => {
    if ('unreadable' in document) {
      const message = `${displayPath(file)}:${document.line}: cannot be read as JSON: ${document.unreadable}`;
      throw new FourcellError('invalid-file', message, 'Correct it there.');
    }
    if (warn) for (const warning of findRepeatedKeys(document.text, displayPath(file), document.line)) warn(warning);
    return document.value;
  });
}

/** Undefined for a file that is no tool set. Load a tool's schema with `loadSchemaFromValue(inputSchema, source)`. */
export function readToolSet(path: string, warn?: (text: string) => void): ToolSet | undefined {
  try {
    if (statSync(path).isDirectory()) return readToolFolder(path, warn);
  } catch (thrown) {
    throw fileError(thrown, path);
  }
  const list = findToolList(readValues(path, warn), path);
  return list && { ...list, files: [path] };
}
