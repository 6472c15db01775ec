// Reads the payload out of a tool result's content, which OpenAI, Anthropic and MCP all write in much the same way.
import { tryDecode } from '../../files/read.js';
import { getChild, getValue } from '../../json/access.js';
import { tryParseJson } from '../../json/parse.js';
import type { Json } from '../../json/value.js';
import { UNREADABLE } from '../piece.js';
import { asText, type OutputDetails, type PayloadOrReason } from './recording.js';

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
