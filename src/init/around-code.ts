// Writes the matrix file of a project whose builds are the user's own code.

import { basename } from 'node:path';
import type { SessionOptions } from '../checks/session.js';
import { nameOf } from '../files/read.js';
import { type LoneCode, nameCode } from '../impact/lone-code.js';
import { type Both, both, VERSIONS } from '../infer/both.js';
import { rawVersionsOf } from '../infer/embedded-in.js';
import { readSamples } from '../infer/read-samples.js';
import { flow, oneLine } from '../infer/yaml-text.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import type { RawPlace } from '../project/raw.js';
import type { DraftedField, OpenQuestion } from './answer.js';
import { type CodeDraft, type DraftedScenario, draftAroundCode } from './code-draft.js';
import type { ReadChange } from './draft-task.js';
import { consumerLines, type FieldEntry, fieldLines, keyLines, scenarioLines } from './matrix-text.js';
import { type Drafting, jsonText } from './project-files.js';
import { commandIn, moduleIn, sampleIn } from './project-paths.js';

function codeLines(name: string, { build, consumer }: LoneCode, dir: string): string[] {
  const { module, command, ref, timeoutMs } = build;
  const words = command && commandIn(dir, [...command, ...((build.args ?? []) as string[])]);
  const args = build.args && words?.slice(command?.length);
  const code = { module: module && moduleIn(dir, module), command: words?.slice(0, command?.length), args, timeoutMs };
  // Python looks for the modules of -m and -c in the folder that it is run in, which is now the matrix file's.
  const imports = /^python/.test(basename(command?.[0] ?? '')) && command?.some((word) => /^-[mc]$/.test(word));
  const env =
    imports && dir !== process.cwd() ? { ...consumer?.env, PYTHONPATH: nameOf(process.cwd(), dir) } : consumer?.env;
  const builds = {
    v1: { ...code, ref, handles: { v2: 'direct' } },
    v2: ref === undefined ? undefined : { ...code, handles: { v1: 'direct' } },
  };
  return [
    '# direct claims that a build gets the other version as it is, which is so until you deploy an adapter.',
    '# The other claims are adapter, dual-field, reject and cutover.',
    'consumers:',
    ...consumerLines(name, { ...consumer, env }, builds),
    '',
  ];
}

/** Why a change that the code reads is no field. */
function explainUndeclared({ summary, failure }: ReadChange): string {
  if (!failure) {
    return `${summary}. The code copes with it. As a field it would fail run, which also asks that code refuse a value that is missing`;
  }
  if (failure.isNewSituation) {
    return `${summary}. The code misreads this new situation, so a scenario has it refuse: put an expect there once it reads it rightly`;
  }
  return `${summary}. It breaks the code, and no field that init can draft says how the value is converted, so a scenario shows it`;
}

function toFieldEntry(change: CodeDraft['changes'][number]): FieldEntry {
  if (change.isDeclared) return { mark: 'REVIEW', comment: change.summary, fields: change.fields };
  return { mark: 'SETTLE', comment: explainUndeclared(change), fields: change.failure ? [] : change.fields };
}

function listDraftedFields({ path, summary, fields }: ReadChange): DraftedField[] {
  const pathIn = (place: string | RawPlace | undefined): string =>
    (typeof place === 'object' ? place.path : place) ?? path;
  const change = summary.slice(summary.indexOf(': ', path.length) + 2);
  return fields.map(([name, { at }]) => ({ name, old: pathIn(at?.v1), new: pathIn(at?.v2), change }));
}

const UNRELATED_SAMPLES =
  'the samples look like different records, so the new payload was made from the old one and no unit or value was compared. Put the same record in both versions there';

export async function aroundCode(
  sampleFiles: Both<string>,
  given: LoneCode,
  dir: string,
  options: SessionOptions,
): Promise<Drafting> {
  const records = [await readSamples(sampleFiles[0]), await readSamples(sampleFiles[1])] as const;
  const { code, embedded, changes, scenarios, areUnrelated, refusesUnknownKeys } = await draftAroundCode(
    records,
    given,
    options,
  );
  const name = nameCode(code.build);
  const files: Drafting['files'] = [];
  const writeScenario = ({ payloads, reading, mustRefuse, ...scenario }: DraftedScenario): string[] => {
    const [v1, v2] = both((age) => {
      const inPlace = sampleIn(dir, sampleFiles[age], payloads[age]);
      const file = `fixtures/${scenario.name}.${VERSIONS[age]}.json`;
      if (!inPlace) files.push([file, jsonText(payloads[age])]);
      return inPlace ?? file;
    });
    const readings: [string, Json][] = reading === undefined || equal(reading, {}) ? [] : [[name, reading]];
    const keys = { payloads: { v1, v2 }, context: code.context, refuses: mustRefuse ? name : undefined };
    return scenarioLines(scenario.name, keys, readings, 'this is what the code reads today. Check that it is right.');
  };
  const waiver = {
    build: `${name}@v1`,
    fixture: 'extra',
    outcome: 'rejected',
    reason: 'It refuses unknown keys, and v2 adds none.',
  };
  const waiverLines = [
    '# REVIEW: the next key that a producer adds will stop the code.',
    'waivers:',
    `  - ${flow(waiver)}`,
    '',
  ];
  const questions: OpenQuestion[] = changes
    .filter(({ isDeclared }) => !isDeclared)
    .map((change) => ({ code: 'undeclared', message: explainUndeclared(change) }));
  if (areUnrelated) questions.push({ code: 'changed', message: UNRELATED_SAMPLES });
  return {
    mode: 'code',
    name,
    lines: [
      '# Name the schemas if you have them, as in v1: { schema: FILE }. Without one, fuzz varies the scenarios.',
      'versions:',
      ...keyLines(rawVersionsOf(embedded), '  '),
      '',
      '# The changes that the code reads. "fourcell impact" lists the others.',
      ...fieldLines(changes.map(toFieldEntry)),
      ...codeLines(name, code, dir),
      '# A scenario is one situation in both versions. A payload that is no sample was made from the one beside it.',
      ...(areUnrelated ? [oneLine(`# SETTLE: ${UNRELATED_SAMPLES}.`)] : []),
      'scenarios:',
      ...scenarios.flatMap(writeScenario),
      '',
      ...(refusesUnknownKeys ? waiverLines : []),
    ],
    files,
    breaks: [...new Set(changes.filter(({ failure }) => failure).map(({ path }) => path))],
    fields: changes.filter(({ isDeclared }) => isDeclared).flatMap(listDraftedFields),
    questions,
  };
}
