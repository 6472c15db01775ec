// One task of `fuzz`, in the child process: puts one version's payloads through one consumer's cells, under each
// context and in a second time zone.

import { withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import type { TaskChannel } from '../../base/process/serve.js';
import { checkValidPayloads } from '../../engine/checks/check.js';
import { runOne, toOwnVersion } from '../../engine/checks/route.js';
import { loadCodeWords } from '../../engine/evidence/vocabulary.js';
import { GENERATED_ALLOWANCES } from '../../engine/judge/agreement.js';
import { type Dependence, listBareCells, listSampledCells, type RoutedCell } from '../../engine/judge/cells.js';
import { isSameApartFromEcho, makeUpMember } from '../../engine/judge/judge.js';
import { Refusal } from '../../project/fields/field.js';
import { listFieldValues } from '../../project/fields/field-values.js';
import { getUnitKind } from '../../project/fields/units.js';
import { convertValue } from '../../project/fields/value.js';
import { type Consumer, defaultContext, findHomeBuild, type Project } from '../../project/project.js';
import type { Result } from '../../runners/result.js';
import type { RunnerInput } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import { BUDGETS, ENOUGH_VARIETY, type Pace } from './answer.js';
import { type BatchConditions, CellRun, type FuzzTally, USUAL } from './cell-run.js';
import { listConstants, type SampleWithConstant } from './literal-payloads.js';
import { makePayloadSource, type Payloads } from './payloads.js';

/** Half an hour off the hour, behind UTC, and with summer time. */
const SECOND_ZONE = 'America/St_Johns';

/** Around midnight of a new year and of a new month, and on both sides of the zone's two clock changes. */
const ZONE_SENSITIVE_TIMES = [
  '2026-01-01T01:00:00Z',
  '2025-12-31T23:30:00Z',
  '2026-07-01T01:00:00Z',
  '2026-03-08T05:15:00Z',
  '2026-03-08T06:15:00Z',
  '2026-11-01T03:45:00Z',
  '2026-11-01T04:45:00Z',
];

/** Lists the different contexts of the scenarios that a consumer should read, in the scenarios' order. */
function listContexts(project: Project, { name }: Consumer): Json[] {
  const read = project.scenarios.filter(({ refuses }) => !refuses.includes(name)).map(({ context }) => context);
  return [...distinct(read.length > 0 ? read : [defaultContext(project)])];
}

/** Copies a payload with each of its times set to each moment at which a time zone matters. */
function withZoneSensitiveTimes(project: Project, version: string, payload: Json): Json[] {
  return listFieldValues(project, version, payload)
    .filter(({ place }) => getUnitKind(place.unit) === 'instant')
    .flatMap(({ place, location }) =>
      ZONE_SENSITIVE_TIMES.flatMap((value) => {
        const written = convertValue({ value, place: { path: [], unit: 'rfc3339' } }, place);
        return written instanceof Refusal ? [] : [withValue(payload, location, written)];
      }),
    );
}

function hasInstants({ fields }: Project): boolean {
  return fields.some(({ at }) => Object.values(at).some(({ unit }) => getUnitKind(unit) === 'instant'));
}

/** Some cells of one consumer on one version. */
export interface FuzzTask {
  version: string;
  builds: string[];
  pace: Pace;
  seed: number;
  /** Undefined for the pace's default. */
  runs: number | undefined;
  dependence: Dependence;
  /** Try the `listBareCells` of these builds, in place of their usual cells. */
  bare?: boolean;
}

export interface FuzzOutput {
  cells: FuzzTally[];
  origin: Payloads['origin'];
  /** How many different payloads there were, counted up to `ENOUGH_VARIETY`. */
  variety: number;
  /** Whether there were too few different payloads. It is false if the user asked for so few. */
  monotonous: boolean;
  /** How many payloads there were, if no more could be made. */
  ranOutAt: number | undefined;
  /** Why a runner was given up on, if one was. */
  abandoned: string | undefined;
}

/** Each edge case is tried under up to this many contexts. If there are more, they take turns. */
const MAX_CONTEXTS_PER_EDGE = 4;
/** How many calls may hang before a build is given up on: for valid payloads, and for drifts and other extra tries. */
const VALID_HANG_LIMITS = { beforeFirstAnswer: 2, inARow: 2, total: 2 };
const EXTRA_HANG_LIMITS = { beforeFirstAnswer: 5, inARow: 5, total: 10 };

/**
 * Picks the payloads that are probably valid, though no schema says so: the home build reads them. A new enum member
 * must also be read differently from a made-up one.
 */
async function pickRecognisedPayloads(
  runners: Runners,
  { consumer, version }: RoutedCell,
  seeded: readonly SampleWithConstant[],
  context: Json,
): Promise<RunnerInput[]> {
  const home = findHomeBuild(consumer, version);
  if (!home) return [];
  const read = async (payload: Json): Promise<Result> =>
    (await runOne(runners, toOwnVersion(home), payload, context)).result;
  const inputs: RunnerInput[] = [];
  for (const { payload, location, value, isEnum } of seeded) {
    const result = await read(payload);
    if (result.kind !== 'reading') continue;
    const madeUp = makeUpMember(value);
    if (isEnum && isSameApartFromEcho(result, value, await read(withValue(payload, location, madeUp)), madeUp))
      continue;
    inputs.push({ payload, context });
  }
  return inputs;
}

export async function fuzzVersion(runners: Runners, task: FuzzTask, channel: TaskChannel): Promise<FuzzOutput> {
  const { project } = runners;
  const { version, dependence } = task;
  const budget = BUDGETS[task.pace];
  const routed = (task.bare ? listBareCells : listSampledCells)(project, dependence).filter(
    (cell) => cell.version === version && task.builds.includes(cell.build.id),
  );
  const [first] = routed as [RoutedCell];
  const cells = await Promise.all(
    routed.map(async (cell) => new CellRun(runners, cell, await loadCodeWords(runners, cell))),
  );
  const names = routed.flatMap(({ build, route, consumer }) => [
    (findHomeBuild(consumer, version) ?? build).id,
    ...route.map((name) => `adapter ${name}`),
    build.id,
  ]);
  const contexts = listContexts(project, first.consumer);
  const constants = listConstants(await Promise.all([...new Set(names)].map(runners.literals)), contexts);
  const source = makePayloadSource(project, version, task.seed, constants);
  const seen = new Set<string>();
  const earlyInputs: RunnerInput[] = [];
  let wanted = task.runs ?? budget.runs;
  let made = 0;
  let reported = 0;
  let ranOutAt: number | undefined;

  const triesPerEdge = budget.afterEdges > 0 ? Math.min(contexts.length, MAX_CONTEXTS_PER_EDGE) : 1;
  function* generatePayloads(): Generator<Json> {
    for (let next = source.systematic.next(); !next.done; next = source.systematic.next()) {
      // By default every edge case is tried, and some random payloads follow, however many edge cases there are.
      for (let n = 0; n < triesPerEdge; n++) {
        if (task.runs === undefined) wanted = Math.max(wanted, made + budget.afterEdges);
        yield next.value;
      }
    }
    for (const cell of cells) cell.edgeCount = made;
    for (let next = source.random.next(); !next.done; next = source.random.next()) yield next.value;
    ranOutAt = made;
  }
  const payloads = generatePayloads();
  const takeBatch = (): RunnerInput[] => {
    const inputs: RunnerInput[] = [];
    if (runners.describeAbandoned()) return inputs;
    while (inputs.length < budget.batch && made < wanted) {
      const next = payloads.next();
      if (next.done) break;
      inputs.push({ payload: next.value, context: contexts[made++ % contexts.length] as Json, text: undefined });
      if (seen.size < ENOUGH_VARIETY && made < 5000) seen.add(stringify(next.value));
    }
    return inputs;
  };
  const checkBatch = async (inputs: readonly RunnerInput[], conditions: BatchConditions): Promise<void> => {
    const judged = await checkValidPayloads(
      runners,
      routed,
      inputs,
      (cell) => (cells[routed.indexOf(cell)] as CellRun).inputsFor(inputs),
      conditions.allowed,
    );
    for (const [c, cell] of cells.entries()) await cell.count(inputs, judged[c] ?? [], conditions);
  };

  runners.limitLostCalls(VALID_HANG_LIMITS);
  for (let inputs = takeBatch(); inputs.length > 0; inputs = takeBatch()) {
    await checkBatch(inputs, USUAL);
    if (earlyInputs.length < budget.runs) earlyInputs.push(...inputs);
    // Each report wakes the parent, which costs more than a batch of quick payloads.
    if (made - reported < Math.min(wanted / 50, 20_000)) continue;
    reported = made;
    channel.progress(made);
  }
  let abandoned = runners.describeAbandoned();
  if (!abandoned) {
    runners.limitLostCalls(EXTRA_HANG_LIMITS);
    const unvouched = await pickRecognisedPayloads(
      runners,
      first,
      source.unvouched.slice(0, budget.extras),
      contexts[0] as Json,
    );
    await checkBatch(unvouched, { allowed: { ...GENERATED_ALLOWANCES, mayRefuse: true } });
  }
  if (!abandoned && hasInstants(project) && earlyInputs[0]) {
    const { payload, context } = earlyInputs[0];
    const timed = withZoneSensitiveTimes(project, version, payload)
      .filter(source.accepts)
      .map((other) => ({ payload: other, context }));
    const spread = earlyInputs.filter((_, i) => i % Math.ceil(earlyInputs.length / budget.extras) === 0);
    await runners.runInTimeZone(SECOND_ZONE, () =>
      checkBatch([...timed, ...spread], { allowed: GENERATED_ALLOWANCES, zone: SECOND_ZONE }),
    );
  }

  const tallies: FuzzTally[] = [];
  for (const cell of cells) {
    abandoned ??= runners.describeAbandoned();
    if (!abandoned && !task.bare) {
      runners.limitLostCalls(EXTRA_HANG_LIMITS);
      await cell.drift(budget.thoroughDrifts, budget.moreDrifts);
    }
    tallies.push(await cell.finish(source.accepts, budget.shrinks, Math.min(budget.batch, 8)));
  }
  const monotonous = seen.size < Math.min(ENOUGH_VARIETY, wanted);
  return {
    cells: tallies,
    origin: source.origin,
    variety: seen.size,
    monotonous,
    ranOutAt,
    abandoned: abandoned ?? runners.describeAbandoned(),
  };
}
