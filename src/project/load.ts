// Loads a project or a check from a matrix file, or from the flags that stand for one. It reads the sections in order,
// so that each can be checked against the earlier ones.

import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { displayPath, readText } from '../base/files/read.js';
import { parseYaml } from '../base/files/yaml.js';
import type { Path } from '../base/json/path.js';
import { stringify } from '../base/json/text.js';
import { isObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { addSecretVariables, unmaskValue } from '../base/problems/secrets.js';
import { checkShape, isTextAt, MatrixFile } from './matrix-file.js';
import type { InitComment, Producer, Project, SavedCounterexample, Scenario, TraceSource } from './project.js';
import { dropIfNegative, type RawMatrix, type RawSource, toList } from './raw.js';
import { type CheckPlan, readCheck } from './read-check.js';
import { DEFAULT_TIMEOUT_MS } from './read-code.js';
import { readAdapters, readConsumers } from './read-consumers.js';
import { readExamples } from './read-examples.js';
import { readFields, readVersions } from './read-fields.js';
import { readScenarios } from './read-scenarios.js';
import { readWaivers } from './read-waivers.js';
import { readSaved } from './stored-files.js';

/** Finds the REVIEW and SETTLE comments with which `init` marks its guesses and its open questions. */
function readMarks(text: string): InitComment[] {
  return text.split('\n').flatMap((content, i) => {
    const word = /^\s*# (REVIEW|SETTLE): /.exec(content)?.[1] as InitComment['word'] | undefined;
    return word ? [{ word, line: i + 1 }] : [];
  });
}

const EXCLUSIVE_KEYS = [
  ['files', 'command'],
  ['version', 'versionPath'],
  ['context', 'contextPath'],
] as const;

/** Reads the `traces` section: where recorded traffic is, and where each record has its payload, caller and time. */
function readTraces(file: MatrixFile, raws: Record<string, RawSource> | undefined, versions: string[]): TraceSource[] {
  return file.entries(raws).map(([name, raw]) => {
    const at = ['traces', name];
    const { command, format, version, context, tolerate = {}, trafficOnly = false } = raw;
    for (const [one, other] of EXCLUSIVE_KEYS.filter((keys) => keys.every((key) => raw[key] !== undefined))) {
      file.report([...at, other], `${name} has both ${one} and ${other}`, 'Keep one of them.', 'key');
    }
    if (version !== undefined) file.checkName([...at, 'version'], version, versions, 'version');
    if (raw.tool && (!format || format === 'har')) {
      file.report(
        [...at, 'tool'],
        'tool needs a format that has tools',
        'Add format: openai, anthropic, mcp or otlp.',
        'key',
      );
    }
    if (raw.url && format !== 'har') file.report([...at, 'url'], 'url only goes with har', 'Add format: har.', 'key');
    // A record made from an OTLP span always has `caller` and `time`.
    const isSpan = format === 'otlp';
    if (trafficOnly && !raw.consumerPath && !isSpan) {
      file.report(at, `${name} is trafficOnly but does not say who called`, 'Add consumerPath and timePath.', 'key');
    }
    const readPaths = (key: keyof RawSource & (`${string}Path` | 'redact'), wildcards: boolean = false): Path[] =>
      toList(raw[key]).flatMap((text, i) => {
        const path = file.readPath([...at, key, ...(Array.isArray(raw[key]) ? [i] : [])], text, wildcards);
        return path ? [path] : [];
      });
    const where = file.entries(raw.where).map(([text, value]) => ({
      path: file.readPath([...at, 'where', text], text) ?? [],
      values: Array.isArray(value) ? value : [value],
    }));
    return {
      name,
      command,
      format,
      version,
      context,
      tolerate,
      trafficOnly,
      where,
      files: toList(raw.files),
      tool: raw.tool === undefined ? undefined : toList(raw.tool),
      url: raw.url === undefined ? undefined : toList(raw.url),
      recordsPath: readPaths('recordsPath', true)[0],
      payloadPath: readPaths('payloadPath')[0],
      versionPath: readPaths('versionPath')[0],
      consumerPaths: isSpan && !raw.consumerPath ? [['caller']] : readPaths('consumerPath'),
      ignoreLabels: toList(raw.ignoreLabels),
      timePath: readPaths('timePath')[0] ?? (isSpan ? ['time'] : undefined),
      contextPath: readPaths('contextPath')[0],
      redact: readPaths('redact', true),
    };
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

function readProducers(
  file: MatrixFile,
  raw: RawMatrix,
  versions: string[],
  scenarios: Scenario[] | undefined,
  folders: Map<string, string[]>,
): Producer[] {
  return file.entries(raw.producers).map(([name, producer]) => {
    const at = ['producers', name];
    const { command, emits, scenario, dual = false, timeoutMs = DEFAULT_TIMEOUT_MS } = producer;
    file.checkName([...at, 'emits'], emits, versions, 'version');
    if (scenario !== undefined && scenarios)
      file.checkName(
        [...at, 'scenario'],
        scenario,
        [...folders.keys(), ...scenarios.map((one) => one.name)],
        'scenario',
      );
    const named = scenario === undefined ? [] : (folders.get(scenario) ?? [scenario]);
    return {
      name,
      command,
      emits,
      scenarios: (scenarios ?? []).filter((one) => named.includes(one.name)),
      dual,
      timeoutMs,
      position: file.yaml.findPosition(at, 'key'),
    };
  });
}

function openMatrixFile(path: string): { file: MatrixFile; text: string } {
  const text = readMatrixText(path);
  return { file: new MatrixFile(parseYaml(text, displayPath(path), isTextAt), displayPath(path), dirname(path)), text };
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
  const { file, text } = openMatrixFile(path);
  if (describesCheck(file)) {
    file.report(
      [],
      'versions is missing, so this file describes a check',
      'Run "fourcell check". For a migration, add versions.',
    );
    file.throwIfMistakes();
  }
  file.addDataFile(path, 'matrix');
  return { ...readProject(file, readSaved(file, path)), file: basename(path), marks: readMarks(text) };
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
  return { ...readCheck(file), file: name };
}

/** Reads a matrix file that has no versions. */
export function loadCheck(matrixFile: string): CheckPlan {
  const path = resolve(matrixFile);
  if (!existsSync(path)) {
    const hint =
      'Give the producer and a consumer, as in "fourcell check --module billing.ts -- node emit.js". Or name a file with --config.';
    throw new FourcellError('not-found', `${displayPath(path)} does not exist`, hint);
  }
  return readCheckPlan(openMatrixFile(path).file, basename(path));
}

export function checkFromArguments(matrix: object): CheckPlan {
  return readCheckPlan(openArguments(matrix, process.cwd()), '');
}

/** Consumers and scenarios need each other. Only a matrix that pins its producers' output may do without both. */
function checkRequiredSections(file: MatrixFile, { consumers, scenarios, producers }: RawMatrix): void {
  if (consumers && !scenarios) file.report([], 'scenarios is missing', 'Add scenarios.');
  if (!consumers && Object.keys(producers ?? {}).length === 0)
    file.report([], 'consumers is missing', "Add consumers; or producers, to pin a program's output alone.");
}

function readProject(file: MatrixFile, saved: SavedCounterexample[]): Project {
  // A caller of the library may have set variables since it was imported.
  addSecretVariables(process.env);
  const brokenSections = checkShape(file);
  if (brokenSections.has('versions') || brokenSections.has('fourcell')) file.throwIfMistakes();
  const raw = { ...(file.yaml.value as unknown as RawMatrix) };
  for (const section of brokenSections) delete raw[section as keyof RawMatrix];
  // Names are not checked against a section that could not be read.
  const unlessBroken = <T>(section: keyof RawMatrix, value: T): T | undefined =>
    brokenSections.has(section) ? undefined : value;
  const listNames = (items: { name: string }[]): string[] => items.map(({ name }) => name);

  const schemaFiles: Project['schemaFiles'] = {};
  const versions = readVersions(file, raw, schemaFiles);
  const beforeFields = file.mistakeCount;
  const migration = { versions, fields: readFields(file, raw.fields, versions) };
  const beforeAdapters = file.mistakeCount;
  const fieldsAreValid = !brokenSections.has('fields') && beforeAdapters === beforeFields;
  const adapters = readAdapters(file, raw.adapters, listNames(versions));
  const validAdapters = unlessBroken('adapters', file.mistakeCount === beforeAdapters ? adapters : undefined);
  const versionsWithoutSchema = listNames(versions).filter((name) => !raw.versions?.[name]?.schema);
  const consumers = readConsumers(file, raw.consumers, {
    migration,
    fieldsAreValid,
    versionsWithoutSchema,
    adapters: validAdapters,
  });
  const consumersToExpect = raw.scenarios && unlessBroken('consumers', consumers);
  const beforeExamples = file.mistakeCount;
  const examples = readExamples(file, raw.scenarios);
  const canDerivePayloads = fieldsAreValid && file.mistakeCount === beforeExamples;
  const scenarios = readScenarios(examples.file, examples.raws, migration, consumersToExpect, canDerivePayloads);
  const exampleNames = new Set([...examples.folders.values()].flat());
  for (const scenario of scenarios) if (exampleNames.has(scenario.name)) scenario.isExample = true;
  const scenarioNames = unlessBroken('scenarios', listNames(scenarios));

  const waivers = readWaivers(file, raw.waivers ?? [], {
    build: unlessBroken(
      'consumers',
      consumers.flatMap(({ builds }) => builds.map(({ id }) => id)),
    ),
    version: listNames(versions),
    field: unlessBroken('fields', listNames(migration.fields)),
    scenario: scenarioNames && [...examples.folders.keys(), ...scenarioNames, ...saved.map((one) => one.file)],
  });
  for (const waiver of waivers) waiver.scenario &&= waiver.scenario.flatMap((n) => examples.folders.get(n) ?? n);
  const traces = readTraces(file, raw.traces, listNames(versions));
  const producers = readProducers(
    file,
    raw,
    listNames(versions),
    unlessBroken('scenarios', scenarios),
    examples.folders,
  );
  if (file.name !== undefined && !brokenSections.has('scenarios') && !brokenSections.has('consumers'))
    checkRequiredSections(file, raw);
  file.throwIfMistakes();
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
    gate: { quietDays: 14, maxGapDays: 2, strict: false, accept: [], ...raw.gate },
    reports: dropIfNegative(raw.reports),
    pin: toList(raw.pin),
    files: file.files,
    warnings: [...new Set(file.warnings)],
    marks: [],
  };
}
