// A matrix file while it is being checked. The readers of its sections walk it as `Written` values, which know their
// place in the file. Mistakes are collected with those places, so that all are reported at once.

import { resolve } from 'node:path';
import { groupBy } from '../base/collections.js';
import { displayPath } from '../base/files/read.js';
import type { Position, YamlFile } from '../base/files/yaml.js';
import { getChild, getValue } from '../base/json/access.js';
import { isWildcard, type Key, type Location, type Path, parsePath } from '../base/json/path.js';
import type { Json } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { formatCount, formatList, suggestName } from '../base/problems/words.js';
import type { Project } from './project.js';

/** A scenario that was made from the files that a glob matched. It has no lines of its own in the matrix file. */
interface GlobExample {
  name: string;
  files: string[];
}

interface Mistake {
  position: Position;
  error: FourcellError;
  example?: GlobExample | undefined;
}

const MAX_MISTAKES_SHOWN = 50;
const QUOTED_TEXTS_AND_NUMBERS = /(?<!\[)"(?:[^"\\]|\\.)*"|-?\b\d[\d.]*/g;

/** Mistakes with one cause are reported once. In examples, they may differ in the values that they quote. */
function identifyCause({ position, error: { message, hint }, example }: Mistake): string {
  const wording = example ? message.replace(example.name, '').replace(QUOTED_TEXTS_AND_NUMBERS, '') : message;
  return JSON.stringify([position, wording, hint]);
}

export class MatrixFile {
  readonly yaml: YamlFile;
  /** Undefined if it was made from flags. */
  readonly name: string | undefined;
  readonly dir: string;
  readonly files: Project['files'] = [];
  readonly warnings: string[] = [];
  readonly mistakes: Mistake[] = [];

  constructor(yaml: YamlFile, name: string | undefined, dir: string) {
    this.yaml = yaml;
    this.name = name;
    this.dir = dir;
  }

  /** The value at any place. With no keys, it is the whole file. */
  at(...location: Location): Written<Json | undefined> {
    return new Written(this, location, getValue(this.yaml.value, location));
  }

  /** Notes that a data file is part of the project. Returns its name relative to the matrix file. */
  addDataFile(file: string, role: Project['files'][number]['role']): string {
    const path = displayPath(resolve(this.dir, file), this.dir);
    if (!this.files.some((known) => known.path === path)) this.files.push({ path, role });
    return path;
  }

  /** Returns a function that tells whether no mistake has been reported since this call. */
  watchMistakes(): () => boolean {
    const countBefore = this.mistakes.length;
    return () => this.mistakes.length === countBefore;
  }

  /** Throws the mistakes found so far, if there are any. */
  throwIfMistakes(): void {
    const sorted = this.mistakes.toSorted(
      (a, b) => a.position.line - b.position.line || a.position.column - b.position.column,
    );
    const errors = [...groupBy(sorted, identifyCause).values()].map((sameCause) => this.createError(sameCause));
    const [first] = errors;
    if (!first) return;
    if (errors.length === 1) throw first;
    const heading = `${this.name ?? 'the command'} has ${formatCount(errors.length, 'mistake')}`;
    const shown = errors.length > MAX_MISTAKES_SHOWN ? `; these are the first ${MAX_MISTAKES_SHOWN}` : '';
    const lines = errors.slice(0, MAX_MISTAKES_SHOWN).map(({ message, hint }) => `${message}\n  ${hint}`);
    const code = errors.every((error) => error.code === first.code) ? first.code : 'invalid-matrix';
    throw new FourcellError(code, [heading + shown, ...lines].join('\n'), 'Correct them and run again.');
  }

  private createError([{ position, error, example }, ...others]: [Mistake, ...Mistake[]]): FourcellError {
    const place = this.name === undefined ? '' : `${this.name}:${position.line}:${position.column}: `;
    const files = example ? `${formatList(example.files)}: ` : '';
    const otherExamples = others.flatMap((other) => other.example?.name ?? []);
    const likewise = otherExamples.length > 0 ? `. Likewise ${formatList(otherExamples, 'and', 10)}` : '';
    return new FourcellError(error.code, place + files + error.message + likewise, error.hint);
  }
}

type EntryOf<T> = T extends Record<string, infer Entry> ? Entry : never;
type ItemOf<T> = T extends (infer Item)[] ? Item : NonNullable<T>;

/** A value as the matrix file has it, with its place there. */
export class Written<T> {
  readonly file: MatrixFile;
  readonly location: Location;
  readonly value: T;
  /** Set for a value that belongs to one example of a scenario with globs. */
  readonly example: GlobExample | undefined;

  constructor(file: MatrixFile, location: Location, value: T, example?: GlobExample) {
    this.file = file;
    this.location = location;
    this.value = value;
    this.example = example;
  }

  /** The key that it is written under, such as the name of a field. */
  get key(): string {
    return String(this.location.at(-1));
  }

  findPosition(part: 'key' | 'value' = 'key'): Position {
    return this.file.yaml.findPosition(this.location, part);
  }

  /** The same place, with a value that stands for the written one. */
  withValue<V>(value: V, example: GlobExample | undefined = this.example): Written<V> {
    return new Written(this.file, this.location, value, example);
  }

  /** One of its keys, whether or not that is written. */
  at<O, K extends keyof O & Key>(this: Written<O | undefined>, key: K): Written<O[K]> {
    return new Written(this.file, [...this.location, key], getChild(this.value as Json, key) as O[K], this.example);
  }

  /** One of its keys, if that is written. */
  find<O, K extends keyof O & Key>(this: Written<O | undefined>, key: K): Written<NonNullable<O[K]>> | undefined {
    const child = this.at(key);
    return child.value === undefined ? undefined : (child as Written<NonNullable<O[K]>>);
  }

  /** The entries of the map under one of its keys, in the order written. */
  entries<O, K extends keyof O & Key>(this: Written<O>, key: K): Written<EntryOf<O[K]>>[] {
    const map = this.at(key) as Written<Record<string, EntryOf<O[K]>> | undefined>;
    return this.file.yaml.orderedKeys(map.value ?? {}).map((name) => map.at(name));
  }

  /** The items of the list under one of its keys. Many keys take a single value too, which counts as a list of one. */
  items<O, K extends keyof O & Key>(this: Written<O | undefined>, key: K): Written<ItemOf<O[K]>>[] {
    const list = this.at(key) as Written<unknown[] | undefined>;
    if (list.value === undefined) return [];
    const items = Array.isArray(list.value) ? list.value.map((_, index) => list.at(index)) : [list];
    return items as Written<ItemOf<O[K]>>[];
  }

  /** Records a mistake. It returns undefined, so that a reader can give up with `return written.report(…)`. */
  report(message: string, hint: string, part: 'key' | 'value' = 'value'): undefined {
    const error = new FourcellError('invalid-matrix', message, hint);
    this.file.mistakes.push({ position: this.findPosition(part), error, example: this.example });
  }

  reportKey(message: string, hint: string): undefined {
    this.report(message, hint, 'key');
  }

  /** Runs `work`. If it throws a FourcellError, that is recorded as a mistake here. */
  attempt<R>(work: () => R): R | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof FourcellError)) throw error;
      this.file.mistakes.push({ position: this.findPosition('value'), error });
      return undefined;
    }
  }

  /** Whether its value, or its key, is one of `names`. If not, that is reported. With no `names`, any will do. */
  checkName(names: readonly string[] | undefined, noun: string, part: 'key' | 'value' = 'value'): boolean {
    const name = part === 'key' ? this.key : String(this.value);
    if (!names || names.includes(name)) return true;
    this.report(`there is no ${noun} named ${name}`, suggestName(name, names), part);
    return false;
  }

  /** Reports a key that is set without the key that it belongs to. */
  checkOnlyWith<O>(this: Written<O>, key: keyof O & string, owner: keyof O & string): void {
    if (!this.value[key] || this.value[owner]) return;
    this.at(key).reportKey(`${key} only goes with ${owner}`, `Remove ${key}.`);
  }

  /** Parses a path, or reports why it is not one. Only the path of a field may have `[-1]` and `[prefix*]`. */
  readPath(this: Written<string>, kind: 'any' | 'one value' | 'field' = 'any'): Path | undefined {
    const path = parsePath(this.value, kind === 'field');
    const hint = 'Write it as a.b, items[0].price, items[*].price, rates.*.value, ["a.b"] or $.';
    if (!path) return this.report(`${this.value} is not a path`, hint);
    if (kind !== 'one value' || !path.some(isWildcard)) return path;
    return this.report(`${this.value} must name one value`, 'Remove the wildcard.');
  }
}

/** Parses several paths, and leaves out those with a mistake. */
export function readPaths(texts: Written<string>[], kind?: 'one value'): Path[] {
  return texts.map((text) => text.readPath(kind)).filter((path) => path !== undefined);
}
