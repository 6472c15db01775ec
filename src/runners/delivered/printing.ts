import type { Result } from '../../judge/result.js';
import type { ModuleCode } from '../../project/project.js';
import { moduleRunner } from '../module.js';
import { type Runner, resultOf, type Setting } from '../runner.js';
import { around } from './around.js';
import { bodyOf } from './loopback.js';

/** Runs a client or a script that is a module. If it returns nothing, its result is what it printed, or `otherwise`. */
export function printingRunner(code: ModuleCode, setting: Setting, otherwise: Result | undefined): Runner {
  let printed: Buffer[] = [];
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    printed.push(Buffer.from(chunk));
    return write(chunk, ...(rest as []));
  };
  const resultFor = (value: unknown): Result | undefined => {
    if (value !== undefined) return undefined;
    const output = Buffer.concat(printed)
      .toString()
      .replace(/\r?\n$/, '');
    return output === '' ? otherwise : resultOf(bodyOf(Buffer.from(output)));
  };
  return around(moduleRunner(code, setting, resultFor), (input, read) => {
    printed = [];
    return read(input);
  });
}
