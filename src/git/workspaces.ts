import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { childOf } from '../json/access.js';
import { tryParseJson } from '../json/parse.js';
import { isObject, type Json } from '../json/value.js';

const DEPENDENCIES = ['dependencies', 'devDependencies', 'optionalDependencies'];
/** `workspace:*`, `workspace:other-name@^`, or a protocol and a relative path. */
const LOCAL = /^(?:workspace:(?:(@?[^@.][^@]*)@)?(?!\.)|(?:workspace|file|link|portal):(?!\/)(.+))/;

function manifestAt(file: string): Json | undefined {
  return existsSync(file) ? tryParseJson(readFileSync(file, 'utf8').replace(/^\ufeff/, '')) : undefined;
}

function isMember(manifest: Json | undefined, path: string): boolean {
  const workspaces = childOf(manifest, 'workspaces');
  const listed = childOf(workspaces, 'packages') ?? workspaces;
  const globs = Array.isArray(listed) ? listed.filter((glob) => typeof glob === 'string') : [];
  const matches = (glob: string): boolean => picomatch.isMatch(path, posix.normalize(glob).replace(/(.)\/$/, '$1'));
  return (
    globs.some((glob) => glob[0] !== '!' && matches(glob)) &&
    !globs.some((glob) => glob[0] === '!' && matches(glob.slice(1)))
  );
}

/**
 * For each package in a checkout, by its folder: the packages of the same checkout that an install would link into its
 * `node_modules`, by name. npm and Yarn link every workspace at the root, and pnpm those that a package asks for.
 */
export function workspaceLinks(root: string, files: readonly string[]): Map<string, Map<string, string>> {
  const folders = files
    .filter((file) => basename(file) === 'package.json' && !file.includes('node_modules/'))
    .map((file) => dirname(join(root, file)));
  const manifests = new Map(folders.map((folder) => [folder, manifestAt(join(folder, 'package.json'))]));
  const named = folders.flatMap((folder) => {
    const name = childOf(manifests.get(folder), 'name');
    return typeof name === 'string' ? [{ name, folder }] : [];
  });
  const linksOf = (owner: string, manifest: Json | undefined): Map<string, string> => {
    const isWorkspace = ({ folder }: { folder: string }): boolean =>
      folder !== owner && isMember(manifest, relative(owner, folder).replaceAll(sep, '/'));
    const links = new Map(
      (childOf(manifest, 'workspaces') ? named.filter(isWorkspace) : []).map(({ name, folder }) => [name, folder]),
    );
    for (const [name, range] of DEPENDENCIES.map((key) => childOf(manifest, key))
      .filter(isObject)
      .flatMap(Object.entries)) {
      const [isLocal, alias = name, path] = LOCAL.exec(String(range)) ?? [];
      // Of two packages with one name, such as a template and the real one, only today's link can tell which is meant.
      const [only, another] = isLocal && path === undefined ? named.filter((other) => other.name === alias) : [];
      const folder = path === undefined ? !another && only?.folder : join(owner, path);
      if (folder && manifests.has(folder)) links.set(name, folder);
    }
    // A name becomes a path under node_modules.
    return new Map([...links].filter(([name]) => /^(?:@[^/\\]+\/)?[^./\\][^/\\]*$/.test(name)));
  };
  return new Map([...manifests].map(([owner, manifest]) => [owner, linksOf(owner, manifest)]));
}
