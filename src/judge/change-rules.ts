import { judged } from './judge.js';
import type { Result, Run } from './result.js';
import type { Judged, Rule } from './rule.js';
import { PRESERVED } from './rule.js';

/** What was learnt of one witness of a change. */
export interface Witnessed {
  /**
   * `same`: it tells the situation that it started from. `gap`: a value is lacking, which is a new situation. `member`: it
   * holds a member that the build's version never had.
   */
  situation: 'same' | 'gap' | 'member';
  /** What the build made of the payload before the change; for a gap with a default, of one that holds the default. */
  before: Result;
  hasDefault?: boolean;
  /** The witness itself, and then with more and more of the version's other changes. */
  runs: Run[];
  addedKeys: readonly string[];
  /** Its verdict against the home build of the witness's version, where that may decide. */
  atHome?: Judged | undefined;
  /** The build was seen to have code of its own for the change: it treats a made-up key or member otherwise, say. */
  knows?: boolean;
}

/** Whether a build copes with a change. The verdict that fails is about the first run. */
export function judgeChange({ situation, before, hasDefault, runs, addedKeys, atHome, knows }: Witnessed): Judged {
  const kind = situation === 'gap' && !hasDefault ? 'absence' : 'preserve';
  const rule: Rule = {
    kind,
    expected: situation === 'member' ? undefined : before,
    mayRefuse: situation !== 'same',
    addedKeys,
  };
  const all = runs.map((run) => judged(rule, run));
  const first = all[0] as Judged;
  const passing = all.find(({ verdict }) => verdict.ok);
  if (passing || first.verdict.outcome === 'error') return passing ?? first;
  if (atHome && (atHome.verdict.ok || situation !== 'same')) return atHome;
  return knows ? { ...first, verdict: PRESERVED } : first;
}
