// Gives a checkout a `node_modules` made of symbolic links: to packages that are already installed, and to a monorepo's
// own packages.

import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import picomatch from 'picomatch';
import { displayPath } from '../files/read.js';
import { getChild } from '../json/access.js';
import { tryParseJson } from '../json/text.js';
import { isObject, type Json } from '../json/value.js';

const DEPENDENCIES = ['dependencies', 'devDependencies', 'optionalDependencies'];
/** `workspace:*`, `workspace:other-name@^`, or a protocol and a relative path. */
const LOCAL_DEPENDENCY = /^(?:workspace:(?:(@?[^@.][^@]*)@)?(?!\.)|(?:workspace|file|link|portal):(?!\/)(.+))/;
/** A name that is safe to use as a path under node_modules. */
const PACKAGE_NAME = /^(?:@[^/\\]+\/)?[^./\\][^/\\]*$/;

function readManifest(file: string): Json | undefined {
  return existsSync(file) ? tryParseJson(readFileSync(file, 'utf8').replace(/^\ufeff/, '')) : undefined;
}

function isWorkspaceMember(manifest: Json | undefined, path: string): boolean {
  const workspaces = getChild(manifest, 'workspaces');
  const listed = getChild(workspaces, 'packages') ?? workspaces;
  const globs = Array.isArray(listed) ? listed.filter((glob) => typeof glob === 'string') : [];
  const matches = (glob: string): boolean => picomatch.isMatch(path, posix.normalize(glob).replace(/(.)\/$/, '$1'));
  return (
    globs.some((glob) => glob[0] !== '!' && matches(glob)) &&
    !globs.some((glob) => glob[0] === '!' && matches(glob.slice(1)))
  );
}

/**
 * Maps each package's folder to the links that its `node_modules` needs, from package name to folder. npm and Yarn link
 * every workspace at the root. pnpm links those that a package lists as dependencies.
 */
export function findWorkspaceLinks(root: string, files: readonly string[]): Map<string, Map<string, string>> {
  const folders = files
    .filter((file) => basename(file) === 'package.json' && !file.includes('node_modules/'))
    .map((file) => dirname(join(root, file)));
  const manifests = new Map(folders.map((folder) => [folder, readManifest(join(folder, 'package.json'))]));
  const packages = folders.flatMap((folder) => {
    const name = getChild(manifests.get(folder), 'name');
    return typeof name === 'string' ? [{ name, folder }] : [];
  });
  const findLocalDependency = (owner: string, name: string, range: string): string | undefined => {
    const [isLocal, realName = name, path] = LOCAL_DEPENDENCY.exec(range) ?? [];
    if (!isLocal) return undefined;
    if (path !== undefined) return join(owner, path);
    // If two packages have this name, such as a template and the real one, the installed link is left to decide.
    const candidates = packages.filter((other) => other.name === realName);
    return candidates.length === 1 ? candidates[0]?.folder : undefined;
  };
  const findLinks = (owner: string, manifest: Json | undefined): Map<string, string> => {
    const links = new Map<string, string>();
    if (getChild(manifest, 'workspaces')) {
      for (const { name, folder } of packages) {
        if (folder !== owner && isWorkspaceMember(manifest, displayPath(folder, owner))) links.set(name, folder);
      }
    }
    const sections = DEPENDENCIES.map((key) => getChild(manifest, key)).filter(isObject);
    for (const [name, range] of sections.flatMap(Object.entries)) {
      const folder = findLocalDependency(owner, name, String(range));
      if (folder && manifests.has(folder)) links.set(name, folder);
    }
    return new Map([...links].filter(([name]) => PACKAGE_NAME.test(name)));
  };
  return new Map([...manifests].map(([owner, manifest]) => [owner, findLinks(owner, manifest)]));
}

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
