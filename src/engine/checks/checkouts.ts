// Checks out the old code that some work needs, and removes it afterwards.

import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { setOwn } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { captureOutput } from '../../base/process/capture.js';
import { registerCleanup } from '../../base/process/cleanup.js';
import type { Launch } from '../../base/process/program.js';
import { type Build, listModuleFiles, listPossiblePaths } from '../../project/project.js';

/** A build or a producer that is run as it was at `ref`. */
type OldCode = Pick<Build, 'id' | 'code' | 'ref' | 'setup'>;
type SetupOptions = Pick<Launch, 'onOutput' | 'signal'>;

/** For each build or producer, by its id: the matrix file's folder as of its commit. */
export type Checkouts = Record<string, string>;

/** `group` has one ref and one setup. Returns the checkout's copy of `folder`. */
async function checkOutGroup(
  folder: string,
  group: OldCode[],
  scratch: string,
  options: SetupOptions,
  beforeRemoval: (work: () => void) => void,
): Promise<string> {
  const [{ id: name, ref = '', setup }] = group as [OldCode];
  const { onOutput, signal } = options;
  const entries = group.flatMap(({ code }) => listPossiblePaths(code));
  const run = (dir: string): Promise<unknown> =>
    captureOutput({ name: `the setup of ${name}`, argv: setup ?? [], dir, onOutput, signal });
  const { checkOut, checkOutWithSetup } = await import('../../base/git/checkout.js');
  const dir = setup
    ? await checkOutWithSetup(folder, ref, entries, scratch, { command: setup, run, atEnd: registerCleanup })
    : checkOut(folder, ref, entries, scratch, beforeRemoval);
  for (const { id, code } of group) {
    const absent = listModuleFiles(code).find((file) => !existsSync(resolve(dir, file)));
    if (absent === undefined) continue;
    const message = `${id}: ${absent} is neither in ${ref} nor in the working tree`;
    throw new FourcellError('not-found', message, 'Check the path.');
  }
  return dir;
}

export async function withCheckouts<T>(
  folder: string,
  oldCode: readonly OldCode[],
  options: SetupOptions,
  work: (checkouts: Checkouts) => Promise<T>,
): Promise<T> {
  const checkouts: Checkouts = {};
  const cleanups: (() => void)[] = [];
  // The last to be added runs first.
  const addCleanup = (cleanup: () => void): void => void cleanups.unshift(registerCleanup(cleanup));
  try {
    for (const group of groupBy(oldCode, ({ ref, setup }) => JSON.stringify([ref, setup])).values()) {
      const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'fourcell-ref-')));
      addCleanup(() => rmSync(scratch, { recursive: true, force: true }));
      const dir = await checkOutGroup(folder, group, scratch, options, addCleanup);
      for (const { id } of group) setOwn(checkouts, id, dir);
    }
    return await work(checkouts);
  } finally {
    for (const cleanup of cleanups) cleanup();
  }
}
