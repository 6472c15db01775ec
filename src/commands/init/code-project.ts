// `init OLD NEW --module FILE`: drafts a project around the user's own code. Its first `run` must fail if `impact` says
// that the upgrade breaks the code, and pass otherwise.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { equal } from '../../base/json/compare.js';
import type { Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { type SessionOptions, withSession } from '../../engine/checks/session.js';
import { DRAFT_VERSIONS, mapSides, NEW, OLD, type OldAndNew } from '../../infer/columns.js';
import { findDeclarableEmbedded, makeVersionsSection } from '../../infer/embedded.js';
import { toInlineYaml } from '../../infer/fields.js';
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
import type { OpenQuestion } from './answer.js';
import type { CodeFindings, ReadChange, ScenarioSource } from './draft-task.js';
import {
  type FieldEntry,
  findSampleInProject,
  type ProjectText,
  relocateCommand,
  relocateModule,
  renderConsumer,
  renderFields,
  renderJson,
  renderKeys,
  renderScenario,
} from './project-text.js';

interface DraftedScenario {
  name: string;
  /** As users see them, with embedded JSON in its strings. */
  payloads: OldAndNew<Json>;
  /** Undefined if no right reading is known. The scenario then asks the code to refuse. */
  reading: Json | undefined;
}

interface CodeDraft extends CodeFindings {
  /** The code, with the parts of its reading that vary added to `ignore`. */
  code: CommandLineCode;
  embedded: OldAndNew<Embedded[]>;
  /** The changes that become fields. */
  declared: ReadChange[];
  scenarios: DraftedScenario[];
}

/**
 * Works out the scenarios, and which changes can be declared as fields. It tries each choice as a project in memory.
 */
class ScenarioDrafter {
  constructor(
    private readonly code: CommandLineCode,
    private readonly embedded: OldAndNew<Embedded[]>,
    private readonly found: CodeFindings,
    private readonly projectWithoutFields: Project,
  ) {}

  private makeScenario(name: string, { old, reading }: ScenarioSource, next: Json): DraftedScenario {
    const { projectWithoutFields } = this;
    return {
      name,
      reading,
      payloads: [
        closeEmbeddedJson(projectWithoutFields, DRAFT_VERSIONS[OLD], old),
        closeEmbeddedJson(projectWithoutFields, DRAFT_VERSIONS[NEW], next),
      ],
    };
  }

  /** The scenario `sample`, and one more for each breaking change that it does not show. */
  listScenarios(declared: readonly ReadChange[]): DraftedScenario[] | undefined {
    const { sample, changes } = this.found;
    const project = this.tryToLoad(declared);
    if (!project) return undefined;
    const convert = createConverter(project, ...DRAFT_VERSIONS);
    const scenarios = [this.makeScenario('sample', sample, sample.next ?? convert(sample.partlyNew).payload)];
    for (const change of changes) {
      const { failure } = change;
      if (!failure) continue;
      const name = `${change.name}-${change.kind}`;
      const next = failure.next as Json;
      if (!declared.includes(change)) {
        // A finding names the first scenario that shows it. With no field, only that name points to the path.
        const source = failure.isNewSituation ? { ...failure, old: next, reading: undefined } : failure;
        scenarios.unshift(this.makeScenario(name, source, next));
      } else if (!equal(failure.old, sample.old)) {
        scenarios.push(this.makeScenario(name, failure, convert(failure.partlyNew).payload));
      }
    }
    return scenarios;
  }

  /** The project with the fields of some changes. Undefined if it would not be a valid matrix file. */
  private tryToLoad(declared: readonly ReadChange[], scenarios?: readonly DraftedScenario[]): Project | undefined {
    const consumer = nameCode(this.code.build);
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
        return [name, { payloads: { v1, v2 }, context: this.code.context, ...expectation }];
      });
      return makeOneBuildProject(this.code, DRAFT_VERSIONS, this.embedded, {
        fields: Object.fromEntries(fields),
        scenarios: rawScenarios && Object.fromEntries(rawScenarios),
      });
    } catch (thrown) {
      if (thrown instanceof FourcellError && thrown.code === 'invalid-matrix') return undefined;
      throw thrown;
    } finally {
      if (scratch) rmSync(scratch, { recursive: true });
    }
  }

  /** Whether a change can be declared beside some others. */
  async canDeclare(change: ReadChange, others: readonly ReadChange[], options: SessionOptions): Promise<boolean> {
    if (change.fields.length === 0 || change.failure?.isNewSituation) return false;
    const scenarios = this.listScenarios([...others, change]);
    if (!scenarios || !this.tryToLoad([...others, change], scenarios)) return false;
    if (change.failure) return true;

    // The code copes with this change, so its field must not make `run` fail.
    const { sample } = this.found;
    const withField = this.tryToLoad([change]);
    if (!withField) return false;
    const next = createConverter(withField, ...DRAFT_VERSIONS)(sample.old).payload;
    const project = this.tryToLoad([change], [this.makeScenario('sample', sample, next)]);
    return project !== undefined && (await runProject(project, options)).ok;
  }
}

/** Runs the code on the samples, and decides the fields and scenarios of the project. */
async function draftAroundCode(
  records: OldAndNew<SampleRecord[]>,
  given: CommandLineCode,
  options: SessionOptions,
): Promise<CodeDraft> {
  const embedded = findDeclarableEmbedded(mapSides((side) => pickSpread(records[side])));
  const projectWithoutFields = makeOneBuildProject(given, DRAFT_VERSIONS, embedded);
  // A scenario must hold JSON wherever its version says so, which a tool's plain error message does not.
  const usable = mapSides((side) => {
    const isValid = ({ payload }: SampleRecord): boolean =>
      embeddedIssues(
        projectWithoutFields,
        DRAFT_VERSIONS[side],
        openEmbedded(projectWithoutFields, DRAFT_VERSIONS[side], payload),
      ).length === 0;
    return records[side].some(isValid) ? records[side].filter(isValid) : records[side];
  });
  const task = makeSampleTask(projectWithoutFields, usable, given.context ?? {}, false);
  const { output: found } = await withSession(projectWithoutFields, options, ({ pool }) =>
    pool.run<CodeFindings>('draft', task).catch(rethrowWithFlagHint),
  );
  if (equal(found.sample.reading, {})) {
    const hint = 'Give a sample in which it finds something, or make it return all that it understood.';
    throw new FourcellError('usage', 'the code reads the old sample as {}, which leaves nothing to expect', hint);
  }
  const ignore = [...toList(given.consumer?.ignore), ...found.varyingParts];
  const code = { ...given, consumer: { ...given.consumer, ignore: ignore.length > 0 ? ignore : undefined } };

  const drafter = new ScenarioDrafter(code, embedded, found, projectWithoutFields);
  const declared: ReadChange[] = [];
  for (const change of found.changes) if (await drafter.canDeclare(change, declared, options)) declared.push(change);
  return { ...found, code, embedded, declared, scenarios: drafter.listScenarios(declared) ?? [] };
}

const UNRELATED_SAMPLES =
  'the samples look like different records, so the new payload was made from the old one and no unit or value was compared. Put the same record in both versions there';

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

/** Says why a change that the code reads did not become a field. */
function explainUndeclared({ summary, failure }: ReadChange): string {
  if (!failure) {
    return `${summary}. The code copes with it. It is not a field, because run would then also ask the code to refuse when the value is missing`;
  }
  if (failure.isNewSituation) {
    return `${summary}. The code misreads this new situation, so a scenario asks it to refuse. Once the code handles it, write an expect there`;
  }
  return `${summary}. It breaks the code. init cannot tell how the value is converted, so a scenario shows it and no field does`;
}

function toFieldEntry(change: ReadChange, isDeclared: boolean): FieldEntry {
  if (isDeclared) return { mark: 'REVIEW', comment: change.summary, fields: change.fields };
  return { mark: 'SETTLE', comment: explainUndeclared(change), fields: change.failure ? [] : change.fields };
}

function renderUnknownKeyWaiver(name: string): string[] {
  const reason = 'It refuses unknown keys, and v2 adds none.';
  const waiver = toInlineYaml({ build: `${name}@v1`, fixture: 'extra', outcome: 'rejected', reason });
  return ['# REVIEW: the next key that a producer adds will stop the code.', 'waivers:', `  - ${waiver}`, ''];
}

/** The text of the project's files. In the matrix file, REVIEW marks a guess and SETTLE an open question. */
export async function makeProjectAroundCode(
  sampleFiles: OldAndNew<string>,
  given: CommandLineCode,
  dir: string,
  options: SessionOptions,
): Promise<ProjectText> {
  const records = [await readSamples(sampleFiles[OLD]), await readSamples(sampleFiles[NEW])] as const;
  const draft = await draftAroundCode(records, given, options);
  const { code, embedded, changes, declared, scenarios, areUnrelated, refusesUnknownKeys } = draft;
  const name = nameCode(code.build);

  const files: ProjectText['files'] = {};
  const writeScenario = ({ name: scenario, payloads, reading }: DraftedScenario): string[] => {
    const [v1, v2] = mapSides((side) => {
      const sampleFile = findSampleInProject(dir, sampleFiles[side], payloads[side]);
      if (sampleFile) return sampleFile;
      const copy = `fixtures/${scenario}.${DRAFT_VERSIONS[side]}.json`;
      files[copy] = renderJson(payloads[side]);
      return copy;
    });
    const keys = { payloads: { v1, v2 }, context: code.context, refuses: reading === undefined ? name : undefined };
    const readings = reading === undefined || equal(reading, {}) ? {} : { [name]: reading };
    return renderScenario(scenario, keys, readings, 'this is what the code reads today. Check that it is right.');
  };

  const questions: OpenQuestion[] = changes
    .filter((change) => !declared.includes(change))
    .map((change) => ({ code: 'undeclared', message: explainUndeclared(change) }));
  if (areUnrelated) questions.push({ code: 'changed', message: UNRELATED_SAMPLES });
  return {
    mode: 'code',
    name,
    lines: [
      '# Name the schemas if you have them, as in v1: { schema: FILE }. Without one, fuzz varies the scenarios.',
      'versions:',
      ...renderKeys(makeVersionsSection(embedded), '  '),
      '',
      '# The changes that the code reads. "fourcell impact" lists the others.',
      ...renderFields(changes.map((change) => toFieldEntry(change, declared.includes(change)))),
      ...renderConsumers(name, draft, dir),
      '# A scenario is one situation in both versions. Payloads in fixtures/ were copied or made from the samples.',
      ...(areUnrelated ? [`# SETTLE: ${UNRELATED_SAMPLES}.`] : []),
      'scenarios:',
      ...scenarios.flatMap(writeScenario),
      '',
      ...(refusesUnknownKeys ? renderUnknownKeyWaiver(name) : []),
    ],
    files,
    breaks: [...new Set(changes.filter(({ failure }) => failure).map(({ path }) => path))],
    fields: declared.flatMap(({ fields }) => fields.map(({ declaration: _, ...field }) => field)),
    questions,
  };
}
