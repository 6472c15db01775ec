import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** A folder in this user's cache, for what is kept from run to run. False if it cannot be made. */
export function cacheFolder(name: string = 'compiled'): string | false {
  const chosen = process.env.XDG_CACHE_HOME ?? '';
  try {
    const folder = join(isAbsolute(chosen) ? chosen : join(homedir(), '.cache'), 'fourcell', name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch {
    return false;
  }
}
