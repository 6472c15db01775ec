// Records the checks of one cell in the child process, and unpacks them in the parent. Each check's payload and readings
// are kept as small patches, so that memory does not grow with checks times payload size.

import { getOrCreate } from '../../base/collections.js';
import { applyPatch, createPatch, type Patch } from '../../base/json/access.js';
import { getOwn, type Json } from '../../base/json/value.js';
import { formatProblem } from '../../base/problems/catalogue.js';
import { describeFailure, type FailedCheck } from '../../engine/evidence/cause.js';
import { gatherProblemDetails, makeEvidence } from '../../engine/evidence/explain.js';
import { makeHashId } from '../../engine/evidence/finding.js';
import { printWaiver } from '../../engine/evidence/print-waiver.js';
import { loadCodeWords } from '../../engine/evidence/vocabulary.js';
import { isWaived } from '../../engine/evidence/waivers.js';
import { isRequired, type RoutedCell } from '../../engine/judge/cells.js';
import type { Scenario, Waiver } from '../../project/project.js';
import { type Fixture, type Judged, type Outcome, quotePath } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';
import type { Check } from './answer.js';

/** A value as a patch to one of its cell's `bases`. Those are in turn patches to the scenario's payload. */
type Packed = [base: number, patch: Patch];

type LargeKey = 'payload' | 'expected' | 'actual';

/** A check as the child process sends it and the parent keeps it. */
export interface PackedCheck extends Omit<Check, LargeKey>, Partial<Record<LargeKey, Packed>> {
  failure: FailedCheck | undefined;
  /** For a `missing` check: the message to use if the `null` check fails in the same way. */
  messageWithNull: string | undefined;
}

/** The checks of one scenario, or of one saved counterexample, in one cell. */
export interface CellChecks {
  build: string;
  version: string;
  /** The scenario's payload, to which `bases` are patches. The parent has it already, and fills it in. */
  payload?: Json | undefined;
  bases: Patch[];
  checks: PackedCheck[];
  /** The result with no bridge. `counts` is false if the build's version cannot hold the scenario, or it rightly refuses. */
  bare?: { outcome: Outcome; reason: string | undefined; counts: boolean };
  /** The cell passes only while the old keys are still sent. */
  needsLegacyKeys?: boolean;
  /** For a model: every text whose recorded answers were used. */
  texts: string[];
}

/** The start of the ids of a scenario's checks. */
export const makeCheckIdPrefix = (scenario: string): string => makeHashId('check', scenario).slice(0, 10);

/** The first payload is the base for later payloads, and likewise for each of the two readings. */
export class CheckRecorder {
  readonly recorded: CellChecks;
  private readonly basesByRole = new Map<string, { index: number; first: Json }>();

  constructor(
    private readonly runners: Runners,
    private readonly cell: RoutedCell,
    private readonly scenario: Pick<Scenario, 'name' | 'payloads' | 'expect'>,
  ) {
    this.recorded = { build: cell.build.id, version: cell.version, bases: [], checks: [], texts: [] };
  }

  async addCheck(fixture: Fixture, found: Judged, more: Pick<Partial<Check>, 'model' | 'required'>): Promise<void> {
    const { runners, cell } = this;
    const { name: scenario, expect } = this.scenario;
    const { kind, variant, absentAt } = fixture;
    const { ok } = found.verdict;
    const details = gatherProblemDetails(cell, fixture, found, getOwn(expect, cell.consumer.name));
    const evidence = makeEvidence(cell, fixture, found, details && formatProblem(details));
    const failure = ok
      ? undefined
      : describeFailure('run', cell, fixture, found, { scenario, codeWords: await loadCodeWords(runners, cell) });
    this.recorded.checks.push({
      id: makeHashId(makeCheckIdPrefix(scenario), cell.build.id, cell.version, scenario, kind, evidence.field, variant),
      ...{ scenario, variant, required: isRequired(cell, fixture), ok, waived: false, ...evidence, ...more },
      payload: this.pack(kind === 'conflict' || kind === 'dual' ? 'dual' : 'payload', evidence.payload),
      expected: this.pack('expected', evidence.expected),
      actual: this.pack('actual', evidence.actual),
      // A large reading may differ at very many paths, and the scope has all that is still needed of them.
      failure: failure && { ...failure, paths: [] },
      messageWithNull:
        details &&
        absentAt &&
        formatProblem({ ...details, description: `when ${quotePath(absentAt)} is missing or null` }).message,
    });
    this.addModelTexts(found);
  }

  addModelTexts({ run, rule }: Judged): void {
    const { texts } = this.recorded;
    for (const result of [run.result, rule.expected])
      if (result?.kind === 'model' && !texts.includes(result.text)) texts.push(result.text);
  }

  private pack(role: string, value: Json | undefined): Packed | undefined {
    if (value === undefined) return undefined;
    const { bases, version } = this.recorded;
    const { index, first } = getOrCreate(this.basesByRole, role, () => {
      bases.push(createPatch(getOwn(this.scenario.payloads, version), value));
      return { index: bases.length - 1, first: value };
    });
    return [index, createPatch(first, value)];
  }
}

/** Unpacks checks for the answer. Their payloads and readings are getters, which build them anew on each use. */
export function unpackChecks(part: CellChecks, waivers: readonly Waiver[], now: number): Check[] {
  const bases = part.bases.map((patch) => applyPatch(part.payload, patch));
  return part.checks.map(({ failure, messageWithNull, ...check }) => {
    check.waived = isWaived(waivers, failure ?? {}, now);
    if (failure && check.required && !check.waived) check.waiver = printWaiver(failure.scope, 'run');
    else delete check.finding;
    for (const key of ['payload', 'expected', 'actual'] as const) {
      const packed = check[key];
      if (packed) Object.defineProperty(check, key, { get: () => applyPatch(bases[packed[0]], packed[1]) });
    }
    return check as unknown as Check;
  });
}
