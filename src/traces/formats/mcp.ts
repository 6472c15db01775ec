import { childOf } from '../../json/access.js';
import { UNREADABLE } from '../piece.js';
import { fromContent } from './content.js';
import { inside, namesOf, type Recording, type Sketch, type Turn, text } from './recording.js';

const KEYS =
  'jsonrpc id method params name result error content structuredContent role resultType task taskId requestId';

/** The state of a task that has ended holds the result or error itself. */
function reportOf(state: Sketch[string], id: string | undefined): Turn | undefined {
  const task = text(inside(state, 'taskId'));
  return task !== undefined && (inside(state, 'result') ?? inside(state, 'error'))
    ? { is: 'report', id, task }
    : undefined;
}

function requestOf(method: Sketch[string], params: Sketch[string], id: string | undefined): Turn {
  if (method === 'tools/call') return { is: 'call', id, names: namesOf(inside(params, 'name')) };
  if (method === 'tasks/result') return { is: 'call', id, task: text(inside(params, 'taskId')) };
  // No result is due for a call that was cancelled.
  if (method === 'notifications/cancelled') return { is: 'interim', id: text(inside(params, 'requestId')) };
  return (method === 'notifications/tasks' && reportOf(params, id)) || { is: 'call', id, names: null };
}

function responseOf(result: Sketch[string], id: string | undefined): Turn {
  const type = inside(result, 'resultType');
  const hasContent = (inside(result, 'content') ?? inside(result, 'structuredContent')) !== undefined;
  const task = text(inside(type === 'task' ? result : inside(result, 'task'), 'taskId'));
  if (type === 'input_required' || task !== undefined) return { is: 'interim', id, task };
  // The answer to a sampling request has content too, and a role.
  if (hasContent && !inside(result, 'role')) return { is: 'result', id };
  return reportOf(result, id) ?? { is: 'reply', id };
}

export const mcp: Recording = {
  keys: new Set(KEYS.split(' ')),
  data: new Set(['params', 'result', 'error']),
  idsRepeat: true,
  origins: 'sessionId session_id Mcp-Session-Id mcp-session-id session connectionId connection_id connection'.split(
    ' ',
  ),
  // An object may say more than which connection it is, and so differ between a request and its response.
  connectionOf: (origin) => (origin && /^["\d]/.test(origin.toString('latin1', 0, 1)) ? origin.toString() : ''),
  turnOf({ jsonrpc, id, method, params, result, error }) {
    if (jsonrpc === undefined) return undefined;
    if (method !== undefined) return requestOf(method, params, text(id));
    if (error !== undefined) return { is: 'error', id: text(id) };
    return result === undefined ? undefined : responseOf(result, text(id));
  },
  carriedBy(record) {
    const state = childOf(record, 'result') ?? childOf(record, 'params');
    const isReport =
      childOf(state, 'taskId') !== undefined && !childOf(state, 'content') && !childOf(state, 'structuredContent');
    const outcome = isReport ? state : record;
    const result = childOf(outcome, 'result');
    if (childOf(outcome, 'error') || childOf(result, 'isError') === true) return { unreadable: UNREADABLE.failed };
    const structured = childOf(result, 'structuredContent') ?? null;
    return structured === null ? fromContent(childOf(result, 'content')) : { payload: structured };
  },
};
