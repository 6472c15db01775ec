import { getAt } from '../json/access.js';
import { formatPath } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { nearest } from '../problems/words.js';
import type { Issue } from '../schema/issues.js';
import { schemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import { validatorOf } from '../schema/validator.js';
import type { ContractIssue } from './tally.js';

/** With more keys than this missing or unknown in one object, it is another payload altogether. */
const MOST_CANDIDATES = 50;

const lettersOf = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '');

function looksLike(key: string, others: string[]): string | undefined {
  const letters = lettersOf(key);
  const near = nearest(letters, others.map(lettersOf));
  const within = (a: string, b: string): boolean => a.length >= 3 && b.includes(a);
  return (
    others.find((other) => lettersOf(other) === near) ??
    others.find((other) => within(letters, lettersOf(other)) || within(lettersOf(other), letters))
  );
}

/** Pairs the keys that one object lacks with those that it has instead: by name, and then by the only value that fits. */
function pair(schema: SchemaBundle, payload: Json, missing: Issue[]): Map<Issue, string> {
  const pairs = new Map<Issue, string>();
  const parent = missing[0]?.location.slice(0, -1) ?? [];
  const object = getAt(payload, parent);
  if (!isObject(object)) return pairs;
  const nodes = schemasAt(schema, parent, 'possible');
  const named = new Set(nodes.flatMap((node) => [...Object.keys(node.properties ?? {}), ...(node.required ?? [])]));
  const strangers = Object.keys(object).filter((key) => !named.has(key));
  if (Math.max(strangers.length, missing.length) > MOST_CANDIDATES) return pairs;
  const free = (): string[] => strangers.filter((key) => ![...pairs.values()].includes(key));
  for (const issue of missing) {
    const alike = looksLike(String(issue.location.at(-1)), free());
    if (alike !== undefined) pairs.set(issue, alike);
  }
  const fits = ({ location }: Issue, key: string): boolean =>
    schemasAt(schema, location, 'sure').every((node) => validatorOf(schema).accepts(object[key] as Json, node));
  const unpaired = missing.filter((issue) => !pairs.has(issue));
  for (const issue of unpaired) {
    const [key, another] = free().filter((candidate) => fits(issue, candidate));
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
  const renames = new Map([...byParent.values()].flatMap((missing) => [...pair(schema, payload, missing)]));
  return issues.map((issue) => {
    const { code, location, message } = issue;
    if (code === 'wrong-type' && location.length === 0 && Array.isArray(payload) && payload.some(isObject)) {
      return { code, location, message, hint: 'A list is one payload. To check several, put each on its own line.' };
    }
    const [wanted, found] = [location.at(-1), renames.get(issue)];
    const hint = `Was ${wanted} renamed to ${found}? Send it as ${wanted}, or migrate the schema and its consumers.`;
    return { code, location, message, hint: found === undefined ? undefined : hint };
  });
}

export function schemaIssues(schema: SchemaBundle, payload: Json): ContractIssue[] {
  return withRenameHints(schema, payload, validatorOf(schema).issues(payload));
}
