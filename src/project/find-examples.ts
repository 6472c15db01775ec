import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { nameOf } from '../files/read.js';
import { byText } from '../problems/words.js';

/** A glob, less the folders at its start that exist under just those names. */
export interface Glob {
  folder: string;
  pattern: string;
}

export interface ExampleFile {
  /** Relative to the matrix file. */
  path: string;
  /** Relative to the glob's folder. */
  below: string;
  /** The part of the name that the wildcards matched, which the file shares with its partners. */
  stem: string;
}

const WILDCARD = /(\*\*\/?|[*+?@!]\(.*?\)|\{.*?\}|\[.*?\]|[*?])/;

/** Undefined for a plain name. What exists is taken as it is, so that brackets in its name are no glob. */
export function globIn(written: string, dir: string): Glob | undefined {
  const steps = written.split('/');
  const upTo = (count: number): string => resolve(dir, steps.slice(0, count).join('/'));
  const found = steps.findLastIndex((_, i) => existsSync(upTo(i + 1))) + 1;
  const pattern = steps.slice(found).join('/');
  return WILDCARD.test(pattern) ? { folder: upTo(found), pattern } : undefined;
}

/** Matches what the pattern does and perhaps more, with a group for each run of wildcards. */
function stemFinder(pattern: string): RegExp {
  const pieces = pattern.split(WILDCARD).map((piece, i) => {
    if (i % 2 === 0) return piece && `)${piece.replace(/[^\w/]/g, '\\$&')}(`;
    if (piece === '**/') return '(?:.*/)?';
    return piece === '*' ? '[^/]*' : piece === '?' || piece.startsWith('[') ? '[^/]' : '.*';
  });
  return new RegExp(`^(${pieces.join('')})$`, 's');
}

/** The files that a glob matches, in order. Wildcards pass over hidden files and `node_modules`. */
export function findExamples({ folder, pattern }: Glob, dir: string): ExampleFile[] {
  const finder = stemFinder(pattern);
  const names = globSync(pattern, { cwd: folder, ignore: '**/node_modules/**', expandDirectories: false });
  return names.sort(byText).map((below) => {
    const matched = finder.exec(below)?.slice(1) ?? [below];
    // JSON and YAML can be partners, even where a wildcard matched the extension.
    const steps = matched.flatMap((part) => part.replace(/(?:^|\.)(?:json|ya?ml)$/i, '').split('/'));
    return { path: nameOf(join(folder, below), dir), below, stem: steps.filter(Boolean).join('/') };
  });
}
