// Checks the matrix file against its JSON Schema, and suggests a cure for each mistake.

import { createRequire } from 'node:module';
import matrixSchema from '../../json-schemas/matrix.schema.json' with { type: 'json' };
import { getValue } from '../json/access.js';
import { formatPath, type Location } from '../json/path.js';
import { hasExact, isObject, type Json, type JsonObject, setOwn } from '../json/value.js';
import { findNearestName, suggestName } from '../problems/words.js';
import type { Issue } from '../schema/issues.js';
import { loadSchemaFromValue } from '../schema/load.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
import type { MatrixFile } from './matrix-file.js';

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
