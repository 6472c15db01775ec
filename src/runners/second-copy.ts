import type { Failed } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import type { Code } from '../project/project.js';
import { capabilitiesOf } from './kinds.js';
import type { Runner } from './runner.js';

const NO_COPY: Failed = { kind: 'error', message: 'it cannot be run twice over', cost: 'lost' };

/**
 * A runner of the same code that remembers nothing of what `first` was given. It starts when it is first asked. Where
 * there can be no such thing, every call is lost.
 */
export function secondCopy(code: Code, first: Runner, start: (code: Code) => Promise<Runner>): Runner {
  const open = async (): Promise<Runner | undefined> => {
    // Two copies would share one database. A `reset` makes the first forget instead.
    if (capabilitiesOf(code).exclusive) return code.kind === 'delivered' && code.effects?.reset ? first : undefined;
    try {
      // A delivered module has a process, and so variables, of its own.
      return await start(code.kind === 'module' ? { kind: 'delivered', code, env: {} } : code);
    } catch (thrown) {
      // As when the first holds a port or a lock.
      if (thrown instanceof FourcellError) return undefined;
      throw thrown;
    }
  };
  let opened: Promise<Runner | undefined> | undefined;
  return {
    start: async () => {},
    dispose: async () => {},
    async read(inputs) {
      opened ??= open();
      return (await opened)?.read(inputs) ?? inputs.map(() => NO_COPY);
    },
  };
}
