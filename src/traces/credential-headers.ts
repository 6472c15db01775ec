// Finds the credential headers of a recorded request or response, in the shapes that loggers give them, and hides them.

import { getNodeValue, type Node } from 'jsonc-parser';
import { walkValues } from '../json/access.js';
import type { Key } from '../json/path.js';
import { isCredentialName } from '../problems/credentials.js';
import { listChildren, redactSelected, type SecretSelector } from './redact.js';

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
