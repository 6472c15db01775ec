import type { Dependence } from '../checks/dependence.js';
import { defaultContext } from '../checks/drifted.js';
import { judgeValid, routedCellsOf } from '../checks/valid.js';
import { stringify } from '../json/stringify.js';
import type { Channel } from '../process/serve.js';
import type { Consumer } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { BUDGETS, ENOUGH_VARIETY, type Pace } from './budget.js';
import { CellRun, type CellTally } from './cell-run.js';
import { type Payloads, payloadsOf } from './payloads.js';

/** Some cells of one consumer on one version. */
export interface FuzzTask {
  consumer: number;
  version: string;
  builds: string[];
  pace: Pace;
  seed: number;
  /** Undefined for the pace's default. */
  runs: number | undefined;
  dependence: Dependence;
}

export interface FuzzOutput {
  cells: CellTally[];
  origin: Payloads['origin'];
  /** How many different payloads there were, counted up to `ENOUGH_VARIETY`. */
  variety: number;
  /** Whether they were too alike. A budget below `ENOUGH_VARIETY` is the user's choice, and no fault of the payloads. */
  monotonous: boolean;
  /** Why the cells got fewer payloads than they were meant to, if they did. */
  short: string | undefined;
}

export async function fuzzCells(runners: Runners, task: FuzzTask, channel: Channel): Promise<FuzzOutput> {
  const { project } = runners;
  const { version, dependence } = task;
  const budget = BUDGETS[task.pace];
  const routes = routedCellsOf(project.consumers[task.consumer] as Consumer, version).filter(({ cell }) =>
    task.builds.includes(cell.build),
  );
  const cells = routes.map((routed) => new CellRun(runners, routed, dependence));
  const source = payloadsOf(project, version, task.seed);
  const context = defaultContext(project);
  const seen = new Set<string>();
  let [wanted, made, reported] = [task.runs ?? budget.runs, 0, 0];
  let short: string | undefined;

  const take = (): Input[] => {
    const inputs: Input[] = [];
    while (inputs.length < budget.batch && made < wanted && short === undefined) {
      let next = source.systematic.next();
      // By default no edge is left out, and some random payloads follow however many edges there are.
      if (!next.done && task.runs === undefined) wanted = Math.max(wanted, made + budget.afterEdges);
      if (next.done) next = source.random.next();
      if (next.done) short = `only ${made} valid ${version} payloads could be made`;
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
    const dress = (routed: CellRun['routed']): readonly Input[] =>
      cells[routes.indexOf(routed)]?.inputsFor(inputs) ?? inputs;
    const judged = await judgeValid(runners, routes, inputs, dependence, dress);
    for (const [c, cell] of cells.entries()) {
      for (const [i, { payload }] of inputs.entries()) cell.countValid(payload, judged[c]?.[i]);
    }
    short ??= runners.abandoned();
    // Each report wakes the parent, which costs more than a batch of quick payloads.
    if (made - reported >= Math.min(wanted / 50, 20_000)) {
      reported = made;
      channel.progress(made);
    }
  }
  const tallies: CellTally[] = [];
  for (const cell of cells) {
    if (!runners.abandoned()) {
      runners.limitHangs({ fromStart: 5, inARow: 5, inAll: 10 });
      await cell.drift(budget.thoroughDrifts, budget.moreDrifts);
    }
    tallies.push(await cell.finish(source.accepts, budget.shrinks, Math.min(budget.batch, 8)));
  }
  const monotonous = seen.size < Math.min(ENOUGH_VARIETY, wanted);
  return { cells: tallies, origin: source.origin, variety: seen.size, monotonous, short: short ?? runners.abandoned() };
}
