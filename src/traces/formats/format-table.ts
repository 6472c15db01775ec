// The table of recording formats, and the two that hold no arguments of calls: HTTP Archives and OpenTelemetry spans.
// To add a format, write a `RecordingFormat` and name it in the table.

import { tryDecode } from '../../base/files/read.js';
import { getChild, getValue } from '../../base/json/access.js';
import { stringify, tryParseJson } from '../../base/json/text.js';
import { isNumeric, type Json, type JsonObject, setOwn } from '../../base/json/value.js';
import type { TraceFormat } from '../../project/project.js';
import { type TraceRecord, UNREADABLE } from '../piece.js';
import { getMember, listToolNames, type RecordingFormat, type ToolRecordingFormat } from './format.js';
import { anthropic, mcp, openai } from './tool-formats.js';

/** HTTP Archive files, as browsers and proxies save them. Each entry's response body is a payload. */
const har: RecordingFormat = {
  sketchKeys: new Set(['request', 'response', 'url', 'startedDateTime']),
  dataKeys: new Set(['request', 'response']),

  readTurn({ request, response, startedDateTime }, listKey) {
    const isEntry = request !== undefined && (listKey === 'entries' || (response ?? startedDateTime) !== undefined);
    return isEntry ? { kind: 'result', names: listToolNames(getMember(request, 'url')) } : undefined;
  },

  readPayload(record) {
    const status = Number(String(getValue(record, ['response', 'status'])));
    if (!(status >= 200 && status < 300)) return { unreadable: UNREADABLE.status };
    const content = getValue(record, ['response', 'content']);
    const body = getChild(content, 'text');
    if (typeof body !== 'string' || body === '') return { unreadable: UNREADABLE.body };
    const text = getChild(content, 'encoding') === 'base64' ? tryDecode(Buffer.from(body, 'base64')) : body;
    return text === undefined ? { unreadable: UNREADABLE.encoding } : { payload: text.replace(/^\ufeff/, '') };
  },
};

const RESULT_ATTRIBUTE = 'gen_ai.tool.call.result';

const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

/** Turns OTLP's `AnyValue`, such as `{ "intValue": "5" }`, into the JSON that it stands for. */
function decodeAnyValue(any: Json | undefined): Json {
  const list = getChild(any, 'arrayValue');
  if (list) return asList(getChild(list, 'values')).map(decodeAnyValue);
  const map = getChild(any, 'kvlistValue');
  if (map) return decodeKeyValues(getChild(map, 'values'));
  // Protobuf's JSON may write any number as text, and always does so for 64-bit integers.
  const number = getChild(any, 'intValue') ?? getChild(any, 'doubleValue');
  const parsed = typeof number === 'string' ? tryParseJson(number) : number;
  if (isNumeric(parsed)) return parsed;
  return number ?? getChild(any, 'stringValue') ?? getChild(any, 'boolValue') ?? getChild(any, 'bytesValue') ?? null;
}

function decodeKeyValues(pairs: Json | undefined): JsonObject {
  const object: JsonObject = {};
  for (const pair of asList(pairs)) {
    const key = getChild(pair, 'key') ?? '';
    if (typeof key === 'string') setOwn(object, key, decodeAnyValue(getChild(pair, 'value')));
  }
  return object;
}

/** The service that made a span, as in `sizer@v1`. */
function nameService(resource: JsonObject): string | null {
  const toText = (part: Json | undefined): string => (typeof part === 'string' || isNumeric(part) ? String(part) : '');
  const name = toText(resource['service.name']);
  const version = toText(resource['service.version']);
  if (!name) return null;
  return version ? `${name}@${version}` : name;
}

/**
 * Rewrites a `[resource, span]` record so that paths can name its attributes, which OTLP keeps in lists. Returns
 * whether to keep the record: the span must have run one of `tools`, or any tool if none is named.
 */
export function rewriteSpanRecord(record: TraceRecord, tools: string[] = []): boolean {
  // The paths of `redact` would match nothing in the original text, so it must not be kept.
  record.text = '';
  if (record.value === undefined) return true;
  const [source, span] = asList(record.value);
  const attributes = decodeKeyValues(getChild(span, 'attributes'));
  const tool = attributes['gen_ai.tool.name'] ?? attributes['tool.name'] ?? undefined;
  const kinds = [attributes['gen_ai.operation.name'], attributes['openinference.span.kind']].filter(Boolean);
  const ranTool = kinds.length > 0 ? kinds.includes('execute_tool') || kinds.includes('TOOL') : tool !== undefined;
  if (!ranTool && attributes[RESULT_ATTRIBUTE] === undefined) return false;
  if (tools.length > 0 && tool !== undefined && !tools.includes(tool as string)) return false;

  const resource = decodeKeyValues(getChild(source, 'attributes'));
  const member = (key: string): Json => getChild(span, key) ?? null;
  record.value = {
    time: member('startTimeUnixNano') ?? member('endTimeUnixNano'),
    caller: nameService(resource),
    traceId: member('traceId'),
    spanId: member('spanId'),
    name: member('name'),
    status: member('status'),
    attributes,
    resource,
  };
  record.text = stringify(record.value);
  if (tools.length > 0 && tool === undefined) Object.assign(record, { value: undefined, unreadable: UNREADABLE.tool });
  return true;
}

/** OpenTelemetry spans in OTLP's JSON encoding. A span that ran a tool carries the tool's result in an attribute. */
const otlp: RecordingFormat = {
  sketchKeys: new Set(['attributes']),
  dataKeys: new Set(['attributes', 'events', 'links']),
  originKeys: ['resource'],
  joinWithOrigin: (span, resource) =>
    Buffer.concat(['[', resource ?? 'null', ',', span, ']'].map((part) => Buffer.from(part))),
  readTurn: (_, listKey) => (listKey === 'spans' ? { kind: 'result' } : undefined),

  readPayload(record) {
    const attribute = (key: string): Json | undefined => getValue(record, ['attributes', key]) ?? undefined;
    const code = getValue(record, ['status', 'code']);
    const failed = code === 2 || code === 'STATUS_CODE_ERROR' || attribute('error.type') !== undefined;
    if (failed) return { unreadable: UNREADABLE.failed };
    const payload = attribute(RESULT_ATTRIBUTE) ?? attribute('output.value');
    return payload === undefined ? { unreadable: UNREADABLE.empty } : { payload };
  },
};

export const RECORDING_FORMATS: Record<TraceFormat, RecordingFormat> = { openai, anthropic, mcp, har, otlp };

/** The formats in which `verify` looks for calls, in the order in which it tries them. */
export const TOOL_RECORDING_FORMATS: readonly ToolRecordingFormat[] = [anthropic, openai, mcp];
