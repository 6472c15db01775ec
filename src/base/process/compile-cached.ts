// Speeds up the start of Fourcell's own bundles by keeping their V8 bytecode in the user's cache folder. V8 compiles a
// function at its first call, so the bytecode is saved after a job is done, and holds only what such jobs need.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import zlib from 'node:zlib';
import { cacheFolder } from '../files/cache-folder.js';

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

/** Compiles a script, from the bytecode of an earlier start if there is one. Such a script cannot use `import()`. */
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
