// Sets up jiti, which compiles and runs a user's TypeScript or JavaScript.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { createFilesMatcher, getTsconfig, parseTsconfig } from 'get-tsconfig';
import type { Jiti } from 'jiti';
import { cacheFolder } from '../files/cache-folder.js';

/** The tsconfig whose aliases apply to a file. In Vite's layout, the nearest one only refers to the one that has them. */
function findTsconfig(file: string): string | false {
  const nearest = getTsconfig(dirname(file));
  if (!nearest) return false;
  const referenced = (nearest.config.references ?? []).map(({ path }) => resolve(dirname(nearest.path), path));
  const includesFile = (path: string): boolean =>
    existsSync(path) && createFilesMatcher({ path, config: parseTsconfig(path) })(file) !== undefined;
  const candidates = referenced.map((path) => (path.endsWith('.json') ? path : join(path, 'tsconfig.json')));
  return candidates.find(includesFile) ?? nearest.path;
}

/** A jiti for one file. `temporary` files are not worth a place in the cache. */
export function jitiFor(path: string, temporary: boolean = false): Jiti {
  // Required, not imported: Node would first scan all of this CommonJS file for its exports.
  const { createJiti }: typeof import('jiti') = createRequire(import.meta.url)('jiti');
  return createJiti(path, {
    fsCache: !temporary && cacheFolder(),
    // From Node's cache, jiti would give a CommonJS module's second importer its bare exports, with no `default`.
    moduleCache: false,
    interopDefault: false,
    tsconfigPaths: !path.includes('node_modules') && findTsconfig(path),
    jsx: /x$/.test(path),
  });
}
