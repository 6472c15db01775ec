import { isAbsent } from '../fields/absence.js';
import { isAllowed } from '../fields/allowed.js';
import { dualOf } from '../fields/dual.js';
import { indexOfVersion } from '../fields/field.js';
import { fieldValuesOf } from '../fields/field-values.js';
import { unaliased } from '../fields/unaliased.js';
import { descendants, withValue } from '../json/access.js';
import type { Location } from '../json/path.js';
import { formatPath, generalise } from '../json/path.js';
import { isNumeric, isObject, type Json, own } from '../json/value.js';
import { standInFor } from '../judge/agreement.js';
import { bare, mayLoseBridge, routedCells } from '../judge/claims.js';
import { judgeBare } from '../judge/fixture-rules.js';
import { sameResult } from '../judge/judge.js';
import { isRefusal, type Result } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import { realNow } from '../process/clock.js';
import { type Build, type Consumer, homeBuild, type Scenario } from '../project/project.js';
import type { HangLimits } from '../runners/hangs.js';
import { capabilitiesOf } from '../runners/kinds.js';
import type { Runners } from '../runners/runners.js';
import { otherValues } from './other-values.js';
import { atHome, runOne } from './route.js';
import { assertStable } from './stable.js';

/** Fixtures are few, so a build that hangs on some is still tried on the rest. */
export const FIXTURE_HANG_LIMITS: HangLimits = { fromStart: 3, inARow: 1e9, inAll: 1e9 };

export interface Probe {
  field: string;
  keys: Location;
  /** A value there that changed the build's result. Undefined if none did: it does not depend on this one. */
  witness?: Json | undefined;
  /** Some value there gave another reading, and not only a refusal. */
  shown?: boolean;
}

/** What one build makes of one scenario in its own version. */
export interface Home {
  build: string;
  result: Result;
  probes: Probe[];
  /** Whether an HTTP call of the build has been recorded so far. */
  madeCall?: boolean | undefined;
  unconverted: string[];
  readsBare: string[];
  /** The paths of the keys in its reading. Those that cannot be keys which it added, such as a map's, are `data`. */
  keys: { named: string[]; data: string[] };
}

export interface SurveyTask {
  consumer: number;
  scenario: number;
}

/** A program that never reached its own code has refused nothing. */
export function assertStarted(who: string, result: Result): void {
  if (!isRefusal(result) || !result.unstarted) return;
  const hint = "Run its command by hand in the matrix file's folder, and install or correct what it names.";
  throw new FourcellError('cannot-start', `${who} cannot be started: ${result.message}`, hint);
}

async function probe(
  runners: Runners,
  build: Build,
  scenario: Scenario,
  given: Json,
  result: Result,
): Promise<Probe[]> {
  const { project } = runners;
  const dual = dualOf(project, build.reads);
  const plain = dual.withoutOldSpellings(given);
  const probes: Probe[] = [];
  for (const target of fieldValuesOf(project, build.reads, plain)) {
    const found: Probe = { field: target.field.name, keys: target.keys };
    async function* values(): AsyncGenerator<Json> {
      yield* otherValues(project, build.reads, plain, target);
      // A build may react to one value alone, and then its source is likely to hold that value.
      const { texts, numbers } = await runners.literals(build.id);
      const literals =
        typeof target.value === 'string'
          ? texts
          : isNumeric(target.value)
            ? numbers
            : isAbsent(target.value)
              ? [...texts, ...numbers]
              : [];
      const allowed = literals.filter(
        (value) => !target.place.values && isAllowed(project, build.reads, withValue(plain, target.location, value)),
      );
      yield* allowed.slice(0, capabilitiesOf(build.code).costly ? 8 : 40);
    }
    for await (const value of values()) {
      const changed = withValue(plain, target.location, value);
      const payload = plain === given ? changed : dual.withOldSpellings(changed, given);
      const other = (await runOne(runners, atHome(build), payload, scenario.context)).result;
      if (sameResult(result, other)) continue;
      found.witness ??= value;
      found.shown = other.kind === result.kind;
      if (found.shown || other.kind === 'error' || isRefusal(result)) break;
    }
    probes.push(found);
  }
  return probes;
}

/** What a build makes of the other versions' payloads: converted by the fields alone, and as they are. */
async function acrossVersions(
  runners: Runners,
  build: Build,
  scenario: Scenario,
  result: Result,
): Promise<Pick<Home, 'unconverted' | 'readsBare'>> {
  const found = { unconverted: [] as string[], readsBare: [] as string[] };
  const { project } = runners;
  for (const cell of routedCells(project, {}).filter(
    (other) => other.build === build && other.version !== build.reads,
  )) {
    const { consumer, version } = cell;
    const payload = own(scenario.payloads, version);
    if (payload === undefined) continue;
    const converted = homeBuild(consumer, version) ? undefined : standInFor(cell, payload);
    const standIn =
      converted === undefined ? undefined : await runOne(runners, atHome(build), converted, scenario.context);
    if (standIn && !sameResult(result, standIn.result)) found.unconverted.push(version);

    if (!mayLoseBridge(cell) || result.kind !== 'reading') continue;
    const plain = unaliased(project, version, build.reads, payload);
    const run = await runOne(runners, bare(cell), plain, scenario.context);
    if (judgeBare(cell, plain, run, { allowed: {}, reference: result }, false).verdict.ok)
      found.readsBare.push(version);
  }
  return found;
}

const MOST_KEYS = 1000;

async function keysOf(runners: Runners, build: Build, scenario: Scenario, result: Result): Promise<Home['keys']> {
  const keys = { named: [] as string[], data: [] as string[] };
  if (result.kind !== 'reading' || runners.build(build.id).consumer.builds.length < 2) return keys;
  const paths = new Map([...descendants(result.reading)].map(([at]) => [formatPath(generalise(at)), at.at(-1)]));
  if (paths.size > MOST_KEYS) return keys;
  const older = Object.entries(scenario.payloads).filter(
    ([version]) => indexOfVersion(runners.project, version) < indexOfVersion(runners.project, build.reads),
  );
  const isData = (key: string): boolean => older.some(([, payload]) => holdsText(payload, key));
  const { builds } = runners.build(build.id).consumer;
  const earlier = builds.filter(
    ({ reads }) => indexOfVersion(runners.project, reads) < indexOfVersion(runners.project, build.reads),
  );
  const [ours, ...theirs] =
    earlier.length === 0 ? [] : await Promise.all([build, ...earlier].map(({ id }) => runners.literals(id)));
  // A key that an older build's source writes is one that it has sometimes.
  const mayBeNew = (key: string): boolean =>
    !theirs.some(({ written }) => written.has(key)) && (ours?.words.has(key) === true || !isData(key));
  for (const [path, key] of paths) keys[typeof key === 'string' && mayBeNew(key) ? 'named' : 'data'].push(path);
  return keys;
}

function holdsText(value: Json, text: string): boolean {
  if (Array.isArray(value)) return value.some((item) => holdsText(item, text));
  return isObject(value) ? Object.hasOwn(value, text) || holdsText(Object.values(value), text) : String(value) === text;
}

/** Takes each build's home reading, twice, and finds the fields that it depends on. Oldest build first. */
export async function survey(runners: Runners, task: SurveyTask): Promise<Home[]> {
  const { project } = runners;
  const [consumer, scenario] = [
    project.consumers[task.consumer] as Consumer,
    project.scenarios[task.scenario] as Scenario,
  ];
  runners.limitHangs(FIXTURE_HANG_LIMITS);
  const age = (build: Build): number => indexOfVersion(project, build.reads);
  const homes: Home[] = [];
  for (const build of consumer.builds.toSorted((a, b) => age(a) - age(b))) {
    const payload = own(scenario.payloads, build.reads);
    if (payload === undefined) continue;
    const read = async (): Promise<Result> => (await runOne(runners, atHome(build), payload, scenario.context)).result;
    const result = await read();
    const firstRead = realNow();
    const mustRead = ({ refuses, payloads }: Scenario): boolean =>
      !refuses.includes(consumer.name) && own(payloads, build.reads) !== undefined;
    // A due refusal may sound like a failure to start, so that is left to another scenario if there is one.
    if (mustRead(scenario) || !project.scenarios.some(mustRead)) assertStarted(build.id, result);
    const home: Home = {
      build: build.id,
      result,
      probes: [],
      unconverted: [],
      readsBare: [],
      keys: await keysOf(runners, build, scenario, result),
    };
    homes.push(home);
    if (result.kind === 'error') continue;
    if (!scenario.refuses.includes(consumer.name)) {
      home.probes = await probe(runners, build, scenario, payload, result);
      Object.assign(home, await acrossVersions(runners, build, scenario, result));
    }
    home.madeCall = runners.build(build.id).madeCall;
    // A timestamp in the reading only shows once the clock has moved.
    while (realNow() === firstRead);
    assertStable(build.id, `payload of ${scenario.name}`, result, await read());
  }
  return homes;
}
