// The record of one check that answers and reports show: the payload, the adapters, and both readings.

import { closeEmbeddedJson } from '../fields/embedded.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import { pickAnswer } from '../judge/model.js';
import { toReportable } from '../judge/reading.js';
import { isRefusal, type Outcome, type Receipt, type Result } from '../judge/result.js';
import type { Judged, Rule } from '../judge/rule.js';
import type { Problem } from '../problems/catalogue.js';
import type { CheckKind } from '../project/project.js';

/** What happened to one payload in one cell. */
export interface Evidence {
  fixture: CheckKind;
  /** Null where no single field applies. */
  field: string | null;
  outcome: Outcome;
  payload: Json;
  adapters: Receipt[];
  /** The reading that was right, if there is one. `NaN`, infinities and invalid dates are shown as text. */
  expected?: Json | undefined;
  /**
   * Set if the build should not give a full reading. `expected` is then the reading before the fixture changed the
   * payload.
   */
  wanted?: 'refusal' | 'refusal-or-nulls' | undefined;
  /** The reading that the build gave, if it gave one. */
  actual?: Json | undefined;
  /** The message of a refusal or an error. */
  message?: string | undefined;
  problem?: Problem | undefined;
}

const toReportedReading = (result: Result | undefined): Json | undefined =>
  result?.kind === 'reading' ? toReportable(result.reading) : undefined;

function findWantedRefusal({ kind, depends, expected }: Rule): Evidence['wanted'] {
  if (kind === 'absence') return depends ? 'refusal-or-nulls' : undefined;
  if (kind === 'conflict') return depends ? 'refusal' : undefined;
  return kind === 'refuse' || (expected && isRefusal(expected)) ? 'refusal' : undefined;
}

export function makeEvidence(
  { project, version }: RoutedCell,
  fixture: Fixture,
  { rule, run, verdict }: Judged,
  problem: Problem | undefined,
): Evidence {
  const result = verdict.sample ?? run.result;
  return {
    fixture: fixture.kind,
    field: fixture.field?.name ?? null,
    outcome: verdict.outcome,
    payload: closeEmbeddedJson(project, version, fixture.payload),
    adapters: [...run.receipts],
    expected: toReportedReading(pickAnswer(rule.expected)),
    wanted: findWantedRefusal(rule),
    actual: toReportedReading(result),
    message: 'message' in result ? result.message : undefined,
    problem,
  };
}
