// A matrix file while it is being checked, and the check against its JSON Schema. Mistakes are collected with their
// positions, so that all are reported at once.

import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import matrixSchema from '../../json-schemas/matrix.schema.json' with { type: 'json' };
import { displayPath } from '../base/files/read.js';
import type { Position, YamlFile } from '../base/files/yaml.js';
import { getValue } from '../base/json/access.js';
import { formatPath, isWildcard, type Location, type Path, parsePath } from '../base/json/path.js';
import { hasExact, isObject, type Json, type JsonObject, setOwn } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { findNearestName, formatCount, formatList, suggestName } from '../base/problems/words.js';
import type { Issue } from '../schema/issues.js';
import { loadSchemaFromValue } from '../schema/load.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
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

let cachedSchema: SchemaBundle | undefined;
const loadMatrixSchema = (): SchemaBundle =>
  (cachedSchema ??= loadSchemaFromValue(matrixSchema as unknown as Json, 'matrix.schema.json').bundle);

/** Compiling the schema is slow, so a validator from the build goes first. Only a file that fails it pays for the details. */
function findShapeIssues(value: Json): Issue[] {
  const fits: (value: Json) => boolean = createRequire(import.meta.url)('#matrix-validator');
  return !hasExact(value) && fits(value) ? [] : getValidator(loadMatrixSchema()).issues(value);
}

/** Whether the matrix file holds only text at a place, so that `1.10` or `null` there is a name. */
export function isTextAt(location: Location): boolean {
  const types = findSchemasAt(loadMatrixSchema(), location, 'possible').flatMap(({ type }) => type ?? []);
  return types.includes('string') && !types.includes('number') && !types.includes('integer');
}

function suggestCure({ code, location, allowed = [] }: Issue, value: Json | undefined): string {
  const key = String(location.at(-1));
  if (code === 'undeclared-key') return suggestName(key, allowed.map(String));
  if (code === 'missing-key') return key === 'fourcell' ? 'Start the file with "fourcell: 1".' : `Add ${key}.`;
  if (key === 'fourcell' && value === '1') return 'Write the 1 without quotes.';
  if (value === null) return `Give ${key} a value, or remove it.`;
  if (key === 'fourcell') return 'This release reads format 1. A later format needs a later Fourcell.';
  if (code === 'not-allowed') return suggestName(String(value), allowed.map(String));
  if (code === 'wrong-length') return `Fill in ${key}, which cannot be empty.`;
  if (key === 'command') return 'List the program and each argument, as in [jq, -er, .price]. No shell is used.';
  return 'See docs/matrix-file.md in the fourcell package for what this key takes.';
}

function overwriteAt(root: Json, location: Location, value: Json): void {
  const owner = getValue(root, location.slice(0, -1));
  const key = location.at(-1);
  if (Array.isArray(owner)) owner[Number(key)] = value;
  else if (isObject(owner)) setOwn(owner, String(key), value);
}

/**
 * Reports the mistakes, and returns the top-level sections that are too broken to read further. A misspelt key or value
 * is reported and then corrected in place, so that the mistakes behind it are found too.
 */
export function checkShape(file: MatrixFile): Set<string> {
  const { value } = file.yaml;
  if (!isObject(value)) {
    file.report([], 'this is not a matrix file', 'Run "fourcell init" for one to start from.');
    file.throwIfMistakes();
  }
  // Commenting out the last entry of a section leaves it null, which is allowed.
  for (const key of ['fields', 'adapters', 'waivers', 'traces', 'producers', 'gate', 'pin']) {
    if ((value as JsonObject)[key] === null) delete (value as JsonObject)[key];
  }
  const issues = findShapeIssues(value);
  const correctedKeys = new Set<string>();
  for (const issue of issues.filter(({ code }) => code === 'undeclared-key')) {
    const parent = issue.location.slice(0, -1);
    const key = String(issue.location.at(-1));
    const where = parent.length > 0 ? ` in ${formatPath(parent)}` : '';
    file.report(issue.location, `unknown key ${key}${where}`, suggestCure(issue, undefined), 'key');
    const near = findNearestName(key, (issue.allowed ?? []).map(String));
    if (near === undefined || getValue(value, [...parent, near]) !== undefined) continue;
    correctedKeys.add(formatPath([...parent, near]));
    overwriteAt(value, [...parent, near], getValue(value, issue.location) as Json);
  }
  for (const issue of issues.filter(({ code }) => code !== 'undeclared-key')) {
    if (issue.code === 'missing-key' && correctedKeys.has(formatPath(issue.location))) continue;
    const written = getValue(value, issue.location);
    file.report(issue.location, issue.message, suggestCure(issue, written));
    const near =
      issue.code === 'not-allowed' ? findNearestName(String(written), (issue.allowed ?? []).map(String)) : undefined;
    if (near !== undefined) overwriteAt(value, issue.location, near);
  }
  const remaining = issues.length > 0 ? findShapeIssues(value) : [];
  return new Set(remaining.filter(({ code }) => code !== 'undeclared-key').map(({ location }) => String(location[0])));
}
