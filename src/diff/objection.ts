import { formatPath, type Location } from '../json/path.js';
import type { Issue } from '../schema/issues.js';
import type { PossibleBreak } from './comparison.js';

function sharedSteps(a: Location, b: Location): number {
  const at = a.findIndex((key, i) => key !== b[i]);
  return at < 0 ? a.length : at;
}

/** Of the reader's complaints about a payload, the one that was looked for. A payload may show other breaks too. */
export function issueFor({ location, suspect: { keyword } }: PossibleBreak, issues: Issue[]): Issue | undefined {
  const nearness = (issue: Issue): number => {
    const shared = sharedSteps(location, issue.location);
    return 4 * shared + (issue.location.length === shared ? 2 : 0) + (issue.keyword === keyword ? 1 : 0);
  };
  return issues.toSorted((a, b) => nearness(b) - nearness(a))[0];
}

/** Equal for two complaints that differ only in the value that they were made about. */
export function causeOf({ keyword, location, code, message }: Issue): string {
  const path = formatPath(location);
  return code.endsWith('-key')
    ? `${code} ${path}`
    : `${keyword} ${message.slice(0, message.indexOf(', got ', path.length))}`;
}

export function reasonFor({ code, keyword, location, message }: Issue): string {
  const path = formatPath(location);
  if (code === 'undeclared-key') return `${path}: the reader does not allow this key`;
  if (code !== 'missing-key') return message.replace(`${path}: expected `, () => `${path}: the reader expects `);
  const when = keyword === 'required' ? '' : ' along with another that is there';
  return `${path}: the reader requires this key${when}, and the payload may lack it`;
}
