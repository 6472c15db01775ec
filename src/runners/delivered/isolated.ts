import type { Result } from '../../judge/result.js';
import { addSecretVariables, type Variables } from '../../problems/secrets.js';
import type { Guard } from '../../process/guard.js';
import { lastWords } from '../../process/last-words.js';
import { Pool } from '../../process/pool.js';
import type { Perform } from '../../process/serve.js';
import type { DeliveredCode } from '../../project/project.js';
import { Hangs } from '../hangs.js';
import type { Input, Runner, Setting } from '../runner.js';
import { addSecretsOfProject } from '../secrets.js';
import { deliveredRunner } from './delivered.js';
import { isScript } from './hooks.js';

/** What the process of one build is told before its first task. */
export interface Isolation {
  code: DeliveredCode;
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
  const runner = deliveredRunner(code, { ...setting, hangs, guard });
  await guard.waitFor(() => runner.start());
  addSecretVariables(process.env);
  return async (_, batch): Promise<Reply> => {
    const { items: inputs, hangs: hangsSoFar } = batch as Batch<Input>;
    hangs.resume(hangsSoFar);
    const items = await guard.waitFor(() => runner.read(inputs));
    return { items, hangs, variables: inputs.length === 0 ? { ...process.env } : undefined };
  };
}

/**
 * Gives production code a process of its own where it needs one. A module does, so that its variables, instances and
 * interceptors touch no other build. So does a server, since only a whole process group ends all that `npm start` began.
 */
export function isolatedRunner(code: DeliveredCode, { hangs, guard, ...setting }: Setting): Runner {
  const { via, effects } = code;
  const isServer = via?.kind === 'request' && code.code.kind === 'command';
  if (code.code.kind !== 'module' && !isServer && ![effects?.state, effects?.reset].some(isScript))
    return deliveredRunner(code, { ...setting, hangs, guard });

  const onOutput = (line: string): void => void process.stderr.write(`${line}\n`);
  let pool: Pool | undefined;

  const dispose = async (): Promise<void> => {
    await pool?.close();
    pool = undefined;
  };

  const send = async (items: readonly Input[]): Promise<Result[]> => {
    const opening: Isolation = { code, setting };
    pool ??= new Pool(opening, onOutput, { lastWords: (stderr) => lastWords(stderr, setting.dir) });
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

  return {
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
  };
}
