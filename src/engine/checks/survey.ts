// Before anything is judged, each build reads each scenario in its own version. This survey gives the reference
// readings, and shows which fields each build uses.

import { walkValues, withValue } from '../../base/json/access.js';
import { formatPath, indexesToWildcards, type Location, type Path, parsePath } from '../../base/json/path.js';
import { getOwn, isNumeric, isObject, type Json, setOwn } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { realNow } from '../../base/process/clock.js';
import { getDualPhase, hasValidForm, removeAllLegacyKeys } from '../../project/fields/dual.js';
import { indexOfVersion } from '../../project/fields/field.js';
import { type FieldValue, listFieldValues } from '../../project/fields/field-values.js';
import { isAbsent } from '../../project/fields/stored.js';
import {
  type Build,
  type Code,
  type Consumer,
  findHomeBuild,
  type Project,
  type Scenario,
} from '../../project/project.js';
import { getCapabilities } from '../../runners/kinds.js';
import { isRefusal, type Result } from '../../runners/result.js';
import type { LostCallLimits } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import { convertForOwnReference } from '../judge/agreement.js';
import { type Dependence, listRecordKeys, listRoutedCells, mayLoseBridge, removeBridge } from '../judge/cells.js';
import { judgeBare } from '../judge/fixture-rules.js';
import { sameResult } from '../judge/judge.js';
import { generateOtherValues } from './mutations.js';
import { assertStable, runOne, toOwnVersion } from './route.js';

/** Fixtures are few, so a build that hangs on some is still tried on the rest. */
export const FIXTURE_HANG_LIMITS: LostCallLimits = { beforeFirstAnswer: 3, inARow: 1e9, total: 1e9 };
const MAX_READING_KEYS = 1000;

/** The outcome of trying other values in one field. */
export interface FieldProbe {
  field: string;
  keys: Location;
  /** A value that changed the build's result. Undefined if none did, so the build does not use the field. */
  noticedValue?: Json | undefined;
  /** Some value gave another reading, and not only a refusal. */
  changesReading?: boolean;
}

/** The survey of one build on one scenario. */
export interface BuildSurvey {
  build: string;
  result: Result;
  probes: FieldProbe[];
  /** Whether an HTTP call of the build has been recorded so far. */
  madeCall?: boolean | undefined;
  /** The other versions whose payload gives another result, even when the fields convert it exactly. */
  unconverted: string[];
  /** The other versions whose payload it reads correctly with no adapter and no legacy keys. */
  readsBare: string[];
  /** The paths in its reading: keys that this build may have added, and others, such as the keys of a map. */
  keys: { mayBeAdded: string[]; others: string[] };
}

export interface SurveyTask {
  consumer: number;
  scenario: number;
}

/** Throws if what looks like a refusal is a program that failed before it reached its own code. */
export function assertStarted(who: string, result: Result): void {
  if (!isRefusal(result) || !result.failedToStart) return;
  const hint = "Run its command by hand in the matrix file's folder, and install or correct what it names.";
  throw new FourcellError('cannot-start', `${who} cannot be started: ${result.message}`, hint);
}

/** Whether a build's calls are what is judged, so that it has shown nothing until it makes one. */
export function mustMakeCall(code: Code): boolean {
  // A client that fetches its payload has made a call, though that one is not recorded.
  return code.kind === 'delivered' && Boolean(code.effects?.calls) && code.via?.kind !== 'response';
}

/** Values to try in a field: nearby ones, and then the literals in the build's source, in case it reacts to only one. */
async function* generateProbeValues(
  runners: Runners,
  build: Build,
  payload: Json,
  target: FieldValue,
): AsyncGenerator<Json> {
  const { project } = runners;
  yield* generateOtherValues(project, build.reads, payload, target);
  if (target.place.values) return;
  const { texts, numbers } = await runners.literals(build.id);
  const literals: Json[] = [];
  if (typeof target.value === 'string' || isAbsent(target.value)) literals.push(...texts);
  if (isNumeric(target.value) || isAbsent(target.value)) literals.push(...numbers);
  const allowed = literals.filter((value) =>
    hasValidForm(project, build.reads, withValue(payload, target.location, value)),
  );
  yield* allowed.slice(0, getCapabilities(build.code).isSlow ? 8 : 40);
}

/** Tries other values in each field of the scenario, until one changes the reading. */
async function probeFields(runners: Runners, build: Build, scenario: Scenario, result: Result): Promise<FieldProbe[]> {
  const given = getOwn(scenario.payloads, build.reads) as Json;
  const dual = getDualPhase(runners.project, build.reads);
  const withoutLegacy = dual.removeLegacyKeys(given);
  const probes: FieldProbe[] = [];
  for (const target of listFieldValues(runners.project, build.reads, withoutLegacy)) {
    const probe: FieldProbe = { field: target.field.name, keys: target.keys };
    probes.push(probe);
    for await (const value of generateProbeValues(runners, build, withoutLegacy, target)) {
      const changed = withValue(withoutLegacy, target.location, value);
      const payload = withoutLegacy === given ? changed : dual.addLegacyKeys(changed, given);
      const { result: other } = await runOne(runners, toOwnVersion(build), payload, scenario.context);
      if (sameResult(result, other)) continue;
      probe.noticedValue ??= value;
      probe.changesReading = other.kind === result.kind;
      if (probe.changesReading || other.kind === 'error' || isRefusal(result)) break;
    }
  }
  return probes;
}

/** Gives a build the scenario's other versions, converted by the fields and as they are, and adds the outcome to `found`. */
async function tryOtherVersions(runners: Runners, build: Build, scenario: Scenario, found: BuildSurvey): Promise<void> {
  const { project } = runners;
  const { result } = found;
  for (const cell of listRoutedCells(project, {})) {
    const { consumer, version } = cell;
    const payload = getOwn(scenario.payloads, version);
    if (cell.build !== build || version === build.reads || payload === undefined) continue;
    const converted = findHomeBuild(consumer, version) ? undefined : convertForOwnReference(cell, payload);
    if (converted !== undefined) {
      const run = await runOne(runners, toOwnVersion(build), converted, scenario.context);
      if (!sameResult(result, run.result)) found.unconverted.push(version);
    }
    if (mayLoseBridge(cell) && result.kind === 'reading') {
      const withoutLegacy = removeAllLegacyKeys(project, version, build.reads, payload);
      const run = await runOne(runners, removeBridge(cell), withoutLegacy, scenario.context);
      const { verdict } = judgeBare(cell, withoutLegacy, run, { allowed: {}, reference: result }, false);
      if (verdict.ok) found.readsBare.push(version);
    }
  }
}

/** Whether a text is a key or a value anywhere in a payload. */
function containsText(value: Json, text: string): boolean {
  if (Array.isArray(value)) return value.some((item) => containsText(item, text));
  if (isObject(value)) return Object.hasOwn(value, text) || containsText(Object.values(value), text);
  return String(value) === text;
}

async function classifyReadingKeys(
  runners: Runners,
  build: Build,
  scenario: Scenario,
  result: Result,
): Promise<BuildSurvey['keys']> {
  const keys: BuildSurvey['keys'] = { mayBeAdded: [], others: [] };
  const { project } = runners;
  const { builds } = runners.build(build.id).consumer;
  if (result.kind !== 'reading' || builds.length < 2) return keys;
  const keyByPath = new Map(
    [...walkValues(result.reading)].map(([at]) => [formatPath(indexesToWildcards(at)), at.at(-1)]),
  );
  if (keyByPath.size > MAX_READING_KEYS) return keys;

  const isOlder = (version: string): boolean => indexOfVersion(project, version) < indexOfVersion(project, build.reads);
  const olderPayloads = Object.entries(scenario.payloads).filter(([version]) => isOlder(version));
  const olderSources = await Promise.all(
    builds.filter(({ reads }) => isOlder(reads)).map(({ id }) => runners.literals(id)),
  );
  const ownSource = olderSources.length > 0 ? await runners.literals(build.id) : undefined;
  const mayBeAdded = (key: string): boolean => {
    if (olderSources.some(({ writtenKeys }) => writtenKeys.has(key))) return false;
    // A key that is in an older payload, and not in this build's source, was copied from the data.
    return ownSource?.words.has(key) || !olderPayloads.some(([, payload]) => containsText(payload, key));
  };
  for (const [path, key] of keyByPath)
    keys[typeof key === 'string' && mayBeAdded(key) ? 'mayBeAdded' : 'others'].push(path);
  return keys;
}

/** Surveys every build of one consumer on one scenario, oldest build first. */
export async function surveyScenario(runners: Runners, task: SurveyTask): Promise<BuildSurvey[]> {
  const { project } = runners;
  const consumer = project.consumers[task.consumer] as Consumer;
  const scenario = project.scenarios[task.scenario] as Scenario;
  runners.limitLostCalls(FIXTURE_HANG_LIMITS);
  const getAge = (build: Build): number => indexOfVersion(project, build.reads);
  const surveys: BuildSurvey[] = [];
  for (const build of consumer.builds.toSorted((a, b) => getAge(a) - getAge(b))) {
    const payload = getOwn(scenario.payloads, build.reads);
    if (payload === undefined) continue;
    const read = async (): Promise<Result> =>
      (await runOne(runners, toOwnVersion(build), payload, scenario.context)).result;
    const result = await read();
    const firstReadAt = realNow();
    const mustRead = ({ refuses, payloads }: Scenario): boolean =>
      !refuses.includes(consumer.name) && getOwn(payloads, build.reads) !== undefined;
    // An expected refusal can look like a failure to start, so that is checked on another scenario if there is one.
    if (mustRead(scenario) || !project.scenarios.some(mustRead)) assertStarted(build.id, result);
    const keys = await classifyReadingKeys(runners, build, scenario, result);
    const found: BuildSurvey = { build: build.id, result, probes: [], unconverted: [], readsBare: [], keys };
    surveys.push(found);
    if (result.kind === 'error') continue;
    if (mustRead(scenario)) {
      found.probes = await probeFields(runners, build, scenario, result);
      await tryOtherVersions(runners, build, scenario, found);
    }
    found.madeCall = runners.build(build.id).madeCall;
    // Wait for the clock to move, so that a timestamp in the reading differs the second time.
    while (realNow() === firstReadAt);
    assertStable(build.id, `payload of ${scenario.name}`, result, await read());
  }
  return surveys;
}

const unique = (texts: string[]): string[] => [...new Set(texts)];

/** The keys that only the newer build's readings have, inside objects that both builds' readings have. */
function listAddedKeys(newer: readonly BuildSurvey[], older: readonly BuildSurvey[]): Path[] {
  const oldPaths = new Set(older.flatMap(({ keys }) => [...keys.mayBeAdded, ...keys.others]));
  const added = unique(newer.flatMap(({ keys }) => keys.mayBeAdded)).filter((path) => !oldPaths.has(path));
  return added.map((text) => parsePath(text) as Path).filter((path) => oldPaths.has(formatPath(path.slice(0, -1))));
}

/** `allSurveys` is indexed by consumer, and then by scenario. */
export function summariseSurveys(project: Project, allSurveys: readonly BuildSurvey[][][]): Dependence {
  const dependence: Dependence = {};
  const getAge = ({ reads }: Build): number => indexOfVersion(project, reads);
  for (const [index, { builds }] of project.consumers.entries()) {
    const consumerSurveys = allSurveys[index]?.flat() ?? [];
    const listSurveys = ({ id }: Build): BuildSurvey[] => consumerSurveys.filter(({ build }) => build === id);
    for (const build of builds) {
      const surveys = listSurveys(build);
      if (surveys.length === 0) continue;
      const olderBuilds = builds.filter((other) => getAge(other) < getAge(build));
      const newerBuilds = builds.filter((other) => getAge(other) > getAge(build));
      const added = olderBuilds.flatMap((older) => listAddedKeys(surveys, listSurveys(older)));
      const lacking = newerBuilds.flatMap((newer) => listAddedKeys(listSurveys(newer), surveys));
      const probes = surveys.flatMap((survey) => survey.probes);
      const readings = surveys.flatMap(({ result }) => (result.kind === 'reading' ? [result.reading] : []));
      setOwn(dependence, build.id, {
        dependsOn: unique(probes.filter(({ noticedValue }) => noticedValue !== undefined).map(({ field }) => field)),
        shows: unique(probes.filter(({ changesReading }) => changesReading).map(({ field }) => field)),
        unconverted: unique(surveys.flatMap(({ unconverted }) => unconverted)),
        readsBare: unique(surveys.flatMap(({ readsBare }) => readsBare)),
        readingKeys: listRecordKeys(readings),
        unshared: [...added, ...lacking],
        adds: unique(added.map(formatPath)),
      });
    }
  }
  return dependence;
}
