// Tool calls and results in OpenAI's Chat Completions and Responses APIs, streamed or not.
import { getChild } from '../../json/access.js';
import { isObject, type JsonObject } from '../../json/value.js';
import { UNREADABLE } from '../piece.js';
import { readContent, toOutput } from './content.js';
import { asText, type CallDetails, getMember, listToolNames, type ToolRecording } from './recording.js';

/** An `mcp_call` is both the call and its result. */
const RESULT_TYPES = new Set<unknown>(['function_call_output', 'custom_tool_call_output', 'mcp_call']);
/** The events that show an item before `response.output_item.done` has all of it. */
const UNFINISHED_EVENT = /^response\.(?:output_item\.added|\w+_call_(?:arguments|input)\.\w+)$/;

/** An item of the Responses API. */
function readItemCall(item: JsonObject, key: string, form: CallDetails['form']): CallDetails {
  const { name, namespace, server_label } = item;
  // A function that tool search loaded by itself has its own name for a namespace.
  const isInNamespace = typeof name === 'string' && asText(namespace) && namespace !== name;
  const server = asText(server_label) || undefined;
  return { name: isInNamespace ? `${namespace}.${name}` : name, at: [key], form, server };
}

export const openai: ToolRecording = {
  sketchKeys: new Set(
    'role type id call_id tool_call_id name namespace server_label status function custom'.split(' '),
  ),
  dataKeys: new Set(['content', 'output', 'arguments', 'function', 'args', 'tools']),

  readTurn(sketch, listKey) {
    const { role, type, id, call_id, tool_call_id, name, namespace, server_label, status } = sketch;
    // These hold the definitions of tools, and may have the role `tool`.
    if (type === 'tool_search_output' || type === 'additional_tools') return { kind: 'interim' };
    if (role === 'tool' || role === 'function') {
      return { kind: 'result', id: asText(tool_call_id), names: listToolNames(name) };
    }
    const itemId = asText(id ?? call_id);
    if (RESULT_TYPES.has(type)) {
      if (status === 'in_progress' || status === 'calling') return { kind: 'interim', itemId };
      return { kind: 'result', id: asText(call_id), names: listToolNames(name, namespace ?? server_label), itemId };
    }
    const hasOwnName = type === 'function_call' || type === 'custom_tool_call' || listKey === 'tool_calls';
    const nestedName = getMember(sketch.function ?? sketch.custom, 'name');
    const names = listToolNames(nestedName ?? (hasOwnName ? name : undefined), namespace);
    return names && { kind: 'call', id: asText(call_id ?? id), names, itemId };
  },

  readStreamStage({ type }) {
    if (typeof type !== 'string' || !type.startsWith('response.')) return undefined;
    if (UNFINISHED_EVENT.test(type)) return 'unfinished';
    return type === 'response.output_item.done' ? 'finished' : 'summary';
  },

  readPayload(record) {
    const status = getChild(record, 'status');
    const hasError = getChild(record, 'type') === 'mcp_call' && getChild(record, 'error');
    if (status === 'failed' || status === 'error' || hasError) return { unreadable: UNREADABLE.failed };
    if (status === 'incomplete') return { unreadable: UNREADABLE.incomplete };
    return readContent(getChild(record, 'output') ?? getChild(record, 'content'));
  },

  readCall(object, listKey) {
    const { type, name, custom, function: called } = object;
    if (type === 'tool_search_call') {
      return object.execution === 'client' ? { name: 'tool_search', at: ['arguments'], form: 'encoded' } : undefined;
    }
    if (type === 'custom_tool_call') return readItemCall(object, 'input', 'text');
    if (type === 'function_call' || type === 'mcp_call' || type === 'mcp_approval_request') {
      const isItem = (name ?? object.arguments ?? object.call_id) !== undefined;
      if (isItem && !isObject(called)) return readItemCall(object, 'arguments', 'encoded');
    }
    if (type === 'custom' && getChild(custom, 'input') !== undefined) {
      return { name: getChild(custom, 'name'), at: ['custom', 'input'], form: 'text' };
    }
    // A tool's definition and a `tool_choice` have `function.name` too, but no arguments.
    if (isObject(called) && (listKey === 'tool_calls' || called.arguments !== undefined)) {
      return { name: called.name, at: ['function', 'arguments'], form: 'encoded' };
    }
    if (listKey !== 'tool_calls' || typeof name !== 'string') return undefined;
    // Frameworks write a call with no `function` around it, and have their own word for the arguments.
    const key = ['arguments', 'args', 'input'].find((candidate) => object[candidate] !== undefined);
    return { name, at: [key ?? 'arguments'], form: 'encoded' };
  },

  readOutput(result) {
    const mustBeJson = result.type === 'function_call_output' && !Array.isArray(result.output);
    const key = result.role === undefined ? 'output' : 'content';
    return toOutput(openai.readPayload(result), key, mustBeJson ? 'encoded' : 'text');
  },
};
