// One task of `fuzz`, in the child process: puts one version's payloads through one consumer's cells, under each
// context and in a second time zone.

import { take } from '../../base/collections.js';
import { withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { formatCount } from '../../base/problems/words.js';
import { setV8Flag, type TaskChannel } from '../../base/process/serve.js';
import { checkValidPayloads } from '../../engine/checks/check.js';
import { runOne, toOwnVersion } from '../../engine/checks/route.js';
import { makeGeneralFinding, type NewFinding, type Risk } from '../../engine/evidence/finding.js';
import { loadCodeWords } from '../../engine/evidence/vocabulary.js';
import { type Dependence, listBareCells, listSampledCells, type RoutedCell } from '../../engine/judge/cells.js';
import { isSameApartFromEcho, makeUpMember } from '../../engine/judge/judge.js';
import { getUnitKind } from '../../project/fields/units.js';
import { type Build, type Consumer, defaultContext, findHomeBuild, type Project } from '../../project/project.js';
import type { Result } from '../../runners/result.js';
import type { RunnerInput } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import { BUDGETS, type Pace } from './answer.js';
import { CellRun, type FuzzTally, type PayloadTest, USUAL } from './cell-run.js';
import { makePayloadSource, type PayloadSource } from './payloads.js';
import { listConstants, SECOND_ZONE, type Variant, withZoneSensitiveTimes } from './values.js';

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
  isBare?: boolean | undefined;
}

export interface FuzzOutput {
  cells: FuzzTally[];
  /** A finding if the task ended early, or could not make enough payloads. */
  findings: NewFinding[];
  risks: Risk[];
}

/** Each edge case is tried under up to this many contexts. If there are more, they take turns. */
const MAX_CONTEXTS_PER_EDGE = 4;
/** With fewer different payloads than this, a pass shows little. */
const ENOUGH_VARIETY = 20;
/** Variety is looked for only among this many payloads, so that a long run does not pay for it. */
const VARIETY_SAMPLE = 4999;
const LONG_RUN = 20_000;
/** How many calls may hang before a build is given up on: for valid payloads, and for drifts and other extra tries. */
const VALID_HANG_LIMITS = { beforeFirstAnswer: 2, inARow: 2, total: 2 };
const EXTRA_HANG_LIMITS = { beforeFirstAnswer: 5, inARow: 5, total: 10 };

/** Lists the different contexts of the scenarios that a consumer should read, in the scenarios' order. */
function listContexts(project: Project, { name }: Consumer): Json[] {
  const read = project.scenarios.filter(({ refuses }) => !refuses.includes(name)).map(({ context }) => context);
  return [...distinct(read.length > 0 ? read : [defaultContext(project)])];
}

/**
 * Picks the payloads that are probably valid, though no schema says so: the home build reads them. A new enum member
 * must also be read differently from a made-up one.
 */
async function pickRecognised(
  runners: Runners,
  home: Build,
  variants: Variant[],
  context: Json,
): Promise<RunnerInput[]> {
  const read = async (payload: Json): Promise<Result> =>
    (await runOne(runners, toOwnVersion(home), payload, context)).result;
  const inputs: RunnerInput[] = [];
  for (const { payload, location, value, isEnum } of variants) {
    const result = await read(payload);
    if (result.kind !== 'reading') continue;
    const madeUp = makeUpMember(value);
    if (isEnum && isSameApartFromEcho(result, value, await read(withValue(payload, location, madeUp)), madeUp))
      continue;
    inputs.push({ payload, context });
  }
  return inputs;
}

/** The inputs to try in the second time zone: the first with times at which a zone matters, and `count` of them all. */
function pickForSecondZone(
  { project, version }: RoutedCell,
  source: PayloadSource,
  inputs: RunnerInput[],
  count: number,
): RunnerInput[] {
  const hasTimes = project.fields.some(({ at }) =>
    Object.values(at).some(({ unit }) => getUnitKind(unit) === 'instant'),
  );
  if (!hasTimes || !inputs[0]) return [];
  const { payload, context } = inputs[0];
  const timed = withZoneSensitiveTimes(project, version, payload).filter(source.accepts);
  const spread = inputs.filter((_, i) => i % Math.ceil(inputs.length / count) === 0);
  return [...timed.map((other) => ({ payload: other, context })), ...spread];
}

/** `few` is a phrase such as "3 valid v2 payloads", if no more could be made. */
function findShortfall(version: string, abandoned: string | undefined, few: string | undefined): NewFinding[] {
  if (abandoned) {
    return [
      makeGeneralFinding(
        'too-few',
        `Fuzzing ${version} ended early. ${abandoned}`,
        'Mend the hang or the crash first.',
      ),
    ];
  }
  const hint = 'Add scenarios, or simplify the part of the schema that is hard to satisfy.';
  return few ? [makeGeneralFinding('too-few', `Too few payloads: only ${few} could be made`, hint)] : [];
}

export async function fuzzVersion(runners: Runners, task: FuzzTask, channel: TaskChannel): Promise<FuzzOutput> {
  const { project } = runners;
  const { version } = task;
  const budget = BUDGETS[task.pace];
  // With less inlining V8 optimises this code sooner, and `bench/fuzz.mjs` is a tenth faster.
  if ((task.runs ?? 0) >= LONG_RUN) setV8Flag('--max-inlined-bytecode-size-cumulative=200');
  const routed = (task.isBare ? listBareCells : listSampledCells)(project, task.dependence).filter(
    (cell) => cell.version === version && task.builds.includes(cell.build.id),
  );
  const [first] = routed as [RoutedCell];
  const home = findHomeBuild(first.consumer, version);
  const contexts = listContexts(project, first.consumer);
  const codeNames = routed.flatMap(({ build, route }) => [
    (home ?? build).id,
    ...route.map((name) => `adapter ${name}`),
    build.id,
  ]);
  const literals = await Promise.all([...new Set(codeNames)].map(runners.literals));
  const source = makePayloadSource(project, version, task.seed, listConstants(literals, contexts));

  const triesPerEdge = task.pace === 'quick' ? Math.min(contexts.length, MAX_CONTEXTS_PER_EDGE) : 1;
  const mostEdges = Math.ceil((task.runs ?? budget.edges) / triesPerEdge);
  const edges = take(source.systematic, mostEdges).flatMap((edge) => Array<Json>(triesPerEdge).fill(edge));
  const wanted = task.runs ?? Math.max(budget.runs, edges.length + budget.afterEdges);
  const cells = new Map<RoutedCell, CellRun>();
  for (const cell of routed)
    cells.set(cell, new CellRun(runners, cell, await loadCodeWords(runners, cell), edges.length));
  const checkBatch = async (inputs: readonly RunnerInput[], test: PayloadTest): Promise<void> => {
    const getSent = (cell: RoutedCell): readonly RunnerInput[] => (cells.get(cell) as CellRun).toSentInputs(inputs);
    const judged = await checkValidPayloads(runners, routed, inputs, getSent, test.allowed);
    for (const [i, cell] of [...cells.values()].entries()) await cell.count(inputs, judged[i] ?? [], test);
  };

  runners.limitLostCalls(VALID_HANG_LIMITS);
  const early: RunnerInput[] = [];
  const seen = new Set<string>();
  let made = 0;
  let reported = 0;
  while (made < wanted && !runners.describeAbandoned()) {
    const size = Math.min(budget.batch, wanted - made);
    const someEdges = edges.slice(made, made + size);
    const payloads = [...someEdges, ...take(source.random, size - someEdges.length)];
    if (payloads.length === 0) break;
    const inputs = payloads.map((payload, i) => ({
      payload,
      context: contexts[(made + i) % contexts.length] as Json,
      text: undefined,
    }));
    await checkBatch(inputs, USUAL);
    if (early.length < budget.runs) early.push(...inputs);
    for (const [i, payload] of payloads.entries()) {
      if (seen.size >= ENOUGH_VARIETY || made + i >= VARIETY_SAMPLE) break;
      seen.add(stringify(payload));
    }
    made += inputs.length;
    // Each report wakes the parent, which costs more than a batch of quick payloads.
    if (made - reported < Math.min(wanted / 50, 20_000)) continue;
    reported = made;
    channel.progress(made);
  }

  let abandoned = runners.describeAbandoned();
  if (!abandoned) {
    runners.limitLostCalls(EXTRA_HANG_LIMITS);
    const possiblyValid = source.possiblyValid.slice(0, budget.extras);
    const recognised = home ? await pickRecognised(runners, home, possiblyValid, contexts[0] as Json) : [];
    await checkBatch(recognised, { allowed: { ...USUAL.allowed, mayRefuse: true } });
    const zoned = pickForSecondZone(first, source, early, budget.extras);
    if (zoned.length > 0)
      await runners.runInTimeZone(SECOND_ZONE, () => checkBatch(zoned, { ...USUAL, zone: SECOND_ZONE }));
  }
  const tallies: FuzzTally[] = [];
  for (const cell of cells.values()) {
    abandoned ??= runners.describeAbandoned();
    if (!abandoned && !task.isBare) {
      runners.limitLostCalls(EXTRA_HANG_LIMITS);
      await cell.drift(budget.thoroughDrifts, budget.moreDrifts);
    }
    tallies.push(await cell.finish(source.accepts, budget));
  }

  const variety = seen.size;
  const lacksVariety = variety < Math.min(ENOUGH_VARIETY, wanted);
  const risks: Risk[] = [];
  let few = made < wanted ? `${made} valid ${version} payloads` : undefined;
  if (source.origin === 'fallback') {
    const message = `Nothing could be generated from the schema of ${version}, so its scenarios' payloads were varied instead`;
    risks.push({ code: 'schema-unsatisfied', message });
    if (lacksVariety) few ??= formatCount(variety, `different ${version} payload`);
  } else if (source.origin === 'scenarios' && lacksVariety) {
    const message = `${version} has no schema, and its scenarios gave only ${formatCount(variety, 'different payload')}`;
    risks.push({ code: 'little-variety', message });
  }
  const findings = findShortfall(version, abandoned ?? runners.describeAbandoned(), few);
  for (const tally of tallies) {
    findings[0]?.cells.push({ build: tally.build, version });
    tally.mustPreserve = findings.length === 0;
  }
  return { cells: tallies, findings, risks };
}
