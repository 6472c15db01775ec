// Finds the files that a glob under `payloads` matches, and the part of each name by which files are paired.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { displayPath } from '../files/read.js';
import { compareText } from '../problems/words.js';

/** A glob, split into the folder that exists as written and the pattern inside it. */
export interface Glob {
  folder: string;
  pattern: string;
}

export interface ExampleFile {
  /** Relative to the matrix file. */
  path: string;
  /** Relative to the glob's folder. */
  pathInFolder: string;
  /** The part of the name that the wildcards matched, which is the same for this example in every version. */
  stem: string;
}

const WILDCARD = /(\*\*\/?|[*+?@!]\(.*?\)|\{.*?\}|\[.*?\]|[*?])/;

/** Undefined for a plain file name. A file or folder that exists is never a pattern, even with brackets in its name. */
export function parseGlob(written: string, dir: string): Glob | undefined {
  const steps = written.split('/');
  const joinFirstSteps = (count: number): string => resolve(dir, steps.slice(0, count).join('/'));
  const existingSteps = steps.findLastIndex((_, i) => existsSync(joinFirstSteps(i + 1))) + 1;
  const pattern = steps.slice(existingSteps).join('/');
  return WILDCARD.test(pattern) ? { folder: joinFirstSteps(existingSteps), pattern } : undefined;
}

/** Matches what the pattern does and perhaps more, with a group for each run of wildcards. */
function buildStemRegExp(pattern: string): RegExp {
  const pieces = pattern.split(WILDCARD).map((piece, i) => {
    // Even pieces are literal text, which closes the group before it and opens the next.
    if (i % 2 === 0) return piece && `)${piece.replace(/[^\w/]/g, '\\$&')}(`;
    if (piece === '**/') return '(?:.*/)?';
    if (piece === '*') return '[^/]*';
    return piece === '?' || piece.startsWith('[') ? '[^/]' : '.*';
  });
  return new RegExp(`^(${pieces.join('')})$`, 's');
}

/** The files that a glob matches, in order. Wildcards pass over hidden files and `node_modules`. */
export function findExamples({ folder, pattern }: Glob, dir: string): ExampleFile[] {
  const stemRegExp = buildStemRegExp(pattern);
  const names = globSync(pattern, { cwd: folder, ignore: '**/node_modules/**', expandDirectories: false });
  return names.sort(compareText).map((pathInFolder) => {
    const matched = stemRegExp.exec(pathInFolder)?.slice(1) ?? [pathInFolder];
    // A JSON file can be paired with a YAML file, even where a wildcard matched the extension.
    const steps = matched.flatMap((part) => part.replace(/(?:^|\.)(?:json|ya?ml)$/i, '').split('/'));
    return { path: displayPath(join(folder, pathInFolder), dir), pathInFolder, stem: steps.filter(Boolean).join('/') };
  });
}
