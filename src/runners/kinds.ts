// The table of runner kinds: what each can do, and how to create one. A new kind needs a file and an entry in `KINDS`.

import { type Code, listCodes, type Project } from '../project/project.js';
import { type Capabilities, isModuleHook, type Runner, type RunnerOptions, wrapCalls } from './runner.js';

type CodeOf<Name extends Code['kind']> = Extract<Code, { kind: Name }>;

interface Kind<Name extends Code['kind']> {
  capabilities(code: CodeOf<Name>): Partial<Capabilities>;
  /** Imports the runner's file, so that a project loads only the kinds that it uses. */
  load(): Promise<(code: CodeOf<Name>, setting: RunnerOptions) => Runner>;
}

/** Whether the code is a command that starts a server, such as `npm start`. */
export const isServerCommand = (code: Code): boolean =>
  code.kind === 'delivered' && code.code.kind === 'command' && code.via?.kind === 'request';

function describeDelivered(delivered: CodeOf<'delivered'>): Capabilities {
  const { code, via, effects: { state, reset, waitMs = 0 } = {} } = delivered;
  const isServer = isServerCommand(delivered);
  const hasCommandHook = [state, reset].some((hook) => hook && 'argv' in hook);
  return {
    isSlow: (code.kind === 'command' && !isServer) || via?.kind === 'program' || waitMs > 0 || hasCommandHook,
    hasOutsideState: Boolean(state || reset) || isServer,
    keepsProcess: true,
    takesText: true,
    // A module's environment, state and HTTP interceptors must not affect other builds.
    // A server needs its own process group, since only killing the group stops all that `npm start` started.
    needsOwnProcess: code.kind === 'module' || isServer || [state, reset].some(isModuleHook),
  };
}

const KINDS: { [Name in Code['kind']]: Kind<Name> } = {
  builtin: { capabilities: () => ({}), load: async () => (await import('./builtin.js')).builtinRunner },
  module: {
    capabilities: ({ asText }) => ({ takesText: asText }),
    load: async () => (await import('./module.js')).moduleRunner,
  },
  model: { capabilities: () => ({}), load: async () => (await import('./model.js')).modelRunner },
  command: {
    capabilities: () => ({ isSlow: true, takesText: true }),
    load: async () => (await import('./command.js')).commandRunner,
  },
  python: {
    capabilities: () => ({ keepsProcess: true, takesText: true }),
    load: async () => (await import('./command.js')).pythonRunner,
  },
  delivered: {
    capabilities: describeDelivered,
    load: async () => (await import('./delivered/delivered.js')).deliveredRunner,
  },
  stream: {
    capabilities: () => ({ keepsProcess: true, takesText: true }),
    load: async () => (await import('./command.js')).streamRunner,
  },
};

const findKind = (code: Code): Kind<Code['kind']> => KINDS[code.kind] as Kind<Code['kind']>;

export function getCapabilities(code: Code): Capabilities {
  return {
    isSlow: false,
    takesText: false,
    keepsProcess: false,
    hasOutsideState: false,
    needsOwnProcess: false,
    ...findKind(code).capabilities(code),
  };
}

/** Whether the project must run in a single child process, whatever `--jobs` says. */
export const needsSingleChild = (project: Project): boolean =>
  listCodes(project).some((code) => getCapabilities(code).hasOutsideState);

export async function createRunner(code: Code, setting: RunnerOptions): Promise<Runner> {
  const runner = (await findKind(code).load())(code, setting);
  const { isSlow, keepsProcess } = getCapabilities(code);
  return isSlow || keepsProcess ? whileWaiting(setting.guard, runner) : runner;
}

/** Tells the guard that this process is only waiting, so that it notices if a module's leftover work blocks the thread. */
export function whileWaiting(guard: RunnerOptions['guard'], runner: Runner): Runner {
  return { ...wrapCalls(runner, (call) => guard.waitFor(call)), dispose: () => guard.waitFor(() => runner.dispose()) };
}
