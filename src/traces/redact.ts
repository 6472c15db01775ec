// Keeps the private parts of a record out of what Fourcell writes: the paths under redact, credential headers, and the
// values that a finding is not about.

import { isUtf8 } from 'node:buffer';
import { getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { walkValues } from '../base/json/access.js';
import { contains, type Key, type Path } from '../base/json/path.js';
import { tryParseJson } from '../base/json/text.js';
import { isNumeric, isObject, type Json, setOwn } from '../base/json/value.js';
import { isCredentialName, REDACTED } from '../base/problems/secrets.js';

/** Says which values to hide. It is asked about each value on the way down from the root. */
interface SecretSelector {
  hides(node: Node): boolean;
  /** The selector for a member or an item. Undefined if nothing in there is hidden. */
  below(key: Key): SecretSelector | undefined;
  /** Whether a string must be hidden whole if it starts as JSON but cannot be read, as when a logger cut it short. */
  hidesUnreadable(text: string): boolean;
}

interface Edit {
  start: number;
  end: number;
  text: string;
}

const QUOTED_REDACTED = JSON.stringify(REDACTED);
const STARTS_LIKE_JSON = /^\s*[[{]/m;
const MAY_BE_JSON = /^\s*[[{"\d-]/m;
const BASE64 = /^[\w+/\s-]+={0,2}\s*$/;

function applyEdits(text: string, edits: readonly Edit[]): string {
  const parts = edits.map((edit, i) => text.slice(edits[i - 1]?.end ?? 0, edit.start) + edit.text);
  return parts.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

function replaceNode({ offset, length }: Node, text: string): Edit[] {
  return [{ start: offset, end: offset + length, text }];
}

/** Turns edits of a string's value into edits of the string as it is written in `text`, with its escapes. */
function mapThroughEscapes(text: string, string: Node, edits: readonly Edit[]): Edit[] {
  let inText = string.offset + 1;
  let inValue = 0;
  const advanceTo = (offset: number): number => {
    for (; inValue < offset; inValue++) {
      if (text[inText] !== '\\') inText += 1;
      else inText += text[inText + 1] === 'u' ? 6 : 2;
    }
    return inText;
  };
  return edits.map((edit) => ({
    start: advanceTo(edit.start),
    end: advanceTo(edit.end),
    text: JSON.stringify(edit.text).slice(1, -1),
  }));
}

/** The edits for JSON Lines, whose lines are the items of a list. Undefined if a line is not JSON. */
function findEditsInLines(text: string, selector: SecretSelector): Edit[] | undefined {
  const edits: Edit[] = [];
  for (const [item, { 0: line, index }] of [...text.matchAll(/\S[^\n]*/g)].entries()) {
    const inLine = findEditsInJson(line, selector.below(item));
    if (!inLine) return undefined;
    for (const edit of inLine) edits.push({ ...edit, start: edit.start + index, end: edit.end + index });
  }
  return edits;
}

/** Undefined if the text looks like JSON and cannot be read. One line may be meant as JSON or as JSON Lines. */
function findEditsInEmbedded(text: string, selector: SecretSelector): Edit[] | undefined {
  if (!MAY_BE_JSON.test(text)) return [];
  const asJson = findEditsInJson(text, selector);
  if (asJson?.length) return asJson;
  return findEditsInLines(text, selector) ?? asJson ?? (STARTS_LIKE_JSON.test(text) ? undefined : []);
}

/** The text that a base64 string of either alphabet holds. Empty if it holds none, as with an id or a word. */
function decodeBase64(value: string): string {
  if (!BASE64.test(value)) return '';
  const bytes = Buffer.from(value, 'base64');
  const text = bytes.toString();
  // JSON that was cut short may end in half a character.
  return isUtf8(bytes) || /^\[?\{"/.test(text) ? text : '';
}

function findEditsInString(text: string, string: Node, selector: SecretSelector): Edit[] {
  const value: string = string.value;
  const decoded = decodeBase64(value);
  const isBase64 = MAY_BE_JSON.test(decoded);
  const embedded = isBase64 ? decoded : value;
  const edits = findEditsInEmbedded(embedded, selector);
  if (!edits) return selector.hidesUnreadable(embedded) ? replaceNode(string, QUOTED_REDACTED) : [];
  if (!isBase64 || edits.length === 0) return mapThroughEscapes(text, string, edits);
  const encoding = /[-_]/.test(value) ? 'base64url' : 'base64';
  return replaceNode(string, `"${Buffer.from(applyEdits(embedded, edits)).toString(encoding)}"`);
}

/** The members of an object or the items of a list, each with its key. */
function listChildren(node: Node): [Key, Node][] {
  return (node.children ?? []).map((child, index) => {
    if (child.type !== 'property') return [index, child];
    const [name, value] = child.children as [Node, Node];
    return [name.value, value];
  });
}

/**
 * Finds the edits that replace values in a record's text by "[redacted]", and keep every other byte. The search goes on
 * inside strings that hold JSON or JSON Lines, plainly or in base64.
 */
function findEdits(text: string, node: Node, selector: SecretSelector | undefined): Edit[] {
  if (!selector) return [];
  if (selector.hides(node)) return replaceNode(node, QUOTED_REDACTED);
  if (node.type === 'string') return findEditsInString(text, node, selector);
  return listChildren(node).flatMap(([key, child]) => findEdits(text, child, selector.below(key)));
}

/** Undefined if the text is not JSON. */
function findEditsInJson(text: string, selector: SecretSelector | undefined): Edit[] | undefined {
  const json = text.replace(/^\ufeff/, ' ');
  // `parseTree` forgives mistakes, so the strict parser goes first.
  return tryParseJson(json) === undefined ? undefined : findEdits(json, parseTree(json) as Node, selector);
}

/** The text with the selected values replaced. Undefined if it is not JSON. */
function redactSelected(text: string, selector: SecretSelector): string | undefined {
  const edits = findEditsInJson(text, selector);
  return edits && applyEdits(text, edits);
}

/** The rest of each path that starts with `key`, or with a wildcard that matches it. */
function listPathsBelow(paths: readonly Path[], key: Key): Path[] {
  return paths.filter((path) => contains(path.slice(0, 1), [key])).map((path) => path.slice(1));
}

function selectPaths(paths: readonly Path[]): SecretSelector {
  return {
    hides: () => paths.some((path) => path.length === 0),
    below(key) {
      const rests = listPathsBelow(paths, key);
      return rests.length > 0 ? selectPaths(rests) : undefined;
    },
    hidesUnreadable: () => true,
  };
}

/** The text with the values at `paths` replaced. Undefined if it is not JSON. */
export function redact(text: string, paths: readonly Path[]): string | undefined {
  return redactSelected(text, selectPaths(paths));
}

/** Most records have none of these words, and need no closer look. */
const MAY_HAVE_HEADER = /authori[sz]ation|cookie|header|\bx[-_]|_x_|api-key/i;
/** The key of a collection of headers: `headers`, `rawHeaders`, `request_headers`, `headers_in`. */
const HEADERS_KEY = /headers?(_in|_out)?$/i;
/** Names that are a header's wherever they stand: `X-Api-Key`, `http_cookie`, `http.request.header.authorization`. */
const HEADER_NAME = /^(x[-_]|http_|set-|proxy-|api-key$)|headers?\.|^authorization_token$/i;
/** A header in a text, as in `Authorization: Bearer abc`, `"cookie":"sid=1"` or `X-Api-Key: abc`. */
const HEADER_IN_TEXT = /\b(authorization|cookie|x-[\w-]*(key|token|secret|auth))[\\"']*(:|,\s*[\\"']*value)/i;

function isCredentialHeader(name: string, value: Node, isAmongHeaders: boolean): boolean {
  if (!isCredentialName(name)) return false;
  if (isAmongHeaders || HEADER_NAME.test(name) || /^(Authorization|Cookie)$/.test(name)) return true;
  // A payload may have an `authorization` or a `cookie` of its own, which then has no scheme and no `name=`.
  return /^(authorization|cookie)$/.test(name) && value.type === 'string' && /^\w+ \S|=/.test(value.value);
}

/** The name that a value stands under, if it is `{ name, value }`, `{ key, value }` or follows its name in a list. */
function findPairedName(node: Node, key: Key): string | undefined {
  if (typeof key === 'number') {
    const before = key % 2 === 1 ? node.parent?.children?.[key - 1] : undefined;
    return before?.type === 'string' && /^[\w-]+$/.test(before.value) ? before.value : undefined;
  }
  const pair = key === 'value' ? node.parent?.parent : undefined;
  const name = pair && listChildren(pair).find(([other]) => other === 'name' || other === 'key');
  return name?.[1].type === 'string' ? name[1].value : undefined;
}

interface PlaceInRecord {
  key: Key;
  /** The nearest collection around it that is named for headers or for cookies. */
  among?: 'headers' | 'cookies' | undefined;
}

function selectHeaders({ key, among }: PlaceInRecord, onHidden: (node: Node) => void): SecretSelector {
  const inner = key === 'cookies' ? 'cookies' : HEADERS_KEY.test(String(key)) ? 'headers' : among;
  const isCredential = (node: Node): boolean => {
    if (node.type === 'null' || node.type === 'boolean') return false;
    if (among === 'cookies' && key === 'value') return true;
    const name = findPairedName(node, key) ?? key;
    if (typeof name === 'string' && isCredentialHeader(name, node, among === 'headers')) return true;
    return inner === 'headers' && isHeaderBlock(node);
  };
  return {
    hides(node) {
      const isHidden = isCredential(node);
      if (isHidden) onHidden(node);
      return isHidden;
    },
    below: (child) => selectHeaders({ key: child, among: inner }, onHidden),
    hidesUnreadable: (text) => HEADER_IN_TEXT.test(text),
  };
}

/** Headers as they go over the wire, in one text. JSON in a string is searched instead. */
function isHeaderBlock({ type, value }: Node): boolean {
  return type === 'string' && !/^\s*[[{]/.test(value) && HEADER_IN_TEXT.test(value);
}

export interface WithoutHeaders {
  /** Undefined if the record seems to have a credential header but is not JSON, so that it cannot be taken out. */
  text: string | undefined;
  /** The texts that were taken out. */
  hidden: string[];
}

/** A record's text with "[redacted]" for the value of `Authorization`, `Cookie`, `X-Api-Key` and their like. */
export function redactCredentialHeaders(record: string): WithoutHeaders {
  const hidden: string[] = [];
  if (!MAY_HAVE_HEADER.test(record)) return { text: record, hidden };
  const remember = (node: Node): void => {
    for (const [, value] of walkValues(getNodeValue(node))) if (typeof value === 'string') hidden.push(value);
  };
  const text = redactSelected(record, selectHeaders({ key: 0 }, remember));
  return { text: text ?? (HEADER_IN_TEXT.test(record) ? undefined : record), hidden };
}

/** A shorter value would be found in a message by chance, and says little about anyone. */
const MIN_PRIVATE_LENGTH = 5;

function keepPaths(value: Json, paths: readonly Path[]): Json | undefined {
  if (paths.some((path) => path.length === 0)) return value;
  const keepChild = (child: Json, key: Key): Json | undefined => {
    const rests = listPathsBelow(paths, key);
    return rests.length > 0 ? keepPaths(child, rests) : undefined;
  };
  if (Array.isArray(value)) {
    const items = value.map(keepChild);
    return items.slice(0, items.findLastIndex((item) => item !== undefined) + 1).map((item) => item ?? null);
  }
  if (!isObject(value)) return value === null ? null : undefined;
  const kept = {};
  for (const [key, child] of Object.entries(value)) {
    const part = keepChild(child, key);
    if (part !== undefined) setOwn(kept, key, part);
  }
  return kept;
}

/**
 * A payload or a reading with only the values at `paths`, and the containers on the way to them. Reports quote no more,
 * since a recorded payload may hold anything private. An item that is left out before one that is kept becomes null.
 * Open embedded JSON first: a string that a path only enters is left out.
 */
export function keepOnlyPaths(value: Json, paths: readonly Path[]): Json {
  return keepPaths(value, paths) ?? null;
}

/**
 * A message less the payload's values in any object that it quotes, as when a build throws an error with the whole
 * payload in it. A value that the message names outside such an object is what the message is about, and stays.
 */
export function dropQuotedValues(message: string, payload: Json): string {
  // From the first object to the end of the last, or to where the quote was cut short.
  return message.replace(/\{\s*\\*["']?[\w$@.-]+\\*["']?\s*[:=].*[}…]/s, (quoted) => {
    const values = [...walkValues(payload)]
      .flatMap(([, value]) => (typeof value === 'string' || isNumeric(value) ? [String(value)] : []))
      .filter((value) => value.length >= MIN_PRIVATE_LENGTH)
      .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
      .sort((a, b) => b.length - a.length);
    const withoutCutValue = quoted.replace(/[^"':[{]{1,200}…/g, '…');
    return values.reduce((text, value) => text.replaceAll(value, '…'), withoutCutValue);
  });
}
