import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { readBytes } from '../files/read.js';

const LARGEST_FILE = 2 ** 27;
const SCRIPT = /\.[cm]?[jt]sx?$/;
/** It also matches in comments and strings, which at worst hashes a file too many. */
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*(['"`])(\.\.?(?:\/[^'"`\n]*)?)\1/g;
const ENDINGS = ['', '.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.json'];

function isSmallFile(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size < LARGEST_FILE;
  } catch {
    // Most of a command's arguments are no path at all.
    return false;
  }
}

/** Every file that a script's relative imports could mean. TypeScript names a `.ts` file as `.js`. */
function importsOf(file: string, text: string): string[] {
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap(([, , specifier = '']) => {
    const path = resolve(dirname(file), specifier);
    const stems = [path.replace(/\.[cm]?jsx?$/, ''), resolve(path, 'index')];
    return stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending));
  });
}

/** Those of some names that are files, and then what they import by a relative path, each with its bytes. */
export function* codeFilesOf(dir: string, names: readonly string[]): Generator<[path: string, bytes: Buffer]> {
  const paths = new Set(names.map((name) => resolve(dir, name)));
  for (const path of paths) {
    if (!isSmallFile(path)) continue;
    const bytes = readBytes(path);
    yield [path, bytes];
    if (SCRIPT.test(path)) for (const imported of importsOf(path, bytes.toString())) paths.add(imported);
  }
}
