import { canStandBeside } from '../fields/embedded.js';
import { currencyAt, keysHeld } from '../fields/read.js';
import { nameOf } from '../files/read.js';
import { type Age, type Both, both, otherThan, VERSIONS } from '../infer/both.js';
import { migrationOf, rawVersionsOf } from '../infer/embedded-in.js';
import { toRawField } from '../infer/fields.js';
import { readSamples } from '../infer/read-samples.js';
import { canCoexist } from '../json/path.js';
import type { Json } from '../json/value.js';
import { buildText, needsText } from './build-text.js';
import { changeText, columnText } from './describe.js';
import { type DraftedProject, draftOf } from './draft.js';
import { consumerLines, type FieldEntry, fieldLines, keyLines, SCHEMAS, scenarioLines } from './matrix-text.js';
import { type Drafting, jsonText } from './project-files.js';
import { sampleIn } from './project-paths.js';
import { readerText } from './reader-text.js';
import { expectedOf } from './reading.js';
import { schemaText } from './schema-text.js';

const BUILDS: Both<string> = both((age) => `consumers/reader-${VERSIONS[age]}.ts`);
const EXAMPLE: Both<Json> = [
  { number: 'INV-204', client: 'Harbour Bakery', total: 49.9 },
  { number: 'INV-204', customer: 'Harbour Bakery', total_cents: 4990, currency: 'USD' },
];
const COPIES: Both<string> = ['fixtures/old.json', 'fixtures/new.json'];

function currenciesIn({ fields, payloads }: DraftedProject): string[] {
  const codes = fields.flatMap(({ places }) =>
    keysHeld(payloads[0], places[0]).flatMap((keys) => currencyAt(payloads[0], places[0], keys)?.toUpperCase() ?? []),
  );
  return [...new Set(codes)].sort();
}

function fieldEntries({ embedded, fields, questions }: DraftedProject): FieldEntry[] {
  const drafted = fields.map((field): FieldEntry => {
    const [old, next] = field.columns;
    const { path } = field.places[0];
    const canBeDual =
      fields.every(({ places }) => canCoexist(path, places[1].path)) &&
      canStandBeside(migrationOf(embedded), 'v2', 'v1', path);
    return {
      mark: 'REVIEW',
      comment: `${columnText(old)} to ${columnText(next)}: ${changeText(field)}`,
      fields: [[field.name, { ...toRawField(field), ...(canBeDual && { conflict: 'prefer-new' }) }]],
    };
  });
  const open = questions.map(
    ({ message, choices }): FieldEntry => ({
      mark: 'SETTLE',
      comment: message,
      fields: choices.map((one) => [one.name, toRawField(one)]),
    }),
  );
  return [...drafted, ...open];
}

/** `files` are the samples' paths from the matrix file. */
function matrixLines(draft: DraftedProject, files: Both<string>): string[] {
  const { embedded, fields, questions, reads, payloads } = draft;
  const bridged = fields.length > 0;
  const buildOf = (age: Age): [string, object] => {
    const handles = { [VERSIONS[otherThan(age)]]: bridged ? 'adapter' : 'reject' };
    return [VERSIONS[age], { module: BUILDS[age], ...(needsText(reads[age]) && { input: 'text' }), handles }];
  };
  // Builds that read nothing in common cannot be editions of one consumer, whose readings must all agree.
  const consumers = Object.entries<Age[]>(bridged ? { reader: [0, 1] } : { 'old-reader': [0], 'new-reader': [1] });
  const readings = consumers.map(([name, [age = 0]]): [string, Json] => [
    name,
    Object.fromEntries(reads[age].map((field) => [field.name, expectedOf(field, age, payloads[age])])),
  ]);
  const policies = [
    '# Each REVIEW is a guess from one pair of samples. A conflict policy says what must happen when a payload has',
    '# both spellings and they disagree: prefer-new, prefer-old, or reject if builds must refuse it.',
  ];
  const adapters = [
    '# The built-in adapter converts by the fields above. To test an adapter of your own, give its module or command.',
    'adapters:',
    '  upgrade: { from: v1, to: v2, builtin: true }',
    '  downgrade: { from: v2, to: v1, builtin: true }',
    '',
  ];
  return [
    'versions:',
    ...keyLines(rawVersionsOf(embedded, VERSIONS, SCHEMAS), '  '),
    '',
    '# The values that the migration moves, renames or re-expresses.',
    ...(bridged ? policies : []),
    ...(questions.length > 0
      ? ['# What a SETTLE names is not tested until you declare it as a field and the builds read it.']
      : []),
    '# Reports list each such comment as an open risk until you delete it.',
    ...fieldLines(fieldEntries(draft)),
    ...(bridged ? adapters : []),
    '# These builds are starters. The verdict is about your migration only once they are your real code.',
    '# handles is the claim for the other version: direct, adapter, dual-field, reject or cutover.',
    'consumers:',
    ...consumers.flatMap(([name, ages]) => consumerLines(name, {}, Object.fromEntries(ages.map(buildOf)))),
    '',
    'scenarios:',
    ...scenarioLines('sample', { payloads: { v1: files[0], v2: files[1] } }, readings),
    '',
  ];
}

/** A project with starter builds, from two samples of one situation or else from a built-in pair. */
export async function withStarters(given: Both<string> | undefined, dir: string): Promise<Drafting> {
  const readFirst = async (file: string): Promise<Json> => (await readSamples(file))[0]?.payload as Json;
  const written: Both<Json> = given ? [await readFirst(given[0]), await readFirst(given[1])] : EXAMPLE;
  const draft = draftOf(
    written,
    both((age) => (given ? nameOf(given[age]) : 'the example')),
  );
  const { embedded, payloads, converted, reads } = draft;
  const inPlace = both((age) => given && sampleIn(dir, given[age], written[age]));
  return {
    mode: given ? 'samples' : 'example',
    name: given ? 'migration' : 'invoice',
    lines: matrixLines(
      draft,
      both((age) => inPlace[age] ?? COPIES[age]),
    ),
    files: [
      ...both(
        (age) => [SCHEMAS[age], schemaText([payloads[age]], [converted[age]], { fields: reads[age], age })] as const,
      ),
      ...both((age) => [BUILDS[age], buildText(reads[age], age, embedded[age])] as const),
      ['consumers/read.ts', readerText(currenciesIn(draft))],
      ...both((age) => [COPIES[age], jsonText(written[age])] as const).filter((_, age) => !inPlace[age]),
    ],
    starters: BUILDS,
    fields: draft.fields.map((field) => {
      const [old, next] = field.columns;
      return { name: field.name, old: old.text, new: next.text, change: changeText(field) };
    }),
    questions: draft.questions.map(({ code, message }) => ({ code, message })),
  };
}
