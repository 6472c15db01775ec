// Keeps the checkout of a large repository between runs, so that git writes only the files that differ. A run takes the
// tree out of the cache by renaming it, so two runs never share one, and a run that is killed leaves no half of one.

import { lstatSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { cacheFolder } from '../files/cache-folder.js';
import { sha256 } from '../files/read.js';
import { type CommitFile, tryGit } from './git.js';

/** A smaller tree is written in less time than it takes to start a consumer. */
const LEAST_FILES = 1000;
const MOST_TREES = 3;

/** Where the cache has this repository's tree, if it should have one. */
export function findKeptTree(top: string, files: readonly CommitFile[]): string | undefined {
  // The index is kept beside the repository's folder, and the root of a disk has no such place.
  if (files.length < LEAST_FILES || dirname(top) === top) return undefined;
  // Settings and attributes, such as those for line endings, change what git writes for the same content.
  const settings = tryGit(top, ['config', '--get-regexp', '^(core|filter)\\.']).stdout;
  const attributes = files.filter(({ path }) => path.endsWith('.gitattributes'));
  // A filter, such as one that decrypts, must run in the working tree and may give something else each time.
  if (/^filter\.(?!lfs\.)/m.test(settings)) return undefined;
  const cache = cacheFolder('trees');
  return cache ? join(cache, sha256(JSON.stringify([top, settings, attributes])).slice(0, 32)) : undefined;
}

/** Removes all under `tree` but the files in `paths`, such as links to packages and what a producer wrote. */
function removeOtherFiles(tree: string, paths: readonly string[]): void {
  const files = new Set(paths);
  const folders = new Set([tree]);
  for (const path of paths) {
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  const cleanFolder = (folder: string): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = folder + sep + entry.name;
      // A link to a folder is no folder here, so the walk never leaves the tree.
      if (entry.isDirectory() && folders.has(path)) cleanFolder(path);
      else if (entry.isDirectory() || !files.has(path)) rmSync(path, { recursive: true, force: true });
    }
  };
  cleanFolder(tree);
}

/** Moves the kept tree to `tree`, if there is one, and leaves in it only `paths`. Their content is not yet checked. */
export function takeKeptTree(kept: string, tree: string, paths: readonly string[]): void {
  try {
    if (!lstatSync(kept).isDirectory()) return;
    renameSync(kept, tree);
  } catch {
    // There is none yet, or another run has it.
    return;
  }
  removeOtherFiles(tree, paths);
}

/** Moves `tree` into the cache, and removes the trees that were used longest ago. */
export function keepTree(tree: string, kept: string): void {
  try {
    utimesSync(tree, new Date(), new Date());
    renameSync(tree, kept);
    const cache = dirname(kept);
    const trees = readdirSync(cache).map((name) => join(cache, name));
    trees.sort((a, b) => lstatSync(b).mtimeMs - lstatSync(a).mtimeMs);
    for (const old of trees.slice(MOST_TREES)) rmSync(old, { recursive: true, force: true });
  } catch {
    // Another run has put its tree back first, or the cache is on another disk. The next run writes a new tree.
  }
}
