// A matrix file while it is being checked. It collects the mistakes with their positions, so that all are reported at
// once.

import { resolve } from 'node:path';
import { displayPath } from '../files/read.js';
import type { Position, YamlFile } from '../files/yaml.js';
import { isWildcard, type Location, type Path, parsePath } from '../json/path.js';
import { FourcellError } from '../problems/error.js';
import { formatCount, formatList, suggestName } from '../problems/words.js';
import type { Project } from './project.js';

interface Mistake {
  position: Position;
  error: FourcellError;
  /** The other examples that have the same mistake. */
  otherExamples?: string[] | undefined;
}

const MAX_MISTAKES_SHOWN = 50;

export class MatrixFile {
  readonly yaml: YamlFile;
  readonly dir: string;
  readonly files: Project['files'] = [];
  readonly warnings: string[] = [];
  /** Undefined if it was made from flags. */
  readonly name: string | undefined;
  private readonly mistakes: Mistake[] = [];

  constructor(yaml: YamlFile, name: string | undefined, dir: string) {
    this.yaml = yaml;
    this.name = name;
    this.dir = dir;
  }

  get mistakeCount(): number {
    return this.mistakes.length;
  }

  /** Records a mistake. It returns undefined, so that a reader can give up with `return file.report(…)`. */
  report(
    location: Location,
    message: string,
    cure: string,
    part: 'key' | 'value' = 'value',
    otherExamples?: string[],
  ): undefined {
    const position = this.yaml.findPosition(location, part);
    this.mistakes.push({ position, error: new FourcellError('invalid-matrix', message, cure), otherExamples });
  }

  /** Runs `work`. If it throws a FourcellError, that is recorded as a mistake at `location`. */
  attempt<T>(location: Location, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof FourcellError)) throw error;
      this.mistakes.push({ position: this.yaml.findPosition(location), error });
      return undefined;
    }
  }

  /** A map's entries in the order written. */
  entries<T>(map: Record<string, T> | undefined): [string, T][] {
    return map ? this.yaml.orderedKeys(map).map((key) => [key, map[key] as T]) : [];
  }

  /** Whether a name is one of `names`. If not, that is reported. */
  checkName(location: Location, name: string, names: readonly string[], noun: string, part?: 'key'): boolean {
    if (names.includes(name)) return true;
    this.report(location, `there is no ${noun} named ${name}`, suggestName(name, names), part);
    return false;
  }

  /** Parses a path that the file holds, or reports why it is not one. */
  readPath(location: Location, text: string, wildcards: boolean = true): Path | undefined {
    const path = parsePath(text);
    if (path && (wildcards || !path.some(isWildcard))) return path;
    if (path) return this.report(location, `${text} must name one value`, 'Remove the wildcard.');
    const cure = 'Write it as a.b, items[0].price, items[*].price, rates.*.value, ["a.b"] or $.';
    return this.report(location, `${text} is not a path`, cure);
  }

  /** Notes that a data file is part of the project. Returns its name relative to the matrix file. */
  addDataFile(file: string, role: Project['files'][number]['role']): string {
    const path = displayPath(resolve(this.dir, file), this.dir);
    if (!this.files.some((known) => known.path === path)) this.files.push({ path, role });
    return path;
  }

  /** Throws the mistakes found so far, if there are any. */
  throwIfMistakes(): void {
    const sorted = this.mistakes.toSorted(
      (a, b) => a.position.line - b.position.line || a.position.column - b.position.column,
    );
    const formatMistake = ({ position, error, otherExamples = [] }: Mistake): string => {
      const likewise = otherExamples.length > 0 ? `. Likewise ${formatList(otherExamples, 'and', 10)}` : '';
      const place = this.name === undefined ? '' : `${this.name}:${position.line}:${position.column}: `;
      return place + error.message + likewise;
    };
    const [first] = sorted;
    if (!first) return;
    if (sorted.length === 1) throw new FourcellError(first.error.code, formatMistake(first), first.error.hint);
    const lines = sorted
      .slice(0, MAX_MISTAKES_SHOWN)
      .map((mistake) => `${formatMistake(mistake)}\n  ${mistake.error.hint}`);
    const heading = `${this.name ?? 'the command'} has ${formatCount(sorted.length, 'mistake')}`;
    const shown = sorted.length > MAX_MISTAKES_SHOWN ? `; these are the first ${MAX_MISTAKES_SHOWN}` : '';
    const haveOneCode = sorted.every(({ error }) => error.code === first.error.code);
    const message = [heading + shown, ...lines].join('\n');
    throw new FourcellError(haveOneCode ? first.error.code : 'invalid-matrix', message, 'Correct them and run again.');
  }
}
