// The kinds of runner: what each can do, and how to start one. A new kind needs a case in both functions.

import { createConverter } from '../project/fields/convert.js';
import { type BuiltinCode, type Code, listCodes, type Project } from '../project/project.js';
import { createCommandRunner, startPythonRunner, startStreamRunner } from './command.js';
import { startModelRunner } from './model.js';
import { startModuleRunner } from './module.js';
import type { Result } from './result.js';
import { hasModule, type Runner, type RunnerInput, type RunnerOptions, startWaitingRunner } from './runner.js';

/** What is known of a runner before it starts. */
interface Capabilities {
  /** Each call takes milliseconds, for example to start a program, so searches give it fewer payloads. */
  isSlow: boolean;
  /** It gets the payload as text, and so can tell `1.50` from `1.5`. */
  takesText: boolean;
  /** It may keep state outside its process, as in a database, so two copies of it must not work at once. */
  hasOutsideState: boolean;
  /** It must not share a process with any other build. */
  needsOwnProcess: boolean;
}

/** Whether the code is a command that starts a server, such as `npm start`. */
export const isServerCommand = (code: Code): boolean =>
  code.kind === 'delivered' && code.code.kind === 'command' && code.via?.kind === 'request';

export function getCapabilities(code: Code): Capabilities {
  if (code.kind !== 'delivered') {
    const takesText = code.kind === 'module' ? code.asText : ['command', 'stream', 'python'].includes(code.kind);
    return { isSlow: code.kind === 'command', takesText, hasOutsideState: false, needsOwnProcess: false };
  }
  const { via, effects: { state, reset, waitMs = 0 } = {} } = code;
  const isServer = isServerCommand(code);
  const hasCommandHook = [state, reset].some((hook) => hook && 'argv' in hook);
  return {
    isSlow: (code.code.kind === 'command' && !isServer) || via?.kind === 'program' || waitMs > 0 || hasCommandHook,
    takesText: true,
    hasOutsideState: Boolean(state || reset) || isServer,
    // A module's environment, state and HTTP interceptors must not affect other builds.
    // A server needs its own process group, since only killing the group stops all that `npm start` started.
    needsOwnProcess: hasModule(code) || isServer,
  };
}

/** Whether the project must run in a single child process, whatever `--jobs` says. */
export const needsSingleChild = (project: Project): boolean =>
  listCodes(project).some((code) => getCapabilities(code).hasOutsideState);

/** The built-in adapter converts a payload as the matrix file's `fields` describe. */
function createBuiltinRunner({ from, to, lossy }: BuiltinCode, project: Project): Runner {
  const convert = createConverter(project, from, to, lossy);
  const convertInput = (input: RunnerInput): Result => {
    const { payload, losses, refusals } = convert(input.payload);
    if (refusals[0]) return { kind: 'unresolved', message: refusals[0].message };
    return { kind: 'reading', reading: payload, losses };
  };
  return { read: async (inputs) => inputs.map(convertInput) };
}

/** Loads the code or starts its process. Throws if the code cannot be run at all. */
export async function startRunner(code: Code, options: RunnerOptions): Promise<Runner> {
  const { guard, project } = options;
  switch (code.kind) {
    case 'builtin':
      return createBuiltinRunner(code, project);
    case 'module':
      return startModuleRunner(code, options);
    case 'model':
      return startModelRunner(code, options);
    case 'command':
      return startWaitingRunner(guard, async () => createCommandRunner(code.argv, options));
    case 'stream':
      return startWaitingRunner(guard, () => startStreamRunner(code.argv, options));
    case 'python':
      return startWaitingRunner(guard, () => startPythonRunner(code, options));
    case 'delivered': {
      // Only such a build pays for loading Node's HTTP modules.
      const { startDeliveredRunner } = await import('./delivered/delivered.js');
      return startWaitingRunner(guard, () => startDeliveredRunner(code, options));
    }
  }
}
