// Loads a project or a check from a matrix file, or from the flags that stand for one. It reads the sections in order,
// so that each can be checked against the earlier ones.

import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { displayPath, readText } from '../base/files/read.js';
import { parseYaml } from '../base/files/yaml.js';
import { stringify } from '../base/json/text.js';
import { isObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { addSecretVariables, unmaskValue } from '../base/problems/secrets.js';
import { MatrixFile, type Written } from './matrix-file.js';
import type { InitComment, Project, SavedCounterexample } from './project.js';
import { checkShape, dropIfNegative, isTextAt, type RawCheck, type RawMatrix, toList } from './raw.js';
import { type CheckPlan, readCheck } from './read-check.js';
import { readAdapter, readConsumer } from './read-consumers.js';
import { expandExamples } from './read-examples.js';
import { readFields, readVersion } from './read-fields.js';
import { checkExpectations, readScenarios } from './read-scenarios.js';
import { type KnownNames, readProducer, readTraceSource, readWaiver } from './read-sections.js';
import { readSaved } from './stored-files.js';

/** Finds the REVIEW and SETTLE comments with which `init` marks its guesses and its open questions. */
function readInitComments(text: string): InitComment[] {
  return text.split('\n').flatMap((content, i) => {
    const word = /^\s*# (REVIEW|SETTLE): /.exec(content)?.[1] as InitComment['word'] | undefined;
    return word ? [{ word, line: i + 1 }] : [];
  });
}

function readMatrixText(path: string): string {
  try {
    return readText(path);
  } catch (thrown) {
    if (!(thrown instanceof FourcellError) || thrown.code !== 'not-found') throw thrown;
    throw new FourcellError('not-found', thrown.message, 'Run "fourcell init" to write one, or name it with --config.');
  }
}

function openMatrixFile(path: string, text: string): MatrixFile {
  return new MatrixFile(parseYaml(text, displayPath(path), isTextAt), displayPath(path), dirname(path));
}

/** Flags are checked as a file with the same keys would be. Their mistakes have no line. */
function openArguments(matrix: object, dir: string): MatrixFile {
  return new MatrixFile(parseYaml(stringify(matrix), 'the arguments', isTextAt), undefined, dir);
}

/** The JSON Schema tells the two kinds of file apart in the same way. */
function describesCheck({ yaml: { value } }: MatrixFile): boolean {
  return isObject(value) && 'producers' in value && !('versions' in value) && !('scenarios' in value);
}

/** Reads and checks a matrix file and everything that it names. It runs no build, only codecs and schemas that are code. */
export function loadProject(matrixFile: string): Project {
  const path = resolve(matrixFile);
  const text = readMatrixText(path);
  const file = openMatrixFile(path, text);
  if (describesCheck(file)) {
    const hint = 'Run "fourcell check". For a migration, add versions.';
    file.at().report('versions is missing, so this file describes a check', hint);
    file.throwIfMistakes();
  }
  file.addDataFile(path, 'matrix');
  return { ...readProject(file, readSaved(file, path)), file: basename(path), initComments: readInitComments(text) };
}

/** Builds a project from command-line flags. It has no scenarios. */
export function projectFromArguments(matrix: object, dir: string = process.cwd()): Project {
  return readProject(openArguments(matrix, dir), []);
}

function readCheckPlan(file: MatrixFile, name: string): CheckPlan {
  if (isObject(file.yaml.value) && !describesCheck(file)) {
    const hint = 'Name a file that has producers and no versions, with --config. Or give the producer after --.';
    throw new FourcellError('usage', `${file.name} does not describe a check`, hint);
  }
  if (checkShape(file).size > 0) file.throwIfMistakes();
  return readCheck(file.at().withValue(file.yaml.value as unknown as RawCheck), name);
}

/** Reads a matrix file that has no versions. */
export function loadCheck(matrixFile: string): CheckPlan {
  const path = resolve(matrixFile);
  if (!existsSync(path)) {
    const hint =
      'Give the producer and a consumer, as in "fourcell check --module billing.ts -- node emit.js". Or name a file with --config.';
    throw new FourcellError('not-found', `${displayPath(path)} does not exist`, hint);
  }
  return readCheckPlan(openMatrixFile(path, readText(path)), basename(path));
}

export function checkFromArguments(matrix: object): CheckPlan {
  return readCheckPlan(openArguments(matrix, process.cwd()), '');
}

/** Consumers and scenarios need each other. Only a matrix that pins its producers' output may do without both. */
function checkRequiredSections(root: Written<RawMatrix>): void {
  const { consumers, scenarios, producers = {} } = root.value;
  if (consumers && !scenarios) root.report('scenarios is missing', 'Add scenarios.');
  if (!consumers && Object.keys(producers).length === 0)
    root.report('consumers is missing', "Add consumers; or producers, to pin a program's output alone.");
}

const listNames = (items: { name: string }[]): string[] => items.map(({ name }) => name);

function readProject(file: MatrixFile, saved: SavedCounterexample[]): Project {
  // A caller of the library may have set variables since it was imported.
  addSecretVariables(process.env);
  const broken = checkShape(file);
  if (broken.has('versions') || broken.has('fourcell')) file.throwIfMistakes();
  // A section with a wrong shape is not read, and names are not checked against it.
  const raw = file.yaml.value as unknown as RawMatrix;
  for (const section of broken) delete raw[section as keyof RawMatrix];
  const root = file.at().withValue(raw);

  const schemaFiles: Project['schemaFiles'] = {};
  const versions = root.entries('versions').map((version) => readVersion(version, schemaFiles));
  const versionNames = listNames(versions);
  const fieldsHaveNoMistakes = file.watchMistakes();
  const migration = { versions, fields: readFields(root, versions) };
  const fieldsAreValid = !broken.has('fields') && fieldsHaveNoMistakes();

  const adaptersHaveNoMistakes = file.watchMistakes();
  const adapters = root.entries('adapters').map((adapter) => readAdapter(adapter, versionNames));
  const adaptersAreValid = !broken.has('adapters') && adaptersHaveNoMistakes();
  const earlier = { migration, fieldsAreValid, adapters: adaptersAreValid ? adapters : undefined };
  const consumers = root.entries('consumers').map((consumer) => readConsumer(consumer, earlier));

  const globsHaveNoMistakes = file.watchMistakes();
  const { sources, folders } = expandExamples(root.entries('scenarios'));
  const scenarios = readScenarios(file, sources, migration, fieldsAreValid && globsHaveNoMistakes());
  if (raw.scenarios && !broken.has('consumers')) checkExpectations(root, consumers, folders);

  const known: KnownNames = {
    version: versionNames,
    build: broken.has('consumers') ? undefined : consumers.flatMap(({ builds }) => builds.map(({ id }) => id)),
    field: broken.has('fields') ? undefined : listNames(migration.fields),
    scenario: broken.has('scenarios') ? undefined : [...folders.keys(), ...listNames(scenarios)],
    folders,
  };
  // A waiver may name a saved counterexample as its scenario.
  const knownToWaivers = { ...known, scenario: known.scenario?.concat(saved.map((one) => one.file)) };
  const waivers = root.items('waivers').map((waiver) => readWaiver(waiver, knownToWaivers));
  const traces = root.entries('traces').map((source) => readTraceSource(source, known));
  const producers = root.entries('producers').map((producer) => readProducer(producer, known, scenarios));
  if (file.name !== undefined && !broken.has('scenarios') && !broken.has('consumers')) checkRequiredSections(root);
  file.throwIfMistakes();
  const { quietDays = 14, maxGapDays = 2, strict = false, accept = [] } = raw.gate ?? {};
  return {
    ...migration,
    adapters,
    consumers,
    scenarios: unmaskValue(scenarios),
    saved: unmaskValue(saved),
    waivers,
    traces,
    producers,
    schemaFiles,
    name: raw.name,
    dir: file.dir,
    file: '',
    gate: { quietDays: Number(quietDays), maxGapDays: Number(maxGapDays), strict, accept },
    reports: dropIfNegative(raw.reports),
    pin: toList(raw.pin),
    files: file.files,
    warnings: [...new Set(file.warnings)],
    initComments: [],
  };
}
