// `init OLD NEW --module FILE`: writes the matrix file of a project whose builds are the user's own code.

import { basename } from 'node:path';
import type { SessionOptions } from '../checks/session.js';
import { displayPath } from '../files/read.js';
import { type CommandLineCode, nameCode } from '../impact/lone-code.js';
import { DRAFT_VERSIONS, mapSides, NEW, OLD, type OldAndNew } from '../infer/both.js';
import { makeVersionsSection } from '../infer/embedded-in.js';
import { readSamples } from '../infer/read-samples.js';
import { toInlineYaml } from '../infer/yaml-text.js';
import { equal } from '../json/equal.js';
import type { OpenQuestion } from './answer.js';
import { type CodeDraft, type DraftedScenario, draftAroundCode } from './code-draft.js';
import type { ReadChange } from './draft-task.js';
import { type FieldEntry, renderConsumer, renderFields, renderKeys, renderScenario } from './matrix-text.js';
import { type ProjectText, renderJson } from './project-files.js';
import { findSampleInProject, relocateCommand, relocateModule } from './project-paths.js';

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
