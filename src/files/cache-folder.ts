import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export function findUserCache(): string {
  const chosen = process.env.XDG_CACHE_HOME ?? '';
  return isAbsolute(chosen) ? chosen : join(homedir(), '.cache');
}

/** A folder in this user's cache, for what is kept from run to run. False if it cannot be made. */
export function cacheFolder(name: string = 'compiled'): string | false {
  try {
    const folder = join(findUserCache(), 'fourcell', name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch {
    return false;
  }
}
