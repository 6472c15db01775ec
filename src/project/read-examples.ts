// Expands each scenario whose payloads are globs into one scenario for each file, or pair of files.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { getOrCreate } from '../base/collections.js';
import { displayPath } from '../base/files/read.js';
import { getOwn, setOwn } from '../base/json/value.js';
import { compareText } from '../base/problems/words.js';
import type { Written } from './matrix-file.js';
import type { RawScenario } from './raw.js';

/** A glob, split into the folder that exists as written and the pattern inside it. */
interface Glob {
  folder: string;
  pattern: string;
}

interface ExampleFile {
  /** Relative to the matrix file. */
  path: string;
  /** Relative to the glob's folder. */
  pathInFolder: string;
  /** The part of the name that the wildcards matched, which is the same for this example in every version. */
  stem: string;
}

const WILDCARD = /(\*\*\/?|[*+?@!]\(.*?\)|\{.*?\}|\[.*?\]|[*?])/;

/** Undefined for a plain file name. A file or folder that exists is never a pattern, even with brackets in its name. */
function parseGlob(written: string, dir: string): Glob | undefined {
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
function findExamples({ folder, pattern }: Glob, dir: string): ExampleFile[] {
  const stemRegExp = buildStemRegExp(pattern);
  const names = globSync(pattern, { cwd: folder, ignore: '**/node_modules/**', expandDirectories: false });
  return names.sort(compareText).map((pathInFolder) => {
    const matched = stemRegExp.exec(pathInFolder)?.slice(1) ?? [pathInFolder];
    // A JSON file can be paired with a YAML file, even where a wildcard matched the extension.
    const steps = matched.flatMap((part) => part.replace(/(?:^|\.)(?:json|ya?ml)$/i, '').split('/'));
    return { path: displayPath(join(folder, pathInFolder), dir), pathInFolder, stem: steps.filter(Boolean).join('/') };
  });
}

/** A scenario's globs, each under its version. Reports what cannot stand beside a glob. */
function readGlobs(scenario: Written<RawScenario>): Written<Glob>[] {
  const globs: Written<Glob>[] = [];
  const others: Written<unknown>[] = [];
  for (const payload of scenario.entries('payloads')) {
    const glob = typeof payload.value === 'string' && parseGlob(payload.value, scenario.file.dir);
    if (glob) globs.push(payload.withValue(glob));
    else others.push(payload);
  }
  if (globs.length === 0) return [];
  for (const payload of others) {
    const message = `${scenario.key} has a glob, so one ${payload.key} payload cannot be the partner of every file`;
    payload.report(message, 'Make it a glob too, or leave it out to have it derived.');
  }
  if (scenario.value.fixtures?.length) {
    const message = `${scenario.key} has a glob, and a fixture belongs to one situation`;
    scenario.at('fixtures').reportKey(message, 'Move the fixtures to a scenario with one payload.');
  }
  return globs;
}

/** Each example's file for each version, by the example's name. */
function pairFiles(
  { key: name, file }: Written<RawScenario>,
  globs: Written<Glob>[],
): Map<string, Record<string, string>> {
  const found = globs.map((glob) => ({ glob, files: findExamples(glob.value, file.dir) }));
  // `*.json` matches the files of `*.v2.json` too. They belong to the glob that spells out more of their name.
  const shortestStems = new Map<string, number>();
  for (const { path, stem } of found.flatMap(({ files }) => files))
    shortestStems.set(path, Math.min(stem.length, shortestStems.get(path) ?? Infinity));
  // With `old/*.json` and `new/*.json`, both files have one name, and the example takes it whole.
  const haveSamePattern = new Set(globs.map(({ value }) => value.pattern)).size === 1;
  const pairs = new Map<string, [example: string, paths: Record<string, string>]>();
  for (const { glob, files } of found) {
    const version = glob.key;
    const kept = files.filter(({ path, stem }) => shortestStems.get(path) === stem.length);
    if (kept.length === 0) {
      const message = `the ${version} glob of ${name} matches no file${files.length > 0 ? ' of its own' : ''}`;
      glob.report(message, 'Correct it. Globs are relative to the matrix file.');
    }
    for (const { path, pathInFolder, stem } of kept) {
      const [, paths] = getOrCreate(pairs, stem, () => [`${name}/${haveSamePattern ? pathInFolder : stem}`, {}]);
      const earlierFile = getOwn(paths, version);
      if (earlierFile) glob.report(`${earlierFile} and ${path} would be one example`, 'Rename one of the two.');
      setOwn(paths, version, path);
    }
  }
  if (globs.length > 1 && [...pairs.values()].every(([, paths]) => Object.keys(paths).length === 1))
    file.warnings.push(`no file of ${name} has a partner: files are paired by the part of the name that * matched`);
  return new Map(pairs.values());
}

export interface Examples {
  /** The scenarios, with their examples in place of those that have globs. */
  sources: Written<RawScenario>[];
  /** For each scenario that has globs, the names of its examples. */
  folders: Map<string, string[]>;
}

export function expandExamples(scenarios: Written<RawScenario>[]): Examples {
  const folders = new Map<string, string[]>();
  const sources = scenarios.flatMap((scenario) => {
    const globs = readGlobs(scenario);
    if (globs.length === 0) return [scenario];
    const examples = pairFiles(scenario, globs);
    folders.set(scenario.key, [...examples.keys()]);
    return [...examples].map(([name, payloads]) => {
      const sameNamed = scenario.file.at('scenarios', name);
      if (sameNamed.value) sameNamed.reportKey(`${name} is also an example of ${scenario.key}`, 'Rename it.');
      return scenario.withValue(
        { ...scenario.value, payloads, fixtures: [] },
        { name, files: Object.values(payloads) },
      );
    });
  });
  return { sources, folders };
}
