import { childOf } from '../../json/access.js';
import { UNREADABLE } from '../piece.js';
import { fromContent } from './content.js';
import { inside, namesOf, type Recording, text } from './recording.js';

export const openai: Recording = {
  keys: new Set('role type id call_id tool_call_id name namespace server_label status function custom'.split(' ')),
  data: new Set(['content', 'output', 'arguments', 'function', 'args', 'tools']),
  turnOf(
    { role, type, id, call_id, tool_call_id, name, namespace, server_label, status, function: called, custom },
    list,
  ) {
    if (role === 'tool' || role === 'function') return { is: 'result', id: text(tool_call_id), names: namesOf(name) };
    if (type === 'tool_search_output') return { is: 'interim' };
    // An `mcp_call` is both the call and its result.
    if (type === 'function_call_output' || type === 'custom_tool_call_output' || type === 'mcp_call') {
      if (status === 'in_progress' || status === 'calling') return { is: 'interim' };
      return { is: 'result', id: text(call_id), names: namesOf(name, namespace ?? server_label) };
    }
    const flat = type === 'function_call' || type === 'custom_tool_call' || list === 'tool_calls';
    const names = namesOf(inside(called ?? custom, 'name') ?? (flat ? name : undefined), namespace);
    return names && { is: 'call', id: text(call_id ?? id), names };
  },
  carriedBy(record) {
    const status = childOf(record, 'status');
    const error = childOf(record, 'type') === 'mcp_call' && childOf(record, 'error');
    if (status === 'failed' || error) return { unreadable: UNREADABLE.failed };
    if (status === 'incomplete') return { unreadable: UNREADABLE.incomplete };
    return fromContent(childOf(record, 'output') ?? childOf(record, 'content'));
  },
};
