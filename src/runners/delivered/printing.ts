// Runs a module that may print its result instead of returning it, as a client or a script does.

import type { Result } from '../../judge/result.js';
import type { ModuleCode } from '../../project/project.js';
import { moduleRunner } from '../module.js';
import { type Runner, type Setting, toResult } from '../runner.js';
import { wrapEachInput } from './around.js';
import { parseBody } from './loopback.js';

/** If the function returns nothing, what it printed is the reading. If it printed nothing, the result is `fallback`. */
export function printingRunner(code: ModuleCode, setting: Setting, fallback: Result | undefined): Runner {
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
    return output === '' ? fallback : toResult(parseBody(Buffer.from(output)));
  };
  return wrapEachInput(moduleRunner(code, setting, resultFor), (input, read) => {
    printed = [];
    return read(input);
  });
}
