// Speeds up the start of Fourcell's own bundles by keeping their V8 bytecode in the user's cache folder.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import zlib from 'node:zlib';
import { cacheFolder } from '../files/cache-folder.js';

/** V8 does not check that bytecode is intact or matches the source, so a cache file starts with a checksum of both. */
function computeChecksum(source: Buffer, bytecode: Buffer): Buffer {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(zlib.crc32(bytecode, zlib.crc32(source)));
  return checksum;
}

function readBytecode(cacheFile: string, source: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(cacheFile);
    const bytecode = stored.subarray(4);
    return stored.subarray(0, 4).equals(computeChecksum(source, bytecode)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function writeBytecode(cacheFile: string, source: Buffer, bytecode: Buffer): void {
  const temporaryFile = `${cacheFile}.${process.pid}`;
  try {
    writeFileSync(temporaryFile, Buffer.concat([computeChecksum(source, bytecode), bytecode]));
    renameSync(temporaryFile, cacheFile);
  } catch {
    // A full or read-only disk only makes the next start slower.
    if (existsSync(temporaryFile)) rmSync(temporaryFile);
  }
}

/** By default V8 compiles a function at its first call, so the cache would hold only what the first command used. */
function compileEagerly(text: string, filename: string): Script {
  const { setFlagsFromString }: typeof import('node:v8') = createRequire(filename)('node:v8');
  setFlagsFromString('--no-lazy');
  try {
    return new Script(text, { filename });
  } finally {
    setFlagsFromString('--lazy');
  }
}

/** Compiles a script, from the bytecode of an earlier start if there is one. Such a script cannot use `import()`. */
export function compileCached(filename: string): Script {
  const folder = cacheFolder();
  const source = readFileSync(filename);
  const text = source.toString();
  // Node 21 and the first releases of 22 have no crc32.
  if (!folder || !zlib.crc32) return new Script(text, { filename });
  // V8 refuses bytecode from another version or other flags, so each combination gets its own file.
  const setup = [filename, process.version, process.execArgv, process.env.NODE_OPTIONS];
  const cacheFile = join(folder, `${zlib.crc32(setup.join()).toString(16)}.bytecode`);
  const cachedData = readBytecode(cacheFile, source);
  const cached = cachedData && new Script(text, { filename, cachedData });
  if (cached && !cached.cachedDataRejected) return cached;
  const script = compileEagerly(text, filename);
  writeBytecode(cacheFile, source, script.createCachedData());
  return script;
}
