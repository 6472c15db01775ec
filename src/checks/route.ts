import { schemaOf } from '../fields/field.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { interpret, reinterprets } from '../judge/interpret.js';
import type { Receipt, Result, Run } from '../judge/result.js';
import type { Adapter, Build } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { validatorOf } from '../schema/validator.js';

const NO_RECEIPTS: readonly Receipt[] = [];
const NOT_YET: Result = { kind: 'error', message: 'it was not run' };

/** A build, the version of the payloads that it is sent, and the adapters on their way. */
export type Destination = Pick<RoutedCell, 'build' | 'version' | 'route'>;

export const atHome = (build: Build): Destination => ({ build, version: build.reads, route: [] });

/** Payloads still on their way, each with the run that it belongs to. */
interface UnderWay {
  runs: Run[];
  inputs: readonly Input[];
}

async function adapt(runners: Runners, adapter: Adapter, { runs, inputs }: UnderWay): Promise<UnderWay> {
  const { name, from, to } = adapter;
  const schema = adapter.code.kind === 'builtin' ? undefined : schemaOf(runners.project, to);
  const validator = schema && validatorOf(schema);
  const lossless: readonly Receipt[] = [{ name, from, to, lossy: [] }];
  const onward = { runs: [] as Run[], inputs: [] as Input[] };
  (await runners.adapter(name).read(inputs)).forEach((result, i) => {
    const run = runs[i] as Run;
    const losses = result.kind === 'reading' ? result.losses : undefined;
    const receipts = losses?.length ? [{ name, from, to, lossy: [...new Set(losses)] }] : lossless;
    run.receipts = run.receipts.length === 0 ? receipts : [...run.receipts, ...receipts];
    if (result.kind !== 'reading') {
      run.result = result;
      return;
    }
    if (validator && !validator.accepts(result.reading))
      run.invalid ??= { receipt: receipts[0] as Receipt, output: result.reading };
    onward.runs.push(run);
    onward.inputs.push({ payload: result.reading, context: (inputs[i] as Input).context, text: undefined });
  });
  return onward;
}

/** The one way of running payloads: through the adapters named, then through validation if any, then the build. */
export async function runRoute(
  runners: Runners,
  { build, route }: Destination,
  inputs: readonly Input[],
): Promise<Run[]> {
  const { consumer, runner } = runners.build(build.id);
  const all = inputs.map(
    (): Run => ({ result: NOT_YET, receipts: NO_RECEIPTS, delivered: undefined, invalid: undefined }),
  );
  let onward: UnderWay = { runs: all, inputs };
  for (const name of route) {
    onward = await adapt(runners, runners.project.adapters.find((adapter) => adapter.name === name) as Adapter, onward);
  }
  onward.runs.forEach((run, i) => {
    run.delivered = onward.inputs[i]?.payload;
  });
  const schema = build.validate ? schemaOf(runners.project, build.reads) : undefined;
  if (schema) {
    const valid = onward.runs.map((run) => {
      const [issue] = validatorOf(schema).issues(run.delivered as Json);
      if (issue) run.result = { kind: 'rejected', message: `not valid as ${build.reads}: ${issue.message}` };
      return !issue;
    });
    onward = { runs: onward.runs.filter((_, i) => valid[i]), inputs: onward.inputs.filter((_, i) => valid[i]) };
  }
  const asIs = !reinterprets(consumer);
  (await runner.read(onward.inputs)).forEach((result, i) => {
    (onward.runs[i] as Run).result = asIs ? result : interpret(consumer, result);
  });
  return all;
}

export async function runOne(runners: Runners, to: Destination, payload: Json, context: Json): Promise<Run> {
  return (await runRoute(runners, to, [{ payload, context }]))[0] as Run;
}
