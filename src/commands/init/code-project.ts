// `init OLD NEW --module FILE`: drafts a project around the user's own code. Its first `run` must fail if `impact` says
// that the upgrade breaks the code, and pass otherwise.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { equal } from '../../base/json/compare.js';
import { toInlineYaml } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { type SessionOptions, withSession } from '../../engine/checks/session.js';
import { DRAFT_VERSIONS, mapSides, NEW, OLD, type OldAndNew } from '../../infer/columns.js';
import { findDeclarableEmbedded, makeVersionsSection } from '../../infer/embedded.js';
import { readSamples, type SampleRecord } from '../../infer/samples.js';
import { createConverter } from '../../project/fields/convert.js';
import { closeEmbeddedJson, embeddedIssues, openEmbedded } from '../../project/fields/embedded.js';
import type { Embedded } from '../../project/fields/field.js';
import type { Project } from '../../project/project.js';
import { toList } from '../../project/raw.js';
import {
  type CommandLineCode,
  makeOneBuildProject,
  makeSampleTask,
  nameCode,
  pickSpread,
  rethrowWithFlagHint,
} from '../impact/one-build.js';
import { runProject } from '../run/run.js';
import type { FieldEntry } from './answer.js';
import type { CodeFindings, ReadChange, ScenarioSource } from './draft-task.js';
import {
  type ProjectText,
  placePayload,
  relocateCommand,
  relocateModule,
  renderConsumer,
  renderFields,
  renderKeys,
  renderScenario,
} from './project-text.js';

interface CodeDraft extends CodeFindings {
  /** The code, with the parts of its reading that vary added to `ignore`. */
  code: CommandLineCode;
  embedded: OldAndNew<Embedded[]>;
  /** The project with no fields. It has seen the samples, so it writes embedded JSON as they do. */
  project: Project;
}

/** Runs the code on the samples. */
async function examineCode(
  records: OldAndNew<SampleRecord[]>,
  code: CommandLineCode,
  options: SessionOptions,
): Promise<CodeDraft> {
  const embedded = findDeclarableEmbedded(mapSides((side) => pickSpread(records[side])));
  const project = makeOneBuildProject(code, DRAFT_VERSIONS, embedded);
  // A scenario must hold JSON wherever its version says so, which a tool's plain error message does not.
  const usable = mapSides((side) => {
    const version = DRAFT_VERSIONS[side];
    const valid = records[side].filter(
      ({ payload }) => embeddedIssues(project, version, openEmbedded(project, version, payload)).length === 0,
    );
    return valid.length > 0 ? valid : records[side];
  });
  const task = makeSampleTask(project, usable, code.context ?? {}, false);
  const { output: found } = await withSession(project, options, ({ pool }) =>
    pool.run<CodeFindings>('draft', task).catch(rethrowWithFlagHint),
  );
  const ignore = [...toList(code.consumer?.ignore), ...found.varyingParts];
  const consumer = { ...code.consumer, ignore: ignore.length > 0 ? ignore : undefined };
  return { ...found, code: { ...code, consumer }, embedded, project };
}

interface DraftedScenario {
  name: string;
  /** As users see them, with embedded JSON in its strings. */
  payloads: OldAndNew<Json>;
  /** Undefined if no right reading is known. The scenario then asks the code to refuse. */
  reading: Json | undefined;
}

function makeScenario({ project }: CodeDraft, name: string, source: ScenarioSource, next: Json): DraftedScenario {
  const close = (version: string, payload: Json): Json => closeEmbeddedJson(project, version, payload);
  return { name, payloads: [close('v1', source.old), close('v2', next)], reading: source.reading };
}

/** The project with the fields of some changes. Undefined if it would not be a valid matrix file. */
function tryToLoad(draft: CodeDraft, declared: ReadChange[], scenarios?: DraftedScenario[]): Project | undefined {
  const { code, embedded } = draft;
  const consumer = nameCode(code.build);
  const fields = declared.flatMap((change) => change.fields.map(({ name, declaration }) => [name, declaration]));
  // In a matrix file, a payload that is a string names a file. So a sample that is one string needs a file.
  let scratch: string | undefined;
  const toRawPayload = (payload: Json, name: string): Json => {
    if (typeof payload !== 'string') return payload;
    scratch ??= mkdtempSync(join(tmpdir(), 'fourcell-'));
    writeFileSync(join(scratch, name), JSON.stringify(payload));
    return join(scratch, name);
  };
  try {
    const rawScenarios = scenarios?.map(({ name, payloads, reading }) => {
      const [v1, v2] = mapSides((side) => toRawPayload(payloads[side], `${name}.${side}.json`));
      const expectation = reading === undefined ? { refuses: consumer } : { expect: { [consumer]: reading } };
      return [name, { payloads: { v1, v2 }, context: code.context, ...expectation }];
    });
    const sections = {
      fields: Object.fromEntries(fields),
      scenarios: rawScenarios && Object.fromEntries(rawScenarios),
    };
    return makeOneBuildProject(code, DRAFT_VERSIONS, embedded, sections);
  } catch (thrown) {
    if (thrown instanceof FourcellError && thrown.code === 'invalid-matrix') return undefined;
    throw thrown;
  } finally {
    if (scratch) rmSync(scratch, { recursive: true });
  }
}

/** The scenario `sample`, and one more for each breaking change that it does not show. */
function listScenarios(draft: CodeDraft, declared: ReadChange[]): DraftedScenario[] | undefined {
  const { sample, changes } = draft;
  const project = tryToLoad(draft, declared);
  if (!project) return undefined;
  const convert = createConverter(project, ...DRAFT_VERSIONS);
  const scenarios = [makeScenario(draft, 'sample', sample, sample.next ?? convert(sample.partlyNew).payload)];
  for (const change of changes) {
    const { name, failure } = change;
    if (!failure) continue;
    if (!declared.includes(change)) {
      // A finding names the first scenario that shows it. With no field, only that name points to the path.
      scenarios.unshift(makeScenario(draft, name, failure, failure.next as Json));
    } else if (!equal(failure.old, sample.old)) {
      scenarios.push(makeScenario(draft, name, failure, convert(failure.partlyNew).payload));
    }
  }
  return scenarios;
}

/** Whether a change can be declared beside some others. It tries that as a project in memory. */
async function canDeclare(
  draft: CodeDraft,
  change: ReadChange,
  others: ReadChange[],
  options: SessionOptions,
): Promise<boolean> {
  if (change.fields.length === 0 || change.isNewSituation) return false;
  const scenarios = listScenarios(draft, [...others, change]);
  if (!scenarios || !tryToLoad(draft, [...others, change], scenarios)) return false;
  if (change.failure) return true;

  // The code copes with this change, so its field must not make `run` fail.
  const withField = tryToLoad(draft, [change]);
  if (!withField) return false;
  const next = createConverter(withField, ...DRAFT_VERSIONS)(draft.sample.old).payload;
  const project = tryToLoad(draft, [change], [makeScenario(draft, 'sample', draft.sample, next)]);
  return project !== undefined && (await runProject(project, options)).ok;
}

/** Says why a change that the code reads did not become a field. */
function askAboutUndeclared({ summary, fields, failure, isNewSituation }: ReadChange): FieldEntry {
  let reason =
    'The code copes with it. It is not a field, because run would then also ask the code to refuse when the value is missing';
  if (isNewSituation) {
    reason =
      'The code misreads this new situation, so a scenario asks it to refuse. Once the code handles it, write an expect there';
  } else if (failure) {
    reason =
      'It breaks the code. init cannot tell how the value is converted, so a scenario shows it and no field does';
  }
  return { question: 'undeclared', comment: `${summary}. ${reason}`, fields: failure ? [] : fields };
}

function renderConsumers(name: string, { code: { build, consumer }, varyingParts }: CodeDraft, dir: string): string[] {
  const { module, command, args, ref, timeoutMs } = build;
  const words = command && relocateCommand(dir, [...command, ...((args ?? []) as string[])]);
  const code = {
    module: module && relocateModule(dir, module),
    command: words?.slice(0, command?.length),
    args: args && words?.slice(command?.length),
    timeoutMs,
  };
  // `python -m` and `python -c` import from the folder that they run in, which is now the matrix file's.
  const importsFromCwd = /^python/.test(basename(command?.[0] ?? '')) && command?.some((word) => /^-[mc]$/.test(word));
  const needsPythonPath = importsFromCwd && dir !== process.cwd();
  const env = needsPythonPath ? { ...consumer?.env, PYTHONPATH: displayPath(process.cwd(), dir) } : consumer?.env;
  const builds = {
    v1: { ...code, ref, handles: { v2: 'direct' } },
    v2: ref === undefined ? undefined : { ...code, handles: { v1: 'direct' } },
  };
  const ignoreNote =
    '# REVIEW: ignore lists parts of the reading that held a random id or the time. They are not tested.';
  return [
    '# direct claims that a build gets the other version as it is, which is so until you deploy an adapter.',
    '# The other claims are adapter, dual-field, reject and cutover.',
    ...(varyingParts.length > 0 ? [ignoreNote] : []),
    'consumers:',
    ...renderConsumer(name, { ...consumer, env }, builds),
    '',
  ];
}

function renderUnknownKeyWaiver(name: string): string[] {
  const reason = 'It refuses unknown keys, and v2 adds none.';
  const waiver = toInlineYaml({ build: `${name}@v1`, fixture: 'extra', outcome: 'rejected', reason });
  return ['# REVIEW: the next key that a producer adds will stop the code.', 'waivers:', `  - ${waiver}`, ''];
}

const UNRELATED_SAMPLES =
  'the samples look like different records, so the new payload was made from the old one and no unit or value was compared. Put the same record in both versions there';

/** The text of the project's files. In the matrix file, REVIEW marks a guess and SETTLE an open question. */
export async function makeProjectAroundCode(
  sampleFiles: OldAndNew<string>,
  code: CommandLineCode,
  dir: string,
  options: SessionOptions,
): Promise<ProjectText> {
  const records = [await readSamples(sampleFiles[OLD]), await readSamples(sampleFiles[NEW])] as const;
  const draft = await examineCode(records, code, options);
  const declared: ReadChange[] = [];
  const entries: FieldEntry[] = [];
  for (const change of draft.changes) {
    const isDeclared = await canDeclare(draft, change, declared, options);
    if (isDeclared) declared.push(change);
    entries.push(isDeclared ? { comment: change.summary, fields: change.fields } : askAboutUndeclared(change));
  }

  const name = nameCode(code.build);
  const files: ProjectText['files'] = {};
  const writeScenario = ({ name: scenario, payloads, reading }: DraftedScenario): string[] => {
    const [v1, v2] = DRAFT_VERSIONS.map((version, side) =>
      placePayload(files, dir, payloads[side] as Json, sampleFiles[side], `fixtures/${scenario}.${version}.json`),
    );
    const keys = { payloads: { v1, v2 }, context: code.context, refuses: reading === undefined ? name : undefined };
    const readings = reading === undefined || equal(reading, {}) ? {} : { [name]: reading };
    return renderScenario(scenario, keys, readings, 'this is what the code reads today. Check that it is right.');
  };
  const lines = [
    '# Name the schemas if you have them, as in v1: { schema: FILE }. Without one, fuzz varies the scenarios.',
    'versions:',
    ...renderKeys(makeVersionsSection(draft.embedded), '  '),
    '',
    '# The changes that the code reads. "fourcell impact" lists the others.',
    ...renderFields(entries),
    ...renderConsumers(name, draft, dir),
    '# A scenario is one situation in both versions. Payloads in fixtures/ were copied or made from the samples.',
    ...(draft.areUnrelated ? [`# SETTLE: ${UNRELATED_SAMPLES}.`] : []),
    'scenarios:',
    ...(listScenarios(draft, declared) ?? []).flatMap(writeScenario),
    '',
    ...(draft.refusesUnknownKeys ? renderUnknownKeyWaiver(name) : []),
  ];
  if (draft.areUnrelated) entries.push({ question: 'changed', comment: UNRELATED_SAMPLES, fields: [] });
  const breaks = new Set(draft.changes.filter(({ failure }) => failure).map(({ path }) => path));
  return { mode: 'code', name, lines, files, entries, breaks: [...breaks] };
}
