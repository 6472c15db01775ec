import { type Place, placeOf, schemaOf } from '../fields/field.js';
import { keysHeld } from '../fields/read.js';
import { equal } from '../json/equal.js';
import { formatPath } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { differences, withoutKeys } from '../judge/compare.js';
import { conversionOf, deviation } from '../judge/conversion.js';
import { unmet } from '../judge/expect.js';
import { code, type Fixture } from '../judge/fixture.js';
import { answerOf } from '../judge/model.js';
import { isRefusal } from '../judge/result.js';
import { type Details, type Problem, type ProblemCode, wordProblem } from '../problems/catalogue.js';
import type { Runners } from '../runners/runners.js';
import { validatorOf } from '../schema/validator.js';
import type { Judged, RoutedCell } from './agreement.js';
import { type Dependence, dependsOn } from './dependence.js';
import { describeDifference, showReading } from './describe-difference.js';

const formOf = ({ unit, currency, scale, asString }: Place): string =>
  [
    unit === 'major' ? (currency ?? 'major units') : unit === 'minor' ? 'minor units' : unit,
    scale && `units of ${scale}`,
    asString && 'text',
  ]
    .filter(Boolean)
    .join(' as ') || 'plain numbers';

/** How a payload of one version fails to be what a build of another expects. */
function misfit(runners: Runners, { cell }: RoutedCell, payload: Json, dependence: Dependence): string | undefined {
  const { reads } = runners.build(cell.build).build;
  for (const field of runners.project.fields.filter(({ name }) => dependsOn(dependence, cell.build, name))) {
    const [own, other] = [placeOf(field, reads), placeOf(field, cell.version)];
    if (!own || (other && keysHeld(payload, other).length === 0)) continue;
    const name = `\`${formatPath(own.path)}\``;
    if (keysHeld(payload, own).length === 0) return `${name} is absent in ${cell.version}`;
    if (!other || formatPath(other.path) !== formatPath(own.path)) continue;
    if (!equal(own.values, other.values)) return `${name} has other spellings in ${cell.version}`;
    if (formOf(own) !== formOf(other))
      return `${name} is in ${formOf(other)} in ${cell.version}, but in ${formOf(own)} in ${reads}`;
  }
  return undefined;
}

function causeOf(
  runners: Runners,
  routed: RoutedCell,
  trial: Fixture,
  { run }: Judged,
  dependence: Dependence,
): string | undefined {
  const { cell, route } = routed;
  const { reads } = runners.build(cell.build).build;
  if (reads === cell.version || run.delivered === undefined || (trial.fixture !== 'base' && trial.fixture !== 'valid'))
    return undefined;
  if (route.length === 0) return misfit(runners, routed, trial.payload, dependence);
  const exact = conversionOf(runners.project, cell.version, reads, route, trial.plain);
  if (exact.refusals[0]) return `${route.join(' > ')} converted it, though ${exact.refusals[0].message}`;
  const found = deviation(runners.project, reads, exact.payload, run.delivered, false);
  return (
    found &&
    `${route.join(' > ')} wrote ${code(found.location)} as ${show(found.written)}, where exact conversion gives ${show(found.exact)}`
  );
}

/** Puts a verdict's problem into the user's terms. `expectation` is the scenario's `expect`, where there is one. */
export function explain(
  runners: Runners,
  routed: RoutedCell,
  trial: Fixture,
  judged: Judged,
  dependence: Dependence,
  expectation?: Json,
): Problem | undefined {
  const { rule, run, verdict } = judged;
  let problem: ProblemCode | undefined = verdict.problem;
  if (problem === undefined) return undefined;
  const { cell, route } = routed;
  const { reads } = runners.build(cell.build).build;
  const [result, expected] = [verdict.sample ?? run.result, answerOf(rule.expected)];
  const reference = expected?.kind === 'reading' ? expected.reading : undefined;
  const reading = result.kind === 'reading' ? withoutKeys(result.reading, rule.addedKeys ?? [], reference) : undefined;
  const changes = reference === undefined ? [] : [...differences(reference, reading)];
  const change =
    changes.find(({ actual }) => rule.kind !== 'absence' || (actual !== null && actual !== undefined)) ??
    (expectation === undefined ? undefined : unmet(expectation, reading));
  const said = result.kind === 'reading' || result.kind === 'model' ? expected : result;
  const details: Details = {
    who: run.delivered === undefined ? `adapter ${run.receipts.at(-1)?.name}` : cell.build,
    difference: change
      ? describeDifference(change, reference, reading)
      : `${showReading(reading)}, with no home reading to confirm it`,
    reading: result.kind === 'model' ? 'the unchanged text' : showReading(reading),
    situation: trial.situation,
    cause:
      problem === 'conflict-read'
        ? trial.situation.replace(/^when /, '')
        : causeOf(runners, routed, trial, judged, dependence),
    message: isRefusal(said) || said?.kind === 'error' ? said.message : '',
    field: trial.field?.name ?? 'the field',
    hasExpect: expectation !== undefined,
    route: route.length > 0 ? 'adapter' : reads === cell.version || cell.claim === 'dual-field' ? 'home' : 'direct',
    agreement: run.result.kind === 'model' ? `${verdict.agreed} of ${run.result.samples.length} agreed` : '',
  };
  if (problem === 'invalid-output' && run.invalid) {
    const { receipt, output } = run.invalid;
    const schema = schemaOf(runners.project, receipt.to);
    details.who = `adapter ${receipt.name}`;
    details.message = (schema && validatorOf(schema).issues(output)[0]?.message) ?? '';
  }
  const [refusal] =
    problem === 'no-reference' ? conversionOf(runners.project, cell.version, reads, route, trial.plain).refusals : [];
  if (refusal && refusal.code !== 'missing') [problem, details.cause] = ['unsayable', refusal.message];
  return wordProblem(problem, details);
}
