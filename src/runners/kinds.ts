import type { Code } from '../project/project.js';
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
    can: ({ code, via }) => ({
      costly: code.kind === 'command' && via?.kind !== 'request',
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
  return { costly: false, takesText: false, keepsProcess: false, ...kindOfCode(code).can(code) };
}

export async function runnerFor(code: Code, setting: Setting): Promise<Runner> {
  return (await kindOfCode(code).load())(code, setting);
}
