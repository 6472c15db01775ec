// Loads the export of a TypeScript or JavaScript file that a build or an adapter names. Any failure is a set-up error.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ModuleCache } from 'jiti';
import { FourcellError, messageOf } from '../problems/error.js';
import { suggest } from '../problems/words.js';
import { findExport, getProperty, jitiFor } from '../process/jiti.js';
import { cleanMessage } from '../process/last-words.js';
import type { Entry } from '../project/project.js';
import type { Setting } from './runner.js';

export type UserFunction = (...args: unknown[]) => unknown;

/** The files that jiti has compiled and run, so that each runs once. Packages and `.mjs` files are in Node's own caches. */
const cache: ModuleCache = {};

async function compileAndRun(path: string, { temporary }: Setting): Promise<unknown> {
  const jiti = jitiFor(path, temporary);
  const filename = jiti.resolve(path);
  return cache[filename]?.exports ?? jiti.evalModule(readFileSync(filename, 'utf8'), { filename, cache, async: true });
}

/** Node imports an `.mjs` file itself. jiti compiles other files, and those that Node fails to import. */
function importFile(path: string, setting: Setting): Promise<unknown> {
  const compiled = (): Promise<unknown> => compileAndRun(path, setting);
  if (!path.endsWith('.mjs')) return compiled();
  const nativeImport: (url: string) => Promise<unknown> = createRequire(import.meta.url)('#native-import');
  return nativeImport(pathToFileURL(path).href).catch(compiled);
}

/** The places where a module's exports may be: CommonJS may put them under `default`, and compiled code under two. */
function listExportRoots(module: unknown): unknown[] {
  const inner = getProperty(module, 'default');
  return [module, inner, getProperty(inner, 'default')];
}

async function loadModule(file: string, setting: Setting): Promise<unknown> {
  const name = `${setting.name}: ${file}`;
  try {
    return await setting.guard.load(name, setting.timeoutMs, () => importFile(resolve(setting.dir, file), setting));
  } catch (thrown) {
    const reason = cleanMessage(messageOf(thrown).replace(/\nRequire stack:.*/s, ''), setting.dir).replace(
      /\s*\n\s*/g,
      ' ',
    );
    const hint = 'Install what it imports, or correct it.';
    throw new FourcellError('cannot-start', `${name} cannot be loaded: ${reason}`, hint);
  }
}

function missingExportError(module: unknown, { file, member }: Entry, wanted: string, setting: Setting): FourcellError {
  const names = Object.keys(module ?? {}).filter((key) => key !== 'default');
  const hint = member[0] ? suggest(member[0], names) : `Export one, or name it: ${file}#${names[0] ?? 'name'}.`;
  return new FourcellError('cannot-start', `${setting.name}: ${file} has no ${wanted}`, hint);
}

/** Loads an export of any type. A named export must exist, but a missing default export is undefined. */
export async function loadValue(entry: Entry, setting: Setting): Promise<unknown> {
  const module = await loadModule(entry.file, setting);
  const roots = listExportRoots(module);
  // The default export is the innermost `default`, and never the module itself.
  if (entry.member.length === 0) return roots.slice(1).findLast((value) => value !== undefined);
  const found = roots.map((root) => findExport(root, entry.member)).find((value) => value !== undefined);
  if (found !== undefined) return found;
  throw missingExportError(module, entry, `export named ${entry.member.join('.')}`, setting);
}

export async function loadFunction(entry: Entry, setting: Setting): Promise<UserFunction> {
  const { file, member } = entry;
  const module = await loadModule(file, setting);
  const candidates = listExportRoots(module).map((root) => findExport(root, member));
  const found = candidates.find((value) => typeof value === 'function');
  if (found && !/^class\b/.test(Function.prototype.toString.call(found))) return found as UserFunction;
  const wanted = member.length === 0 ? 'default export that is a function' : `function named ${member.join('.')}`;
  throw missingExportError(module, entry, wanted, setting);
}
