import type { Result } from '../../judge/result.js';
import type { DeliveredCode, Entry, Hook } from '../../project/project.js';
import { DEFAULT_INTERPRETER } from '../../project/read-code.js';
import { commandRunner } from '../command.js';
import { Hangs } from '../hangs.js';
import { moduleRunner } from '../module.js';
import { pythonRunner } from '../python.js';
import type { Runner, Setting } from '../runner.js';
import { around } from './around.js';

const isPython = (hook: Hook | undefined): hook is { entry: Entry } =>
  hook !== undefined && 'entry' in hook && hook.entry.file.endsWith('.py');

/** Whether it is an export of a JavaScript or TypeScript module. */
export const isScript = (hook: Hook | undefined): boolean => hook !== undefined && 'entry' in hook && !isPython(hook);

export const pythonHooksOf = ({ effects }: DeliveredCode): Entry[] =>
  [effects?.state, effects?.reset].filter(isPython).map(({ entry }) => entry);

const DONE: Result = { kind: 'reading', reading: null };

function runnerOf(key: 'state' | 'reset', hook: Hook, setting: Setting): Runner {
  if ('argv' in hook) return commandRunner({ kind: 'command', argv: hook.argv }, setting);
  const { entry } = hook;
  if (entry.file.endsWith('.py'))
    return pythonRunner({ kind: 'python', entry, interpreter: DEFAULT_INTERPRETER }, setting);
  return moduleRunner({ kind: 'module', entry, asText: false }, setting, key === 'reset' ? () => DONE : undefined);
}

/**
 * Runs `state` or `reset`, with no arguments. Its failure is an error, and never a refusal of the payload.
 * `python` is the build, if that is a Python function, whose process a Python hook then shares.
 */
export function hookRunner(key: 'state' | 'reset', hook: Hook, python: Runner | undefined, setting: Setting): Runner {
  // A hook's answers must not hide that the build's calls are lost one after another.
  const hangs = new Hangs();
  hangs.reset({ fromStart: Infinity, inARow: Infinity, inAll: Infinity });
  const entry = python && isPython(hook) ? hook.entry : undefined;
  const runner = python && entry ? python : runnerOf(key, hook, { ...setting, hangs });
  return around(runner, async (_, read) => {
    const result = await read({ payload: null, context: {}, text: '', args: [], entry });
    if (!('message' in result)) return result;
    const message = `its ${key} failed: ${result.message}`;
    return result.kind === 'error' && result.cost && !entry ? setting.hangs.lost(message) : { kind: 'error', message };
  });
}
