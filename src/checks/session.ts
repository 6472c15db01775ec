import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { checkOut } from '../git/checkout.js';
import { put } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { atEnd } from '../process/cleanup.js';
import { Pool } from '../process/pool.js';
import { buildsOf, modulesOf, type Project, pathsNamedBy } from '../project/project.js';
import type { Opening } from '../runners/runners.js';

/** What every function that runs builds takes. */
export interface SessionOptions {
  /** The clock for waivers and traffic. A bare date is 00:00 UTC. The default is now. */
  asOf?: string | Date | undefined;
  /** Hears each line that builds and adapters print. Without it their output is dropped. */
  onOutput?: ((line: string) => void) | undefined;
  /** Ends the work and its processes when it fires. The promise is then rejected. */
  signal?: AbortSignal | undefined;
}

function checkOutRef(project: Project, ref: string, scratch: string): string {
  const builds = buildsOf(project).filter((build) => build.ref === ref);
  const entries = builds.flatMap(({ code }) => pathsNamedBy(code));
  const dir = checkOut(project.dir, ref, entries, scratch);
  for (const { id, code } of builds) {
    const absent = modulesOf(code).find((file) => !existsSync(resolve(dir, file)));
    if (absent === undefined) continue;
    throw new FourcellError(
      'not-found',
      `${id}: ${absent} is neither in ${ref} nor in the working tree`,
      'Check the path.',
    );
  }
  return dir;
}

/** Does work with up to `size` child processes that have the project's builds. None of them outlives it. */
export async function withPool<T>(
  project: Project,
  size: number,
  options: SessionOptions,
  work: (pool: Pool) => Promise<T>,
): Promise<T> {
  const opening: Opening = { project, checkouts: {} };
  const removals: (() => void)[] = [];
  const pool = new Pool(opening, options.onOutput);
  pool.resize(size, false);
  const stop = (): void => void pool.close();
  options.signal?.addEventListener('abort', stop);
  try {
    options.signal?.throwIfAborted();
    for (const ref of new Set(buildsOf(project).flatMap((build) => build.ref ?? []))) {
      const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'fourcell-ref-')));
      removals.push(atEnd(() => rmSync(scratch, { recursive: true, force: true })));
      put(opening.checkouts, ref, checkOutRef(project, ref, scratch));
    }
    return await work(pool);
  } finally {
    options.signal?.removeEventListener('abort', stop);
    await pool.close();
    for (const remove of removals) remove();
  }
}
