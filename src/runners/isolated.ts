// Runs one build or adapter in a process of its own, which the child process starts as its own child.

import type { Result } from '../judge/result.js';
import { addSecretVariables, type Variables } from '../problems/secrets.js';
import type { Guard } from '../process/guard.js';
import { findLastError } from '../process/last-words.js';
import { Pool } from '../process/pool.js';
import type { SandboxPolicy } from '../process/sandbox.js';
import type { Perform } from '../process/serve.js';
import type { Code } from '../project/project.js';
import { Hangs } from './hangs.js';
import { isServerCommand, runnerFor, whileWaiting } from './kinds.js';
import { forwardLine, type Input, type Runner, readEachWith, type Setting } from './runner.js';
import { addSecretsOfProject } from './secrets.js';

/** This is sent to the build's process before its first task. */
export interface Isolation {
  code: Code;
  setting: Omit<Setting, 'hangs' | 'guard'>;
}

/** Inputs or results. The count of lost calls travels with them, so that it survives a restart of the process. */
interface Batch<Item> {
  items: readonly Item[];
  hangs: Hangs;
}

interface Reply extends Batch<Result> {
  /** The environment after the build has loaded. It may have read a `.env` file, whose credentials must be masked. */
  variables?: Variables | undefined;
}

/** Starts the build in its own process, and returns the function that answers `isolatedRunner`'s batches. */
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
  let pool: Pool | undefined;

  const dispose = async (): Promise<void> => {
    await pool?.close();
    pool = undefined;
  };

  const send = async (items: readonly Input[]): Promise<Result[]> => {
    const opening: Isolation = { code, setting };
    pool ??= new Pool(opening, forwardLine, { sandbox, lastWords: (stderr) => findLastError(stderr, setting.dir) });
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

  /** After a lost call the server's whole process group is killed. The next input starts a new one. */
  const sendToServer = async (input: Input): Promise<Result> => {
    const result = hangs.abandoned ?? ((await send([input]))[0] as Result);
    if (result.kind === 'error' && result.cost === 'lost') await dispose();
    return result;
  };

  const read = isServerCommand(code) ? readEachWith(sendToServer) : send;
  return whileWaiting(guard, { start: async () => void (await send([])), read, dispose });
}
