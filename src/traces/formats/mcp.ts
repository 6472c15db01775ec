// Tool calls and results in the JSON-RPC messages of the Model Context Protocol, with its long-running tasks.
import { getChild, getValue } from '../../json/access.js';
import type { Location } from '../../json/path.js';
import type { Json } from '../../json/value.js';
import { UNREADABLE } from '../piece.js';
import { readContent } from './content.js';
import { asText, getMember, listToolNames, type Sketch, type ToolRecording, type Turn } from './recording.js';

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

export const mcp: ToolRecording = {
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
