import { counted } from '../problems/words.js';
import type { Claim } from '../project/project.js';
import type { Finding } from './finding.js';
import { type Outcomes, totalOf } from './outcomes.js';

interface Counted {
  build: string;
  version: string;
  claim: Claim;
  outcomes: Outcomes;
  unjudged: number;
}

/**
 * What keeps a cell of generated or recorded payloads from holding, apart from the payloads that failed in it.
 * `explained` says that some did, which is account enough for none being preserved.
 */
export function cellFindings(cell: Counted, line: number, noun: string, explained: boolean): Finding[] {
  const { build, version, claim, outcomes, unjudged } = cell;
  const found = (code: string, message: string, hint: string): Finding[] => [
    { code, message, hint, cells: [{ build, version }], count: 0, line },
  ];
  const got = counted(totalOf(outcomes) + unjudged, noun);
  if (claim === 'undeclared')
    return found('undeclared', `${build} has no claim for ${version}`, "Add one under the build's handles.");
  if (outcomes.preserved > 0 || explained) return [];
  if (unjudged > 0) {
    const hint = `Add a build that reads ${version}, or declare fields that describe the whole migration.`;
    return found(
      'nothing-to-compare',
      `${build} got ${got} of ${version}, with nothing to compare its readings with`,
      hint,
    );
  }
  const hint =
    'Refusing everything shows nothing. Check the context that it is given, and that the schema says what real payloads are like.';
  return found('none-preserved', `${build} got ${got} of ${version} and preserved none`, hint);
}
