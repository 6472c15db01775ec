import { dualOf } from '../fields/dual.js';
import { indexOfVersion } from '../fields/field.js';
import { fieldValuesOf } from '../fields/field-values.js';
import { withValue } from '../json/access.js';
import type { Location } from '../json/path.js';
import { type Json, own } from '../json/value.js';
import { standInFor } from '../judge/agreement.js';
import { routedCells } from '../judge/claims.js';
import { sameResult } from '../judge/judge.js';
import { isRefusal, type Result } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import { realNow } from '../process/clock.js';
import { type Build, type Consumer, homeBuild, type Scenario } from '../project/project.js';
import type { HangLimits } from '../runners/hangs.js';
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
}

/** What one build makes of one scenario in its own version. */
export interface Home {
  build: string;
  result: Result;
  probes: Probe[];

  unconverted: string[];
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
    for (const value of otherValues(project, build.reads, plain, target)) {
      const changed = withValue(plain, target.location, value);
      const payload = plain === given ? changed : dual.withOldSpellings(changed, given);
      if (sameResult(result, (await runOne(runners, atHome(build), payload, scenario.context)).result)) continue;
      found.witness = value;
      break;
    }
    probes.push(found);
  }
  return probes;
}

async function findUnconverted(runners: Runners, build: Build, scenario: Scenario, result: Result): Promise<string[]> {
  const versions: string[] = [];
  for (const cell of routedCells(runners.project, {}).filter((other) => other.build === build)) {
    const { consumer, version } = cell;
    const payload = own(scenario.payloads, version);
    const converted = payload === undefined || homeBuild(consumer, version) ? undefined : standInFor(cell, payload);
    if (converted === undefined) continue;
    const standIn = await runOne(runners, atHome(build), converted, scenario.context);
    if (!sameResult(result, standIn.result)) versions.push(version);
  }
  return versions;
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
    const home: Home = { build: build.id, result, probes: [], unconverted: [] };
    homes.push(home);
    if (result.kind === 'error') continue;
    if (!scenario.refuses.includes(consumer.name)) {
      home.probes = await probe(runners, build, scenario, payload, result);
      home.unconverted = await findUnconverted(runners, build, scenario, result);
    }
    // A timestamp in the reading only shows once the clock has moved.
    while (realNow() === firstRead);
    assertStable(build.id, `payload of ${scenario.name}`, result, await read());
  }
  return homes;
}
