// Runs one build or adapter in a process of its own, for which this process is the parent.

import type { Result } from '../judge/result.js';
import { addSecretVariables, type Variables } from '../problems/secrets.js';
import type { Guard } from '../process/guard.js';
import { lastWords } from '../process/last-words.js';
import { Pool } from '../process/pool.js';
import type { SandboxPolicy } from '../process/sandbox.js';
import type { Perform } from '../process/serve.js';
import type { Code } from '../project/project.js';
import { Hangs } from './hangs.js';
import { runnerFor, whileWaiting } from './kinds.js';
import type { Input, Runner, Setting } from './runner.js';
import { addSecretsOfProject } from './secrets.js';

/** What the process of one build is told before its first task. */
export interface Isolation {
  code: Code;
  setting: Omit<Setting, 'hangs' | 'guard'>;
}

/** The count of lost calls goes with each batch, and comes back with its results. */
interface Batch<Item> {
  items: readonly Item[];
  hangs: Hangs;
}

interface Reply extends Batch<Result> {
  /** Sent once, after the build has loaded. A module may have read a `.env` file, whose credentials must be masked. */
  variables?: Variables | undefined;
}

/** The other end of `isolatedRunner`, in the build's own process. */
export async function openIsolated({ code, setting }: Isolation, guard: Guard): Promise<Perform> {
  addSecretsOfProject(setting.project);
  process.chdir(setting.dir);
  const hangs = new Hangs();
  const runner = await runnerFor(code, { ...setting, hangs, guard });
  guard.announce(setting.name);
  await runner.start();
  addSecretVariables(process.env);
  return async (_, batch): Promise<Reply> => {
    const { items: inputs, hangs: hangsSoFar } = batch as Batch<Input>;
    hangs.resume(hangsSoFar);
    const items = await runner.read(inputs);
    return { items, hangs, variables: inputs.length === 0 ? { ...process.env } : undefined };
  };
}

export function isolatedRunner(code: Code, { hangs, guard, ...setting }: Setting, sandbox: SandboxPolicy): Runner {
  const isServer = code.kind === 'delivered' && code.via?.kind === 'request' && code.code.kind === 'command';
  const onOutput = (line: string): void => void process.stderr.write(`${line}\n`);
  let pool: Pool | undefined;

  const dispose = async (): Promise<void> => {
    await pool?.close();
    pool = undefined;
  };

  const send = async (items: readonly Input[]): Promise<Result[]> => {
    const opening: Isolation = { code, setting };
    pool ??= new Pool(opening, onOutput, { sandbox, lastWords: (stderr) => lastWords(stderr, setting.dir) });
    try {
      const { output } = await pool.run<Reply>('read', { items, hangs }, { careful: guard.careful });
      hangs.resume(output.hangs);
      if (output.variables) addSecretVariables(output.variables);
      return [...output.items];
    } catch (thrown) {
      await dispose();
      throw thrown;
    }
  };

  return whileWaiting(guard, {
    start: async () => void (await send([])),
    dispose,
    async read(inputs) {
      if (!isServer) return send(inputs);
      const results: Result[] = [];
      for (const input of inputs) {
        const [result] = (hangs.abandoned ? [hangs.abandoned] : await send([input])) as [Result];
        if (result.kind === 'error' && result.cost === 'lost') await dispose();
        results.push(result);
      }
      return results;
    },
  });
}
