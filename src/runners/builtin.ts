// Runs the built-in adapter, which converts a payload as the matrix file's `fields` describe.

import { createConverter } from '../project/fields/convert.js';
import type { BuiltinCode } from '../project/project.js';
import type { Result } from './result.js';
import type { Runner, RunnerOptions } from './runner.js';

export function builtinRunner({ from, to, lossy }: BuiltinCode, { project }: RunnerOptions): Runner {
  const convert = createConverter(project, from, to, lossy);
  return {
    async start() {},
    read: async (inputs) =>
      inputs.map((input): Result => {
        const { payload, losses, refusals } = convert(input.payload);
        return refusals[0]
          ? { kind: 'unresolved', message: refusals[0].message }
          : { kind: 'reading', reading: payload, losses };
      }),
    async dispose() {},
  };
}
