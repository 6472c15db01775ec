import type { Json } from '../json/value.js';
import type { Fixture } from '../judge/fixture.js';
import { sameResult } from '../judge/judge.js';
import type { Result } from '../judge/result.js';
import { PRESERVED } from '../judge/rule.js';
import type { Project } from '../project/project.js';
import type { Runners } from '../runners/runners.js';
import type { Judged, RoutedCell } from './agreement.js';
import type { Dependence } from './dependence.js';
import { judgeTrial } from './judge-trial.js';

/** The context of generated and recorded payloads: the first scenario's. */
export function defaultContext({ scenarios }: Project): Json {
  return scenarios[0]?.context ?? {};
}

/** A drifted payload is held to the reading before it drifted, and an unchanged reading always passes. */
export async function judgeDrifted(
  runners: Runners,
  routed: RoutedCell,
  trial: Fixture,
  undrifted: Result,
  dependence: Dependence,
): Promise<Judged | undefined> {
  const standard = { reference: undrifted, context: defaultContext(runners.project), dependence, depends: () => false };
  const judged = await judgeTrial(runners, routed, trial, { ...standard, base: { rounded: 'passes' } });
  const unchanged = judged && undrifted.kind === 'reading' && sameResult(undrifted, judged.run.result);
  return unchanged ? { ...judged, verdict: PRESERVED } : judged;
}
