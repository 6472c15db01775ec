// Runs a build's `state` and `reset` hooks. Each is a command, a module's export or a Python function.

import type { Result } from '../../judge/result.js';
import type { DeliveredCode, Entry, Hook } from '../../project/project.js';
import { DEFAULT_INTERPRETER } from '../../project/read-code.js';
import { commandRunner } from '../command.js';
import { Hangs } from '../hangs.js';
import { moduleRunner } from '../module.js';
import { pythonRunner } from '../python.js';
import type { Runner, Setting } from '../runner.js';
import { wrapEachInput } from './around.js';

const isPythonHook = (hook: Hook | undefined): hook is { entry: Entry } =>
  hook !== undefined && 'entry' in hook && hook.entry.file.endsWith('.py');

export const listPythonHooks = ({ effects }: DeliveredCode): Entry[] =>
  [effects?.state, effects?.reset].filter(isPythonHook).map(({ entry }) => entry);

const SUCCESS: Result = { kind: 'reading', reading: null };

function createRunner(key: 'state' | 'reset', hook: Hook, setting: Setting): Runner {
  if ('argv' in hook) return commandRunner({ kind: 'command', argv: hook.argv }, setting);
  const { entry } = hook;
  if (isPythonHook(hook)) return pythonRunner({ kind: 'python', entry, interpreter: DEFAULT_INTERPRETER }, setting);
  return moduleRunner({ kind: 'module', entry, asText: false }, setting, key === 'reset' ? () => SUCCESS : undefined);
}

/**
 * The hook gets no arguments. If it fails, that is an error and never a refusal of the payload.
 * `python` is the build's runner, if the build is in Python. A Python hook then runs in the same process.
 */
export function hookRunner(key: 'state' | 'reset', hook: Hook, python: Runner | undefined, setting: Setting): Runner {
  // The hook counts separately, so that its answers do not reset the build's streak of lost calls.
  const hangs = new Hangs();
  hangs.reset({ fromStart: Infinity, inARow: Infinity, inAll: Infinity });
  const entry = python && isPythonHook(hook) ? hook.entry : undefined;
  const runner = python && entry ? python : createRunner(key, hook, { ...setting, hangs });
  return wrapEachInput(runner, async (_, read) => {
    const result = await read({ payload: null, context: {}, text: '', args: [], entry });
    if (!('message' in result)) return result;
    const message = `its ${key} failed: ${result.message}`;
    return result.kind === 'error' && result.cost && !entry ? setting.hangs.lost(message) : { kind: 'error', message };
  });
}
