import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { documentsIn } from '../files/documents.js';
import { fileError, nameOf, readText } from '../files/read.js';
import { repeatedKeys } from '../files/repeated-keys.js';
import { readData } from '../files/yaml.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { type ToolDefinition, type ToolList, toolListIn } from './tool-list.js';

export const ALLOWLIST = 'ALLOWLIST.txt';
export const SCHEMA_SUFFIX = '.schema.json';

export interface ToolSet extends ToolList {
  /** For a folder: the tools that have a schema and are not on the allowlist. */
  unlisted?: string[];
  /** The files that define the tools. The first names them. */
  files: string[];
}

function fromFolder(folder: string, warn?: (text: string) => void): ToolSet {
  const allowlist = join(folder, ALLOWLIST);
  if (!existsSync(allowlist)) {
    const hint = 'List there each tool that may be called, one on a line.';
    throw new FourcellError('not-found', `${nameOf(allowlist)} does not exist`, hint);
  }
  const lines = readText(allowlist).split(/[\r\n]+/);
  const names = new Set(lines.map((line) => line.replace(/#.*/, '').trim()).filter(Boolean));
  const described = readdirSync(folder)
    .filter((entry) => entry.endsWith(SCHEMA_SUFFIX))
    .map((entry) => entry.slice(0, -SCHEMA_SUFFIX.length));
  const fileOf = (name: string): string => join(folder, name + SCHEMA_SUFFIX);
  const tools = [...names].map((name): ToolDefinition => {
    const inputSchema = described.includes(name) ? readData(fileOf(name), false, warn) : undefined;
    return { name, description: undefined, inputSchema, outputSchema: undefined, source: nameOf(fileOf(name)) };
  });
  const unlisted = described.filter((name) => !names.has(name));
  return { tools, toolsets: new Map(), isCutShort: false, unlisted, files: [allowlist, ...described.map(fileOf)] };
}

function valuesOf(file: string, warn?: (text: string) => void): Json[] {
  if (/\.ya?ml$/i.test(file)) return [readData(file)];
  return [...documentsIn(readText(file), nameOf(file))].map((document) => {
    if ('value' in document) {
      if (warn) for (const warning of repeatedKeys(document.text, nameOf(file), document.line)) warn(warning);
      return document.value;
    }
    const message = `${nameOf(file)}:${document.line}: cannot be read as JSON: ${document.unreadable}`;
    throw new FourcellError('invalid-file', message, 'Correct it there.');
  });
}

/**
 * The tools of a folder with an allowlist, or of a file. Undefined for a file that is no tool set. A schema is loaded
 * with `schemaFromValue(tool.inputSchema, tool.source)`.
 */
export function readToolSet(path: string, warn?: (text: string) => void): ToolSet | undefined {
  try {
    if (statSync(path).isDirectory()) return fromFolder(path, warn);
  } catch (thrown) {
    throw fileError(thrown, path);
  }
  const list = toolListIn(valuesOf(path, warn), path);
  return list && { ...list, files: [path] };
}
