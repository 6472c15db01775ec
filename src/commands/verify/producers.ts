// Runs the matrix file's producers, and checks each payload that they print against what the file says of them.

import { fillWildcards } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import { getOwn, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { type CaptureOptions, captureOutput } from '../../base/process/capture.js';
import { getDualPhase } from '../../project/fields/dual.js';
import { openEmbedded } from '../../project/fields/embedded.js';
import { getPlace, type Place, Refusal } from '../../project/fields/field.js';
import { findStoredValues, formatPlace, isAbsent } from '../../project/fields/stored.js';
import { findUnitSize, getUnitKind } from '../../project/fields/units.js';
import { readNumber } from '../../project/fields/value.js';
import type { Producer, Project } from '../../project/project.js';
import { findVersionIssues } from './payload-issues.js';
import { type ContractIssue, checkAsPayload, ProblemTally, type ProducerResult, type VerifiedCase } from './tally.js';

export interface ProducerOptions extends Pick<CaptureOptions, 'onOutput' | 'signal'> {
  onCase?: ((found: VerifiedCase) => void) | undefined;
}

/** A producer was started, but failed or ran out of time. */
export class ProducerError extends FourcellError {}

/** In seconds since 1970. */
const YEAR_2001 = 978_307_200;
const YEAR_2100 = 4_102_444_800;
const YEAR_10000 = 253_402_300_800;

/** Says why a time must be in the wrong unit, if it is: milliseconds read as seconds, or the other way round. */
function describeWrongTimeUnit(value: Json, place: Place): string | undefined {
  const amount = readNumber(value, place);
  if (amount instanceof Refusal) return undefined;
  const seconds = amount.times(findUnitSize(place, undefined) ?? 1).toNumber();
  if (Math.abs(seconds) >= YEAR_10000) return `which as ${place.unit} is thousands of years away`;
  const isRecentIfScaled = [1e3, 1e6, 1e9].some((scale) => seconds * scale >= YEAR_2001 && seconds * scale < YEAR_2100);
  return isRecentIfScaled ? `which as ${place.unit} is early in 1970` : undefined;
}

function findImpossibleTimes(project: Project, version: string, payload: Json): ContractIssue[] {
  return project.fields.flatMap((field) => {
    const place = getPlace(field, version);
    if (!place || getUnitKind(place.unit) !== 'instant') return [];
    return findStoredValues(payload, place).flatMap(({ keys, value }) => {
      const reason = isAbsent(value, place) ? undefined : describeWrongTimeUnit(value as Json, place);
      if (reason === undefined) return [];
      return {
        code: 'wrong-value',
        location: fillWildcards(place.path, keys),
        message: `${formatPlace(place, keys)} is ${show(value)}, ${reason}`,
        hint: `Check the unit in which it writes ${field.name}. If that time is meant, name a scenario that has it.`,
      };
    });
  });
}

/** A producer that names scenarios must match one of them. If it matches none, the issues are those of the closest. */
function findIssues(project: Project, producer: Producer, payload: Json): ContractIssue[] {
  const { emits, dual, scenarios } = producer;
  if (scenarios.length === 0) {
    const impossibleTimes = findImpossibleTimes(project, emits, openEmbedded(project, emits, payload));
    return [...findVersionIssues(project, { emits, dual }, payload), ...impossibleTimes];
  }
  const expressible = scenarios.filter(({ payloads }) => getOwn(payloads, emits) !== undefined);
  let closest: ContractIssue[] | undefined;
  for (const { name } of expressible.length > 0 ? expressible : scenarios) {
    const issues = findVersionIssues(project, { emits, dual, scenario: name }, payload);
    if (!closest || issues.length < closest.length) closest = issues;
    if (issues.length === 0) break;
  }
  return closest ?? [];
}

async function runProducer(project: Project, producer: Producer, options: ProducerOptions): Promise<Buffer> {
  const { name, command: argv, timeoutMs } = producer;
  const { onOutput, signal } = options;
  try {
    return await captureOutput({ name: `producer ${name}`, argv, dir: project.dir, timeoutMs, onOutput, signal });
  } catch (thrown) {
    const hasFailed = thrown instanceof FourcellError && thrown.code === 'upstream';
    throw hasFailed ? new ProducerError(thrown.code, thrown.message, thrown.hint) : thrown;
  }
}

export async function checkProducer(
  project: Project,
  producer: Producer,
  options: ProducerOptions,
): Promise<{ result: ProducerResult; tally: ProblemTally; payloads: Json[] }> {
  const { name, emits, position } = producer;
  const source = `producer ${name}`;
  const tally = new ProblemTally(options.onCase);
  const payloads: Json[] = [];
  const examine = checkAsPayload((payload) => {
    payloads.push(payload);
    return findIssues(project, producer, payload);
  });
  const hasOutput = tally.readOutput(source, await runProducer(project, producer, options), examine);
  const { checked, problems } = tally;
  const hasLegacyKey = (payload: Json): boolean =>
    getDualPhase(project, emits).hasLegacyKeys(openEmbedded(project, emits, payload));
  if (!hasOutput) {
    tally.addProblem(source, 'no-payloads', 'it printed no payload', 'Make it print JSON, or JSON Lines, to stdout.');
  } else if (producer.dual && problems.length === 0 && !payloads.some(hasLegacyKey)) {
    // The old version could express none of the payloads, so a producer that never sends legacy keys would pass too.
    const hint = 'Make it print a payload that the previous version can express, or remove dual.';
    tally.addProblem(source, 'untested', 'no payload that it printed carries an old spelling', hint);
  }
  const result = { name, emits, line: position.line, ok: problems.length === 0, checked, problems };
  return { result, tally, payloads };
}

/** Runs each producer, one at a time, and checks what it prints. */
export async function checkProducers(
  project: Project,
  onOutput?: (line: string) => void,
  signal?: AbortSignal,
): Promise<ProducerResult[]> {
  const results: ProducerResult[] = [];
  for (const producer of project.producers) {
    results.push((await checkProducer(project, producer, { onOutput, signal })).result);
  }
  return results;
}
