// Runs a producer that is a function or an HTTP server. This is the part that happens in a child process.

import { stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import type { Guard } from '../../base/process/guard.js';
import type { ProgramOptions } from '../../base/process/program.js';
import type { DeliveredCode, ModuleCode, Project, PythonCode } from '../../project/project.js';
import type { CheckProducer, ProducerRequest } from '../../project/read-check.js';
import { startPythonRunner } from '../../runners/command.js';
import { startRunner } from '../../runners/kinds.js';
import { createFunctionRunner, loadFunction } from '../../runners/module.js';
import { toPayload } from '../../runners/reading.js';
import type { Result } from '../../runners/result.js';
import { LostCallCounter, type Runner, type RunnerInput, type RunnerOptions } from '../../runners/runner.js';

/** One thing that a producer gave. */
export interface Produced {
  /** Undefined for a request or a call that gave nothing to read. */
  payload: Json | undefined;
  /** For a server: the request or the tool that it answered, and how. */
  reply?: { to: string; outcome: string; worked: boolean } | undefined;
}

/** The input schema of each tool that an MCP server lists, by the tool's name. */
export type ToolSchemas = Map<string, Json>;

export interface ProducerRun {
  records: Produced[];
  tools?: ToolSchemas;
}

/** Where and how one run takes place. `name` says which producer and which commit, for messages. */
export interface ProducerLaunch extends Pick<ProgramOptions, 'name' | 'onOutput' | 'signal'> {
  dir: string;
  isCheckout: boolean;
}

export interface ProducerInitData extends Pick<ProducerLaunch, 'name' | 'dir' | 'isCheckout'> {
  producer: CheckProducer;
}

/** A generator that never ends is stopped here, before it fills the memory. */
const MAX_YIELDED = 1_000_000;

/** The reading of this runner is a list: what the function returns, or each value that it yields. */
async function makeCollectingRunner({ entry }: ModuleCode, options: RunnerOptions): Promise<Runner> {
  const collect = async (returned: unknown): Promise<Json[]> => {
    const isGenerator = typeof (returned as Iterator<unknown> | undefined)?.next === 'function';
    const payloads: Json[] = [];
    for await (const value of isGenerator ? (returned as AsyncIterable<unknown>) : [returned]) {
      const payload = toPayload(value);
      if (payload !== undefined) payloads.push(payload);
      if (payloads.length > MAX_YIELDED) throw new Error('it yielded over a million records');
    }
    return payloads;
  };
  const produce = await loadFunction(entry, options);
  const resultFor = (payloads: unknown): Result => ({ kind: 'reading', reading: payloads as Json });
  return createFunctionRunner(async (...args) => collect(await produce(...args)), options, { resultFor });
}

async function readOrFail(runner: Runner, input: Partial<RunnerInput>, name: string): Promise<Json> {
  const [result] = (await runner.read([{ payload: null, context: {}, ...input }])) as [Result];
  if (result.kind === 'reading') return result.reading;
  const hint =
    'It must give its records and end. If it is only slow, raise its timeoutMs. --verbose shows what it printed.';
  throw new FourcellError('upstream', `${name} failed: ${'message' in result ? result.message : ''}`, hint);
}

async function sendRequests(
  code: DeliveredCode,
  requests: ProducerRequest[],
  options: RunnerOptions,
): Promise<Produced[]> {
  // A build's server always gets the same request. This one's is replaced before each call.
  const via = { kind: 'request' as const, method: '', path: '', headers: {}, takesAnyStatus: true };
  const server = await startRunner({ ...code, via }, options);
  const records: Produced[] = [];
  for (const { body: sent, ...request } of requests) {
    Object.assign(via, request);
    const to = `${request.method} ${request.path}`;
    const response = await readOrFail(
      server,
      { text: sent === undefined ? '' : stringify(sent) },
      `${options.name}, on ${to},`,
    );
    const { status, body } = response as { status: number; body: Json };
    records.push({
      payload: body === '' ? undefined : body,
      reply: { to, outcome: `status ${status}`, worked: status < 400 },
    });
  }
  return records;
}

export async function produceHere(
  { producer, name, dir, isCheckout }: ProducerInitData,
  guard: Guard,
): Promise<Produced[]> {
  const { code, args, env, requests, timeoutMs } = producer;
  process.chdir(dir);
  // Only an adapter's runner looks at the project.
  const project = { dir } as Project;
  const options: RunnerOptions = {
    name,
    role: 'build',
    project,
    dir,
    isCheckout,
    timeoutMs,
    lostCalls: new LostCallCounter(),
    guard,
  };
  if (code.kind === 'delivered') return sendRequests(code, requests ?? [], options);

  Object.assign(process.env, env);
  const runner =
    code.kind === 'module'
      ? await makeCollectingRunner(code, options)
      : await startPythonRunner(code as PythonCode, options, { lists_records: true });
  const reading = await readOrFail(runner, { args }, name);
  return (reading as Json[]).map((payload) => ({ payload }));
}
