import { checkValid } from '../checks/check.js';
import { atHome, runOne } from '../checks/route.js';
import { loadCodeWords } from '../evidence/vocabulary.js';
import { withValue } from '../json/access.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { GENERATED } from '../judge/agreement.js';
import type { RoutedCell } from '../judge/claims.js';
import { bareCells, sampledCells } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import { madeUpLike, sameButForEcho } from '../judge/members.js';
import type { Result } from '../judge/result.js';
import type { Channel } from '../process/serve.js';
import type { Build } from '../project/project.js';
import { homeBuild } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { BUDGETS, ENOUGH_VARIETY, type Pace } from './budget.js';
import type { FuzzTally, Occasion } from './cell-run.js';
import { CellRun, USUAL } from './cell-run.js';
import type { Seeded } from './literal-payloads.js';
import { constantsOf } from './literal-payloads.js';
import { type Payloads, payloadsOf } from './payloads.js';
import { atTellingTimes, contextsFor, hasInstants, SECOND_ZONE } from './surroundings.js';

/** Some cells of one consumer on one version. */
export interface FuzzTask {
  version: string;
  builds: string[];
  pace: Pace;
  seed: number;
  /** Undefined for the pace's default. */
  runs: number | undefined;
  dependence: Dependence;
  /** Also try the cells bare whose builds seem not to need their bridge. */
  bare?: boolean;
}

export interface FuzzOutput {
  cells: FuzzTally[];
  origin: Payloads['origin'];
  /** How many different payloads there were, counted up to `ENOUGH_VARIETY`. */
  variety: number;
  /** Whether they were too alike. A budget below `ENOUGH_VARIETY` is the user's choice, and no fault of the payloads. */
  monotonous: boolean;
  /** How many payloads there were, if no more could be made. */
  ranOutAt: number | undefined;
  /** Why a runner was given up on, if one was. */
  abandoned: string | undefined;
}

/** Each edge is tried under this many contexts. Beyond that they take turns. */
const MOST_CONTEXTS_AT_ONCE = 4;

/** Of the payloads that nothing vouches for, those that the home build reads; and for an enum, tells from a made-up member. */
async function recognised(
  runners: Runners,
  { consumer, version }: RoutedCell,
  seeded: readonly Seeded[],
  context: Json,
): Promise<Input[]> {
  const home = homeBuild(consumer, version);
  const inputs: Input[] = [];
  for (const { payload, location, value, isEnum } of home ? seeded : []) {
    const read = async (given: Json): Promise<Result> =>
      (await runOne(runners, atHome(home as Build), given, context)).result;
    const result = await read(payload);
    if (result.kind !== 'reading') continue;
    if (
      !isEnum ||
      !sameButForEcho(result, value, await read(withValue(payload, location, madeUpLike(value))), madeUpLike(value))
    )
      inputs.push({ payload, context });
  }
  return inputs;
}

export async function fuzzVersion(runners: Runners, task: FuzzTask, channel: Channel): Promise<FuzzOutput> {
  const { project } = runners;
  const { version, dependence } = task;
  const budget = BUDGETS[task.pace];
  const routed = (task.bare ? bareCells : sampledCells)(project, dependence).filter(
    (cell) => cell.version === version && task.builds.includes(cell.build.id),
  );
  const [first] = routed as [RoutedCell];
  const cells = await Promise.all(
    routed.map(async (cell) => new CellRun(runners, cell, await loadCodeWords(runners, cell))),
  );
  const names = routed.flatMap(({ build, route, consumer }) => [
    (homeBuild(consumer, version) ?? build).id,
    ...route.map((name) => `adapter ${name}`),
    build.id,
  ]);
  const contexts = contextsFor(project, first.consumer);
  const constants = constantsOf(await Promise.all([...new Set(names)].map(runners.literals)), contexts);
  const source = payloadsOf(project, version, task.seed, constants);
  const seen = new Set<string>();
  const early: Input[] = [];
  let [wanted, made, reported] = [task.runs ?? budget.runs, 0, 0];
  let ranOutAt: number | undefined;

  function* all(): Generator<Json> {
    for (let next = source.systematic.next(); !next.done; next = source.systematic.next()) {
      // By default no edge is left out, and some random payloads follow however many edges there are.
      for (let n = 0; n < (budget.afterEdges > 0 ? Math.min(contexts.length, MOST_CONTEXTS_AT_ONCE) : 1); n++) {
        if (task.runs === undefined) wanted = Math.max(wanted, made + budget.afterEdges);
        yield next.value;
      }
    }
    for (const cell of cells) cell.edgeCount = made;
    for (let next = source.random.next(); !next.done; next = source.random.next()) yield next.value;
    ranOutAt = made;
  }
  const payloads = all();
  const take = (): Input[] => {
    const inputs: Input[] = [];
    if (runners.abandoned()) return inputs;
    while (inputs.length < budget.batch && made < wanted) {
      const next = payloads.next();
      if (next.done) break;
      inputs.push({ payload: next.value, context: contexts[made++ % contexts.length] as Json, text: undefined });
      if (seen.size < ENOUGH_VARIETY && made < 5000) seen.add(stringify(next.value));
    }
    return inputs;
  };
  const check = async (inputs: readonly Input[], occasion: Occasion): Promise<void> => {
    const judged = await checkValid(
      runners,
      routed,
      inputs,
      (cell) => (cells[routed.indexOf(cell)] as CellRun).inputsFor(inputs),
      occasion.allowed,
    );
    for (const [c, cell] of cells.entries()) await cell.count(inputs, judged[c] ?? [], occasion);
  };

  runners.limitHangs({ fromStart: 2, inARow: 2, inAll: 2 });
  for (let inputs = take(); inputs.length > 0; inputs = take()) {
    await check(inputs, USUAL);
    if (early.length < budget.runs) early.push(...inputs);
    // Each report wakes the parent, which costs more than a batch of quick payloads.
    if (made - reported < Math.min(wanted / 50, 20_000)) continue;
    reported = made;
    channel.progress(made);
  }
  let abandoned = runners.abandoned();
  if (!abandoned) {
    runners.limitHangs({ fromStart: 5, inARow: 5, inAll: 10 });
    const unvouched = await recognised(runners, first, source.unvouched.slice(0, budget.extras), contexts[0] as Json);
    await check(unvouched, { allowed: { ...GENERATED, mayRefuse: true } });
  }
  if (!abandoned && hasInstants(project) && early[0]) {
    const { payload, context } = early[0];
    const timed = atTellingTimes(project, version, payload)
      .filter(source.accepts)
      .map((other) => ({ payload: other, context }));
    const spread = early.filter((_, i) => i % Math.ceil(early.length / budget.extras) === 0);
    await runners.inZone(SECOND_ZONE, () => check([...timed, ...spread], { allowed: GENERATED, zone: SECOND_ZONE }));
  }

  const tallies: FuzzTally[] = [];
  for (const cell of cells) {
    abandoned ??= runners.abandoned();
    if (!abandoned && !task.bare) {
      runners.limitHangs({ fromStart: 5, inARow: 5, inAll: 10 });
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
    abandoned: abandoned ?? runners.abandoned(),
  };
}
