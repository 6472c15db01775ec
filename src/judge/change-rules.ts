// Judges whether a build copes with one change between two versions, for `impact`.

import { judged } from './judge.js';
import type { Result, Run } from './result.js';
import type { Judged, Rule } from './rule.js';
import { PRESERVED } from './rule.js';

/** What a build did with a witness: a payload that shows one change. */
export interface Witnessed {
  /**
   * `same`: the witness means what the payload meant before the change. `gap`: a value is missing from it. `member`:
   * it holds an enum member that the build's version never had.
   */
  situation: 'same' | 'gap' | 'member';
  /** The build's result before the change. For a gap with a default, its result on a payload that holds the default. */
  before: Result;
  hasDefault?: boolean;
  /** The run of the witness, and then runs with more and more of the version's other changes added. */
  runs: Run[];
  addedKeys: readonly string[];
  /** The verdict against the home build of the witness's version, if that build may decide. */
  atHome?: Judged | undefined;
  /** The build has code of its own for the change. For example, it treats a made-up key or member differently. */
  knows?: boolean;
}

/** The build copes if any of the runs passes. A failing verdict is about the first run. */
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
