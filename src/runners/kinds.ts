import type { Code, Project } from '../project/project.js';
import { codesOf } from '../project/project.js';
import type { Capabilities, Runner, Setting } from './runner.js';

type CodeOf<Name extends Code['kind']> = Extract<Code, { kind: Name }>;

interface Kind<Name extends Code['kind']> {
  can(code: CodeOf<Name>): Partial<Capabilities>;
  /** Its file is loaded only if a project has that kind. */
  load(): Promise<(code: CodeOf<Name>, setting: Setting) => Runner>;
}

/** A new kind of build is a file, and an entry here. */
const KINDS: { [Name in Code['kind']]: Kind<Name> } = {
  builtin: { can: () => ({}), load: async () => (await import('./builtin.js')).builtinRunner },
  module: {
    can: ({ asText }) => ({ takesText: asText }),
    load: async () => (await import('./module.js')).moduleRunner,
  },
  model: { can: () => ({}), load: async () => (await import('./model.js')).modelRunner },
  command: {
    can: () => ({ costly: true, takesText: true }),
    load: async () => (await import('./command.js')).commandRunner,
  },
  python: {
    can: () => ({ keepsProcess: true, takesText: true }),
    load: async () => (await import('./python.js')).pythonRunner,
  },
  delivered: {
    can: ({ code, via, effects: { state, reset, waitMs = 0 } = {} }) => ({
      costly:
        (code.kind === 'command' && via?.kind !== 'request') ||
        via?.kind === 'program' ||
        waitMs > 0 ||
        [state, reset].some((hook) => hook && 'argv' in hook),
      exclusive: Boolean(state || reset) || (code.kind === 'command' && via?.kind === 'request'),
      keepsProcess: true,
      takesText: true,
      // A module's variables, instances and interceptors must touch no other build. And only the end of a whole process
      // group ends all that a server's `npm start` began.
      needsOwnProcess:
        code.kind === 'module' ||
        (code.kind === 'command' && via?.kind === 'request') ||
        [state, reset].some((hook) => hook && 'entry' in hook && !hook.entry.file.endsWith('.py')),
    }),
    load: async () => (await import('./delivered/delivered.js')).deliveredRunner,
  },
  stream: {
    can: () => ({ keepsProcess: true, takesText: true }),
    load: async () => (await import('./stream.js')).streamRunner,
  },
};

const kindOfCode = (code: Code): Kind<Code['kind']> => KINDS[code.kind] as Kind<Code['kind']>;

export function capabilitiesOf(code: Code): Capabilities {
  return {
    costly: false,
    takesText: false,
    keepsProcess: false,
    exclusive: false,
    needsOwnProcess: false,
    ...kindOfCode(code).can(code),
  };
}

/** Whether a project's builds must all be run by one child, however many jobs are asked for. */
export const runsAlone = (project: Project): boolean => codesOf(project).some((code) => capabilitiesOf(code).exclusive);

export async function runnerFor(code: Code, setting: Setting): Promise<Runner> {
  const runner = (await kindOfCode(code).load())(code, setting);
  const { costly, keepsProcess } = capabilitiesOf(code);
  return costly || keepsProcess ? whileWaiting(setting.guard, runner) : runner;
}

/** While another process works, what a module left running here may take the thread and never give it back. */
export function whileWaiting(guard: Setting['guard'], runner: Runner): Runner {
  return {
    start: () => guard.waitFor(() => runner.start()),
    read: (inputs) => guard.waitFor(() => runner.read(inputs)),
    dispose: () => guard.waitFor(() => runner.dispose()),
  };
}
