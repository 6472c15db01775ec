// The deliberate changes that `--accept` and the `Fourcell-Accept` trailer name.

import { contains, parsePath } from '../../base/json/path.js';

/**
 * Those of `accepted` that cover a subject, which is a path, a request or a tool. A path covers what is inside it, except
 * that `$` covers only itself: one word must not switch the whole check off.
 */
export function findAccepting(accepted: readonly string[], subject: string): string[] {
  const inner = parsePath(subject);
  return accepted.filter((text) => {
    const outer = parsePath(text);
    return text === subject || (inner && outer && outer.length > 0 && contains(outer, inner));
  });
}

/** The end of a finding's hint. A report leaves it out, and shows the trailer on a line of its own. */
export function describeHowToAccept(trailer: string): string {
  return ` If this is deliberate, put "${trailer}" on a line of a commit message.`;
}
