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
    }),
    load: async () => (await import('./delivered/isolated.js')).isolatedRunner,
  },
  stream: {
    can: () => ({ keepsProcess: true, takesText: true }),
    load: async () => (await import('./stream.js')).streamRunner,
  },
};

const kindOfCode = (code: Code): Kind<Code['kind']> => KINDS[code.kind] as Kind<Code['kind']>;

export function capabilitiesOf(code: Code): Capabilities {
  return { costly: false, takesText: false, keepsProcess: false, exclusive: false, ...kindOfCode(code).can(code) };
}

/** Whether a project's builds must all be run by one child, however many jobs are asked for. */
export const runsAlone = (project: Project): boolean => codesOf(project).some((code) => capabilitiesOf(code).exclusive);

export async function runnerFor(code: Code, setting: Setting): Promise<Runner> {
  const runner = (await kindOfCode(code).load())(code, setting);
  const { costly, keepsProcess } = capabilitiesOf(code);
  if (!costly && !keepsProcess) return runner;
  // While another process works, what a module left running here may take the thread and never give it back.
  return {
    start: () => setting.guard.waitFor(() => runner.start()),
    read: (inputs) => setting.guard.waitFor(() => runner.read(inputs)),
    dispose: () => setting.guard.waitFor(() => runner.dispose()),
  };
}
