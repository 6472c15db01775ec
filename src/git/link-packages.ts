import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The names of the packages in a `node_modules`, and of the programs in its `.bin`. */
function entriesOf(modules: string): string[] {
  return (existsSync(modules) ? readdirSync(modules) : []).flatMap((name) => {
    const path = join(modules, name);
    if (!existsSync(path)) return [];
    const isGroup = (name[0] === '@' || name === '.bin') && statSync(path).isDirectory();
    return isGroup
      ? readdirSync(path)
          .map((inner) => `${name}/${inner}`)
          .filter((inner) => existsSync(join(modules, inner)))
      : [name];
  });
}

/**
 * Makes `to` a `node_modules` with the packages of `from`. Those in `own` lead to the folders given there instead, and
 * one that is a link leads to what `redirect` makes of its target.
 */
export function linkPackages(
  from: string,
  to: string,
  redirect: (target: string) => string,
  own: ReadonlyMap<string, string> = new Map(),
): void {
  if (!existsSync(dirname(to)) || lstatSync(to, { throwIfNoEntry: false })) return;
  const links = new Map<string, string>();
  let differs = own.size > 0;
  for (const name of entriesOf(from)) {
    const target = realpathSync(join(from, name));
    links.set(name, own.has(name) ? target : redirect(target));
    differs ||= links.get(name) !== target;
  }
  if (!differs && existsSync(from)) symlinkSync(from, to, 'junction');
  for (const [name, target] of differs ? new Map([...links, ...own]) : []) {
    mkdirSync(dirname(join(to, name)), { recursive: true });
    symlinkSync(target, join(to, name), statSync(target, { throwIfNoEntry: false })?.isFile() ? 'file' : 'junction');
  }
}
