// The folder in which Fourcell keeps files between runs.

import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Creates `fourcell/<name>` in the user's cache folder, and returns its path. False if it cannot be created. */
export function cacheFolder(name: string = 'compiled'): string | false {
  const cacheHome = process.env.XDG_CACHE_HOME ?? '';
  try {
    const folder = join(isAbsolute(cacheHome) ? cacheHome : join(homedir(), '.cache'), 'fourcell', name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch {
    return false;
  }
}
