import type { FailedCheck } from '../evidence/cause.js';
import { failureOf } from '../evidence/cause.js';
import { evidenceOf } from '../evidence/evidence.js';
import { detailsOf } from '../evidence/explain.js';
import { idOf } from '../evidence/finding.js';
import { printWaiver } from '../evidence/print-waiver.js';
import { loadCodeWords } from '../evidence/vocabulary.js';
import type { Patch } from '../json/patch.js';
import { patched, patchOf } from '../json/patch.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { isRequired } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import { code } from '../judge/fixture.js';
import type { Judged } from '../judge/rule.js';
import { wordProblem } from '../problems/catalogue.js';
import type { Runners } from '../runners/runners.js';
import type { Check } from './answer.js';

/** A value as a change to one of its cell's `bases`, which are themselves changes to the scenario's payload. */
type Packed = [base: number, patch: Patch];

type Bulky = 'payload' | 'expected' | 'actual';

/** A check as it is sent and kept, at a cost that does not grow with its payload. */
export interface PackedCheck extends Omit<Check, Bulky | 'waived'>, Partial<Record<Bulky, Packed>> {
  failure: FailedCheck | undefined;
  /** For a field that was taken out: what to say if it also fails when it is null. */
  orNull: string | undefined;
}

/** How the ids of a scenario's checks start. */
export const scenarioPart = (scenario: string): string => idOf('check', scenario).slice(0, 10);

/** Packs one cell's values. The first of each sort is the base of the rest, which differ from it by a fixture's change. */
export class Packer {
  readonly bases: Patch[] = [];
  private readonly firsts = new Map<string, [number, Json]>();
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
    const details = detailsOf(cell, fixture, found, expectation);
    const evidence = evidenceOf(cell, fixture, found, details && wordProblem(details));
    const failure = ok
      ? undefined
      : failureOf('run', cell, fixture, found, { scenario, codeWords: await loadCodeWords(runners, cell) });
    return {
      id: idOf(scenarioPart(scenario), cell.build.id, cell.version, scenario, kind, evidence.field, variant),
      ...{ scenario, variant, required: isRequired(cell, fixture), ok, ...evidence },
      payload: this.pack(kind === 'conflict' || kind === 'dual' ? 'dual' : 'payload', evidence.payload),
      expected: this.pack('expected', evidence.expected),
      actual: this.pack('actual', evidence.actual),
      // A large reading may differ at very many paths, and the scope has all that is still needed of them.
      failure: failure && { ...failure, paths: [] },
      orNull: details && gap && wordProblem({ ...details, situation: `when ${code(gap)} is missing or null` }).message,
    };
  }

  private pack(sort: string, value: Json | undefined): Packed | undefined {
    if (value === undefined) return undefined;
    if (!this.firsts.has(sort)) this.firsts.set(sort, [this.bases.push(patchOf(this.payload, value)) - 1, value]);
    const [index, first] = this.firsts.get(sort) as [number, Json];
    return [index, patchOf(first, value)];
  }
}

/** The check as an answer has it. Its payload and readings are made each time that they are asked for. */
export function unpacked({ failure, orNull, ...check }: PackedCheck, bases: readonly Json[], waived: boolean): Check {
  const { id, scenario, variant, required, ok } = check;
  const result = Object.assign({ id, scenario, variant, required, ok, waived }, check);
  if (failure && required && !waived) result.waiver = printWaiver(failure.scope, 'run');
  else delete result.finding;
  for (const key of ['payload', 'expected', 'actual'] as const) {
    const packed = check[key];
    if (packed) Object.defineProperty(result, key, { get: () => patched(bases[packed[0]], packed[1]) });
  }
  return result as unknown as Check;
}
