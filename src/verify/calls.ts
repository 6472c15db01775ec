import { childOf } from '../json/access.js';
import type { Location } from '../json/path.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';

export interface ToolCall {
  /** Not text, if the recording is damaged. */
  name: Json | undefined;
  /** Where its arguments are, or would be. */
  at: Location;
  value: Json | undefined;
  /** `encoded`: JSON that may be written as text. `text`: a custom tool's free input. `partial`: a piece of a stream. */
  form: 'data' | 'encoded' | 'text' | 'partial';
}

const RESULT_TYPE = /(?:tool_result|call_output)$/;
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

function callIn(object: JsonObject, location: Location): ToolCall | undefined {
  const { type, method, name } = object;
  const call = (owner: string | undefined, key: string, form: ToolCall['form']): ToolCall => {
    const holder = owner === undefined ? object : childOf(object, owner);
    const isPiece = location.at(-1) === 'content_block' || location.slice(-3, -1).includes('delta');
    const at = [...location, ...(owner === undefined ? [] : [owner]), key];
    return { name: childOf(holder, 'name'), at, value: childOf(holder, key), form: isPiece ? 'partial' : form };
  };
  const isListed = location.at(-2) === 'tool_calls';
  // A recorder may put the method beside the whole request, and then the request is the call.
  if (method === 'tools/call' && (object.params ?? object.jsonrpc) !== undefined) {
    return call('params', 'arguments', 'data');
  }
  if (type === 'tool_use' || type === 'mcp_tool_use') return call(undefined, 'input', 'data');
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
  return /^(?:structuredContent|(?:in|out)putSchema|input_schema|input_examples)$/.test(key);
}

/** Finds the tool calls in the documents of one input, at any depth. Nothing inside a call is taken for another. */
export function callFinder(): (document: Json) => ToolCall[] {
  // The last event of a streamed Responses answer repeats the calls of those before it.
  const streamed = new Set<string>();
  return (document) => {
    const calls: ToolCall[] = [];
    const visit = (value: Json, location: Location, event: string | undefined): void => {
      if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, [...location, index], event);
      if (!isObject(value)) return;
      const type = typeof value.type === 'string' ? value.type : '';
      if (RESULT_TYPE.test(type) || EARLY_EVENT.test(type)) return;
      const call = callIn(value, location);
      if (call) {
        const identity = event && JSON.stringify([value.id, value.call_id, call.name, call.value]);
        if (identity && event === 'response.output_item.done') streamed.add(identity);
        else if (identity && streamed.has(identity)) return;
        calls.push(call);
        return;
      }
      for (const [key, child] of Object.entries(value)) {
        if (typeof child !== 'object' || isData(value, key)) continue;
        visit(child, [...location, key], type.startsWith('response.') ? type : event);
      }
    };
    visit(document, [], undefined);
    return calls;
  };
}
