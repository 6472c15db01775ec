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
import { type Json, type JsonObject, MAX_DEPTH, put } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { nameOf, parseJsonFile, readText } from './read.js';
import { repeatedKeys } from './repeated-keys.js';
import { yamlCure } from './slips.js';

/** Aliases can multiply a small file into an enormous value. */
const MAX_VALUES = 5_000_000;
/** A long text counts as one value for each so many characters. */
const CHARACTERS_PER_VALUE = 32;

export interface Position {
  line: number;
  column: number;
}

export interface YamlFile {
  value: Json;
  /** An object's keys in the order written. JavaScript would move `2` ahead of `1.10`. */
  keysOf(object: object): string[];
  /** Where a value, or its key, stands. For one that is absent, where the nearest thing around it does. */
  positionOf(location: Location, part?: 'key' | 'value'): Position;
  /** Whether nothing at all was typed after this key. */
  isBlank(location: Location): boolean;
}

function numberOf(source: string, value: number): Json {
  const text = source.replace(/^\+/, '');
  if (!isDecimalText(text)) return Number.isFinite(value) ? value : source;
  return numberFromText(
    text
      .replace(/^(-?)0*(?=\d)/, '$1')
      .replace(/^(-?)\./, '$10.')
      .replace(/\.(?!\d)/, ''),
  );
}

function scalarOf(node: Scalar, asText: () => boolean): Json {
  const { value, source = '' } = node;
  if (typeof value === 'string') return value;
  if (source !== '' && asText()) return source;
  if (typeof value === 'number') return numberOf(source, value);
  return value === null || typeof value === 'boolean' ? value : source;
}

const keyText = ({ key }: Pair): string => (isScalar(key) ? (key.source ?? String(key.value)) : String(key));

/**
 * Reads YAML as JSON, keeping numbers exact and keys as typed. Where `isText` says that a place holds a name, a
 * scalar such as `1.10` or `null` stays the text that was typed.
 */
export function parseYaml(
  saved: string,
  name: string,
  isText: (location: Location) => boolean = () => false,
): YamlFile {
  // The parser does not take a lone CR for the line break that it is.
  const text = saved.replace(/\r(?!\n)/g, '\n');
  const lineCounter = new LineCounter();
  // Repeated keys are found below, as typed: to the parser, 1.1 and 1.10 are one key.
  const document = parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false });
  const positionAt = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(1, line), column: Math.max(1, col) };
  };
  const lineFor = (offset: number, message: string): string => {
    const { line, column } = positionAt(offset);
    return `${name}:${line}:${column}: ${message}`;
  };
  const refuse = (node: unknown, message: string, hint: string): FourcellError =>
    new FourcellError('invalid-file', lineFor((node as Node | null)?.range?.[0] ?? 0, message), hint);

  if (document.errors.length > 0) {
    const lines = document.errors.map(({ pos, message, code }) =>
      lineFor(pos[0], code === 'RESOURCE_EXHAUSTION' ? 'it is nested too deeply' : message),
    );
    const hint = yamlCure(text, document.errors[0]?.pos[0] ?? 0);
    throw new FourcellError('invalid-file', [...new Set(lines)].slice(0, 10).join('\n'), hint);
  }

  // The library would search the whole document anew for each alias.
  const anchors = new Map<string, Node>();
  const targets = new Map<unknown, Node>();
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) return void (node.anchor && anchors.set(node.anchor, node));
      const target = anchors.get(node.source);
      if (!target) throw refuse(node, `*${node.source} names no anchor`, 'Text that starts with * needs quotes.');
      targets.set(node, target);
    },
  });
  const resolve = (node: unknown): unknown => targets.get(node) ?? node;

  let values = 0;
  const count = (node: unknown, more: number): void => {
    values += more;
    if (values > MAX_VALUES) throw refuse(node, 'it expands to over five million values', 'Use fewer aliases.');
  };

  const pairsByNode = new Map<unknown, Map<string, Pair>>();
  const pairsOf = (node: unknown, depth: number = 0): Map<string, Pair> => {
    const known = pairsByNode.get(node);
    if (known) return known;
    const pairs = new Map<string, Pair>();
    if (!isMap(node) || depth > 100) throw refuse(node, '<< must name a map other than its own', 'Correct the merge.');
    const typed = new Set<string>();
    for (const pair of node.items) {
      const key = keyText(pair);
      if (key === '<<' && (pair.key as Scalar).type === 'PLAIN') {
        const merged = resolve(pair.value);
        for (const source of isSeq(merged) ? merged.items : [merged]) {
          const taken = pairsOf(resolve(source), depth + 1);
          count(source, taken.size);
          for (const [name, inner] of taken) if (!pairs.has(name)) pairs.set(name, inner);
        }
        continue;
      }
      if (typed.has(key)) throw refuse(pair.key, `the key ${key} is repeated`, 'Remove or rename one of the two.');
      typed.add(key);
      pairs.set(key, pair);
    }
    pairsByNode.set(node, pairs);
    return pairs;
  };

  const order = new WeakMap<object, string[]>();
  const convert = (raw: unknown, location: Location): Json => {
    if (location.length > MAX_DEPTH) throw refuse(raw, 'it is nested more than 1,000 levels deep', 'Flatten it.');
    const node = resolve(raw);
    const characters = String(location.at(-1)).length + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    count(raw, 1 + Math.floor(characters / CHARACTERS_PER_VALUE));
    if (isScalar(node)) return scalarOf(node, () => isText(location));
    if (isSeq(node)) return node.items.map((item, i) => convert(item, [...location, i]));
    if (!isMap(node)) return null;
    const pairs = pairsOf(node);
    const object: JsonObject = {};
    for (const [key, pair] of pairs) put(object, key, convert(pair.value, [...location, key]));
    order.set(object, [...pairs.keys()]);
    return object;
  };

  const find = (location: Location): { key: unknown; value: unknown } => {
    let found: { key: unknown; value: unknown } = { key: document.contents, value: document.contents };
    for (const step of location) {
      const node = resolve(found.value);
      const item = isSeq(node) ? node.items[Number(step)] : undefined;
      const next = item ? { key: item, value: item } : pairsByNode.get(node)?.get(String(step));
      if (!next) return { key: found.key, value: found.key };
      found = next;
    }
    return found;
  };

  return {
    value: convert(document.contents, []),
    keysOf: (object) => order.get(object) ?? Object.keys(object),
    positionOf(location, part = 'value') {
      const { key, value } = find(location);
      return positionAt(((part === 'value' && isScalar(value) ? value : key) as Node | null)?.range?.[0] ?? 0);
    },
    isBlank(location) {
      const { value } = find(location);
      return value === null || (isScalar(value) && value.value === null && value.source === '');
    },
  };
}

/** Reads a JSON file, or a YAML file if its name says so. `warn` hears of JSON's repeated keys; in YAML they are errors. */
export function readData(file: string, keepSpelling: boolean = false, warn?: (text: string) => void): Json {
  const [text, name] = [readText(file), nameOf(file)];
  if (/\.ya?ml$/i.test(file)) return parseYaml(text, name).value;
  const value = parseJsonFile(text, name, keepSpelling);
  if (warn) for (const warning of repeatedKeys(text, name)) warn(warning);
  return value;
}
