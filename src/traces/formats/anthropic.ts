// Tool calls and results in Anthropic's Messages API.
import { getChild } from '../../json/access.js';
import { UNREADABLE } from '../piece.js';
import { readContent, toOutput } from './content.js';
import { asText, listToolNames, type ToolRecording } from './recording.js';

const isCall = (type: unknown): boolean => type === 'tool_use' || type === 'mcp_tool_use';

export const anthropic: ToolRecording = {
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
