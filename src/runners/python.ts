// Runs a Python function. `driver.py` loads it and speaks the protocol of `stream: true`.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Entry, PythonCode } from '../project/project.js';
import type { Runner, Setting } from './runner.js';
import { streamRunner } from './stream.js';

/** The keyword arguments of `main` in `driver.py`. */
export interface DriverOptions {
  /** The `state` and `reset` functions to load into the same process. */
  hooks?: Entry[];
  /** If the function returns `None`, use what it printed as the reading. */
  reads_output?: boolean;
  /** Before answering, wait up to a second for the tasks and threads that the function started. */
  waits_for_work?: boolean;
}

export function pythonRunner({ entry, interpreter }: PythonCode, setting: Setting, options?: DriverOptions): Runner {
  const driver = join(dirname(createRequire(import.meta.url).resolve('#child')), 'driver.py');
  const argv = [...interpreter, driver, JSON.stringify({ entry, ...options })];
  // A fixed seed makes every process iterate over a set in the same order.
  const env = { PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? '0', ...setting.env };
  return streamRunner({ kind: 'stream', argv }, { ...setting, env }, entry.file);
}
