import { basename, dirname, resolve } from 'node:path';
import { nameOf, readText } from '../files/read.js';
import { parseYaml } from '../files/yaml.js';
import { stringify } from '../json/stringify.js';
import { FourcellError } from '../problems/error.js';
import { addSecretVariables, unmaskValue } from '../problems/secrets.js';
import { MatrixFile } from './matrix-file.js';
import type { Producer, Project, Saved } from './project.js';
import { listOf, type RawMatrix } from './raw.js';
import { readAdapters } from './read-adapters.js';
import { DEFAULT_TIMEOUT_MS } from './read-code.js';
import { readConsumers } from './read-consumers.js';
import { readExamples } from './read-examples.js';
import { readFields } from './read-fields.js';
import { readMarks } from './read-marks.js';
import { readScenarios } from './read-scenarios.js';
import { readTraces } from './read-traces.js';
import { readVersions } from './read-versions.js';
import { readWaivers } from './read-waivers.js';
import { readSaved } from './saved.js';
import { checkShape, isTextAt } from './shape.js';

function textOf(path: string): string {
  try {
    return readText(path);
  } catch (thrown) {
    if (!(thrown instanceof FourcellError) || thrown.code !== 'not-found') throw thrown;
    throw new FourcellError('not-found', thrown.message, 'Run "fourcell init" to write one, or name it with --config.');
  }
}

function readProducers(file: MatrixFile, raw: RawMatrix, versions: string[], scenarios?: string[]): Producer[] {
  return file.entries(raw.producers).map(([name, producer]) => {
    const at = ['producers', name];
    const { command, emits, scenario, dual = false, timeoutMs = DEFAULT_TIMEOUT_MS } = producer;
    file.refers([...at, 'emits'], emits, versions, 'version');
    if (scenario !== undefined && scenarios) file.refers([...at, 'scenario'], scenario, scenarios, 'scenario');
    return { name, command, emits, scenario, dual, timeoutMs, position: file.yaml.positionOf(at, 'key') };
  });
}

/** Reads and checks a matrix file and everything that it names. Of the user's code it runs only codecs, in a child process. */
export function loadProject(matrixFile: string): Project {
  const path = resolve(matrixFile);
  const text = textOf(path);
  const file = new MatrixFile(parseYaml(text, nameOf(path), isTextAt), nameOf(path), dirname(path));
  file.uses(path, 'matrix');
  return { ...readProject(file, readSaved(file, path)), file: basename(path), marks: readMarks(text) };
}

/** A project in the current folder that flags describe. It has no scenarios, and its mistakes have no line. */
export function projectFromArguments(matrix: object): Project {
  return readProject(
    new MatrixFile(parseYaml(stringify(matrix), 'the arguments', isTextAt), undefined, process.cwd()),
    [],
  );
}

/** Consumers and scenarios need each other. Only a matrix that pins its producers' output may do without both. */
function checkSections(file: MatrixFile, { consumers, scenarios, producers }: RawMatrix): void {
  if (consumers && !scenarios) file.report([], 'scenarios is missing', 'Add scenarios.');
  if (!consumers && Object.keys(producers ?? {}).length === 0)
    file.report([], 'consumers is missing', "Add consumers; or producers, to pin a program's output alone.");
}

function readProject(file: MatrixFile, saved: Saved[]): Project {
  // A caller of the library may have set variables since it was imported.
  addSecretVariables(process.env);
  const broken = checkShape(file);
  if (broken.has('versions') || broken.has('fourcell')) file.settle();
  const raw = { ...(file.yaml.value as unknown as RawMatrix) };
  for (const section of broken) delete raw[section as keyof RawMatrix];
  const ifRead = <T>(section: keyof RawMatrix, value: T): T | undefined => (broken.has(section) ? undefined : value);
  const namesOf = (items: { name: string }[]): string[] => items.map(({ name }) => name);

  const schemaFiles: Project['schemaFiles'] = {};
  const versions = readVersions(file, raw, schemaFiles);
  const beforeFields = file.mistakeCount;
  const migration = { versions, fields: readFields(file, raw.fields, versions) };
  const beforeAdapters = file.mistakeCount;
  const fieldsAreSound = !broken.has('fields') && beforeAdapters === beforeFields;
  const adapters = readAdapters(file, raw.adapters, namesOf(versions));
  const soundAdapters = ifRead('adapters', file.mistakeCount === beforeAdapters ? adapters : undefined);
  const schemaless = namesOf(versions).filter((name) => !raw.versions?.[name]?.schema);
  const consumers = readConsumers(file, raw.consumers, {
    migration,
    fieldsAreSound,
    schemaless,
    adapters: soundAdapters,
  });
  const expecting = raw.scenarios && ifRead('consumers', consumers);
  const beforeExamples = file.mistakeCount;
  const examples = readExamples(file, raw.scenarios);
  const areSound = fieldsAreSound && file.mistakeCount === beforeExamples;
  const scenarios = readScenarios(examples.file, examples.raws, migration, expecting, areSound);
  const globbed = new Set([...examples.folders.values()].flat());
  for (const scenario of scenarios) if (globbed.has(scenario.name)) scenario.isExample = true;
  const scenarioNames = ifRead('scenarios', namesOf(scenarios));

  const waivers = readWaivers(file, raw.waivers ?? [], {
    build: ifRead(
      'consumers',
      consumers.flatMap(({ builds }) => builds.map(({ id }) => id)),
    ),
    version: namesOf(versions),
    field: ifRead('fields', namesOf(migration.fields)),
    scenario: scenarioNames && [...examples.folders.keys(), ...scenarioNames, ...saved.map((one) => one.file)],
  });
  for (const waiver of waivers) waiver.scenario &&= waiver.scenario.flatMap((n) => examples.folders.get(n) ?? n);
  const traces = readTraces(file, raw.traces, namesOf(versions));
  const producers = readProducers(file, raw, namesOf(versions), scenarioNames);
  if (file.name !== undefined && !broken.has('scenarios') && !broken.has('consumers')) checkSections(file, raw);
  file.settle();
  return {
    ...{ ...migration, adapters, consumers, waivers, traces, producers, schemaFiles },
    scenarios: unmaskValue(scenarios),
    saved: unmaskValue(saved),
    name: raw.name,
    dir: file.dir,
    file: '',
    gate: { quietDays: 14, maxGapDays: 2, strict: false, accept: [], ...raw.gate },
    reports: raw.reports,
    pin: listOf(raw.pin),
    files: file.files,
    warnings: [...new Set(file.warnings)],
    marks: [],
  };
}
