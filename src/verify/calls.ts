import { childOf } from '../json/access.js';
import type { Location } from '../json/path.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { Results, type ToolCall, type ToolResult } from './results.js';

const RESULT_TYPE = /(?:tool_result|call_output|tool_search_output)$/;
/** The keys with which a recorder says which connection a message went over. */
const CONNECTION = /^(?:mcp[-_]?)?(?:session|conn(?:ection)?|client|server)(?:[-_]?(?:id|name))?$/i;
/** Events of a streamed Responses answer that show a call before `response.output_item.done` has all of it. */
const EARLY_EVENT = /^response\.(?:output_item\.added|\w+_call_(?:arguments|input)\.\w+)$/;

/** A `{ name, arguments }` that has lost one of the two. To pass over it would let it through unchecked. */
function isDamaged(object: JsonObject, location: Location): boolean {
  const { name, arguments: given, ...rest } = object;
  if (given !== undefined && (name === null || typeof name === 'number')) return true;
  if (location.some((key) => typeof key === 'string')) return false;
  const others = Object.values(rest);
  if (given === undefined) return typeof name === 'string' && others.length === 0;
  return name === undefined && !others.some((value) => isObject(value) || Array.isArray(value));
}

const text = (value: Json | undefined): string | undefined => (typeof value === 'string' && value) || undefined;

/** A function that tool search loaded by itself is given its own name for a namespace. */
const qualified = (name: Json | undefined, namespace: string | undefined): Json | undefined =>
  typeof name === 'string' && namespace !== undefined && namespace !== name ? `${namespace}.${name}` : name;

function callIn(object: JsonObject, location: Location): ToolCall | undefined {
  const { type, method, name } = object;
  const call = (owner: string | undefined, key: string, form: ToolCall['form']): ToolCall => {
    const holder = owner === undefined ? object : childOf(object, owner);
    const isPiece = location.at(-1) === 'content_block' || location.slice(-3, -1).includes('delta');
    const at = [...location, ...(owner === undefined ? [] : [owner]), key];
    const [server, toolset] = [text(object.server_label ?? object.server_name), text(object.toolset_name)];
    const name = qualified(childOf(holder, 'name'), `${type}`.endsWith('_call') ? text(object.namespace) : undefined);
    return { name, at, value: childOf(holder, key), form: isPiece ? 'partial' : form, server, toolset };
  };
  const isListed = location.at(-2) === 'tool_calls';
  // A recorder may put the method beside the whole request, and then the request is the call.
  if (method === 'tools/call' && (object.params ?? object.jsonrpc) !== undefined) {
    return call('params', 'arguments', 'data');
  }
  if (type === 'tool_use' || type === 'mcp_tool_use') return call(undefined, 'input', 'data');
  if (type === 'tool_search_call') {
    return object.execution === 'client'
      ? { ...call(undefined, 'arguments', 'encoded'), name: 'tool_search' }
      : undefined;
  }
  if (type === 'custom_tool_call') return call(undefined, 'input', 'text');
  if (type === 'custom' && childOf(object.custom, 'input') !== undefined) return call('custom', 'input', 'text');
  if (isObject(object.function) && (isListed || object.function.arguments !== undefined)) {
    return call('function', 'arguments', 'encoded');
  }
  if (isDamaged(object, location)) return call(undefined, 'arguments', 'encoded');
  if (typeof name !== 'string' && type !== 'function_call') return undefined;
  if (object.arguments !== undefined || (type === 'function_call' && (name ?? object.call_id) !== undefined)) {
    return call(undefined, 'arguments', 'encoded');
  }
  const key = ['args', 'input'].find((candidate) => object[candidate] !== undefined);
  return isListed ? call(undefined, key ?? 'arguments', 'encoded') : undefined;
}

/** What only looks as if it held calls: a tool's definition or result, and MCP's prompts, which also have arguments. */
function isData(object: JsonObject, key: string): boolean {
  const { method, role, name } = object;
  if (key === 'params') return method === 'prompts/get';
  if (key === 'result') return Array.isArray(childOf(object.result, 'prompts'));
  if (key === 'content') return role === 'tool' || role === 'function';
  if (key === 'parameters') return typeof name === 'string' && childOf(object.parameters, 'type') === 'object';
  return /^(?:structuredContent|(?:in|out)putSchema|(?:in|out)put_schema|input_examples)$/.test(key);
}

function connectionIn(object: JsonObject): string {
  const keys = Object.keys(object).filter((key) => CONNECTION.test(key) && typeof object[key] !== 'object');
  return keys
    .sort()
    .map((key) => `${object[key]}\n`)
    .join('');
}

/** Finds the calls and results in the documents of one input, at any depth. Nothing inside one is taken for another. */
export function callFinder(): (document: Json) => (ToolCall | ToolResult)[] {
  // The last event of a streamed Responses answer repeats the calls of those before it.
  const streamed = new Set<string>();
  const results = new Results();
  return (document) => {
    const found: (ToolCall | ToolResult | undefined)[] = [];
    const visit = (value: Json, location: Location, event: string | undefined, outer: string): void => {
      if (Array.isArray(value)) {
        for (const [index, item] of value.entries()) visit(item, [...location, index], event, outer);
      }
      if (!isObject(value)) return;
      const type = typeof value.type === 'string' ? value.type : '';
      if (EARLY_EVENT.test(type)) return;
      const connection = outer + connectionIn(value);
      const call = RESULT_TYPE.test(type) ? undefined : callIn(value, location);
      if (call) {
        const identity = event && JSON.stringify([value.id, value.call_id, call.name, call.value]);
        if (identity && event === 'response.output_item.done') streamed.add(identity);
        else if (identity && streamed.has(identity)) return;
        found.push(call, results.called(call, value, location, connection));
        return;
      }
      found.push(results.resultIn(value, location, connection));
      if (RESULT_TYPE.test(type)) return;
      for (const [key, child] of Object.entries(value)) {
        if (typeof child !== 'object' || isData(value, key)) continue;
        visit(child, [...location, key], type.startsWith('response.') ? type : event, connection);
      }
    };
    visit(document, [], undefined, '');
    return found.filter((item) => item !== undefined);
  };
}
