import type { Judged } from '../checks/agreement.js';
import { formatPath, generalise } from '../json/path.js';
import { differences } from '../judge/compare.js';

/** What failures share when one thing causes them: the problem, who stopped the payload, where the readings part. */
export function causeOf({ rule, run, verdict }: Judged): string {
  const { expected } = rule;
  const { result } = run;
  const compared = verdict.problem !== 'invalid-output' && expected?.kind === 'reading' && result.kind === 'reading';
  const [first] = compared ? differences(expected.reading, result.reading) : [];
  const stopper = run.delivered === undefined ? run.receipts.at(-1)?.name : '';
  return `${verdict.problem} ${stopper} ${first ? formatPath(generalise(first.location)) : ''}`;
}

/** Whether a payload was never put to the build, because it had hung too often before. */
export function wasAbandoned({ run }: Judged): boolean {
  return run.result.kind === 'error' && run.result.cost === 'abandoned';
}
