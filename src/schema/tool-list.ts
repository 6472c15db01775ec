import { nameOf } from '../files/read.js';
import { childOf, getAt } from '../json/access.js';
import { equal } from '../json/equal.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';

export interface ToolDefinition {
  /** Unique in its set: `crm.lookup` for a tool in a namespace, or for one whose name two MCP servers use. */
  name: string;
  description: string | undefined;
  /** As written. It is `{}` for a custom or built-in tool, which publishes none, and undefined where one is lacking. */
  inputSchema: Json | undefined;
  outputSchema: Json | undefined;
  /** An OpenAI custom tool, which is called with text and not with an object. */
  takesText?: boolean;
  /** What its schemas are called in messages. Their references are relative to it. */
  source: string;
  /** The MCP server that a model's API reaches it on. */
  server?: string | undefined;
}

/** Which members of a toolset may be called: all but the exceptions, or only those. */
export interface Enabled {
  byDefault: boolean;
  exceptions: string[];
}

export interface ToolList {
  tools: ToolDefinition[];
  /** The MCP servers and toolsets that a request enables, by name, and its built-in tools that have only a type. */
  toolsets: Map<string, Enabled>;
  /** The list is one page of several, and the last is not there. */
  isCutShort: boolean;
}

type Page = { items: Json[]; owner: Json };

/** OpenAI takes a function without `parameters` to have none. */
const NO_ARGUMENTS: Json = { type: 'object', additionalProperties: false };
/** Anthropic's own tools carry a date. */
const TOOL_TYPE = /^(?:function|custom|namespace|tool_search|mcp|mcp_toolset|\w+_\d{8})$/;
const SCHEMA_KEYS = ['$schema', 'openapi', 'swagger', 'properties', '$defs', 'allOf', 'anyOf', 'oneOf'];

const textAt = (value: Json | undefined, key: string): string | undefined => {
  const child = childOf(value, key);
  return typeof child === 'string' ? child : undefined;
};
const serverOf = (value: Json): string | undefined => textAt(value, 'server_label') ?? textAt(value, 'mcp_server_name');
const ownSchemaOf = (tool: Json): Json | undefined => childOf(tool, 'inputSchema') ?? childOf(tool, 'input_schema');

/** A list of people has names too. */
function isTool(item: Json): boolean {
  if (!isObject(item)) return false;
  const { name, description, ...rest } = item;
  if (TOOL_TYPE.test(textAt(item, 'type') ?? '') || textAt(item.function, 'name') !== undefined) return true;
  return typeof name === 'string' && (Boolean(ownSchemaOf(item) ?? item.parameters) || Object.keys(rest).length === 0);
}

const isToolList = (items: Json[]): boolean => items.length === 0 || items.some(isTool);

/** Every `tools` list at any depth, so that pages, a request and a whole recording all serve. */
function* pagesIn(value: Json, isRoot: boolean): Generator<Page> {
  const tools = childOf(value, 'tools');
  if (Array.isArray(tools)) {
    if (isToolList(tools)) yield { items: tools, owner: value };
  } else if (isRoot && Array.isArray(value) && isToolList(value)) yield { items: value, owner: null };
  // A schema's examples may hold tools, which it does not define.
  else if (isRoot && SCHEMA_KEYS.some((key) => childOf(value, key) !== undefined)) return;
  else if (Array.isArray(value) || isObject(value)) {
    for (const child of Object.values(value)) yield* pagesIn(child, false);
  }
}

/** Anthropic turns a toolset's members on and off under `configs`. OpenAI may list those of a server that it allows. */
function enabledBy({ allowed_tools: allowed, configs, default_config: defaults }: JsonObject): Enabled {
  const names = childOf(allowed, 'tool_names') ?? allowed;
  if (Array.isArray(names)) return { byDefault: false, exceptions: names.map(String) };
  const byDefault = childOf(defaults, 'enabled') !== false;
  const exceptions = Object.keys(configs ?? {}).filter((tool) => getAt(configs, [tool, 'enabled']) === !byDefault);
  return { byDefault, exceptions };
}

function readPage({ items, owner }: Page, found: ToolList, source: string): void {
  const prefix = textAt(owner, 'type') === 'namespace' ? `${textAt(owner, 'name')}.` : '';
  const needsSchema = items.some(ownSchemaOf);
  for (const item of items.filter(isObject)) {
    const type = textAt(item, 'type');
    const toolset = serverOf(item) ?? /^(\w+)_toolset_\d+$/.exec(type ?? '')?.[1];
    if (toolset !== undefined && type !== 'mcp_list_tools') found.toolsets.set(toolset, enabledBy(item));
    if (Array.isArray(item.tools)) {
      readPage({ items: item.tools, owner: item }, found, source);
      continue;
    }
    const tool = item.function ?? item.custom ?? item;
    const name = type === 'tool_search' ? type : textAt(tool, 'name');
    if (name === undefined) {
      if (type !== undefined && toolset === undefined) found.toolsets.set(type, enabledBy(item));
      continue;
    }
    const isFunction = type === 'function' || (type === undefined && !needsSchema);
    const unstated = isFunction ? NO_ARGUMENTS : type === undefined ? undefined : {};
    found.tools.push({
      name: prefix + name,
      description: textAt(tool, 'description'),
      inputSchema: ownSchemaOf(tool) ?? childOf(tool, 'parameters') ?? unstated,
      outputSchema: childOf(tool, 'outputSchema') ?? childOf(tool, 'output_schema') ?? undefined,
      takesText: type === 'custom' && ownSchemaOf(tool) === undefined,
      source: `${source} (${(prefix + name).replaceAll('/', ' ')})`,
      server: serverOf(owner),
    });
  }
}

/** A recording repeats its tools in every request. */
function distinct(tools: ToolDefinition[], file: string): ToolDefinition[] {
  const servers = new Map(tools.map(({ name }) => [name, new Set<string | undefined>()]));
  for (const { name, server } of tools) servers.get(name)?.add(server);
  const byName = new Map<string, ToolDefinition>();
  for (const tool of tools) {
    const isShared = tool.server !== undefined && servers.get(tool.name)?.size !== 1;
    const name = isShared ? `${tool.server}.${tool.name}` : tool.name;
    const known = byName.get(name) ?? tool;
    const outputSchema = known.outputSchema ?? tool.outputSchema;
    if (!equal(known.inputSchema, tool.inputSchema) || !equal(outputSchema, tool.outputSchema ?? outputSchema)) {
      const message = `${nameOf(file)} gives ${name} two different schemas`;
      throw new FourcellError('invalid-file', message, 'Keep one of them.');
    }
    byName.set(name, { ...known, name, outputSchema });
  }
  return [...byName.values()];
}

/** The tools that a file's documents define, as MCP, OpenAI or Anthropic write them. Undefined if they list none. */
export function toolListIn(documents: readonly Json[], file: string): ToolList | undefined {
  const pages = documents.flatMap((document) => [...pagesIn(document, true)]);
  if (pages.length === 0) return undefined;
  const isCutShort = pages.every(({ owner }) => textAt(owner, 'nextCursor') !== undefined);
  const found: ToolList = { tools: [], toolsets: new Map(), isCutShort };
  for (const page of pages) readPage(page, found, nameOf(file));
  return { ...found, tools: distinct(found.tools, file) };
}
