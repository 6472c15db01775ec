// Keeps each check's payload and readings as small patches, so that memory does not grow with checks times payload
// size.

import { applyPatch, createPatch, type Patch } from '../../base/json/access.js';
import type { Json } from '../../base/json/value.js';
import { formatProblem } from '../../base/problems/catalogue.js';
import { describeFailure, type FailedCheck } from '../../engine/evidence/cause.js';
import { gatherProblemDetails, makeEvidence } from '../../engine/evidence/explain.js';
import { makeHashId } from '../../engine/evidence/finding.js';
import { printWaiver } from '../../engine/evidence/print-waiver.js';
import { loadCodeWords } from '../../engine/evidence/vocabulary.js';
import { isRequired, type RoutedCell } from '../../engine/judge/cells.js';
import { type Fixture, type Judged, quotePath } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';
import type { Check } from './answer.js';

/** A value as a patch to one of its cell's `bases`. Those are in turn patches to the scenario's payload. */
type Packed = [base: number, patch: Patch];

type LargeKey = 'payload' | 'expected' | 'actual';

/** A check as the child process sends it and the parent keeps it. */
export interface PackedCheck extends Omit<Check, LargeKey | 'waived'>, Partial<Record<LargeKey, Packed>> {
  failure: FailedCheck | undefined;
  /** For a `missing` check: the message to use if the `null` check fails in the same way. */
  messageWithNull: string | undefined;
}

/** The start of the ids of a scenario's checks. */
export const makeCheckIdPrefix = (scenario: string): string => makeHashId('check', scenario).slice(0, 10);

/**
 * Packs one cell's checks. The first payload is the base for later payloads, and likewise for each of the two
 * readings.
 */
export class Packer {
  readonly bases: Patch[] = [];
  private readonly basesByRole = new Map<string, [number, Json]>();
  private readonly payload: Json | undefined;

  constructor(payload: Json | undefined) {
    this.payload = payload;
  }

  async check(
    runners: Runners,
    cell: RoutedCell,
    scenario: string,
    fixture: Fixture,
    found: Judged,
    expectation?: Json,
  ): Promise<PackedCheck> {
    const { kind, variant, gap } = fixture;
    const { ok } = found.verdict;
    const details = gatherProblemDetails(cell, fixture, found, expectation);
    const evidence = makeEvidence(cell, fixture, found, details && formatProblem(details));
    const failure = ok
      ? undefined
      : describeFailure('run', cell, fixture, found, { scenario, codeWords: await loadCodeWords(runners, cell) });
    return {
      id: makeHashId(makeCheckIdPrefix(scenario), cell.build.id, cell.version, scenario, kind, evidence.field, variant),
      ...{ scenario, variant, required: isRequired(cell, fixture), ok, ...evidence },
      payload: this.pack(kind === 'conflict' || kind === 'dual' ? 'dual' : 'payload', evidence.payload),
      expected: this.pack('expected', evidence.expected),
      actual: this.pack('actual', evidence.actual),
      // A large reading may differ at very many paths, and the scope has all that is still needed of them.
      failure: failure && { ...failure, paths: [] },
      messageWithNull:
        details && gap && formatProblem({ ...details, situation: `when ${quotePath(gap)} is missing or null` }).message,
    };
  }

  private pack(role: string, value: Json | undefined): Packed | undefined {
    if (value === undefined) return undefined;
    if (!this.basesByRole.has(role)) {
      this.basesByRole.set(role, [this.bases.length, value]);
      this.bases.push(createPatch(this.payload, value));
    }
    const [index, first] = this.basesByRole.get(role) as [number, Json];
    return [index, createPatch(first, value)];
  }
}

/** Unpacks a check for the answer. Its payload and readings are getters, which build them anew on each use. */
export function unpackCheck(
  { failure, messageWithNull, ...check }: PackedCheck,
  bases: readonly Json[],
  waived: boolean,
): Check {
  const { id, scenario, variant, required, ok } = check;
  // These keys come first in the JSON answer.
  const result = Object.assign({ id, scenario, variant, required, ok, waived }, check);
  if (failure && required && !waived) result.waiver = printWaiver(failure.scope, 'run');
  else delete result.finding;
  for (const key of ['payload', 'expected', 'actual'] as const) {
    const packed = check[key];
    if (packed) Object.defineProperty(result, key, { get: () => applyPatch(bases[packed[0]], packed[1]) });
  }
  return result as unknown as Check;
}
