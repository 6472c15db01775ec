// A child ends by being killed, so it cannot clear up. Whoever starts one names a folder for it, and removes that.

import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** This process's folder, if it is a child. It does not exist until it is needed. */
export const SCRATCH: string | undefined = process.env.FOURCELL_SCRATCH;
delete process.env.FOURCELL_SCRATCH;

/** A name for a new child's folder, which goes with this process's own. */
export const nameScratch = (): string =>
  join(SCRATCH ?? tmpdir(), `fourcell-${process.pid}-${Math.random().toString(36).slice(2)}`);

export function removeScratch(path: string | undefined): void {
  try {
    if (path) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // What users' code has made impossible to remove must not stop the rest of the clearing up.
  }
}

/** A new folder that lasts no longer than this child. */
export function temporaryFolder(): string {
  mkdirSync(SCRATCH as string, { recursive: true, mode: 0o700 });
  return realpathSync(mkdtempSync(join(SCRATCH as string, 'build-')));
}
