// Finds the tool calls and their results in parsed JSON, at any depth and in any format of `traces/formats`.
import { getChild, getValue } from '../../base/json/access.js';
import type { Key, Location } from '../../base/json/path.js';
import { stringify } from '../../base/json/text.js';
import { isObject, type Json, type JsonObject } from '../../base/json/value.js';
import {
  asText,
  type CallDetails,
  type OutputDetails,
  type Sketch,
  type StreamStage,
  type ToolRecordingFormat,
  type Turn,
} from '../../traces/formats/format.js';
import { TOOL_RECORDING_FORMATS } from '../../traces/formats/format-table.js';
import { CallPairing } from '../../traces/pairing.js';

/** Here `at` starts at the root of the document. */
export interface ToolCall extends CallDetails {
  value: Json | undefined;
  /** It is one chunk of a stream, so its arguments are not complete. */
  isPartial: boolean;
}

export interface ToolResult extends OutputDetails {
  /** The call that it answers. There are several if open calls of different tools share its id. */
  calls: ToolCall[];
}

/** What the objects around a value have said about it. */
interface OuterContext {
  location: Location;
  connection: string;
  stage: StreamStage | undefined;
}

/** The results of the user's tools and of built-in ones. Their content is not searched for calls. */
const RESULT_TYPE = /(?:tool_result|call_output|tool_search_output)$/;
/** The keys with which a recorder says which connection a message went over. */
const CONNECTION_KEY = /^(?:mcp[-_]?)?(?:session|conn(?:ection)?|client|server)(?:[-_]?(?:id|name))?$/i;
const SKETCH_KEYS = new Set(TOOL_RECORDING_FORMATS.flatMap(({ sketchKeys }) => [...sketchKeys]));

function makeSketch(object: JsonObject): Sketch {
  const sketch: Sketch = {};
  for (const [key, value] of Object.entries(object)) {
    if (value === null || !SKETCH_KEYS.has(key)) continue;
    if (isObject(value)) sketch[key] = makeSketch(value);
    else sketch[key] = Array.isArray(value) ? {} : String(value);
  }
  return sketch;
}

/** Whether it is a `{ name, arguments }` that has lost one of the two. To skip it would let it pass unchecked. */
function isDamagedCall(object: JsonObject, location: Location): boolean {
  const { name, arguments: given, ...rest } = object;
  if (given !== undefined && (name === null || typeof name === 'number')) return true;
  const isTopLevel = location.every((key) => typeof key === 'number');
  if (!isTopLevel) return false;
  const others = Object.values(rest);
  if (given === undefined) return typeof name === 'string' && others.length === 0;
  return name === undefined && !others.some((value) => isObject(value) || Array.isArray(value));
}

/** A call in no vendor's format: `{ name, arguments }`. */
function readPlainCall(object: JsonObject, location: Location): CallDetails | undefined {
  // OpenAI's own tool search has arguments and no name, and is not a call of the user's tools.
  if (object.type === 'tool_search_call') return undefined;
  const isWhole = typeof object.name === 'string' && object.arguments !== undefined;
  if (!isWhole && !isDamagedCall(object, location)) return undefined;
  const server = asText(object.server_label ?? object.server_name) || undefined;
  return { name: object.name, at: ['arguments'], form: 'encoded', server };
}

/** The key of the list that holds the value at a location, such as `tool_calls`. */
function findListKey(location: Location): Key | undefined {
  return typeof location.at(-1) === 'number' ? location.at(-2) : undefined;
}

function readCall(object: JsonObject, location: Location): ToolCall | undefined {
  const listKey = findListKey(location);
  const details =
    TOOL_RECORDING_FORMATS.map((format) => format.readCall(object, listKey)).find(Boolean) ??
    readPlainCall(object, location);
  if (!details) return undefined;
  const isPartial = location.at(-1) === 'content_block' || location.slice(-3, -1).includes('delta');
  return { ...details, at: [...location, ...details.at], value: getValue(object, details.at), isPartial };
}

function readTurn(
  sketch: Sketch,
  location: Location,
  call: ToolCall | undefined,
): { format: ToolRecordingFormat; turn: Turn } | undefined {
  // Logs often leave `jsonrpc` out of MCP's messages.
  const mayBeRpc = (call ? sketch.method : (sketch.id ?? sketch.params)) !== undefined;
  const completed = mayBeRpc ? { ...sketch, jsonrpc: '2.0' } : sketch;
  for (const format of TOOL_RECORDING_FORMATS) {
    const turn = format.readTurn(completed, findListKey(location));
    if (turn) return { format, turn };
  }
  return undefined;
}

function isSameTool(a: ToolCall, b: ToolCall): boolean {
  return a.name === b.name && a.server === b.server && a.toolset === b.toolset;
}

/** Whether a member only looks as if it held calls: a tool's definition or result, or an MCP prompt with arguments. */
function holdsOnlyData(object: JsonObject, key: string): boolean {
  const { method, role, name } = object;
  if (key === 'params') return method === 'prompts/get';
  if (key === 'result') return Array.isArray(getChild(object.result, 'prompts'));
  if (key === 'content') return role === 'tool' || role === 'function';
  if (key === 'parameters') return typeof name === 'string' && getChild(object.parameters, 'type') === 'object';
  return /^(?:structuredContent|(?:in|out)putSchema|(?:in|out)put_schema|input_examples)$/.test(key);
}

function nameConnection(object: JsonObject): string {
  const keys = Object.keys(object).filter((key) => CONNECTION_KEY.test(key) && typeof object[key] !== 'object');
  return keys
    .sort()
    .map((key) => `${object[key]}\n`)
    .join('');
}

/** Reads the documents of one input in order. A result may answer a call in an earlier document. */
export class CallFinder {
  /** JSON-RPC ids count within a connection. The ids that a model's API gives count everywhere. */
  private readonly rpcCalls = new CallPairing<ToolCall>(true, isSameTool);
  private readonly modelCalls = new CallPairing<ToolCall>(true, isSameTool);
  private found: (ToolCall | ToolResult)[] = [];

  find(document: Json): (ToolCall | ToolResult)[] {
    this.found = [];
    this.visit(document, { location: [], connection: '', stage: undefined });
    return this.found;
  }

  private visit(value: Json, outer: OuterContext): void {
    const { location } = outer;
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) this.visit(item, { ...outer, location: [...location, index] });
    }
    if (!isObject(value)) return;
    const sketch = makeSketch(value);
    const stage = TOOL_RECORDING_FORMATS.map((format) => format.readStreamStage?.(sketch)).find(Boolean) ?? outer.stage;
    if (stage === 'unfinished') return;
    const here = { location, stage, connection: outer.connection + nameConnection(value) };
    const isResult = RESULT_TYPE.test(asText(value.type) ?? '');

    const call = isResult ? undefined : readCall(value, location);
    if (call) {
      const itemKey = stage && stringify([value.id, value.call_id, call.name, call.value]);
      if (itemKey && this.modelCalls.isRepeatInStream(stage, itemKey)) return;
      this.found.push(call);
    }
    this.pair(value, sketch, here, call);
    if (call || isResult) return;
    for (const [key, child] of Object.entries(value)) {
      if (typeof child !== 'object' || holdsOnlyData(value, key)) continue;
      this.visit(child, { ...here, location: [...location, key] });
    }
  }

  /** Notes a request, or pairs an answer with its call and adds it to what was found. */
  private pair(object: JsonObject, sketch: Sketch, here: OuterContext, call: ToolCall | undefined): void {
    const { format, turn } = readTurn(sketch, here.location, call) ?? {};
    if (!format || !turn) {
      // A plain call has no format, but a result in a vendor's format may answer it.
      if (call) this.modelCalls.addRequest({ kind: 'call', id: asText(sketch.call_id ?? sketch.id) }, '', call);
      return;
    }
    const pairing = format.idsRepeat ? this.rpcCalls : this.modelCalls;
    const connection = format.idsRepeat ? here.connection : '';
    if (turn.kind === 'call') {
      if (call || turn.names === null || turn.task !== undefined) pairing.addRequest(turn, connection, call);
      return;
    }
    const answered = pairing.addAnswer(turn, connection);
    const output = answered && format.readOutput(object);
    // An `mcp_call` is its own call, and has no output until it has run.
    if (!output || (call && output.value === undefined)) return;
    this.found.push({ ...output, at: [...here.location, ...output.at], calls: call ? [call] : answered });
  }
}
