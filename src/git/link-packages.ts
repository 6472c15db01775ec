// Gives a checkout a `node_modules` made of symbolic links to packages that are already installed.

import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The names of the packages in a `node_modules`, and of the programs in its `.bin`. Broken links are skipped. */
function listPackages(modules: string): string[] {
  if (!existsSync(modules)) return [];
  const exists = (name: string): boolean => existsSync(join(modules, name));
  const names = readdirSync(modules).filter(exists);
  return names.flatMap((name) => {
    const path = join(modules, name);
    const isGroup = (name[0] === '@' || name === '.bin') && statSync(path).isDirectory();
    const members = isGroup ? readdirSync(path).map((member) => `${name}/${member}`) : [name];
    return members.filter(exists);
  });
}

/**
 * Creates the `node_modules` folder `to`, with a link to each package of `from`. `redirect` may change a link's target,
 * and `overrides` gives the target by package name. If neither changes anything, `to` is a single link to `from`.
 */
export function linkPackages(
  from: string,
  to: string,
  redirect: (target: string) => string,
  overrides: ReadonlyMap<string, string> = new Map(),
): void {
  if (!existsSync(dirname(to)) || lstatSync(to, { throwIfNoEntry: false })) return;
  const links = new Map(overrides);
  let differs = overrides.size > 0;
  for (const name of listPackages(from)) {
    const target = realpathSync(join(from, name));
    if (!overrides.has(name)) links.set(name, redirect(target));
    differs ||= links.get(name) !== target;
  }
  if (!differs) {
    if (existsSync(from)) symlinkSync(from, to, 'junction');
    return;
  }
  for (const [name, target] of links) {
    mkdirSync(dirname(join(to, name)), { recursive: true });
    symlinkSync(target, join(to, name), statSync(target, { throwIfNoEntry: false })?.isFile() ? 'file' : 'junction');
  }
}
