// Runs a producer once, in one folder, and gathers its records. It gets no made-up input, so it runs outside the sandbox.

import type { Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { captureOutput } from '../../base/process/capture.js';
import { Pool } from '../../base/process/pool.js';
import type { Launch } from '../../base/process/program.js';
import { refuseInDryRun } from '../../base/process/sandbox.js';
import { parsePayloads } from '../../infer/samples.js';
import type { CheckProducer } from '../../project/read-check.js';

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
export interface ProducerLaunch extends Pick<Launch, 'name' | 'onOutput' | 'signal'> {
  dir: string;
  isCheckout: boolean;
}

async function runCommand(
  argv: string[],
  { env, timeoutMs }: CheckProducer,
  launch: ProducerLaunch,
): Promise<Produced[]> {
  const text = new TextDecoder().decode(await captureOutput({ ...launch, argv, env, timeoutMs }));
  if (text.trim() === '') return [];
  try {
    return parsePayloads(text, `the output of ${launch.name}`).map((payload) => ({ payload }));
  } catch (thrown) {
    if (!(thrown instanceof FourcellError)) throw thrown;
    const hint =
      'It must print only JSON or JSON Lines. Send its logs to stderr, and give "npm run" the flag --silent.';
    throw new FourcellError('upstream', thrown.message, hint);
  }
}

/** Each run gets a new process, so that nothing which a module remembers carries over. */
async function runInChild(
  producer: CheckProducer,
  { name, dir, isCheckout, ...options }: ProducerLaunch,
): Promise<Produced[]> {
  refuseInDryRun(name);
  const pool = new Pool({ producer, name, dir, isCheckout }, options.onOutput, { sandbox: false });
  const stop = (): void => void pool.close();
  options.signal?.addEventListener('abort', stop);
  try {
    return (await pool.run<Produced[]>('produce', null, { careful: true })).output;
  } finally {
    options.signal?.removeEventListener('abort', stop);
    await pool.close();
  }
}

export async function runProducer(producer: CheckProducer, launch: ProducerLaunch): Promise<ProducerRun> {
  const { code, calls } = producer;
  if (code.kind !== 'command') return { records: await runInChild(producer, launch) };
  if (!calls) return { records: await runCommand(code.argv, producer, launch) };
  return (await import('./mcp-server.js')).callTools(code.argv, producer, launch);
}
