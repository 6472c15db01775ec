// Picks and words the reader's objection to a witness.
import { formatPath, type Location } from '../json/path.js';
import type { Issue } from '../schema/issues.js';
import type { Candidate } from './comparison.js';

function countSharedSteps(a: Location, b: Location): number {
  const firstDifferent = a.findIndex((key, i) => key !== b[i]);
  return firstDifferent < 0 ? a.length : firstDifferent;
}

/** A payload may show several breaks. This picks the issue that is nearest to the one that it was made for. */
export function pickIssue({ location, difference }: Candidate, issues: Issue[]): Issue | undefined {
  const score = (issue: Issue): number => {
    const shared = countSharedSteps(location, issue.location);
    return 4 * shared + (issue.location.length === shared ? 2 : 0) + (issue.keyword === difference.keyword ? 1 : 0);
  };
  return issues.toSorted((a, b) => score(b) - score(a))[0];
}

/** A key that is equal for two issues that differ only in the value that was refused. */
export function identifyCause({ keyword, location, code, message }: Issue): string {
  const path = formatPath(location);
  if (code.endsWith('-key')) return `${code} ${path}`;
  return `${keyword} ${message.slice(0, message.indexOf(', got ', path.length))}`;
}

export function describeObjection({ code, keyword, location, message }: Issue): string {
  const path = formatPath(location);
  if (code === 'undeclared-key') return `${path}: the reader does not allow this key`;
  if (code !== 'missing-key') return message.replace(`${path}: expected `, () => `${path}: the reader expects `);
  const when = keyword === 'required' ? '' : ' along with another that is there';
  return `${path}: the reader requires this key${when}, and the payload may lack it`;
}
