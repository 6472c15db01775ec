import { createRequire } from 'node:module';
import type { Jiti } from 'jiti';
import { cacheFolder } from '../files/cache-folder.js';

/** What compiles and runs a user's TypeScript or JavaScript. `temporary` files are not worth a place in the cache. */
export function jitiFor(path: string, temporary: boolean = false): Jiti {
  // Required, not imported: Node would first scan all of this CommonJS file for its exports.
  const { createJiti }: typeof import('jiti') = createRequire(import.meta.url)('jiti');
  return createJiti(path, {
    fsCache: !temporary && cacheFolder(),
    // From Node's cache, jiti would give a CommonJS module's second importer its bare exports, with no `default`.
    moduleCache: false,
    interopDefault: false,
    tsconfigPaths: true,
    jsx: /x$/.test(path),
  });
}
