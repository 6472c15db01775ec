import { schemaOf } from '../fields/field.js';
import { without } from '../json/access.js';
import { show } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { unmet } from '../judge/expect.js';
import { reportable } from '../judge/reading.js';
import type { Receipt, Result, Run, Shown } from '../judge/result.js';
import type { Adapter, Consumer } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { validatorOf } from '../schema/validator.js';

const NO_RECEIPTS: readonly Receipt[] = [];
const NOT_YET: Result = { kind: 'error', message: 'it was not run' };

/** Applies a consumer's `unresolvedWhen` and `ignore`. */
function interpret(consumer: Consumer, result: Result): Result {
  if (result.kind === 'model') {
    return { ...result, samples: result.samples.map((sample) => interpret(consumer, sample)) as Shown['samples'] };
  }
  if (result.kind !== 'reading') return result;
  const { unresolvedWhen, ignore } = consumer;
  const reading = ignore.reduce<Json>((rest, path) => without(rest, path), result.reading);
  if (unresolvedWhen === undefined || unmet(unresolvedWhen, result.reading)) return { kind: 'reading', reading };
  return { kind: 'unresolved', message: show(reportable(reading), 200) };
}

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
  id: string,
  route: readonly string[],
  inputs: readonly Input[],
): Promise<Run[]> {
  const { build, consumer, runner } = runners.build(id);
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
  const asIs = consumer.unresolvedWhen === undefined && consumer.ignore.length === 0;
  (await runner.read(onward.inputs)).forEach((result, i) => {
    (onward.runs[i] as Run).result = asIs ? result : interpret(consumer, result);
  });
  return all;
}

export async function runOne(
  runners: Runners,
  id: string,
  route: readonly string[],
  payload: Json,
  context: Json,
): Promise<Run> {
  return (await runRoute(runners, id, route, [{ payload, context }]))[0] as Run;
}
