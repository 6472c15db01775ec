import type { Location } from '../json/path.js';
import { own, put } from '../json/value.js';
import { list } from '../problems/words.js';
import { type ExampleFile, findExamples, type Glob, globIn } from './find-examples.js';
import type { MatrixFile } from './matrix-file.js';
import { listOf, type RawScenario } from './raw.js';

/** The scenarios, with one for each example in place of those that have globs. */
export interface Examples {
  raws: Record<string, RawScenario> | undefined;
  /** For each scenario that has globs, the names of its examples. */
  folders: Map<string, string[]>;
  /** The matrix file as if the examples were written in it. */
  file: MatrixFile;
}

/** By version. Empty if the scenario has none, or has them where they cannot stand. */
function globsOf(file: MatrixFile, name: string, raw: RawScenario): Map<string, Glob> {
  const [at, globs, plain] = [['scenarios', name], new Map<string, Glob>(), [] as string[]];
  for (const [version, written] of file.entries(raw.payloads)) {
    const glob = typeof written === 'string' ? globIn(written, file.dir) : undefined;
    if (glob) globs.set(version, glob);
    else plain.push(version);
  }
  if (globs.size === 0) return globs;
  for (const version of plain) {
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
  const shortest = new Map<string, number>();
  for (const { path, stem } of found.flatMap(({ files }) => files))
    shortest.set(path, Math.min(stem.length, shortest.get(path) ?? Infinity));
  // Partners that lie in different folders under one name are called by it.
  const alike = new Set(found.map(({ glob }) => glob.pattern)).size === 1;
  const pairs = new Map<string, { first: ExampleFile; paths: Record<string, string> }>();
  for (const { version, files } of found) {
    const at = ['scenarios', name, 'payloads', version];
    const kept = files.filter(({ path, stem }) => shortest.get(path) === stem.length);
    if (kept.length === 0) {
      const message = `the ${version} glob of ${name} matches no file${files.length > 0 ? ' of its own' : ''}`;
      file.report(at, message, 'Correct it. Globs are relative to the matrix file.');
    }
    for (const example of kept) {
      const pair = pairs.get(example.stem) ?? { first: example, paths: {} };
      const rival = own(pair.paths, version);
      if (rival) file.report(at, `${rival} and ${example.path} would be one example`, 'Rename one of the two.');
      put(pair.paths, version, example.path);
      pairs.set(example.stem, pair);
    }
  }
  const examples = [...pairs.values()];
  if (globs.size > 1 && examples.every(({ paths }) => Object.keys(paths).length === 1))
    file.warnings.push(`no file of ${name} has a partner: files are paired by the part of the name that * matched`);
  return new Map(examples.map(({ first, paths }) => [`${name}/${alike ? first.below : first.stem}`, paths]));
}

/** The texts and numbers that a message quotes, in which mistakes of one cause differ. */
const VALUES = /(?<!\[)"(?:[^"\\]|\\.)*"|-?\b\d[\d.]*/g;

/** A mistake in an example is placed at its glob and names its files. Each cause is reported once. */
function withExamples(file: MatrixFile, raws: Record<string, RawScenario>, folders: Examples['folders']): MatrixFile {
  const origins = new Map([...folders].flatMap(([name, examples]) => examples.map((example) => [example, name])));
  const originOf = ([section, name]: Location): string | undefined =>
    section === 'scenarios' ? origins.get(String(name)) : undefined;
  const written = (at: Location): Location => (originOf(at) ? at.with(1, originOf(at) as string) : at);
  // A consumer that reads only examples needs no expect: its home reading is the reference.
  const isExcused = ([section, consumer]: Location): boolean =>
    section === 'consumers' &&
    Object.entries(raws).every(([name, raw]) => origins.has(name) || listOf(raw.refuses).includes(String(consumer)));
  const said = new Map<string, string[]>();
  const view: Pick<MatrixFile, 'yaml' | 'report'> = {
    yaml: {
      ...file.yaml,
      positionOf: (at, part) => file.yaml.positionOf(written(at), part),
      isBlank: (at) => file.yaml.isBlank(written(at)),
    },
    report(at, message, cure, part) {
      if (isExcused(at)) return;
      const example = originOf(at) && at[2] === 'payloads' ? String(at[1]) : undefined;
      const gist = example ? message.replace(example, '').replace(VALUES, '') : message;
      const cause = JSON.stringify([written(at), gist, cure]);
      const alike = said.get(cause);
      if (alike) {
        if (example) alike.push(example);
        return;
      }
      said.set(cause, []);
      const files = example ? `${list(Object.values(raws[example]?.payloads ?? {}).map(String))}: ` : '';
      file.report(written(at), files + message, cure, part, said.get(cause));
    },
  };
  return Object.assign(Object.create(file), view);
}

export function readExamples(file: MatrixFile, written: Record<string, RawScenario> | undefined): Examples {
  const [entries, folders] = [[] as [string, RawScenario][], new Map<string, string[]>()];
  for (const [name, raw] of file.entries(written)) {
    const globs = globsOf(file, name, raw);
    if (globs.size === 0) {
      entries.push([name, raw]);
      continue;
    }
    const examples = pairFiles(file, name, globs);
    folders.set(name, [...examples.keys()]);
    for (const [example, payloads] of examples) {
      if (own(written ?? {}, example))
        file.report(['scenarios', example], `${example} is also an example of ${name}`, 'Rename it.', 'key');
      entries.push([example, { ...raw, payloads, fixtures: [] }]);
    }
  }
  if (folders.size === 0) return { raws: written, folders, file };
  const raws = Object.fromEntries(entries);
  return { raws, folders, file: withExamples(file, raws, folders) };
}
