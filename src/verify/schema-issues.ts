// Checks a payload against a schema, and adds a hint where a missing key seems to have been renamed.
import { getValue } from '../json/access.js';
import { formatPath } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { findNearestName } from '../problems/words.js';
import type { Issue } from '../schema/issues.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
import type { ContractIssue } from './tally.js';

/** With more keys than this missing or unknown in one object, it is a different kind of payload, and no rename. */
const MAX_CANDIDATES = 50;

const normaliseKey = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '');

function findSimilarKey(key: string, others: string[]): string | undefined {
  const letters = normaliseKey(key);
  const near = findNearestName(letters, others.map(normaliseKey));
  const isPartOf = (a: string, b: string): boolean => a.length >= 3 && b.includes(a);
  return (
    others.find((other) => normaliseKey(other) === near) ??
    others.find((other) => isPartOf(letters, normaliseKey(other)) || isPartOf(normaliseKey(other), letters))
  );
}

/**
 * Pairs each key that an object lacks with an unknown key that it has: one of a similar name, or else the only one
 * whose value fits.
 */
function guessRenames(schema: SchemaBundle, payload: Json, missing: Issue[]): Map<Issue, string> {
  const pairs = new Map<Issue, string>();
  const parent = missing[0]?.location.slice(0, -1) ?? [];
  const object = getValue(payload, parent);
  if (!isObject(object)) return pairs;
  const nodes = findSchemasAt(schema, parent, 'possible');
  const named = new Set(nodes.flatMap((node) => [...Object.keys(node.properties ?? {}), ...(node.required ?? [])]));
  const unknownKeys = Object.keys(object).filter((key) => !named.has(key));
  if (Math.max(unknownKeys.length, missing.length) > MAX_CANDIDATES) return pairs;
  const listUnpairedKeys = (): string[] => unknownKeys.filter((key) => ![...pairs.values()].includes(key));
  for (const issue of missing) {
    const similar = findSimilarKey(String(issue.location.at(-1)), listUnpairedKeys());
    if (similar !== undefined) pairs.set(issue, similar);
  }
  const fits = ({ location }: Issue, key: string): boolean =>
    findSchemasAt(schema, location, 'sure').every((node) => getValidator(schema).accepts(object[key] as Json, node));
  const unpaired = missing.filter((issue) => !pairs.has(issue));
  for (const issue of unpaired) {
    const [key, another] = listUnpairedKeys().filter((candidate) => fits(issue, candidate));
    if (key === undefined || another !== undefined) continue;
    if (!unpaired.some((other) => other !== issue && fits(other, key))) pairs.set(issue, key);
  }
  return pairs;
}

/** A schema's issues, with a hint where a missing key seems to be there under another name. */
export function withRenameHints(schema: SchemaBundle, payload: Json, issues: readonly Issue[]): ContractIssue[] {
  const byParent = new Map<string, Issue[]>();
  for (const issue of issues.filter(({ code }) => code === 'missing-key')) {
    const parent = formatPath(issue.location.slice(0, -1));
    byParent.set(parent, [...(byParent.get(parent) ?? []), issue]);
  }
  const renames = new Map([...byParent.values()].flatMap((missing) => [...guessRenames(schema, payload, missing)]));
  return issues.map((issue) => {
    const { code, location, message } = issue;
    if (code === 'wrong-type' && location.length === 0 && Array.isArray(payload) && payload.some(isObject)) {
      return { code, location, message, hint: 'A list is one payload. To check several, put each on its own line.' };
    }
    const wanted = location.at(-1);
    const found = renames.get(issue);
    const hint = `Was ${wanted} renamed to ${found}? Send it as ${wanted}, or migrate the schema and its consumers.`;
    return { code, location, message, hint: found === undefined ? undefined : hint };
  });
}

export function findSchemaIssues(schema: SchemaBundle, payload: Json): ContractIssue[] {
  return withRenameHints(schema, payload, getValidator(schema).issues(payload));
}
