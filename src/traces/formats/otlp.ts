import { childOf, getAt } from '../../json/access.js';
import { tryParseJson } from '../../json/parse.js';
import { stringify } from '../../json/stringify.js';
import { isNumeric, type Json, type JsonObject, put } from '../../json/value.js';
import { type TraceRecord, UNREADABLE } from '../piece.js';
import type { Recording } from './recording.js';

const [OPEN, NONE, COMMA, CLOSE] = ['[', 'null', ',', ']'].map((text) => Buffer.from(text)) as [
  Buffer,
  Buffer,
  Buffer,
  Buffer,
];
const RESULT = 'gen_ai.tool.call.result';

const itemsOf = (list: Json | undefined): Json[] => (Array.isArray(list) ? list : []);

/** An `AnyValue` as the JSON that it stands for. */
function plainValue(any: Json | undefined): Json {
  const [list, map] = [childOf(any, 'arrayValue'), childOf(any, 'kvlistValue')];
  if (list) return itemsOf(childOf(list, 'values')).map(plainValue);
  if (map) return plainObject(childOf(map, 'values'));
  // Protobuf's JSON may write any number as text, and 64-bit integers always.
  const number = childOf(any, 'intValue') ?? childOf(any, 'doubleValue');
  const parsed = typeof number === 'string' ? tryParseJson(number) : number;
  if (isNumeric(parsed)) return parsed;
  return number ?? childOf(any, 'stringValue') ?? childOf(any, 'boolValue') ?? childOf(any, 'bytesValue') ?? null;
}

function plainObject(pairs: Json | undefined): JsonObject {
  const object: JsonObject = {};
  for (const pair of itemsOf(pairs)) {
    const key = childOf(pair, 'key') ?? '';
    if (typeof key === 'string') put(object, key, plainValue(childOf(pair, 'value')));
  }
  return object;
}

function callerOf(resource: JsonObject): string | null {
  const [name, version] = [resource['service.name'], resource['service.version']].map((part) =>
    typeof part === 'string' || isNumeric(part) ? String(part) : '',
  );
  return name ? [name, version].filter(Boolean).join('@') : null;
}

/**
 * Turns a resource and its span into a record that paths can name the parts of, since OTLP keeps attributes in lists.
 * It answers whether the span is a record at all: the run of one of `tools`, or of any tool.
 */
export function readSpan(record: TraceRecord, tools: string[] = []): boolean {
  const [source, span] = itemsOf(record.value);
  // No path of `redact` would find anything in the text as it was written.
  record.text = '';
  if (record.value === undefined) return true;
  const attributes = plainObject(childOf(span, 'attributes'));
  const tool = attributes['gen_ai.tool.name'] ?? attributes['tool.name'] ?? undefined;
  const kinds = [attributes['gen_ai.operation.name'], attributes['openinference.span.kind']].filter(Boolean);
  const ranTool = kinds.length > 0 ? kinds.includes('execute_tool') || kinds.includes('TOOL') : tool !== undefined;
  if (!ranTool && attributes[RESULT] === undefined) return false;
  if (tools.length > 0 && tool !== undefined && !tools.includes(tool as string)) return false;
  const resource = plainObject(childOf(source, 'attributes'));
  const member = (key: string): Json => childOf(span, key) ?? null;
  record.value = {
    ...{ time: member('startTimeUnixNano') ?? member('endTimeUnixNano'), caller: callerOf(resource) },
    ...{ traceId: member('traceId'), spanId: member('spanId'), name: member('name'), status: member('status') },
    ...{ attributes, resource },
  };
  record.text = stringify(record.value);
  if (tools.length > 0 && tool === undefined) Object.assign(record, { value: undefined, unreadable: UNREADABLE.tool });
  return true;
}

export const otlp: Recording = {
  keys: new Set(['attributes']),
  data: new Set(['attributes', 'events', 'links']),
  origins: ['resource'],
  withOrigin: (span, resource = NONE) => [OPEN, resource, COMMA, ...span, CLOSE],
  turnOf: (_, list) => (list === 'spans' ? { is: 'result' } : undefined),
  carriedBy(record) {
    const attribute = (key: string): Json | undefined => getAt(record, ['attributes', key]) ?? undefined;
    const code = getAt(record, ['status', 'code']);
    const failed = code === 2 || code === 'STATUS_CODE_ERROR' || attribute('error.type') !== undefined;
    if (failed) return { unreadable: UNREADABLE.failed };
    const payload = attribute(RESULT) ?? attribute('output.value');
    return payload === undefined ? { unreadable: UNREADABLE.empty } : { payload };
  },
};
