// What a recording format must say about its objects, and the helpers that the formats share. `replay` and `verify`
// both find calls and results through this interface.

import { tryDecode } from '../../base/files/read.js';
import { getChild, getValue } from '../../base/json/access.js';
import type { Key, Location } from '../../base/json/path.js';
import { tryParseJson } from '../../base/json/text.js';
import type { Json, JsonObject } from '../../base/json/value.js';
import { UNREADABLE } from '../piece.js';

/**
 * The few members of an object that say what it is. `replay` builds one while it scans, without parsing the object.
 * Scalars are text, a null is left out, and a list is an empty sketch.
 */
export interface Sketch {
  [key: string]: string | Sketch | undefined;
}

/** One message of a conversation between a caller and a tool. */
export interface Turn {
  /**
   * - `call`: a request.
   * - `result`: a tool's result.
   * - `reply`: an answer that counts as a tool's result only if it answers a tool call.
   * - `error`: an error that counts as a tool's result unless it answers another kind of request.
   * - `interim`: an answer that is not the result yet.
   * - `task-end`: a message that holds the result of a finished MCP task.
   */
  kind: 'call' | 'result' | 'reply' | 'error' | 'interim' | 'task-end';
  /** The id that a call and its answer share. */
  id?: string | undefined;
  /** The names of the tool, or the URL. Null for a request that calls no tool. */
  names?: string[] | null | undefined;
  /** The MCP task that an interim answer starts, that a call collects, or that has ended. */
  task?: string | undefined;
  /** Identifies this turn among the events of a stream, which may show it several times. */
  itemId?: string | undefined;
}

/** How an event of a stream shows the turns in it: unfinished, finished, or again in a summary of the whole answer. */
export type StreamStage = 'unfinished' | 'finished' | 'summary';

/** The payload of a result, or the reason why it has none. */
type PayloadOrReason = { payload: Json } | { unreadable: string };

/** Where a tool call has its arguments, and which tool it is for. */
export interface CallDetails {
  /** In a namespace it is `crm.lookup`. It is not text if the recording is damaged. */
  name: Json | undefined;
  /** Where the arguments are, or should be. */
  at: Location;
  /** `encoded`: JSON that may be written as text. `text`: the free input of a custom tool. */
  form: 'data' | 'encoded' | 'text';
  /** The MCP server that a model's API sent the call to. */
  server?: string | undefined;
  toolset?: string | undefined;
}

/** The part of a result that must fit the tool's output schema. */
export interface OutputDetails {
  at: Location;
  value: Json | undefined;
  /** `encoded` must be JSON text. `text` was written for a model to read, and may be anything. */
  form: 'data' | 'encoded' | 'text';
}

export interface RecordingFormat {
  /** The keys that go into a sketch. */
  sketchKeys: ReadonlySet<Key>;
  /** The keys that hold a turn's data. Nothing under them is another call or result. */
  dataKeys: ReadonlySet<Key>;
  /** Undefined for an object that is no turn. `listKey` is the key of the list that holds the object. */
  readTurn(sketch: Sketch, listKey: Key | undefined): Turn | undefined;
  /** Undefined for an object that is no event of a stream. */
  readStreamStage?(sketch: Sketch): StreamStage | undefined;
  /** The payload that `replay` takes from a result. */
  readPayload(record: Json): PayloadOrReason;
  /** Whether ids are unique only within a connection, so that two open calls with one id cannot be told apart. */
  idsRepeat?: boolean;
  /** The keys, best first, under which a turn or an object around it says where it comes from. */
  originKeys?: readonly string[];
  /** Names the connection, given the JSON text of the origin. */
  nameConnection?(origin: Buffer | undefined): string;
  /** Joins a record's text with its origin, if the record cannot be read without that. */
  joinWithOrigin?(record: Buffer, origin: Buffer | undefined): Buffer;
}

/** A format that records the arguments of calls too, so that `verify` can check them. */
export interface ToolRecordingFormat extends RecordingFormat {
  /** Undefined for an object that is no tool call. */
  readCall(object: JsonObject, listKey: Key | undefined): CallDetails | undefined;
  /** Undefined for a result that reports an error or was cut off. */
  readOutput(result: JsonObject): OutputDetails | undefined;
}

/** The value itself if it is text. */
export const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export function getMember(sketch: Sketch[string], key: string): Sketch[string] {
  return typeof sketch === 'object' ? sketch[key] : undefined;
}

/** The names that select a tool. In a namespace or on a server, `group.name` does so too. */
export function listToolNames(name: Sketch[string], group?: Sketch[string]): string[] | undefined {
  if (!asText(name)) return undefined;
  return asText(group) ? [`${name}`, `${group}.${name}`] : [`${name}`];
}

const TEXT_PARTS = new Set<unknown>(['text', 'input_text', 'output_text']);
const MEDIA_PARTS =
  /^(?:input_)?(?:image|image_url|audio|file|document|resource|resource_link|search_result|tool_reference|browser_state)$/;

function readTextPart(part: Json): Json | undefined {
  return TEXT_PARTS.has(getChild(part, 'type')) ? getChild(part, 'text') : undefined;
}

/** The text of an Anthropic document or an MCP resource that is embedded in a result. */
function readAttachment(part: Json): Json | undefined {
  const type = getChild(part, 'type');
  if (type === 'document' && getValue(part, ['source', 'type']) === 'text') return getValue(part, ['source', 'data']);
  if (type !== 'resource') return undefined;
  const blob = asText(getValue(part, ['resource', 'blob']));
  const isText = /^text\/|json/.test(asText(getValue(part, ['resource', 'mimeType'])) ?? '');
  const decoded = blob !== undefined && isText ? tryDecode(Buffer.from(blob, 'base64')) : undefined;
  return getValue(part, ['resource', 'text']) ?? decoded;
}

function joinTexts(parts: (Json | undefined)[]): string | undefined {
  const texts = parts.filter((part) => typeof part === 'string');
  return texts.length > 0 ? texts.join('') : undefined;
}

/** Content is text, a list of parts, or data that a recorder has parsed already. */
export function readContent(content: Json | undefined): PayloadOrReason {
  if (content === undefined || content === null) return { unreadable: UNREADABLE.empty };
  if (!Array.isArray(content)) return { payload: content };
  const text = joinTexts(content.map(readTextPart));
  const attachment = joinTexts(content.map(readAttachment));
  if (text !== undefined && attachment !== undefined) {
    // Text such as "Here it is:" only introduces the attachment.
    const isIntroduction = tryParseJson(text) === undefined && tryParseJson(attachment) !== undefined;
    return { payload: isIntroduction ? attachment : text };
  }
  const payload = text ?? attachment;
  if (payload !== undefined) return { payload };
  const isAllMedia = content.every((part) => MEDIA_PARTS.test(asText(getChild(part, 'type')) ?? ''));
  return isAllMedia ? { unreadable: UNREADABLE.empty } : { payload: content };
}

/** What a result carries under `key`, as the output to check. Undefined if the call failed or was cut off. */
export function toOutput(
  carried: PayloadOrReason,
  key: string,
  form: OutputDetails['form'],
): OutputDetails | undefined {
  if ('payload' in carried) return { at: [key], value: carried.payload, form };
  return carried.unreadable === UNREADABLE.empty ? { at: [key], value: undefined, form } : undefined;
}
