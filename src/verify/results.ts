import { childOf, getAt } from '../json/access.js';
import type { Location } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';

export interface ToolCall {
  /** Not text, if the recording is damaged. In a namespace, it is `crm.lookup`. */
  name: Json | undefined;
  /** Where its arguments are, or would be. */
  at: Location;
  value: Json | undefined;
  /** `encoded`: JSON that may be written as text. `text`: a custom tool's free input. `partial`: a piece of a stream. */
  form: 'data' | 'encoded' | 'text' | 'partial';
  /** The MCP server that a model's API sent it to. */
  server?: string | undefined;
  toolset?: string | undefined;
}

export interface ToolResult {
  /** The call that it answers. There are several, of different tools, if unanswered calls share its id. */
  calls: ToolCall[];
  at: Location;
  value: Json | undefined;
  /** `encoded` must be JSON. `text` was written for a model to read, and need not be. */
  form: 'data' | 'encoded' | 'text';
}

/** The text of a result that is a string or a list of parts. */
function textOf(content: Json | undefined): Json | undefined {
  if (!Array.isArray(content)) return content;
  return content
    .map((part) => childOf(part, 'text'))
    .filter((text) => typeof text === 'string')
    .join('');
}

/** The answer to a sampling request has content too, and a role. */
const isToolResult = (result: JsonObject): boolean =>
  result.role === undefined && ['content', 'structuredContent', 'task', 'taskId'].some((key) => key in result);

/** Pairs the results of one input with its calls. A JSON-RPC id counts only within its `connection`. */
export class Results {
  /** By id: how many calls await an answer, and the latest of them for each tool. */
  private readonly waiting = new Map<string, { count: number; calls: Map<string, ToolCall> }>();
  /** The ids of MCP requests that call no tool. A server numbers its own requests apart from the client's. */
  private readonly others = new Set<string>();
  private readonly tasks = new Map<string, ToolCall[]>();

  /** Notes a call. If the object holds its result too, that is returned. */
  called(call: ToolCall, object: JsonObject, at: Location, connection: string): ToolResult | undefined {
    const { type, output, error, id, call_id: callId } = object;
    if (type !== 'mcp_call' && (callId ?? id) !== undefined) {
      this.expect(stringify([object.method ? connection : null, callId ?? id]), call);
    }
    const isAnswered = type === 'mcp_call' && typeof output === 'string' && !error;
    return isAnswered ? { calls: [call], at: [...at, 'output'], value: output, form: 'text' } : undefined;
  }

  /** The result that an object is, unless it reports an error or is not final. */
  resultIn(object: JsonObject, at: Location, connection: string): ToolResult | undefined {
    const { type, role, status, is_error: isError } = object;
    const isOutput = type === 'function_call_output';
    if (!isOutput && role !== 'tool' && type !== 'tool_result' && type !== 'mcp_tool_result') {
      return this.mcpResultIn(object, at, connection);
    }
    if (status === 'running' || status === 'in_progress') return undefined;
    const calls = this.answer(stringify([null, object.call_id ?? object.tool_call_id ?? object.tool_use_id]));
    if (isError === true || (status ?? 'completed') !== 'completed') return undefined;
    const key = isOutput ? 'output' : 'content';
    const form = isOutput && !Array.isArray(object.output) ? 'encoded' : 'text';
    return { calls, at: [...at, key], value: textOf(object[key]), form };
  }

  private mcpResultIn(message: JsonObject, at: Location, connection: string): ToolResult | undefined {
    const { id, method, result, error } = message;
    // A finished task carries its result, in a notification or in the answer to tasks/get.
    const holder = method === undefined ? 'result' : 'params';
    const ofTask = this.tasks.get(stringify([connection, childOf(message[holder], 'taskId')]));
    const finished = getAt(message, [holder, 'result']);
    if (ofTask && isObject(finished)) return this.structured(ofTask, finished, [...at, holder, 'result']);
    if (id === undefined || (method ?? result ?? error) === undefined) return undefined;
    const key = stringify([connection, id]);
    if (method !== undefined) {
      if (method === 'tasks/result' && ofTask) for (const call of ofTask) this.expect(key, call);
      else this.others.add(key);
      return undefined;
    }
    const fromTool = isObject(result) && isToolResult(result);
    if ((!fromTool || ofTask) && this.others.delete(key)) return undefined;
    const calls = this.answer(key);
    if (!isObject(result) || (calls.length === 0 && !fromTool)) return undefined;
    const taskId = childOf(result.task ?? result, 'taskId');
    if (taskId === undefined) return this.structured(calls, result, [...at, 'result']);
    if (!ofTask) this.tasks.set(stringify([connection, taskId]), calls);
    return undefined;
  }

  private structured(calls: ToolCall[], result: JsonObject, at: Location): ToolResult | undefined {
    if (result.isError === true || result.resultType === 'input_required') return undefined;
    return { calls, at: [...at, 'structuredContent'], value: result.structuredContent, form: 'data' };
  }

  private expect(key: string, call: ToolCall): void {
    const { count = 0, calls = new Map() } = this.waiting.get(key) ?? {};
    this.waiting.set(key, { count: count + 1, calls: calls.set(stringify(call.name), call) });
  }

  private answer(key: string): ToolCall[] {
    const waiting = this.waiting.get(key);
    if (waiting && --waiting.count === 0) this.waiting.delete(key);
    return [...(waiting?.calls.values() ?? [])];
  }
}
