import { checkValid } from '../checks/check.js';
import { stringify } from '../json/stringify.js';
import { sampledCells } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import type { Channel } from '../process/serve.js';
import { defaultContext } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { BUDGETS, ENOUGH_VARIETY, type Pace } from './budget.js';
import type { FuzzTally } from './cell-run.js';
import { CellRun } from './cell-run.js';
import { type Payloads, payloadsOf } from './payloads.js';

/** Some cells of one consumer on one version. */
export interface FuzzTask {
  version: string;
  builds: string[];
  pace: Pace;
  seed: number;
  /** Undefined for the pace's default. */
  runs: number | undefined;
  dependence: Dependence;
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

export async function fuzzVersion(runners: Runners, task: FuzzTask, channel: Channel): Promise<FuzzOutput> {
  const { project } = runners;
  const { version, dependence } = task;
  const budget = BUDGETS[task.pace];
  const routed = sampledCells(project, dependence).filter(
    (cell) => cell.version === version && task.builds.includes(cell.build.id),
  );
  const cells = routed.map((cell) => new CellRun(runners, cell));
  const source = payloadsOf(project, version, task.seed);
  const context = defaultContext(project);
  const seen = new Set<string>();
  let [wanted, made, reported] = [task.runs ?? budget.runs, 0, 0];
  let ranOutAt: number | undefined;
  let abandoned: string | undefined;

  const take = (): Input[] => {
    const inputs: Input[] = [];
    while (inputs.length < budget.batch && made < wanted && ranOutAt === undefined && abandoned === undefined) {
      let next = source.systematic.next();
      // By default no edge is left out, and some random payloads follow however many edges there are.
      if (!next.done && task.runs === undefined) wanted = Math.max(wanted, made + budget.afterEdges);
      if (next.done) next = source.random.next();
      if (next.done) ranOutAt = made;
      else {
        made++;
        inputs.push({ payload: next.value, context, text: undefined });
        if (seen.size < ENOUGH_VARIETY && made < 5000) seen.add(stringify(next.value));
      }
    }
    return inputs;
  };

  runners.limitHangs({ fromStart: 2, inARow: 2, inAll: 2 });
  for (let inputs = take(); inputs.length > 0; inputs = take()) {
    const judged = await checkValid(runners, routed, inputs, (cell) =>
      (cells[routed.indexOf(cell)] as CellRun).inputsFor(inputs),
    );
    for (const [c, cell] of cells.entries()) {
      for (const [i, { payload }] of inputs.entries()) cell.countValid(payload, judged[c]?.[i]);
    }
    abandoned ??= runners.abandoned();
    // Each report wakes the parent, which costs more than a batch of quick payloads.
    if (made - reported >= Math.min(wanted / 50, 20_000)) {
      reported = made;
      channel.progress(made);
    }
  }
  const tallies: FuzzTally[] = [];
  for (const cell of cells) {
    if (!runners.abandoned()) {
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
