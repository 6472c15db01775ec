import type { FailedCheck } from '../evidence/cause.js';
import { Causes } from '../evidence/cause.js';
import type { NewFinding } from '../evidence/finding.js';
import { findingId, generalFinding } from '../evidence/finding.js';
import type { Tally } from '../evidence/tally.js';
import { count, emptyTally } from '../evidence/tally.js';
import { list } from '../problems/words.js';
import type { Cell } from '../project/project.js';
import type { ProducerResult } from '../verify/answer.js';
import type { Check } from './answer.js';
import type { PackedCheck } from './packed.js';

export function isFailing({ required, ok, waived }: Check): boolean {
  return required && !ok && !waived;
}

/** Fixtures fail for one cause whatever the cell or the scenario, and a missing value for the same as a null one. */
function keyOf({ problem, scenario }: PackedCheck, { build, version, fixture, field, adapter }: FailedCheck): string {
  if (problem?.code === 'no-reference') return JSON.stringify([problem.code, build.split('@')[0], scenario]);
  if (problem?.code === 'round-trip') return problem.code;
  const whole = fixture === 'base' || fixture === 'valid';
  return JSON.stringify([
    problem?.code,
    adapter,
    adapter ? null : build,
    fixture === 'null' ? 'missing' : fixture,
    field,
    whole ? version : null,
  ]);
}

/** Counts one cell's checks, and tells each its finding. Where `base` is misread, the fixtures made from it fail with it and add nothing. */
export function tallyOf(checks: readonly PackedCheck[]): Tally {
  const [tally, causes] = [emptyTally(), new Causes()];
  const [bases, orNull] = [new Map<string, string>(), new Map<string, string | undefined>()];
  for (const check of checks) {
    const { failure, fixture, problem, required, scenario } = check;
    count(tally, check);
    if (!failure || !problem) continue;
    const standing = `${required} ${failure.waiverGroups.join(' ')} `;
    const key = (problem.code !== 'error' && bases.get(standing + scenario)) || standing + keyOf(check, failure);
    if (fixture === 'base' && problem.code !== 'invalid-output' && problem.code !== 'noisy')
      bases.set(standing + scenario, key);
    const cause = causes.add(key, () => problem, failure);
    cause.unrequired = !required;
    check.finding = findingId('run', failure, key);
    if (cause.count === 1 && fixture === 'missing') orNull.set(key, check.orNull);
    else if (fixture === 'null') cause.message = orNull.get(key) ?? cause.message;
  }
  return { ...tally, causes: causes.all() };
}

export function untestedFinding({ build, version, position }: Cell): NewFinding {
  const message = `${build} was not tested on ${version}: no scenario has a ${version} payload`;
  return {
    ...generalFinding('untested', message, `Add a scenario that ${version} can express.`),
    cells: [{ build, version }],
    line: position.line,
  };
}

export function producerFindings({ name, emits, line, problems, ok }: ProducerResult): NewFinding[] {
  if (ok) return [];
  const said = [...new Set(problems.map(({ message }) => message))];
  const message = `producer ${name} does not emit ${emits} as declared: ${list(said, 'and', 5) || 'it printed no payload'}`;
  const hint =
    problems.find((problem) => problem.hint)?.hint ?? 'Correct the producer, or what the matrix file says of it.';
  return [{ code: 'producer', message, hint, cells: [], count: problems.length, line }];
}
