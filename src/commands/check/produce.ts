// Runs a producer once, in one folder, and gathers its records. The sandbox is for code that is given made-up payloads.
// A producer is given none, so it runs outside.

import { FourcellError } from '../../base/problems/error.js';
import { captureOutput } from '../../base/process/capture.js';
import { Pool } from '../../base/process/pool.js';
import { refuseInDryRun } from '../../base/process/sandbox.js';
import { parsePayloads } from '../../infer/samples.js';
import type { CheckProducer } from '../../project/read-check.js';
import type { Produced, ProducerLaunch, ProducerRun } from './produce-task.js';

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
    return (await pool.run<Produced[]>('produce', null, { tracesEachCall: true })).output;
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
