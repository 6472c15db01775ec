import { childOf } from '../../json/access.js';
import { UNREADABLE } from '../piece.js';
import { fromContent } from './content.js';
import { namesOf, type Recording, text } from './recording.js';

export const anthropic: Recording = {
  keys: new Set(['type', 'id', 'tool_use_id', 'name', 'server_name', 'toolset_name', 'status']),
  data: new Set(['content', 'input']),
  turnOf({ type, id, tool_use_id, name, server_name, toolset_name, status }) {
    if (type === 'tool_use' || type === 'mcp_tool_use') {
      // A toolset's members have plain names such as `find`, which a tool of the user's may share.
      const names = text(toolset_name) ? [`${toolset_name}.${text(name)}`] : namesOf(name, server_name);
      return { is: 'call', id: text(id), names };
    }
    if (type !== 'tool_result' && type !== 'mcp_tool_result') return undefined;
    // With no id, it leaves its call open.
    return status === 'running' ? { is: 'interim' } : { is: 'result', id: text(tool_use_id) };
  },
  carriedBy(record) {
    const failed = childOf(record, 'is_error') === true || childOf(record, 'status') === 'failed';
    return failed ? { unreadable: UNREADABLE.failed } : fromContent(childOf(record, 'content'));
  },
};
