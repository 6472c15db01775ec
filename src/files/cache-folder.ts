import { lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Compiled code is kept outside the project, in a folder that only this user can write to. False if there is none. */
export function cacheFolder(): string | false {
  const user = process.getuid?.();
  const folder = join(tmpdir(), `fourcell-cache-${user ?? 'user'}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    return stats.isDirectory() && (user === undefined || (stats.uid === user && (stats.mode & 0o22) === 0)) && folder;
  } catch {
    return false;
  }
}
