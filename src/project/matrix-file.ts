import { resolve } from 'node:path';
import { nameOf } from '../files/read.js';
import type { Position, YamlFile } from '../files/yaml.js';
import { isWildcard, type Location, type Path, parsePath } from '../json/path.js';
import { FourcellError } from '../problems/error.js';
import { counted, list, suggest } from '../problems/words.js';
import type { Project } from './project.js';

interface Mistake {
  position: Position;
  error: FourcellError;
  /** The other examples that have it too. */
  alike?: string[] | undefined;
}

const MOST_SHOWN = 50;

/** A matrix file being checked. It gathers the mistakes, so that all of them are reported at once. */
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

  report(
    location: Location,
    message: string,
    cure: string,
    part: 'key' | 'value' = 'value',
    alike?: string[],
  ): undefined {
    const position = this.yaml.positionOf(location, part);
    this.mistakes.push({ position, error: new FourcellError('invalid-matrix', message, cure), alike });
  }

  /** Does work on what the file names at `location`. If that fails, the failure is one more mistake. */
  attempt<T>(location: Location, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof FourcellError)) throw error;
      this.mistakes.push({ position: this.yaml.positionOf(location), error });
      return undefined;
    }
  }

  /** A map's entries in the order written. */
  entries<T>(map: Record<string, T> | undefined): [string, T][] {
    return map ? this.yaml.keysOf(map).map((key) => [key, map[key] as T]) : [];
  }

  /** Whether a name is one of `names`. If not, that is reported. */
  refers(location: Location, name: string, names: readonly string[], noun: string, part?: 'key'): boolean {
    if (names.includes(name)) return true;
    this.report(location, `there is no ${noun} named ${name}`, suggest(name, names), part);
    return false;
  }

  path(location: Location, text: string, wildcards: boolean = true): Path | undefined {
    const path = parsePath(text);
    if (path && (wildcards || !path.some(isWildcard))) return path;
    if (path) return this.report(location, `${text} must name one value`, 'Remove the wildcard.');
    const cure = 'Write it as a.b, items[0].price, items[*].price, rates.*.value, ["a.b"] or $.';
    return this.report(location, `${text} is not a path`, cure);
  }

  /** Notes that a data file is part of the project. Returns its name relative to the matrix file. */
  uses(file: string, role: Project['files'][number]['role']): string {
    const path = nameOf(resolve(this.dir, file), this.dir);
    if (!this.files.some((known) => known.path === path)) this.files.push({ path, role });
    return path;
  }

  /** Throws the mistakes found so far, if there are any. */
  settle(): void {
    const sorted = this.mistakes.toSorted(
      (a, b) => a.position.line - b.position.line || a.position.column - b.position.column,
    );
    const lineOf = ({ position, error, alike = [] }: Mistake): string => {
      const said = alike.length > 0 ? `${error.message}. Likewise ${list(alike, 'and', 10)}` : error.message;
      return this.name === undefined ? said : `${this.name}:${position.line}:${position.column}: ${said}`;
    };
    const [first] = sorted;
    if (!first) return;
    if (sorted.length === 1) throw new FourcellError(first.error.code, lineOf(first), first.error.hint);
    const lines = sorted.slice(0, MOST_SHOWN).map((mistake) => `${lineOf(mistake)}\n  ${mistake.error.hint}`);
    const heading = `${this.name ?? 'the command'} has ${counted(sorted.length, 'mistake')}`;
    const shown = sorted.length > MOST_SHOWN ? `; these are the first ${MOST_SHOWN}` : '';
    const alike = sorted.every(({ error }) => error.code === first.error.code);
    const message = [heading + shown, ...lines].join('\n');
    throw new FourcellError(alike ? first.error.code : 'invalid-matrix', message, 'Correct them and run again.');
  }
}
