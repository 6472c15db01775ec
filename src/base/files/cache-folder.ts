// The folder in which Fourcell keeps files between runs.

import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export function findUserCache(): string {
  const chosen = process.env.XDG_CACHE_HOME ?? '';
  return isAbsolute(chosen) ? chosen : join(homedir(), '.cache');
}

/** Creates `fourcell/<name>` in the user's cache folder, and returns its path. False if it cannot be created. */
export function cacheFolder(name: string = 'compiled'): string | false {
  try {
    const folder = join(findUserCache(), 'fourcell', name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch {
    return false;
  }
}
