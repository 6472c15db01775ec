// Groups the failing checks of `run` into causes, and makes the findings that only `run` has.

import type { FailedCheck } from '../evidence/cause.js';
import { Causes } from '../evidence/cause.js';
import type { NewFinding } from '../evidence/finding.js';
import { makeFindingId, makeGeneralFinding } from '../evidence/finding.js';
import type { Tally } from '../evidence/tally.js';
import { countVerdict, emptyTally } from '../evidence/tally.js';
import { formatList } from '../problems/words.js';
import type { Cell } from '../project/project.js';
import type { ProducerResult } from '../verify/answer.js';
import type { Check } from './answer.js';
import type { PackedCheck } from './packed.js';

export function isFailing({ required, ok, waived }: Check): boolean {
  return required && !ok && !waived;
}

/**
 * Checks with the same key are one finding. The cell and the scenario mostly do not matter, and null counts as
 * missing.
 */
function makeCauseKey(
  { problem, scenario }: PackedCheck,
  { build, version, fixture, field, adapter }: FailedCheck,
): string {
  if (problem?.code === 'no-reference') return JSON.stringify([problem.code, build.split('@')[0], scenario]);
  if (problem?.code === 'round-trip') return problem.code;
  const isWholePayload = fixture === 'base' || fixture === 'valid';
  return JSON.stringify([
    problem?.code,
    adapter,
    adapter ? null : build,
    fixture === 'null' ? 'missing' : fixture,
    field,
    isWholePayload ? version : null,
  ]);
}

/** Counts one cell's checks, and gives each failing check the id of its finding. */
export function tallyChecks(checks: readonly PackedCheck[]): Tally {
  const tally = emptyTally();
  const causes = new Causes();
  const failedBases = new Map<string, string>();
  const messagesWithNull = new Map<string, string | undefined>();
  for (const check of checks) {
    const { failure, fixture, problem, required, scenario } = check;
    countVerdict(tally, check);
    if (!failure || !problem) continue;
    // Checks share a cause only if they are required alike and waived alike.
    const prefix = `${required} ${failure.waiverGroups.join(' ')} `;
    // If a scenario's own payload is misread, the fixtures made from it fail too, and join that cause.
    const baseKey = problem.code === 'error' ? undefined : failedBases.get(prefix + scenario);
    const key = baseKey ?? prefix + makeCauseKey(check, failure);
    if (fixture === 'base' && problem.code !== 'invalid-output' && problem.code !== 'noisy') {
      failedBases.set(prefix + scenario, key);
    }
    const cause = causes.add(key, () => problem, failure);
    cause.unrequired = !required;
    check.finding = makeFindingId('run', failure, key);
    if (cause.count === 1 && fixture === 'missing') messagesWithNull.set(key, check.messageWithNull);
    else if (fixture === 'null') cause.message = messagesWithNull.get(key) ?? cause.message;
  }
  return { ...tally, causes: causes.all() };
}

export function makeUntestedFinding({ build, version, position }: Cell): NewFinding {
  const message = `${build} was not tested on ${version}: no scenario has a ${version} payload`;
  return {
    ...makeGeneralFinding('untested', message, `Add a scenario that ${version} can express.`),
    cells: [{ build, version }],
    line: position.line,
  };
}

export function listProducerFindings({ name, emits, line, problems, ok }: ProducerResult): NewFinding[] {
  if (ok) return [];
  const messages = [...new Set(problems.map(({ message }) => message))];
  const message = `producer ${name} does not emit ${emits} as declared: ${formatList(messages, 'and', 5) || 'it printed no payload'}`;
  const hint =
    problems.find((problem) => problem.hint)?.hint ?? 'Correct the producer, or what the matrix file says of it.';
  return [{ code: 'producer', message, hint, cells: [], count: problems.length, line }];
}
