// Reads the definitions of tools, from a file as MCP, OpenAI or Anthropic write them, or from a folder of schemas with
// an allowlist.

import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findRepeatedKeys, splitDocuments } from '../base/files/documents.js';
import { displayPath, fileError, readText } from '../base/files/read.js';
import { readJsonOrYaml } from '../base/files/yaml.js';
import { getChild, getValue } from '../base/json/access.js';
import { equal } from '../base/json/compare.js';
import { isObject, type Json, type JsonObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';

export interface ToolDefinition {
  /** Unique in its set. It is `crm.lookup` for a tool in a namespace, or for one whose name two MCP servers use. */
  name: string;
  description?: string | undefined;
  /** As written. It is `{}` for a custom or built-in tool, which publishes none, and undefined if it is missing. */
  inputSchema: Json | undefined;
  outputSchema?: Json | undefined;
  /** An OpenAI custom tool is called with text, and not with an object. */
  takesText?: boolean;
  /** The name of its schemas in messages. Their references are relative to it. */
  source: string;
  /** The MCP server on which a model's API reaches it. */
  server?: string | undefined;
}

/** Which members of a toolset may be called: with `byDefault` all but the exceptions, and otherwise only those. */
export interface EnabledMembers {
  byDefault: boolean;
  exceptions: string[];
}

interface ToolList {
  tools: ToolDefinition[];
  /** By name: the MCP servers and toolsets that a request enables, and its built-in tools that have only a type. */
  toolsets: Map<string, EnabledMembers>;
  /** Present if the file shows that there are more tools than it lists. */
  incomplete?: { reason: string; hint: string } | undefined;
}

/** One list of tools in a file, and the object that holds it. */
interface Page {
  items: Json[];
  owner: Json;
}

/** OpenAI takes a function without `parameters` to have none. */
const NO_ARGUMENTS: Json = { type: 'object', additionalProperties: false };
/** The type of each of Anthropic's own tools ends in a date. */
const TOOL_TYPE = /^(?:function|custom|namespace|tool_search|mcp|mcp_toolset|\w+_\d{8})$/;
/** What an MCP server answered. It gives the server's tools, but does not say which of them are enabled. */
const LISTING_TYPE = /^(?:mcp_list_tools|mcp_tool_listing)$/;
/** Calls and results, whose data may have a `tools` key that defines nothing. */
const CALL_OR_RESULT_TYPE = /(?:tool_use|tool_result|_call|call_output)$/;
/** `tool_choice` lists tools by name only. The others hold data or a schema. */
const KEYS_WITHOUT_DEFINITIONS = new Set(['tool_choice', 'arguments', 'structuredContent', 'schema', 'json_schema']);
const SCHEMA_KEYS = ['$schema', 'openapi', 'swagger', 'properties', '$defs', 'allOf', 'anyOf', 'oneOf'];

function getText(value: Json | undefined, key: string): string | undefined {
  const child = getChild(value, key);
  return typeof child === 'string' ? child : undefined;
}

const getType = (value: Json): string => getText(value, 'type') ?? '';
const getServer = (value: Json): string | undefined =>
  getText(value, 'server_label') ?? getText(value, 'mcp_server_name');
const getInputSchema = (tool: Json): Json | undefined =>
  getChild(tool, 'inputSchema') ?? getChild(tool, 'input_schema');

/** A name alone does not make a tool: the items of a list of people have names too. */
function isTool(item: Json): boolean {
  if (!isObject(item)) return false;
  if (TOOL_TYPE.test(getType(item)) || getText(item.function, 'name') !== undefined) return true;
  const { name, description: _description, ...rest } = item;
  const hasSchema = Boolean(getInputSchema(item) ?? item.parameters);
  return typeof name === 'string' && (hasSchema || Object.keys(rest).length === 0);
}

function isToolList(value: Json | undefined): value is Json[] {
  return Array.isArray(value) && (value.length === 0 || value.some(isTool));
}

/** Before `mcp_toolset`, an Anthropic request chose a server's tools in `mcp_servers`. This gives the newer form. */
function convertServersToToolsets({ mcp_servers: servers, tools }: JsonObject): Json[] {
  if (!Array.isArray(servers)) return [];
  const configured = Array.isArray(tools) ? tools.map(getServer) : [];
  return servers.flatMap((server) => {
    const name = getText(server, 'name');
    if (name === undefined || getType(server) !== 'url' || configured.includes(name)) return [];
    const isEnabled = getValue(server, ['tool_configuration', 'enabled']) !== false;
    const allowed = isEnabled ? getValue(server, ['tool_configuration', 'allowed_tools']) : [];
    return { type: 'mcp_toolset', mcp_server_name: name, allowed_tools: allowed ?? null };
  });
}

function* findNestedPages(value: Json): Generator<Page> {
  if (Array.isArray(value)) {
    for (const item of value) yield* findNestedPages(item);
  }
  if (!isObject(value) || CALL_OR_RESULT_TYPE.test(getType(value))) return;
  // Anthropic's `tool_addition` defines one tool in the middle of a conversation.
  if (value.type === 'tool_definition' && isObject(value.definition)) {
    yield { items: [value.definition], owner: null };
    return;
  }
  const toolsets = convertServersToToolsets(value);
  if (toolsets.length > 0) yield { items: toolsets, owner: null };
  for (const [key, child] of Object.entries(value)) {
    const isData = KEYS_WITHOUT_DEFINITIONS.has(key) || (key === 'content' && value.role === 'tool');
    if (key === 'tools' && isToolList(child)) yield { items: child, owner: value };
    else if (!isData) yield* findNestedPages(child);
  }
}

function findPages(document: Json): Page[] {
  if (isToolList(document)) return [{ items: document, owner: null }];
  // The examples in a schema may hold tools, which the schema does not define.
  const isSchema = SCHEMA_KEYS.some((key) => getChild(document, key) !== undefined);
  return isSchema && !isToolList(getChild(document, 'tools')) ? [] : [...findNestedPages(document)];
}

/** OpenAI lists the allowed tools of a server. Anthropic turns members on and off under `configs`. */
function readEnabledMembers({ allowed_tools: allowed, configs, default_config: defaults }: JsonObject): EnabledMembers {
  const names = getChild(allowed, 'tool_names') ?? allowed;
  if (Array.isArray(names)) return { byDefault: false, exceptions: names.map(String) };
  const byDefault = getChild(defaults, 'enabled') !== false;
  const exceptions = Object.keys(configs ?? {}).filter((tool) => getValue(configs, [tool, 'enabled']) === !byDefault);
  return { byDefault, exceptions };
}

export function isEnabled({ byDefault, exceptions }: EnabledMembers, member: string): boolean {
  return exceptions.includes(member) !== byDefault;
}

/** A file may declare a toolset several times. A member is enabled if any of the declarations enables it. */
function addToolset({ toolsets }: ToolList, name: string, declaration: JsonObject): void {
  const added = readEnabledMembers(declaration);
  const known = toolsets.get(name) ?? added;
  const byDefault = known.byDefault || added.byDefault;
  const named = [...new Set([...known.exceptions, ...added.exceptions])];
  const exceptions = named.filter((member) => (isEnabled(known, member) || isEnabled(added, member)) !== byDefault);
  toolsets.set(name, { byDefault, exceptions });
}

/** The input schema of a tool that states none. Undefined if it should have stated one. */
function assumeInputSchema(type: string, othersHaveInputSchema: boolean): Json | undefined {
  if (type === '') return othersHaveInputSchema ? undefined : NO_ARGUMENTS;
  return type === 'function' ? NO_ARGUMENTS : {};
}

function addPage(list: ToolList, { items, owner }: Page, file: string): void {
  const prefix = getType(owner) === 'namespace' ? `${getText(owner, 'name')}.` : '';
  const othersHaveInputSchema = items.some(getInputSchema);
  for (const item of items.filter(isObject)) {
    const type = getType(item);
    const toolset = getServer(item) ?? /^(\w+)_toolset_\d+$/.exec(type)?.[1];
    if (toolset !== undefined && !LISTING_TYPE.test(type)) addToolset(list, toolset, item);
    if (Array.isArray(item.tools)) {
      addPage(list, { items: item.tools, owner: item }, file);
      continue;
    }
    const tool = item.function ?? item.custom ?? item;
    const name = type === 'tool_search' ? type : getText(tool, 'name');
    if (name === undefined) {
      if (type !== '' && toolset === undefined) addToolset(list, type, item);
      continue;
    }
    list.tools.push({
      name: prefix + name,
      description: getText(tool, 'description'),
      inputSchema:
        getInputSchema(tool) ?? getChild(tool, 'parameters') ?? assumeInputSchema(type, othersHaveInputSchema),
      outputSchema: getChild(tool, 'outputSchema') ?? getChild(tool, 'output_schema') ?? undefined,
      takesText: type === 'custom' && getInputSchema(tool) === undefined,
      source: `${file} (${(prefix + name).replaceAll('/', ' ')})`,
      server: getServer(owner),
    });
  }
}

/** Keeps each tool once, since a recording repeats its tools in every request. */
function removeRepeats(tools: ToolDefinition[], file: string): ToolDefinition[] {
  const serversByName = new Map(tools.map(({ name }) => [name, new Set<string | undefined>()]));
  for (const { name, server } of tools) serversByName.get(name)?.add(server);
  const byName = new Map<string, ToolDefinition>();
  for (const tool of tools) {
    const isNameShared = tool.server !== undefined && serversByName.get(tool.name)?.size !== 1;
    const name = isNameShared ? `${tool.server}.${tool.name}` : tool.name;
    const known = byName.get(name) ?? tool;
    const outputSchema = known.outputSchema ?? tool.outputSchema;
    if (!equal(known.inputSchema, tool.inputSchema) || !equal(outputSchema, tool.outputSchema ?? outputSchema)) {
      throw new FourcellError('invalid-file', `${file} gives ${name} two different schemas`, 'Keep one of them.');
    }
    byName.set(name, { ...known, name, outputSchema });
  }
  return [...byName.values()];
}

function findMissingTools(pages: Page[]): ToolList['incomplete'] {
  const hasNextPage = ({ owner }: Page): boolean => getText(owner, 'nextCursor') !== undefined;
  // A request to a model may list tools in the same file, and is not the last page of an MCP answer.
  const isLastPage = (page: Page): boolean =>
    !hasNextPage(page) && (page.items.length === 0 || page.items.some((tool) => getChild(tool, 'inputSchema')));
  if (pages.some(hasNextPage) && !pages.some(isLastPage)) {
    const hint = 'The tools/list answer has a nextCursor. Add its further pages to the file.';
    return { reason: 'lacks the last page of its tools', hint };
  }
  const listings = pages.map(({ owner }) => owner).filter((owner) => LISTING_TYPE.test(getType(owner)));
  const listed = listings.filter((listing) => !getChild(listing, 'error')).map(getServer);
  const unlisted = listings.map(getServer).find((server) => !listed.includes(server));
  if (unlisted === undefined) return undefined;
  return {
    reason: `lacks the tools of ${unlisted}`,
    hint: `The listing of ${unlisted} has an error. Record it again.`,
  };
}

/** The tools that the documents of a file define. Undefined if they hold no list of tools. */
export function findToolList(documents: readonly Json[], file: string): ToolList | undefined {
  const pages = documents.flatMap(findPages);
  if (pages.length === 0) return undefined;
  const list: ToolList = { tools: [], toolsets: new Map(), incomplete: findMissingTools(pages) };
  for (const page of pages) addPage(list, page, displayPath(file));
  return { ...list, tools: removeRepeats(list.tools, displayPath(file)) };
}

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
    return { name, inputSchema, source: displayPath(schemaFile(name)) };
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
