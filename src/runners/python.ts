import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Entry, PythonCode } from '../project/project.js';
import type { Runner, Setting } from './runner.js';
import { streamRunner } from './stream.js';

export interface DriverOptions {
  /** More functions that an input may name. */
  hooks?: Entry[];
  /** Where the function returns `None`, what it printed is the reading. */
  prints?: boolean;
  /** The answer waits a while for the tasks and threads that the function has started. */
  finishes?: boolean;
}

/** Calls a Python function, in a process that `driver.py` makes a stream. */
export function pythonRunner({ entry, interpreter }: PythonCode, setting: Setting, options?: DriverOptions): Runner {
  const driver = join(dirname(createRequire(import.meta.url).resolve('#child')), 'driver.py');
  const argv = [...interpreter, driver, JSON.stringify({ entry, ...options })];
  // With a seed of its own, each process would go through a set in another order.
  const env = { PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? '0', ...setting.env };
  return streamRunner({ kind: 'stream', argv }, { ...setting, env }, entry.file);
}
