// Reads a tool set from disk: a file that lists tools, or a folder of schemas with an allowlist.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { documentsIn } from '../files/documents.js';
import { fileError, nameOf, readText } from '../files/read.js';
import { repeatedKeys } from '../files/repeated-keys.js';
import { readData } from '../files/yaml.js';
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
    throw new FourcellError('not-found', `${nameOf(allowlist)} does not exist`, hint);
  }
  const lines = readText(allowlist).split(/[\r\n]+/);
  const allowed = new Set(lines.map((line) => line.replace(/#.*/, '').trim()).filter(Boolean));
  const withSchema = readdirSync(folder)
    .filter((entry) => entry.endsWith(SCHEMA_SUFFIX))
    .map((entry) => entry.slice(0, -SCHEMA_SUFFIX.length));
  const schemaFile = (name: string): string => join(folder, name + SCHEMA_SUFFIX);
  const tools = [...allowed].map((name): ToolDefinition => {
    const inputSchema = withSchema.includes(name) ? readData(schemaFile(name), false, warn) : undefined;
    return { name, description: undefined, inputSchema, outputSchema: undefined, source: nameOf(schemaFile(name)) };
  });
  const notAllowed = withSchema.filter((name) => !allowed.has(name));
  return { tools, toolsets: new Map(), notAllowed, files: [allowlist, ...withSchema.map(schemaFile)] };
}

/** Reads YAML, JSON or JSON Lines. */
function readValues(file: string, warn?: (text: string) => void): Json[] {
  if (/\.ya?ml$/i.test(file)) return [readData(file)];
  return [...documentsIn(readText(file), nameOf(file))].map((document) => {
    if ('unreadable' in document) {
      const message = `${nameOf(file)}:${document.line}: cannot be read as JSON: ${document.unreadable}`;
      throw new FourcellError('invalid-file', message, 'Correct it there.');
    }
    if (warn) for (const warning of repeatedKeys(document.text, nameOf(file), document.line)) warn(warning);
    return document.value;
  });
}

/** Undefined for a file that is no tool set. Load a tool's schema with `schemaFromValue(inputSchema, source)`. */
export function readToolSet(path: string, warn?: (text: string) => void): ToolSet | undefined {
  try {
    if (statSync(path).isDirectory()) return readToolFolder(path, warn);
  } catch (thrown) {
    throw fileError(thrown, path);
  }
  const list = findToolList(readValues(path, warn), path);
  return list && { ...list, files: [path] };
}
