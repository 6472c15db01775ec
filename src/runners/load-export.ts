import { lstatSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { FourcellError, messageOf } from '../problems/error.js';
import { suggest } from '../problems/words.js';
import { tidy } from '../process/last-words.js';
import type { Entry } from '../project/project.js';
import type { Setting } from './runner.js';

export type UserFunction = (first: unknown, second: unknown) => unknown;

/** Compiling a large module takes longer than calling it. */
const LEAST_LOAD_MS = 30_000;

/** Required, not imported: Node would first scan all of this CommonJS file for its exports. */
export const loadJiti = (): typeof import('jiti') => createRequire(import.meta.url)('jiti');

/** Compiled TypeScript is kept outside the project, in a folder that only this user can write to. */
function cacheFolder(): string | false {
  const user = process.getuid?.();
  const folder = join(tmpdir(), `fourcell-cache-${user ?? 'user'}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    return stats.isDirectory() && (user === undefined || (stats.uid === user && (stats.mode & 0o22) === 0)) && folder;
  } catch {
    return false;
  }
}

const memberOf = (owner: unknown, name: string): unknown => (owner as Record<string, unknown> | undefined)?.[name];

/** CommonJS exports may sit under `default`, and a compiled default export under two. */
function findExport(module: unknown, member: string[]): UserFunction | undefined {
  const roots = [module, memberOf(module, 'default'), memberOf(memberOf(module, 'default'), 'default')];
  for (const root of roots) {
    const owner = member.slice(0, -1).reduce(memberOf, root);
    const value = member.length === 0 ? root : memberOf(owner, member.at(-1) as string);
    if (typeof value === 'function') return member.length === 0 ? (value as UserFunction) : value.bind(owner);
  }
  return undefined;
}

/** Loads a function from a user's TypeScript or JavaScript. Any failure is a set-up error. */
export async function loadExport({ file, member }: Entry, setting: Setting): Promise<UserFunction> {
  const path = resolve(setting.dir, file);
  const name = `${setting.name}: ${file}`;
  const jiti = loadJiti().createJiti(path, {
    fsCache: !setting.temporary && cacheFolder(),
    interopDefault: false,
    tsconfigPaths: true,
    jsx: /x$/.test(file),
  });
  let module: unknown;
  try {
    module = await setting.guard.load(name, Math.max(setting.timeoutMs, LEAST_LOAD_MS), () => jiti.import(path));
  } catch (thrown) {
    const reason = tidy(messageOf(thrown).replace(/\nRequire stack:.*/s, ''), setting.dir).replace(/\s*\n\s*/g, ' ');
    throw new FourcellError(
      'cannot-start',
      `${name} cannot be loaded: ${reason}`,
      'Install what it imports, or correct it.',
    );
  }
  const found = findExport(module, member);
  if (found && !/^class\b/.test(Function.prototype.toString.call(found))) return found;
  const names = Object.keys(module ?? {}).filter((key) => key !== 'default');
  const wanted = member.length === 0 ? 'no default export that is a function' : `no function named ${member.join('.')}`;
  const hint =
    member.length === 0
      ? `Export one, or name it: ${file}#${names[0] ?? 'name'}.`
      : suggest(member[0] as string, names);
  throw new FourcellError('cannot-start', `${name} has ${wanted}`, hint);
}
