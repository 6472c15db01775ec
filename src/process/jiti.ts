// Sets up jiti, which compiles and runs a user's TypeScript or JavaScript, and finds an export in a loaded module.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { createFilesMatcher, createPathsMatcher, getTsconfig, parseTsconfig } from 'get-tsconfig';
import type { Jiti } from 'jiti';
import { cacheFolder } from '../files/cache-folder.js';

export const getProperty = (owner: unknown, name: string): unknown =>
  (owner as Record<string, unknown> | undefined)?.[name];

/** Follows a path such as `['address', 'decode']` from a module. A method is bound to its owner. */
export function findExport(module: unknown, member: string[]): unknown {
  if (member.length === 0) return module;
  const owner = member.slice(0, -1).reduce(getProperty, module);
  const value = getProperty(owner, member.at(-1) as string);
  // Not `value.bind`: an Express app has its own `bind`, for the HTTP method of that name.
  return typeof value === 'function' ? Function.prototype.bind.call(value, owner) : value;
}

/** In Vite's layout, the nearest tsconfig only refers to the one that has a file's path aliases. jiti does not follow that. */
function findReferencedAliases(file: string): Record<string, string> | undefined {
  const nearest = getTsconfig(dirname(file));
  for (const reference of nearest?.config.references ?? []) {
    const named = resolve(dirname(nearest?.path ?? ''), reference.path);
    const path = named.endsWith('.json') ? named : join(named, 'tsconfig.json');
    const tsconfig = existsSync(path) ? { path, config: parseTsconfig(path) } : undefined;
    if (!tsconfig || !createFilesMatcher(tsconfig)(file)) continue;
    const findTargets = createPathsMatcher(tsconfig);
    const aliases: Record<string, string> = {};
    for (const pattern of Object.keys(tsconfig.config.compilerOptions?.paths ?? {})) {
      // `@/*` leads to `/app/src/*`, which jiti takes as `@` for `/app/src`.
      const [target] = findTargets?.(pattern) ?? [];
      if (target) aliases[pattern.replace(/\/\*$/, '')] = target.replace(/\/\*$/, '');
    }
    return aliases;
  }
  return undefined;
}

/**
 * A jiti for one file. `temporary` files are not worth a place in the cache. A file that is loaded without waiting needs
 * `interopDefault`, or `import fs from 'node:fs'` would give it nothing.
 */
export function jitiFor(path: string, temporary: boolean = false, interopDefault: boolean = false): Jiti {
  // Required, not imported: Node would first scan all of this CommonJS file for its exports.
  const { createJiti }: typeof import('jiti') = createRequire(import.meta.url)('jiti');
  return createJiti(path, {
    fsCache: !temporary && cacheFolder(),
    // From Node's cache, jiti would give a CommonJS module's second importer its bare exports, with no `default`.
    moduleCache: false,
    interopDefault,
    tsconfigPaths: true,
    alias: findReferencedAliases(path),
    jsx: /x$/.test(path),
  });
}
