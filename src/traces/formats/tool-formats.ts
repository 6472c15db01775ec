// Tool calls and their results, as Anthropic, OpenAI and MCP write them.

import { getChild, getValue } from '../../base/json/access.js';
import type { Location } from '../../base/json/path.js';
import { isObject, type Json, type JsonObject } from '../../base/json/value.js';
import { UNREADABLE } from '../piece.js';
import {
  asText,
  type CallDetails,
  getMember,
  listToolNames,
  readContent,
  type Sketch,
  type ToolRecordingFormat,
  type Turn,
  toOutput,
} from './format.js';

const isCall = (type: unknown): boolean => type === 'tool_use' || type === 'mcp_tool_use';

export const anthropic: ToolRecordingFormat = {
  sketchKeys: new Set(['type', 'id', 'tool_use_id', 'name', 'server_name', 'toolset_name', 'status']),
  dataKeys: new Set(['content', 'input']),

  readTurn({ type, id, tool_use_id, name, server_name, toolset_name, status }) {
    if (isCall(type)) {
      // A toolset's members have plain names such as `find`, which one of the user's own tools may have too.
      const names = asText(toolset_name) ? [`${toolset_name}.${asText(name)}`] : listToolNames(name, server_name);
      return { kind: 'call', id: asText(id), names };
    }
    if (type !== 'tool_result' && type !== 'mcp_tool_result') return undefined;
    // The interim answer gets no id, so that its call stays open for the final result.
    if (status === 'running' || status === 'in_progress') return { kind: 'interim' };
    return { kind: 'result', id: asText(tool_use_id) };
  },

  readPayload(record) {
    const failed = getChild(record, 'is_error') === true || getChild(record, 'status') === 'failed';
    return failed ? { unreadable: UNREADABLE.failed } : readContent(getChild(record, 'content'));
  },

  readCall({ type, name, server_name, toolset_name }) {
    if (!isCall(type)) return undefined;
    const server = asText(server_name) || undefined;
    return { name, at: ['input'], form: 'data', server, toolset: asText(toolset_name) || undefined };
  },

  readOutput: (result) => toOutput(anthropic.readPayload(result), 'content', 'text'),
};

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

/** Tool calls and results in OpenAI's Chat Completions and Responses APIs, streamed or not. */
export const openai: ToolRecordingFormat = {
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

const SKETCH_KEYS =
  'jsonrpc id method params name result error content structuredContent role resultType task taskId requestId';
const CONNECTION_KEYS =
  'sessionId session_id Mcp-Session-Id mcp-session-id session connectionId connection_id connection';

/** The state of a task holds a result or an error once the task has ended. */
function readTaskEnd(state: Sketch[string], id: string | undefined): Turn | undefined {
  const task = asText(getMember(state, 'taskId'));
  const hasEnded = getMember(state, 'result') ?? getMember(state, 'error');
  return task !== undefined && hasEnded ? { kind: 'task-end', id, task } : undefined;
}

function readRequest(method: Sketch[string], params: Sketch[string], id: string | undefined): Turn {
  if (method === 'tools/call') return { kind: 'call', id, names: listToolNames(getMember(params, 'name')) };
  if (method === 'tasks/result') return { kind: 'call', id, task: asText(getMember(params, 'taskId')) };
  // This closes the cancelled call, which will get no result.
  if (method === 'notifications/cancelled') return { kind: 'interim', id: asText(getMember(params, 'requestId')) };
  const taskEnd = asText(method)?.startsWith('notifications/tasks') ? readTaskEnd(params, id) : undefined;
  return taskEnd ?? { kind: 'call', id, names: null };
}

function readResponse(result: Sketch[string], id: string | undefined): Turn {
  const type = getMember(result, 'resultType');
  const task = asText(getMember(type === 'task' ? result : getMember(result, 'task'), 'taskId'));
  if (type === 'input_required' || task !== undefined) return { kind: 'interim', id, task };
  const hasContent = (getMember(result, 'content') ?? getMember(result, 'structuredContent')) !== undefined;
  // The answer to a sampling request has content too, but also a role.
  if (hasContent && !getMember(result, 'role')) return { kind: 'result', id };
  return readTaskEnd(result, id) ?? { kind: 'reply', id };
}

/** Where a message has the tool's result: under `result`, or inside the state of a task. Undefined for an error. */
function locateResult(message: Json): Location | undefined {
  const key = getChild(message, 'result') === undefined ? 'params' : 'result';
  const has = (member: string): boolean => Boolean(getValue(message, [key, member]));
  const isTaskState = getValue(message, [key, 'taskId']) !== undefined && !has('content') && !has('structuredContent');
  const holder = isTaskState ? [key] : [];
  const failed =
    getValue(message, [...holder, 'error']) || getValue(message, [...holder, 'result', 'isError']) === true;
  return failed ? undefined : [...holder, 'result'];
}

/** Tool calls and results in the JSON-RPC messages of the Model Context Protocol, with its long-running tasks. */
export const mcp: ToolRecordingFormat = {
  sketchKeys: new Set(SKETCH_KEYS.split(' ')),
  dataKeys: new Set(['params', 'result', 'error']),
  idsRepeat: true,
  originKeys: CONNECTION_KEYS.split(' '),
  // Only text or a number names a connection. An object may say more, and differ between a request and its response.
  nameConnection: (origin) => (origin && /^["\d]/.test(origin.toString('latin1', 0, 1)) ? origin.toString() : ''),

  readTurn({ jsonrpc, id, method, params, result, error }) {
    if (jsonrpc === undefined) return undefined;
    if (method !== undefined) return readRequest(method, params, asText(id));
    if (error !== undefined) return { kind: 'error', id: asText(id) };
    return result === undefined ? undefined : readResponse(result, asText(id));
  },

  readPayload(record) {
    const at = locateResult(record);
    if (!at) return { unreadable: UNREADABLE.failed };
    const structured = getValue(record, [...at, 'structuredContent']) ?? null;
    return structured === null ? readContent(getValue(record, [...at, 'content'])) : { payload: structured };
  },

  readCall({ jsonrpc, method, params }) {
    // A recorder may put the method beside the whole request. Then the request is the call, and this object is not.
    if (method !== 'tools/call' || (params ?? jsonrpc) === undefined) return undefined;
    return { name: getChild(params, 'name'), at: ['params', 'arguments'], form: 'data' };
  },

  readOutput(message) {
    const resultAt = locateResult(message);
    if (!resultAt) return undefined;
    const at = [...resultAt, 'structuredContent'];
    return { at, value: getValue(message, at), form: 'data' };
  },
};
