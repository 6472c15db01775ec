import { tryDecode } from '../../files/read.js';
import { childOf, getAt } from '../../json/access.js';
import { tryParseJson } from '../../json/parse.js';
import type { Json } from '../../json/value.js';
import { UNREADABLE } from '../piece.js';
import type { Carried } from './recording.js';

const TEXT_PARTS = new Set<unknown>(['text', 'input_text', 'output_text']);
const MEDIA_PARTS =
  /^(?:input_)?(?:image|image_url|audio|file|document|resource|resource_link|search_result|tool_reference|browser_state)$/;

const textIn = (part: Json): Json | undefined =>
  TEXT_PARTS.has(childOf(part, 'type')) ? childOf(part, 'text') : undefined;

/** The text of an MCP resource or of an Anthropic document that is embedded in a result. */
function attachedIn(part: Json): Json | undefined {
  if (getAt(part, ['source', 'type']) === 'text' && childOf(part, 'type') === 'document')
    return getAt(part, ['source', 'data']);
  const resource = childOf(part, 'type') === 'resource' ? childOf(part, 'resource') : undefined;
  const blob = childOf(resource, 'blob');
  const type = childOf(resource, 'mimeType');
  const isText = typeof blob === 'string' && typeof type === 'string' && /^text\/|json/.test(type);
  return childOf(resource, 'text') ?? (isText ? tryDecode(Buffer.from(blob, 'base64')) : undefined);
}

function joined(parts: (Json | undefined)[]): string | undefined {
  const texts = parts.filter((part) => typeof part === 'string');
  return texts.length > 0 ? texts.join('') : undefined;
}

/** Content is text, a list of parts, or data that a recorder has parsed already. */
export function fromContent(content: Json | undefined): Carried {
  if (content === undefined || content === null) return { unreadable: UNREADABLE.empty };
  if (!Array.isArray(content)) return { payload: content };
  const texts = [textIn, attachedIn].flatMap((read) => joined(content.map(read)) ?? []);
  // Text that only introduces an attachment gives way to it.
  const payload = (texts.length > 1 ? texts.find((one) => tryParseJson(one) !== undefined) : undefined) ?? texts[0];
  if (payload !== undefined) return { payload };
  const isMedia = (type: Json | undefined): boolean => typeof type === 'string' && MEDIA_PARTS.test(type);
  return content.every((part) => isMedia(childOf(part, 'type')))
    ? { unreadable: UNREADABLE.empty }
    : { payload: content };
}
