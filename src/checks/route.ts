import { closed, embeddedIssues, hasEmbedded, opened } from '../fields/embedded.js';
import { type Migration, schemaOf } from '../fields/field.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { adaptersOn } from '../judge/conversion.js';
import { interpret, reinterprets } from '../judge/interpret.js';
import type { Receipt, Result, Run } from '../judge/result.js';
import { maskData } from '../problems/secrets.js';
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

/** Payloads as users' code gets them. */
function closedInputs(migration: Migration, version: string, inputs: readonly Input[]): readonly Input[] {
  if (!hasEmbedded(migration, version)) return inputs;
  return inputs.map((input) => ({ ...input, payload: closed(migration, version, input.payload) }));
}

async function adapt(runners: Runners, adapter: Adapter, { runs, inputs }: UnderWay): Promise<UnderWay> {
  const { name, from, to } = adapter;
  const { project } = runners;
  const embeds = hasEmbedded(project, to);
  const isBuiltin = adapter.code.kind === 'builtin';
  const schema = isBuiltin ? undefined : schemaOf(project, to);
  const validator = schema && validatorOf(schema);
  const lossless: readonly Receipt[] = [{ name, from, to, lossy: [] }];
  const onward = { runs: [] as Run[], inputs: [] as Input[] };
  (await runners.adapter(name).read(isBuiltin ? inputs : closedInputs(project, from, inputs))).forEach((result, i) => {
    const run = runs[i] as Run;
    const losses = result.kind === 'reading' ? result.losses : undefined;
    const receipts = losses?.length ? [{ name, from, to, lossy: [...new Set(losses)] }] : lossless;
    if (run.receipts.length > 0) run.between = [...(run.between ?? []), (inputs[i] as Input).payload];
    run.receipts = run.receipts.length === 0 ? receipts : [...run.receipts, ...receipts];
    if (result.kind !== 'reading') {
      run.result = result;
      return;
    }
    const output = embeds && !isBuiltin ? opened(project, to, result.reading) : result.reading;
    if ((embeds && embeddedIssues(project, to, output).length > 0) || (validator && !validator.accepts(output)))
      run.invalid ??= { receipt: receipts[0] as Receipt, output };
    onward.runs.push(run);
    onward.inputs.push({ payload: output, context: (inputs[i] as Input).context, text: undefined });
  });
  return onward;
}

/** The one way of running payloads: through the adapters named, then through validation if any, then the build. */
export async function runRoute(
  runners: Runners,
  { build, version, route }: Destination,
  inputs: readonly Input[],
): Promise<Run[]> {
  const loaded = runners.build(build.id);
  const { consumer, runner } = loaded;
  const all = inputs.map(
    (): Run => ({ result: NOT_YET, receipts: NO_RECEIPTS, delivered: undefined, invalid: undefined }),
  );
  let onward: UnderWay = { runs: all, inputs };
  const { project } = runners;
  for (const adapter of adaptersOn(project, route)) onward = await adapt(runners, adapter, onward);
  const sent = route.length > 0 ? build.reads : version;
  const given = onward.inputs;
  const reopens = sent !== build.reads && (hasEmbedded(project, sent) || hasEmbedded(project, build.reads));
  onward = { runs: onward.runs, inputs: closedInputs(project, sent, given) };
  onward.runs.forEach((run, i) => {
    // With no adapter between, the build finds in a string what its own version would.
    run.delivered = reopens ? opened(project, build.reads, (onward.inputs[i] as Input).payload) : given[i]?.payload;
  });
  const schema = build.validate ? schemaOf(project, build.reads) : undefined;
  if (schema) {
    const valid = onward.runs.map((run) => {
      const payload = run.delivered as Json;
      const [issue] = [...embeddedIssues(project, build.reads, payload), ...validatorOf(schema).issues(payload)];
      if (issue) run.result = { kind: 'rejected', message: `not valid as ${build.reads}: ${issue.message}` };
      return !issue;
    });
    onward = { runs: onward.runs.filter((_, i) => valid[i]), inputs: onward.inputs.filter((_, i) => valid[i]) };
  }
  const asIs = !reinterprets(consumer);
  (await runner.read(onward.inputs)).forEach((result, i) => {
    if ('madeCall' in result && result.madeCall) loaded.madeCall = true;
    (onward.runs[i] as Run).result = maskData(asIs ? result : interpret(consumer, result));
  });
  return all;
}

export async function runOne(runners: Runners, to: Destination, payload: Json, context: Json): Promise<Run> {
  return (await runRoute(runners, to, [{ payload, context }]))[0] as Run;
}
