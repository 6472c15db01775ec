// Replaces values in a record's text by "[redacted]", and keeps every other byte. The search goes on inside strings
// that hold JSON or JSON Lines, plainly or in base64.

import { isUtf8 } from 'node:buffer';
import { type Node, parseTree } from 'jsonc-parser';
import { tryParseJson } from '../json/parse.js';
import { contains, type Key, type Path } from '../json/path.js';
import { REDACTED } from '../problems/secrets.js';

/** Says which values to hide. It is asked about each value on the way down from the root. */
export interface SecretSelector {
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
export function listChildren(node: Node): [Key, Node][] {
  return (node.children ?? []).map((child, index) => {
    if (child.type !== 'property') return [index, child];
    const [name, value] = child.children as [Node, Node];
    return [name.value, value];
  });
}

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
export function redactSelected(text: string, selector: SecretSelector): string | undefined {
  const edits = findEditsInJson(text, selector);
  return edits && applyEdits(text, edits);
}

function selectPaths(paths: readonly Path[]): SecretSelector {
  return {
    hides: () => paths.some((path) => path.length === 0),
    below(key) {
      const rests = paths.filter((path) => contains(path.slice(0, 1), [key])).map((path) => path.slice(1));
      return rests.length > 0 ? selectPaths(rests) : undefined;
    },
    hidesUnreadable: () => true,
  };
}

/** The text with the values at `paths` replaced. Undefined if it is not JSON. */
export function redact(text: string, paths: readonly Path[]): string | undefined {
  return redactSelected(text, selectPaths(paths));
}
