// The folder in which Fourcell keeps files between runs, and the V8 bytecode that it keeps there for a quick start.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { Script } from 'node:vm';
import zlib from 'node:zlib';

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

export interface CachedScript {
  script: Script;
  /** Call this after a job, such as a command. It saves the bytecode, unless the cache has that of such a job already. */
  saveBytecode(job: string): void;
}

interface CacheEntry {
  jobs: string[];
  bytecode: Buffer;
}

/** V8 does not check that bytecode is intact or matches the source, so a cache file's first line has a checksum of both. */
function computeChecksum(source: Buffer, bytecode: Buffer): number {
  return zlib.crc32(bytecode, zlib.crc32(source));
}

function readEntry(cacheFile: string, source: Buffer): CacheEntry | undefined {
  try {
    const stored = readFileSync(cacheFile);
    const firstLineEnd = stored.indexOf('\n');
    const { checksum, jobs } = JSON.parse(stored.toString('utf8', 0, firstLineEnd));
    const bytecode = stored.subarray(firstLineEnd + 1);
    return checksum === computeChecksum(source, bytecode) ? { jobs, bytecode } : undefined;
  } catch {
    return undefined;
  }
}

function writeEntry(cacheFile: string, source: Buffer, { jobs, bytecode }: CacheEntry): void {
  const temporaryFile = `${cacheFile}.${process.pid}`;
  const firstLine = `${JSON.stringify({ checksum: computeChecksum(source, bytecode), jobs })}\n`;
  try {
    writeFileSync(temporaryFile, Buffer.concat([Buffer.from(firstLine), bytecode]));
    renameSync(temporaryFile, cacheFile);
  } catch {
    // A full or read-only disk only makes the next start slower.
    if (existsSync(temporaryFile)) rmSync(temporaryFile);
  }
}

/**
 * Compiles a script, from the bytecode of an earlier start if there is one. Such a script cannot use `import()`. V8
 * compiles a function at its first call, so the bytecode is saved after a job, and holds only what such jobs need.
 */
export function compileCached(filename: string): CachedScript {
  const folder = cacheFolder();
  const source = readFileSync(filename);
  // Node 21 and the first releases of 22 have no crc32.
  if (!folder || !zlib.crc32) return { script: new Script(source.toString(), { filename }), saveBytecode: () => {} };
  // V8 refuses bytecode from another version or other flags, so each combination gets its own file.
  const setup = [filename, process.version, process.execArgv, process.env.NODE_OPTIONS];
  const cacheFile = join(folder, `${zlib.crc32(setup.join()).toString(16)}.bytecode`);
  const entry = readEntry(cacheFile, source);
  const script = new Script(source.toString(), { filename, cachedData: entry?.bytecode });
  const jobs = entry && !script.cachedDataRejected ? entry.jobs : [];
  const saveBytecode = (job: string): void => {
    if (jobs.includes(job)) return;
    jobs.push(job);
    writeEntry(cacheFile, source, { jobs, bytecode: script.createCachedData() });
  };
  return { script, saveBytecode };
}
