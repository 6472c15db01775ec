import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ModuleCache } from 'jiti';
import { FourcellError, messageOf } from '../problems/error.js';
import { suggest } from '../problems/words.js';
import { jitiFor } from '../process/jiti.js';
import { tidy } from '../process/last-words.js';
import type { Entry } from '../project/project.js';
import type { Setting } from './runner.js';

export type UserFunction = (...args: unknown[]) => unknown;

/** The files that jiti has compiled and run, by path. Packages and plain JavaScript are in Node's own caches. */
type Instances = ModuleCache;

const SHARED: Instances = {};

async function compileAndRun(path: string, { temporary }: Setting, instances: Instances): Promise<unknown> {
  const jiti = jitiFor(path, temporary);
  const filename = jiti.resolve(path);
  return (
    instances[filename]?.exports ??
    jiti.evalModule(readFileSync(filename, 'utf8'), { filename, cache: instances, async: true })
  );
}

/** Node runs most JavaScript as it is. What it refuses, such as an import of TypeScript, is compiled. */
function importFile(path: string, setting: Setting, instances: Instances): Promise<unknown> {
  const compiled = (): Promise<unknown> => compileAndRun(path, setting, instances);
  if (!path.endsWith('.mjs')) return compiled();
  const nativeImport: (url: string) => Promise<unknown> = createRequire(import.meta.url)('#native-import');
  return nativeImport(pathToFileURL(path).href).catch(compiled);
}

const memberOf = (owner: unknown, name: string): unknown => (owner as Record<string, unknown> | undefined)?.[name];

/** What `member` may mean: CommonJS exports may sit under `default`, and a compiled default export under two. */
function exportsAt(module: unknown, member: string[]): unknown[] {
  const inner = memberOf(module, 'default');
  if (member.length === 0) return [module, inner, memberOf(inner, 'default')];
  return [module, inner, memberOf(inner, 'default')].map((root) => {
    const owner = member.slice(0, -1).reduce(memberOf, root);
    const value = memberOf(owner, member.at(-1) as string);
    // An Express app has a `bind` of its own, for the HTTP method of that name.
    return typeof value === 'function' ? Function.prototype.bind.call(value, owner) : value;
  });
}

/** Loads a build's or an adapter's exports from TypeScript or JavaScript. Any failure is a set-up error. */
export interface Loader {
  /** An export of any kind. A method is bound to its owner. With `optional`, a lack of it is no error. */
  value(entry: Entry, optional?: boolean): Promise<unknown>;
  function(entry: Entry): Promise<UserFunction>;
}

/** Loaders with the same `instances` run a compiled file once between them, as one program would. */
export function loaderFor(setting: Setting, instances: Instances = SHARED): Loader {
  const load = async (file: string): Promise<unknown> => {
    const name = `${setting.name}: ${file}`;
    const work = (): Promise<unknown> => importFile(resolve(setting.dir, file), setting, instances);
    try {
      return await setting.guard.load(name, setting.timeoutMs, work);
    } catch (thrown) {
      const reason = tidy(messageOf(thrown).replace(/\nRequire stack:.*/s, ''), setting.dir).replace(/\s*\n\s*/g, ' ');
      const hint = 'Install what it imports, or correct it.';
      throw new FourcellError('cannot-start', `${name} cannot be loaded: ${reason}`, hint);
    }
  };

  const lacks = (module: unknown, { file, member }: Entry, wanted: string): FourcellError => {
    const names = Object.keys(module ?? {}).filter((key) => key !== 'default');
    const hint = member[0] ? suggest(member[0], names) : `Export one, or name it: ${file}#${names[0] ?? 'name'}.`;
    return new FourcellError('cannot-start', `${setting.name}: ${file} has no ${wanted}`, hint);
  };

  return {
    async value(entry, optional) {
      const { file, member } = entry;
      const module = await load(file);
      const meant = member.length === 0 ? exportsAt(module, member).slice(1).reverse() : exportsAt(module, member);
      const found = meant.find((value) => value !== undefined);
      if (found !== undefined || optional) return found;
      throw lacks(module, entry, member.length === 0 ? 'default export' : `export named ${member.join('.')}`);
    },
    async function(entry) {
      const { file, member } = entry;
      const module = await load(file);
      const found = exportsAt(module, member).find((value) => typeof value === 'function');
      if (found && !/^class\b/.test(Function.prototype.toString.call(found))) return found as UserFunction;
      const wanted = member.length === 0 ? 'default export that is a function' : `function named ${member.join('.')}`;
      throw lacks(module, entry, wanted);
    },
  };
}

export const loadExport = (entry: Entry, setting: Setting): Promise<UserFunction> => loaderFor(setting).function(entry);
