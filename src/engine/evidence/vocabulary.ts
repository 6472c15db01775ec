// Tells a project's own words from data, so that a printed waiver keeps the words and writes `*` for the data.

import { walkValues } from '../../base/json/access.js';
import { getOwn, isObject, type Json } from '../../base/json/value.js';
import { shorten } from '../../base/problems/words.js';
import type { Consumer } from '../../project/project.js';
import type { Runners } from '../../runners/runners.js';
import { listRecordKeys, type RoutedCell } from '../judge/cells.js';

/** For each build or adapter, the names and texts in its source. */
export type CodeWords = readonly ReadonlySet<string>[];

/** A text this long is not in a message by chance. */
const MIN_DISTINCT_LENGTH = 4;
const MAX_PATTERN_LENGTH = 160;

const QUOTED = /(?<![\p{L}\p{N}])(["'`])((?:\\.|(?!\1)[^\\])*?)(\1|…)/gsu;
const TOKEN = /[\p{L}\p{N}_.+-]+/gu;
const WORD = /[\p{L}_][\p{L}\p{N}_]*/gu;

const splitIntoParts = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export function loadCodeWords(runners: Runners, { consumer, route }: RoutedCell): Promise<CodeWords> {
  const names = [...consumer.builds.map(({ id }) => id), ...route.map((name) => `adapter ${name}`)];
  return Promise.all(names.map(async (name) => (await runners.literals(name)).words));
}

const declaredNamesCache = new WeakMap<Consumer, Set<string>>();

/** The versions' names, and the keys in the schemas, the scenarios and the scenarios' readings. */
function findDeclaredNames({ project, consumer, dependence }: RoutedCell): Set<string> {
  let names = declaredNamesCache.get(consumer);
  if (names) return names;
  names = new Set([
    ...project.versions.map(({ name }) => name),
    ...listRecordKeys(project.scenarios.flatMap(({ payloads }) => Object.values(payloads))),
    ...consumer.builds.flatMap(({ id }) => getOwn(dependence, id)?.readingKeys ?? []),
  ]);
  const schemas = project.versions.flatMap(({ schema }) => (schema ? [schema.root, ...schema.defs] : []));
  for (const [location] of walkValues(schemas as Json)) {
    if (location.at(-2) === 'properties') names.add(String(location.at(-1)));
  }
  declaredNamesCache.set(consumer, names);
  return names;
}

/** The words and the data of one check. */
export class Vocabulary {
  private readonly isRecorded: boolean;
  private readonly isRedacted: boolean;
  private texts: Set<string> | undefined;
  private parts: Set<string> | undefined;

  /** `inputs` are the check's payloads and context. If they are recorded, no value of theirs may stay in a pattern. */
  constructor(
    private readonly cell: RoutedCell,
    private readonly codeWords: CodeWords,
    private readonly inputs: Json[],
    origin: 'made' | 'recorded' | 'redacted',
  ) {
    this.isRecorded = origin !== 'made';
    this.isRedacted = origin === 'redacted';
  }

  /** Whether a reading's key is a fixed one, such as `total`, and not a key of a map that came from the payload. */
  isFixedKey(key: string): boolean {
    if (findDeclaredNames(this.cell).has(key)) return true;
    // A generated key, such as `k`, is often a name in the code by chance.
    return this.isInCode(key) && (this.isRecorded || !this.inputTexts().has(key));
  }

  /** Whether a reading's key surely is data: it is not a fixed key, and it holds a number or a word of the payload. */
  isDataKey(key: string): boolean {
    if (this.isFixedKey(key)) return false;
    if (this.isRedacted) return true;
    const data = (): string[] => [...this.inputTexts()].filter((text) => !findDeclaredNames(this.cell).has(text));
    this.parts ??= new Set(data().flatMap(splitIntoParts));
    return (
      this.inputTexts().has(key) || splitIntoParts(key).some((part) => /^\d+$/.test(part) || this.parts?.has(part))
    );
  }

  /** Replaces the parts of a message that vary: `no rate for "CHF" on line 12` becomes `no rate for "*" on line *`. */
  toPattern(message: string): string {
    const mayBeRecorded = this.isRedacted || (this.isRecorded && this.inputTexts().has(message));
    if (message === '' || (this.isInCode(message) && !mayBeRecorded)) return message;
    // An HTTP status is the cause itself.
    const [status = ''] = /^status \d{3}\b/.exec(message) ?? [];
    if (this.isRedacted) return status + this.keepCodeText(message.slice(status.length));
    const pattern = this.hideInputs(message.slice(status.length))
      .replace(QUOTED, (quoted, open, inside: string, close) =>
        inside.match(WORD)?.every((word) => this.isKnown(word)) ? quoted : `${open}*${close === open ? close : ''}`,
      )
      .replace(TOKEN, (token) => (/\d/.test(token) && !(/^\p{L}/u.test(token) && this.isKnown(token)) ? '*' : token))
      .replace(/\p{C}+/gu, '*')
      .replace(/\*(?:[^\p{L}*]*\*)+/gu, '*');
    if (pattern.length <= MAX_PATTERN_LENGTH) return status + pattern;
    // Keep the end too, since a traceback has its cause there.
    const half = MAX_PATTERN_LENGTH / 2;
    return `${status}${shorten(pattern, half).slice(0, -1)}*${pattern.slice(-half)}`;
  }

  /** Code may have converted a secret in any way. So keep only the start, and only if it is a phrase in the source. */
  private keepCodeText(message: string): string {
    for (let length = Math.min(message.length, MAX_PATTERN_LENGTH); length > 0; length--) {
      const start = message.slice(0, length);
      if (!start.includes(' ') || !this.isInCode(start)) continue;
      return this.hideInputs(start) + (start === message ? '' : '*');
    }
    return '*';
  }

  private isInCode(text: string): boolean {
    return this.codeWords.some((words) => words.has(text));
  }

  private isKnown(word: string): boolean {
    return findDeclaredNames(this.cell).has(word) || this.isInCode(word);
  }

  /** Every string and key in the inputs. A recorded key that the project knows is no data, and is left out. */
  private inputTexts(): Set<string> {
    if (this.texts) return this.texts;
    this.texts = new Set();
    for (const [, value] of walkValues(this.inputs)) {
      if (typeof value === 'string') this.texts.add(value);
      else if (isObject(value))
        for (const key in value) if (!(this.isRecorded && this.isKnown(key))) this.texts.add(key);
    }
    return this.texts;
  }

  /** The texts of the inputs that a message may repeat. */
  private listEchoCandidates(): string[] {
    const texts = [...this.inputTexts()].filter((text) => text.trim() !== '');
    // `fuzz` puts the code's own texts into payloads, and those must not be blanked out of the code's messages.
    if (!this.isRecorded) return texts.filter((text) => !this.isKnown(text));
    // A message may repeat part of a value, such as the domain of an address.
    const parts = texts.flatMap((text) => text.match(WORD) ?? []);
    return [
      ...texts.filter((text) => !findDeclaredNames(this.cell).has(text)),
      ...parts.filter((part) => part.length >= MIN_DISTINCT_LENGTH && !this.isKnown(part)),
    ];
  }

  private hideInputs(message: string): string {
    const lowerCase = foldCase(message);
    const echoes = this.listEchoCandidates().filter((text) => lowerCase.includes(foldCase(text)));
    let hidden = message;
    for (const echo of echoes.sort((a, b) => b.length - a.length)) {
      hidden = hideText(hidden, echo, this.isRecorded && echo.length >= MIN_DISTINCT_LENGTH);
    }
    return hidden;
  }
}

/** Lower case, with every character still at its index. `İ` is the one letter whose lower case is longer. */
function foldCase(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase();
}

/** Writes `*` for a text wherever a message has it, in any case. Unless `insideWords`, it must stand by itself. */
function hideText(message: string, text: string, insideWords: boolean): string {
  const haystack = foldCase(message);
  const needle = foldCase(text);
  let result = '';
  let copied = 0;
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, Math.max(at + 1, copied))) {
    const neighbours = message.charAt(at - 1) + message.charAt(at + needle.length);
    if (!insideWords && /[\p{L}\p{N}]/u.test(neighbours)) continue;
    result += `${message.slice(copied, at)}*`;
    copied = at + needle.length;
  }
  return result + message.slice(copied);
}
