// Breaks a failing check into its faults. Each needs a waiver, so whatever is left out here could hide behind one.

import { embeddedIssues } from '../fields/embedded.js';
import { getVersionSchema } from '../fields/field.js';
import { getChild } from '../json/access.js';
import { formatPath, indexesToWildcards, type Location } from '../json/path.js';
import { type Json, jsonType } from '../json/value.js';
import { type Difference, sameReading } from '../judge/compare.js';
import { findDifferences } from '../judge/judge.js';
import { pickAnswer } from '../judge/model.js';
import { isRefusal, type Run } from '../judge/result.js';
import type { Judged, Rule } from '../judge/rule.js';
import type { Project } from '../project/project.js';
import { getValidator } from '../schema/validator.js';
import type { Fault } from './waivers.js';

/** A limit on the search for an item's partner in a longer list, to keep long lists quick. */
const MAX_LOOKAHEAD = 100;

/** What the target's schema says against the first invalid payload that an adapter wrote. */
export function listInvalidOutputIssues(project: Project, { invalid }: Run): string[] {
  if (!invalid) return [];
  const { receipt, output } = invalid;
  const schema = getVersionSchema(project, receipt.to);
  const issues = [
    ...embeddedIssues(project, receipt.to, output),
    ...(schema ? getValidator(schema).issues(output) : []),
  ];
  return issues.map(({ message }) => message);
}

/** `POST /charges`, if a list's item is an outgoing call. */
function findEndpoint(item: Json | undefined): string | undefined {
  const method = getChild(item, 'method');
  const path = getChild(item, 'path');
  return typeof method === 'string' && typeof path === 'string' ? `${method} ${path}` : undefined;
}

/** For each item of the shorter list, finds its partner: an equal item, a call to the same endpoint, or the next. */
function pairItems(shorter: readonly Json[], longer: readonly Json[]): number[] {
  let next = 0;
  return shorter.map((item, i) => {
    const spare = longer.length - next - (shorter.length - i);
    const candidates = longer.slice(next, next + Math.min(spare, MAX_LOOKAHEAD) + 1);
    let skipped = candidates.findIndex((other) => sameReading(item, other));
    if (skipped < 0) skipped = candidates.findIndex((other) => findEndpoint(other) === findEndpoint(item));
    next += Math.max(skipped, 0) + 1;
    return next - 1;
  });
}

type PathFault = { path: Location; change: string; message: string };

/** Lists of different lengths: the items that only one has, and the differences inside the items that both have. */
function listItemChanges(rule: Rule, path: Location, expected: Json[], actual: Json[]): PathFault[] {
  const hasExtra = actual.length > expected.length;
  const shorter = hasExtra ? expected : actual;
  const longer = hasExtra ? actual : expected;
  const partners = pairItems(shorter, longer);
  const paired = new Set(partners);
  const unpaired = longer.filter((_, i) => !paired.has(i)).map((item) => findEndpoint(item) ?? '');
  const inside = partners.flatMap((partner, i) => {
    const expectedIndex = hasExtra ? i : partner;
    const actualIndex = hasExtra ? partner : i;
    const found = findDifferences(rule, expected[expectedIndex] as Json, actual[actualIndex] as Json);
    return found.flatMap((difference) => listChanges(rule, difference, [...path, expectedIndex]));
  });
  const change = hasExtra ? 'extra' : 'missing';
  return [...[...new Set(unpaired)].map((message) => ({ path, change, message })), ...inside];
}

function listChanges(rule: Rule, { location, expected, actual }: Difference, parent: Location = []): PathFault[] {
  const path = [...parent, ...location];
  if (Array.isArray(expected) && Array.isArray(actual)) return listItemChanges(rule, path, expected, actual);
  if (expected === undefined) return [{ path, change: 'extra', message: '' }];
  if (actual === undefined) return [{ path, change: 'missing', message: '' }];
  return [{ path, change: jsonType(expected) === jsonType(actual) ? 'changed' : 'other type', message: '' }];
}

/** Lists the faults of a failing check, of which there is at least one. */
export function listFaults(project: Project, { rule, run, verdict }: Judged): Fault[] {
  const code = verdict.problem as string;
  const result = verdict.sample ?? run.result;
  if ((code === 'refused' || code === 'error') && 'message' in result) {
    return [{ path: undefined, code: undefined, message: result.message || code }];
  }
  const changes = (verdict.differences ?? []).flatMap((difference) => listChanges(rule, difference));
  if (changes.length > 0 && code !== 'invalid-output') return changes.map((change) => ({ ...change, code }));

  // With nothing to compare it with, a reading is at fault as a whole.
  const path = run.result.kind === 'reading' ? [] : undefined;
  const home = pickAnswer(rule.expected);
  if (code === 'home-refuses' && isRefusal(home)) return [{ path, code, message: home.message }];
  if (code !== 'invalid-output') return [{ path, code, message: '' }];
  const misread = changes.map((change) => `${change.change} at ${formatPath(indexesToWildcards(change.path))}`);
  const details = new Set([...listInvalidOutputIssues(project, run), ...misread]);
  return (details.size > 0 ? [...details] : ['']).map((message) => ({ path, code, message }));
}
