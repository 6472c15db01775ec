import { tryDecode } from '../files/read.js';
import { childOf, getAt } from '../json/access.js';
import type { Key } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { type TraceFormat, UNREADABLE } from './piece.js';

/** The few members of an object that say what it is. Scalars are text, and what is not looked into is empty. */
export interface Sketch {
  [key: string]: string | Sketch | undefined;
}

/** One side of a call. */
export interface Turn {
  /** A `reply` is a tool's result only if its call says so. */
  is: 'call' | 'result' | 'reply';
  id?: string | undefined;
  /** The tool or URL. It is null for a call of something other than a tool. */
  name?: string | null | undefined;
}

/** What a record carries, or why it carries nothing. */
export type Carried = { payload: Json } | { unreadable: string };

interface Recording {
  /** The keys that go into a sketch. */
  keys: ReadonlySet<Key>;
  /** The keys under which a call or result has its data, where nothing is taken for another call or result. */
  data: ReadonlySet<Key>;
  /** `list` is the key of the list that the object is in. */
  turnOf(sketch: Sketch, list: Key | undefined): Turn | undefined;
  carriedBy(record: Json): Carried;
}

const text = (member: Sketch[string]): string | undefined => (typeof member === 'string' ? member : undefined);
const inside = (member: Sketch[string], key: string): Sketch[string] =>
  typeof member === 'object' ? member[key] : undefined;

const TEXT_PARTS = new Set<unknown>(['text', 'input_text', 'output_text']);
const MEDIA_PARTS = /^(?:input_)?(?:image|image_url|audio|file|document|resource|resource_link)$/;

/** Content is text, a list of parts, or data that a recorder has parsed already. */
function fromContent(content: Json | undefined): Carried {
  if (content === undefined || content === null) return { unreadable: UNREADABLE.empty };
  if (!Array.isArray(content)) return { payload: content };
  const texts = content.map((part) => TEXT_PARTS.has(childOf(part, 'type')) && childOf(part, 'text'));
  if (texts.some((part) => typeof part === 'string')) {
    return { payload: texts.filter((part) => typeof part === 'string').join('') };
  }
  const isMedia = (part: Json): boolean =>
    isObject(part) && typeof part.type === 'string' && MEDIA_PARTS.test(part.type);
  return content.every(isMedia) ? { unreadable: UNREADABLE.empty } : { payload: content };
}

const openai: Recording = {
  keys: new Set(['role', 'type', 'id', 'call_id', 'tool_call_id', 'name', 'function', 'custom']),
  data: new Set(['content', 'output', 'arguments', 'function', 'args']),
  turnOf({ role, type, id, call_id, tool_call_id, name, function: called, custom }, list) {
    if (role === 'tool' || role === 'function') return { is: 'result', id: text(tool_call_id), name: text(name) };
    if (type === 'function_call_output' || type === 'custom_tool_call_output') {
      return { is: 'result', id: text(call_id), name: text(name) };
    }
    const flat = type === 'function_call' || type === 'custom_tool_call' || list === 'tool_calls';
    const tool = text(inside(called ?? custom, 'name') ?? (flat ? name : undefined));
    return tool === undefined ? undefined : { is: 'call', id: text(call_id ?? id), name: tool };
  },
  carriedBy: (record) => fromContent(childOf(record, 'output') ?? childOf(record, 'content')),
};

const anthropic: Recording = {
  keys: new Set(['type', 'id', 'tool_use_id', 'name']),
  data: new Set(['content', 'input']),
  turnOf({ type, id, tool_use_id, name }) {
    if (type === 'tool_use' || type === 'mcp_tool_use') return { is: 'call', id: text(id), name: text(name) };
    return type === 'tool_result' || type === 'mcp_tool_result' ? { is: 'result', id: text(tool_use_id) } : undefined;
  },
  carriedBy: (record) =>
    childOf(record, 'is_error') === true ? { unreadable: UNREADABLE.failed } : fromContent(childOf(record, 'content')),
};

const mcp: Recording = {
  keys: new Set([
    'jsonrpc',
    'id',
    'method',
    'params',
    'name',
    'result',
    'error',
    'content',
    'structuredContent',
    'role',
  ]),
  data: new Set(['params', 'result', 'error']),
  turnOf({ jsonrpc, id, method, params, result, error }) {
    if (jsonrpc === undefined) return undefined;
    if (method !== undefined) {
      return { is: 'call', id: text(id), name: method === 'tools/call' ? text(inside(params, 'name')) : null };
    }
    if (result === undefined && error === undefined) return undefined;
    // The answer to a sampling request has content too, and a role.
    const fromTool = (inside(result, 'content') ?? inside(result, 'structuredContent')) && !inside(result, 'role');
    return { is: fromTool || error !== undefined ? 'result' : 'reply', id: text(id) };
  },
  carriedBy(record) {
    const result = childOf(record, 'result');
    if (childOf(record, 'error') || childOf(result, 'isError') === true) return { unreadable: UNREADABLE.failed };
    const structured = childOf(result, 'structuredContent') ?? null;
    return structured === null ? fromContent(childOf(result, 'content')) : { payload: structured };
  },
};

const har: Recording = {
  keys: new Set(['request', 'response', 'url', 'startedDateTime']),
  data: new Set(['request', 'response']),
  turnOf({ request, response, startedDateTime }, list) {
    const isEntry = request !== undefined && (list === 'entries' || (response ?? startedDateTime) !== undefined);
    return isEntry ? { is: 'result', name: text(inside(request, 'url')) } : undefined;
  },
  carriedBy(record) {
    const status = Number(String(getAt(record, ['response', 'status'])));
    if (!(status >= 200 && status < 300)) return { unreadable: UNREADABLE.status };
    const content = getAt(record, ['response', 'content']);
    const body = childOf(content, 'text');
    if (typeof body !== 'string' || body === '') return { unreadable: UNREADABLE.body };
    const plain = childOf(content, 'encoding') === 'base64' ? tryDecode(Buffer.from(body, 'base64')) : body;
    return plain === undefined ? { unreadable: UNREADABLE.encoding } : { payload: plain.replace(/^\ufeff/, '') };
  },
};

export const RECORDINGS: Record<TraceFormat, Recording> = { openai, anthropic, mcp, har };
