// The one way in which payloads reach a build: through the adapters of its route, then through schema validation if the
// build asks for it. A run can be repeated, to check that the build gives the same result.

import { formatPath } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { maskData } from '../../base/problems/secrets.js';
import { closeEmbeddedJson, embeddedIssues, hasEmbedded, openEmbedded } from '../../project/fields/embedded.js';
import { getVersionSchema } from '../../project/fields/field.js';
import type { Adapter, Build, Project } from '../../project/project.js';
import { differences } from '../../runners/compare.js';
import { changesResults, interpret } from '../../runners/reading.js';
import type { Receipt, Result, Run } from '../../runners/result.js';
import type { RunnerInput } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import { getValidator } from '../../schema/validator.js';
import { findAdapters } from '../judge/agreement.js';
import type { RoutedCell } from '../judge/cells.js';
import { sameResult } from '../judge/judge.js';

const NO_RECEIPTS: readonly Receipt[] = [];
const NOT_RUN: Result = { kind: 'error', message: 'it was not run' };

/** A build, the version of the payloads that are sent to it, and the adapters in between. */
export type Destination = Pick<RoutedCell, 'build' | 'version' | 'route'>;

/** A build that gets payloads of its own version, with no adapter. */
export const toOwnVersion = (build: Build): Destination => ({ build, version: build.reads, route: [] });

/** The payloads that are still on their way. `runs[i]` records what happens to `inputs[i]`. */
interface RouteBatch {
  runs: Run[];
  inputs: readonly RunnerInput[];
}

/** Turns embedded JSON back into strings, which is how users' code gets it. */
function closeEmbedded(project: Project, version: string, inputs: readonly RunnerInput[]): readonly RunnerInput[] {
  if (!hasEmbedded(project, version)) return inputs;
  return inputs.map((input) => ({ ...input, payload: closeEmbeddedJson(project, version, input.payload) }));
}

/** Records the adapter's receipt in each run, and returns the payloads that it converted. */
async function runAdapter(
  runners: Runners,
  { name, from, to, code }: Adapter,
  { runs, inputs }: RouteBatch,
): Promise<RouteBatch> {
  const { project } = runners;
  const targetHasEmbedded = hasEmbedded(project, to);
  const isBuiltin = code.kind === 'builtin';
  const schema = isBuiltin ? undefined : getVersionSchema(project, to);
  const validator = schema && getValidator(schema);
  const lossless: readonly Receipt[] = [{ name, from, to, lossy: [] }];
  const converted = { runs: [] as Run[], inputs: [] as RunnerInput[] };
  const results = await runners.adapter(name).read(isBuiltin ? inputs : closeEmbedded(project, from, inputs));
  results.forEach((result, i) => {
    const run = runs[i] as Run;
    const { payload, context } = inputs[i] as RunnerInput;
    const losses = result.kind === 'reading' ? result.losses : undefined;
    const receipts = losses?.length ? [{ name, from, to, lossy: [...new Set(losses)] }] : lossless;
    if (run.receipts.length > 0) run.between = [...(run.between ?? []), payload];
    run.receipts = run.receipts.length === 0 ? receipts : [...run.receipts, ...receipts];
    if (result.kind !== 'reading') {
      run.result = result;
      return;
    }
    const output = targetHasEmbedded && !isBuiltin ? openEmbedded(project, to, result.reading) : result.reading;
    const hasBadEmbedded = targetHasEmbedded && embeddedIssues(project, to, output).length > 0;
    if (hasBadEmbedded || (validator && !validator.accepts(output)))
      run.invalid ??= { receipt: receipts[0] as Receipt, output };
    converted.runs.push(run);
    converted.inputs.push({ payload: output, context, text: undefined });
  });
  return converted;
}

/** Records in each run the payload as the build sees it, and returns the batch as the build is sent it. */
function deliver(project: Project, build: Build, version: string, { runs, inputs }: RouteBatch): RouteBatch {
  const sent = closeEmbedded(project, version, inputs);
  // A build that gets another version looks for JSON only in the strings where its own version has it.
  const mustReopen = version !== build.reads && (hasEmbedded(project, version) || hasEmbedded(project, build.reads));
  runs.forEach((run, i) => {
    run.delivered = mustReopen
      ? openEmbedded(project, build.reads, (sent[i] as RunnerInput).payload)
      : inputs[i]?.payload;
  });
  return { runs, inputs: sent };
}

/** Rejects the payloads that do not fit the schema of the build's version, and returns the rest. */
function validate(project: Project, { reads }: Build, batch: RouteBatch): RouteBatch {
  const schema = getVersionSchema(project, reads);
  if (!schema) return batch;
  const isValid = batch.runs.map((run) => {
    const payload = run.delivered as Json;
    const [issue] = [...embeddedIssues(project, reads, payload), ...getValidator(schema).issues(payload)];
    if (issue) run.result = { kind: 'rejected', message: `not valid as ${reads}: ${issue.message}` };
    return !issue;
  });
  return { runs: batch.runs.filter((_, i) => isValid[i]), inputs: batch.inputs.filter((_, i) => isValid[i]) };
}

/** Returns one run for each input, in order. */
export async function runRoute(runners: Runners, to: Destination, inputs: readonly RunnerInput[]): Promise<Run[]> {
  const { build, version, route } = to;
  const { project } = runners;
  const loaded = runners.build(build.id);
  const runs = inputs.map(
    (): Run => ({ result: NOT_RUN, receipts: NO_RECEIPTS, delivered: undefined, invalid: undefined }),
  );
  let batch: RouteBatch = { runs, inputs };
  for (const adapter of findAdapters(project, route)) batch = await runAdapter(runners, adapter, batch);
  batch = deliver(project, build, route.length > 0 ? build.reads : version, batch);
  if (build.validate) batch = validate(project, build, batch);
  const mustInterpret = changesResults(loaded.consumer);
  const results = await loaded.runner.read(batch.inputs);
  results.forEach((result, i) => {
    if ('madeCall' in result && result.madeCall) loaded.madeCall = true;
    (batch.runs[i] as Run).result = maskData(mustInterpret ? interpret(loaded.consumer, result) : result);
  });
  return runs;
}

export async function runOne(runners: Runners, to: Destination, payload: Json, context: Json): Promise<Run> {
  return (await runRoute(runners, to, [{ payload, context }]))[0] as Run;
}

const MAX_PATHS_NAMED = 5;

/** The error for a build whose two results differ at `paths`. `payload` names the payload in the message. */
export function makeUnstableError(build: string, payload: string, paths: readonly string[] = []): FourcellError {
  const message = `${build} gave two different results for the same ${payload}`;
  if (paths.length === 0)
    return new FourcellError('unstable-reading', message, 'It must depend only on its payload and its context.');
  const hint = paths.includes('$')
    ? 'Return an object, and list the part that varies under ignore; or pass the clock in as context.'
    : `If that part does not matter, add "ignore: ${JSON.stringify(paths)}" beside the consumer's builds.`;
  return new FourcellError('unstable-reading', `${message}: they differ at ${paths.join(', ')}`, hint);
}

/** A build must give the same result each time it gets the same payload, or no comparison means anything. */
export function assertStable(build: string, payload: string, first: Result, second: Result): void {
  if (first.kind === 'error' || second.kind === 'error' || sameResult(first, second)) return;
  if (first.kind !== 'reading' || second.kind !== 'reading') throw makeUnstableError(build, payload);
  const paths = [...differences(first.reading, second.reading)].map(({ location }) => formatPath(location));
  throw makeUnstableError(build, payload, paths.slice(0, MAX_PATHS_NAMED));
}

/** Gives a build the payload that reached it once more, so that an adapter is not blamed for an unstable build. */
export async function confirmRun(runners: Runners, to: Destination, run: Run, context: Json): Promise<void> {
  if (run.delivered === undefined || run.result.kind === 'error') return;
  // `delivered` has its embedded JSON opened as the build's own version declares it, whichever version was sent.
  const again = await runOne(runners, toOwnVersion(to.build), run.delivered, context);
  assertStable(to.build.id, 'payload', run.result, again.result);
}
