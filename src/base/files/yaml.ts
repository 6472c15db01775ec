// Reads YAML as JSON, and remembers the line and column of each value for error messages.

import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  parseDocument,
  type Scalar,
  visit,
} from 'yaml';
import { isDecimalText, numberFromText } from '../json/decimal.js';
import type { Location } from '../json/path.js';
import { type Json, type JsonObject, MAX_DEPTH, setOwn } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { findRepeatedKeys } from './documents.js';
import { displayPath, parseJsonFile, readText, suggestYamlFix } from './read.js';

/** Aliases can multiply a small file into an enormous value. */
const MAX_VALUES = 5_000_000;
/** Towards `MAX_VALUES`, a long text counts as one value for every so many characters. */
const CHARACTERS_PER_VALUE = 32;

export interface Position {
  line: number;
  column: number;
}

export interface YamlFile {
  value: Json;
  /** An object's keys in the order written. JavaScript would move `2` ahead of `1.10`. */
  orderedKeys(object: object): string[];
  /** The position of a value or of its key. If the value is absent, that of its nearest parent. */
  findPosition(location: Location, part?: 'key' | 'value'): Position;
  /** Whether nothing at all was typed after this key. */
  isBlank(location: Location): boolean;
}

/** Reads a YAML number exactly. Forms that JSON lacks are rewritten first: `+1`, `007`, `.5` and `1.`. */
function readNumber(source: string, value: number): Json {
  const text = source.replace(/^\+/, '');
  if (!isDecimalText(text)) return Number.isFinite(value) ? value : source;
  const withoutLeadingZeros = text.replace(/^(-?)0*(?=\d)/, '$1');
  return numberFromText(withoutLeadingZeros.replace(/^(-?)\./, '$10.').replace(/\.(?!\d)/, ''));
}

function readScalar(node: Scalar, isText: () => boolean): Json {
  const { value, source = '' } = node;
  if (typeof value === 'string') return value;
  if (source !== '' && isText()) return source;
  if (typeof value === 'number') return readNumber(source, value);
  return value === null || typeof value === 'boolean' ? value : source;
}

const keyText = ({ key }: Pair): string => (isScalar(key) ? (key.source ?? String(key.value)) : String(key));

/**
 * Parses YAML, keeping numbers exact and keys as typed. At locations where `isText` is true, a scalar such as `1.10` or
 * `null` stays the text that was typed.
 */
export function parseYaml(
  rawText: string,
  name: string,
  isText: (location: Location) => boolean = () => false,
): YamlFile {
  // The parser does not treat a lone CR as a line break.
  const text = rawText.replace(/\r(?!\n)/g, '\n');
  const lineCounter = new LineCounter();
  // `collectPairs` checks for repeated keys instead, since the parser takes 1.1 and 1.10 for the same key.
  const document = parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false });
  const positionAt = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(1, line), column: Math.max(1, col) };
  };
  const formatError = (offset: number, message: string): string => {
    const { line, column } = positionAt(offset);
    return `${name}:${line}:${column}: ${message}`;
  };
  const errorAt = (node: unknown, message: string, hint: string): FourcellError =>
    new FourcellError('invalid-file', formatError((node as Node | null)?.range?.[0] ?? 0, message), hint);

  if (document.errors.length > 0) {
    const lines = document.errors.map(({ pos, message, code }) =>
      formatError(pos[0], code === 'RESOURCE_EXHAUSTION' ? 'it is nested too deeply' : message),
    );
    const hint = suggestYamlFix(text, document.errors[0]?.pos[0] ?? 0);
    throw new FourcellError('invalid-file', [...new Set(lines)].slice(0, 10).join('\n'), hint);
  }

  // Aliases are resolved in one pass, since the library would search the whole document for each of them.
  const anchors = new Map<string, Node>();
  const aliasTargets = new Map<unknown, Node>();
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) {
        if (node.anchor) anchors.set(node.anchor, node);
        return;
      }
      const target = anchors.get(node.source);
      if (!target) throw errorAt(node, `*${node.source} names no anchor`, 'Text that starts with * needs quotes.');
      aliasTargets.set(node, target);
    },
  });
  const resolveAlias = (node: unknown): unknown => aliasTargets.get(node) ?? node;

  let valueCount = 0;
  const countValues = (node: unknown, more: number): void => {
    valueCount += more;
    if (valueCount > MAX_VALUES) throw errorAt(node, 'it expands to over five million values', 'Use fewer aliases.');
  };

  const pairsByNode = new Map<unknown, Map<string, Pair>>();
  /** The entries of a map by key, including those that `<<` merges in. */
  const collectPairs = (node: unknown, depth: number = 0): Map<string, Pair> => {
    const known = pairsByNode.get(node);
    if (known) return known;
    const pairs = new Map<string, Pair>();
    if (!isMap(node) || depth > 100) throw errorAt(node, '<< must name a map other than its own', 'Correct the merge.');
    const writtenKeys = new Set<string>();
    for (const pair of node.items) {
      const key = keyText(pair);
      if (key === '<<' && (pair.key as Scalar).type === 'PLAIN') {
        const merged = resolveAlias(pair.value);
        for (const source of isSeq(merged) ? merged.items : [merged]) {
          const mergedPairs = collectPairs(resolveAlias(source), depth + 1);
          countValues(source, mergedPairs.size);
          for (const [name, inner] of mergedPairs) if (!pairs.has(name)) pairs.set(name, inner);
        }
        continue;
      }
      if (writtenKeys.has(key))
        throw errorAt(pair.key, `the key ${key} is repeated`, 'Remove or rename one of the two.');
      writtenKeys.add(key);
      pairs.set(key, pair);
    }
    pairsByNode.set(node, pairs);
    return pairs;
  };

  const keyOrder = new WeakMap<object, string[]>();
  const convert = (raw: unknown, location: Location): Json => {
    if (location.length > MAX_DEPTH) throw errorAt(raw, 'it is nested more than 1,000 levels deep', 'Flatten it.');
    const node = resolveAlias(raw);
    const characters = String(location.at(-1)).length + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    countValues(raw, 1 + Math.floor(characters / CHARACTERS_PER_VALUE));
    if (isScalar(node)) return readScalar(node, () => isText(location));
    if (isSeq(node)) return node.items.map((item, i) => convert(item, [...location, i]));
    if (!isMap(node)) return null;
    const pairs = collectPairs(node);
    const object: JsonObject = {};
    for (const [key, pair] of pairs) setOwn(object, key, convert(pair.value, [...location, key]));
    keyOrder.set(object, [...pairs.keys()]);
    return object;
  };

  const findNodes = (location: Location): { key: unknown; value: unknown } => {
    let found: { key: unknown; value: unknown } = { key: document.contents, value: document.contents };
    for (const step of location) {
      const node = resolveAlias(found.value);
      const item = isSeq(node) ? node.items[Number(step)] : undefined;
      const next = item ? { key: item, value: item } : pairsByNode.get(node)?.get(String(step));
      if (!next) return { key: found.key, value: found.key };
      found = next;
    }
    return found;
  };

  return {
    value: convert(document.contents, []),
    orderedKeys: (object) => keyOrder.get(object) ?? Object.keys(object),
    findPosition(location, part = 'value') {
      const { key, value } = findNodes(location);
      return positionAt(((part === 'value' && isScalar(value) ? value : key) as Node | null)?.range?.[0] ?? 0);
    },
    isBlank(location) {
      const { value } = findNodes(location);
      return value === null || (isScalar(value) && value.value === null && value.source === '');
    },
  };
}

/** Reads JSON, or YAML from a .yaml or .yml file. A repeated key goes to `warn`, but is an error in YAML. */
export function readJsonOrYaml(file: string, keepNumberText: boolean = false, warn?: (text: string) => void): Json {
  const text = readText(file);
  const name = displayPath(file);
  if (/\.ya?ml$/i.test(file)) return parseYaml(text, name).value;
  const value = parseJsonFile(text, name, keepNumberText);
  if (warn) for (const warning of findRepeatedKeys(text, name)) warn(warning);
  return value;
}
