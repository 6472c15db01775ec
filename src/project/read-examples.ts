// Expands each scenario whose payloads are globs into one scenario for each file, or pair of files.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { displayPath } from '../base/files/read.js';
import type { Location } from '../base/json/path.js';
import { getOwn, setOwn } from '../base/json/value.js';
import { compareText, formatList } from '../base/problems/words.js';
import type { MatrixFile } from './matrix-file.js';
import { type RawScenario, toList } from './raw.js';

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

/** The scenarios after their globs are expanded. */
export interface Examples {
  raws: Record<string, RawScenario> | undefined;
  /** For each scenario that has globs, the names of its examples. */
  folders: Map<string, string[]>;
  /** Use this to report mistakes in the scenarios, since the examples have no lines of their own. */
  file: MatrixFile;
}

/** A scenario's globs by version. Reports what cannot stand beside a glob. */
function readGlobs(file: MatrixFile, name: string, raw: RawScenario): Map<string, Glob> {
  const at = ['scenarios', name];
  const globs = new Map<string, Glob>();
  const versionsWithoutGlob: string[] = [];
  for (const [version, written] of file.entries(raw.payloads)) {
    const glob = typeof written === 'string' ? parseGlob(written, file.dir) : undefined;
    if (glob) globs.set(version, glob);
    else versionsWithoutGlob.push(version);
  }
  if (globs.size === 0) return globs;
  for (const version of versionsWithoutGlob) {
    const message = `${name} has a glob, so one ${version} payload cannot be the partner of every file`;
    file.report([...at, 'payloads', version], message, 'Make it a glob too, or leave it out to have it derived.');
  }
  if (raw.fixtures?.length) {
    const message = `${name} has a glob, and a fixture belongs to one situation`;
    file.report([...at, 'fixtures'], message, 'Move the fixtures to a scenario with one payload.', 'key');
  }
  return globs;
}

/** Each example's file for each version, by the example's name. */
function pairFiles(file: MatrixFile, name: string, globs: Map<string, Glob>): Map<string, Record<string, string>> {
  const found = [...globs].map(([version, glob]) => ({ version, glob, files: findExamples(glob, file.dir) }));
  // `*.json` matches the files of `*.v2.json` too. They belong to the glob that spells out more of their name.
  const shortestStems = new Map<string, number>();
  for (const { path, stem } of found.flatMap(({ files }) => files))
    shortestStems.set(path, Math.min(stem.length, shortestStems.get(path) ?? Infinity));
  // With `old/*.json` and `new/*.json`, both files have one name, and the example takes it whole.
  const haveSamePattern = new Set(found.map(({ glob }) => glob.pattern)).size === 1;
  const pairs = new Map<string, { first: ExampleFile; paths: Record<string, string> }>();
  for (const { version, files } of found) {
    const at = ['scenarios', name, 'payloads', version];
    const kept = files.filter(({ path, stem }) => shortestStems.get(path) === stem.length);
    if (kept.length === 0) {
      const message = `the ${version} glob of ${name} matches no file${files.length > 0 ? ' of its own' : ''}`;
      file.report(at, message, 'Correct it. Globs are relative to the matrix file.');
    }
    for (const example of kept) {
      const pair = pairs.get(example.stem) ?? { first: example, paths: {} };
      const earlierFile = getOwn(pair.paths, version);
      if (earlierFile)
        file.report(at, `${earlierFile} and ${example.path} would be one example`, 'Rename one of the two.');
      setOwn(pair.paths, version, example.path);
      pairs.set(example.stem, pair);
    }
  }
  const examples = [...pairs.values()];
  if (globs.size > 1 && examples.every(({ paths }) => Object.keys(paths).length === 1))
    file.warnings.push(`no file of ${name} has a partner: files are paired by the part of the name that * matched`);
  return new Map(
    examples.map(({ first, paths }) => [`${name}/${haveSamePattern ? first.pathInFolder : first.stem}`, paths]),
  );
}

/** The texts and numbers that a message quotes. Messages that differ only in these have one cause. */
const QUOTED_VALUES = /(?<!\[)"(?:[^"\\]|\\.)*"|-?\b\d[\d.]*/g;

/** Wraps the file so that a mistake in an example is reported at its glob, with its file names, once for each cause. */
function redirectMistakesToGlobs(
  file: MatrixFile,
  raws: Record<string, RawScenario>,
  folders: Examples['folders'],
): MatrixFile {
  const origins = new Map([...folders].flatMap(([name, examples]) => examples.map((example) => [example, name])));
  const findGlobScenario = ([section, name]: Location): string | undefined =>
    section === 'scenarios' ? origins.get(String(name)) : undefined;
  const toWrittenLocation = (at: Location): Location =>
    findGlobScenario(at) ? at.with(1, findGlobScenario(at) as string) : at;
  // A consumer that reads only examples needs no expect: its home reading is the reference.
  const isExpectNotNeeded = ([section, consumer]: Location): boolean =>
    section === 'consumers' &&
    Object.entries(raws).every(([name, raw]) => origins.has(name) || toList(raw.refuses).includes(String(consumer)));
  const otherExamplesByCause = new Map<string, string[]>();
  const view: Pick<MatrixFile, 'yaml' | 'report'> = {
    yaml: {
      ...file.yaml,
      findPosition: (at, part) => file.yaml.findPosition(toWrittenLocation(at), part),
      isBlank: (at) => file.yaml.isBlank(toWrittenLocation(at)),
    },
    report(at, message, cure, part) {
      if (isExpectNotNeeded(at)) return;
      const example = findGlobScenario(at) && at[2] === 'payloads' ? String(at[1]) : undefined;
      const messageWithoutValues = example ? message.replace(example, '').replace(QUOTED_VALUES, '') : message;
      const cause = JSON.stringify([toWrittenLocation(at), messageWithoutValues, cure]);
      const otherExamples = otherExamplesByCause.get(cause);
      if (otherExamples) {
        if (example) otherExamples.push(example);
        return;
      }
      otherExamplesByCause.set(cause, []);
      const files = example ? `${formatList(Object.values(raws[example]?.payloads ?? {}).map(String))}: ` : '';
      file.report(toWrittenLocation(at), files + message, cure, part, otherExamplesByCause.get(cause));
    },
  };
  return Object.assign(Object.create(file), view);
}

export function readExamples(file: MatrixFile, written: Record<string, RawScenario> | undefined): Examples {
  const entries: [string, RawScenario][] = [];
  const folders = new Map<string, string[]>();
  for (const [name, raw] of file.entries(written)) {
    const globs = readGlobs(file, name, raw);
    if (globs.size === 0) {
      entries.push([name, raw]);
      continue;
    }
    const examples = pairFiles(file, name, globs);
    folders.set(name, [...examples.keys()]);
    for (const [example, payloads] of examples) {
      if (getOwn(written ?? {}, example))
        file.report(['scenarios', example], `${example} is also an example of ${name}`, 'Rename it.', 'key');
      entries.push([example, { ...raw, payloads, fixtures: [] }]);
    }
  }
  if (folders.size === 0) return { raws: written, folders, file };
  const raws = Object.fromEntries(entries);
  return { raws, folders, file: redirectMistakesToGlobs(file, raws, folders) };
}
