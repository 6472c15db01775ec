import { basename } from 'node:path';
import type { SessionOptions } from '../checks/session.js';
import { nameOf } from '../files/read.js';
import { type Both, both, VERSIONS } from '../impact/samples/both.js';
import type { LoneCode } from '../impact/samples/old-code.js';
import { readSamples } from '../impact/samples/read-samples.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { list } from '../problems/words.js';
import type { RawPlace } from '../project/raw.js';
import { codeDraftOf, type DraftedScenario } from './code-draft.js';
import { flow, oneLine } from './literal.js';
import { consumerLines, type FieldEntry, fieldLines, keyLines, scenarioLines } from './matrix-text.js';
import { type Drafting, jsonText } from './project-files.js';
import { commandIn, moduleIn, sampleIn } from './project-paths.js';
import { changeWords, type ReadChange } from './read-changes.js';

function codeLines(name: string, { build, consumer }: LoneCode, dir: string): string[] {
  const { module, command, ref } = build;
  const code = { module: module && moduleIn(dir, module), command: command && commandIn(dir, command) };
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

/** With no old payload to compare with, all that can be asked of code that misreads is that it refuse. */
const mustRefuse = ({ start, judged }: ReadChange): boolean => !start && judged.witness?.actual !== undefined;

/** Why a change that the code reads is no field. */
function questionAbout(read: ReadChange): string {
  const { judged } = read;
  const why = judged.ok
    ? 'The code copes with it. As a field it would fail run, which also asks that code refuse a value that is missing'
    : !mustRefuse(read)
      ? 'It breaks the code, and no field that init can draft says how the value is converted, so a scenario shows it'
      : 'The code misreads this new situation, so a scenario has it refuse: put an expect there once it reads it rightly';
  return `${changeWords(read)}. ${why}`;
}

function entryOf(read: ReadChange): FieldEntry {
  const { name, judged, field, choice } = read;
  return field
    ? { mark: 'REVIEW', comment: `${judged.path}: ${field.text}`, fields: [[name, field.declared]] }
    : { mark: 'SETTLE', comment: questionAbout(read), fields: [[name, choice?.declared]] };
}

/** A project whose builds are the user's own code. */
export async function aroundCode(
  given: Both<string>,
  code: LoneCode,
  dir: string,
  options: SessionOptions,
): Promise<Drafting> {
  const samples = [await readSamples(given[0]), await readSamples(given[1])] as const;
  const { name, versions, changes, scenarios, differing, isStrict } = await codeDraftOf(samples, code, options);
  const files: Drafting['files'] = [];
  const linesOf = (scenario: DraftedScenario): string[] => {
    const { payloads, reading, shows } = scenario;
    const [v1, v2] = both((age) => {
      const payload = payloads[age];
      const inPlace = payload === samples[age][0] ? sampleIn(dir, given[age]) : undefined;
      if (payload === undefined || inPlace) return inPlace;
      const file = `fixtures/${scenario.name}.${VERSIONS[age]}.json`;
      files.push([file, jsonText(payload)]);
      return file;
    });
    const refuses = shows && mustRefuse(shows) ? name : undefined;
    const readings: [string, Json][] = reading === undefined || equal(reading, {}) ? [] : [[name, reading]];
    const review = 'this is what the code reads today. Check that it is right.';
    return scenarioLines(scenario.name, { payloads: { v1, v2 }, context: code.context, refuses }, readings, review);
  };
  const pathOf = (place: string | RawPlace | undefined): string =>
    (typeof place === 'object' ? place.path : place) ?? '';
  const unlike =
    differing.length === 0
      ? []
      : [
          `the samples are alike but for ${list(differing)}, which the code reads. They are taken for two situations, so that fails nothing. If they tell one, give both to one scenario`,
        ];
  const waiver = {
    build: `${name}@v1`,
    fixture: 'extra',
    outcome: 'rejected',
    reason: 'It refuses unknown keys, and v2 adds none.',
  };
  return {
    mode: 'code',
    name,
    lines: [
      '# Name the schemas if you have them, as in v1: { schema: FILE }. Without one, fuzz varies the scenarios.',
      'versions:',
      ...keyLines(versions, '  '),
      '',
      '# The changes that the code reads. "fourcell impact" lists the others.',
      ...fieldLines(changes.map(entryOf)),
      ...codeLines(name, code, dir),
      '# A scenario is one situation in both versions. A payload that is no sample was made from the one beside it.',
      ...unlike.map((message) => oneLine(`# SETTLE: ${message}.`)),
      'scenarios:',
      ...scenarios.flatMap(linesOf),
      '',
      ...(isStrict
        ? ['# REVIEW: the next key that a producer adds will stop the code.', 'waivers:', `  - ${flow(waiver)}`, '']
        : []),
    ],
    files,
    breaks: [...new Set(changes.filter(({ judged }) => !judged.ok).map(({ judged }) => judged.path))],
    fields: changes.flatMap(({ name, judged: { path }, field }) =>
      field
        ? [
            {
              name,
              old: pathOf(field.declared.at?.v1) || path,
              new: pathOf(field.declared.at?.v2) || path,
              change: field.text,
            },
          ]
        : [],
    ),
    questions: [
      ...changes
        .filter(({ field }) => !field)
        .map((read) => ({ code: 'undeclared' as const, message: questionAbout(read) })),
      ...unlike.map((message) => ({ code: 'changed' as const, message })),
    ],
  };
}
