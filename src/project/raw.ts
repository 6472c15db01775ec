// The matrix file as it is written. Its types, such as `RawBuild`, are generated from json-schemas/matrix.schema.json,
// and `checkShape` makes them true by checking the file against that schema.

import { createRequire } from 'node:module';
import matrixSchema from '../../json-schemas/matrix.schema.json' with { type: 'json' };
import { getValue } from '../base/json/access.js';
import { formatPath, type Location } from '../base/json/path.js';
import { hasExact, isObject, type Json, type JsonObject, setOwn } from '../base/json/value.js';
import { findNearestName, suggestName } from '../base/problems/words.js';
import type { Issue } from '../schema/issues.js';
import { loadSchemaFromValue } from '../schema/load.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
import type { MatrixFile } from './matrix-file.js';

export type * from './matrix-types.js';

/** For keys such as `deployed`, whose text says where or why. A text that only says "no" is the same as no key. */
export function dropIfNegative(written: string | boolean | undefined): string | undefined {
  const text = String(written ?? '');
  return /^(?:false|no|n|off|0|null|~|none|never|not yet|)$/i.test(text.trim()) ? undefined : text;
}

/** Many keys take one text or a list of them. This always gives a list. */
export function toList<T extends string>(value: T | T[] | undefined): T[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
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

function suggestFix({ code, location, allowed = [] }: Issue, value: Json | undefined): string {
  const key = String(location.at(-1));
  if (code === 'missing-key') return key === 'fourcell' ? 'Start the file with "fourcell: 1".' : `Add ${key}.`;
  if (key === 'fourcell' && value === '1') return 'Write the 1 without quotes.';
  if (value === null) return `Give ${key} a value, or remove it.`;
  if (key === 'fourcell') return 'This release reads format 1. A later format needs a later Fourcell.';
  if (code === 'not-allowed') return suggestName(String(value), allowed.map(String));
  if (code === 'wrong-length') return `Fill in ${key}, which cannot be empty.`;
  if (key === 'command') return 'List the program and each argument, as in [jq, -er, .price]. No shell is used.';
  return 'See docs/matrix-file.md in the fourcell package for what this key takes.';
}

/**
 * Reports the mistakes, and returns the top-level sections that are too broken to read further. A misspelt key or value
 * is reported and then corrected in place, so that the mistakes behind it are found too.
 */
export function checkShape(file: MatrixFile): Set<string> {
  const root = file.yaml.value as JsonObject;
  if (!isObject(root)) {
    file.at().report('this is not a matrix file', 'Run "fourcell init" for one to start from.');
    file.throwIfMistakes();
  }
  // Commenting out the last entry of a section leaves it null, which is allowed.
  for (const key of ['fields', 'adapters', 'waivers', 'traces', 'producers', 'gate', 'pin']) {
    if (root[key] === null) delete root[key];
  }
  const correct = (location: Location, value: Json): void =>
    setOwn(getValue(root, location.slice(0, -1)) as JsonObject, String(location.at(-1)), value);
  const issues = findShapeIssues(root);
  for (const { location, allowed = [] } of issues.filter(({ code }) => code === 'undeclared-key')) {
    const written = file.at(...location);
    const parent = location.slice(0, -1);
    const where = parent.length > 0 ? ` in ${formatPath(parent)}` : '';
    written.reportKey(`unknown key ${written.key}${where}`, suggestName(written.key, allowed.map(String)));
    const near = findNearestName(written.key, allowed.map(String));
    if (near && getValue(root, [...parent, near]) === undefined) correct([...parent, near], written.value as Json);
  }
  for (const issue of issues.filter(({ code }) => code !== 'undeclared-key')) {
    const { code, location, message, allowed = [] } = issue;
    const written = file.at(...location);
    const wasMisspelt = code === 'missing-key' && written.value !== undefined;
    if (!wasMisspelt) written.report(message, suggestFix(issue, written.value));
    const near = code === 'not-allowed' && findNearestName(String(written.value), allowed.map(String));
    if (near) correct(location, near);
  }
  const remaining = issues.length > 0 ? findShapeIssues(root) : [];
  return new Set(remaining.filter(({ code }) => code !== 'undeclared-key').map(({ location }) => String(location[0])));
}
