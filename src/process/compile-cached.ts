import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import zlib from 'node:zlib';
import { cacheFolder } from '../files/cache-folder.js';

/** V8 checks neither that bytecode is whole nor that it is of this source, so a checksum of both comes before it. */
function checksumOf(source: Buffer, bytecode: Buffer): Buffer {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(zlib.crc32(bytecode, zlib.crc32(source)));
  return checksum;
}

function readBytecode(entry: string, source: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(entry);
    const bytecode = stored.subarray(4);
    return stored.subarray(0, 4).equals(checksumOf(source, bytecode)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function writeBytecode(entry: string, source: Buffer, bytecode: Buffer): void {
  const draft = `${entry}.${process.pid}`;
  try {
    writeFileSync(draft, Buffer.concat([checksumOf(source, bytecode), bytecode]));
    renameSync(draft, entry);
  } catch {
    // A full or read-only disk only makes the next start slower.
    if (existsSync(draft)) rmSync(draft);
  }
}

/** V8 would compile each function at its first call, and the bytecode would then serve only the first command. */
function compileAll(text: string, filename: string): Script {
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
  // V8 refuses bytecode of another version or other flags. Each keeps its own, so that they do not take turns.
  const setup = [filename, process.version, process.execArgv, process.env.NODE_OPTIONS];
  const entry = join(folder, `${zlib.crc32(setup.join()).toString(16)}.bytecode`);
  const cachedData = readBytecode(entry, source);
  const cached = cachedData && new Script(text, { filename, cachedData });
  if (cached && !cached.cachedDataRejected) return cached;
  const script = compileAll(text, filename);
  writeBytecode(entry, source, script.createCachedData());
  return script;
}
