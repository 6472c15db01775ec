// `init OLD NEW` with no code: drafts a project with a schema and a starter build for each version.

import { displayPath } from '../../base/files/read.js';
import { canCoexist } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import {
  DRAFT_VERSIONS,
  getOtherSide,
  mapSides,
  NEW,
  OLD,
  type OldAndNew,
  SIDES,
  type SideIndex,
} from '../../infer/columns.js';
import { makeEmptyMigration, makeVersionsSection } from '../../infer/embedded.js';
import { readSamples } from '../../infer/samples.js';
import { embeddingsAgree } from '../../project/fields/embedded.js';
import { listPresentKeys, readCurrency } from '../../project/fields/read.js';
import { declareMatch, describeColumn, type FieldEntry } from './answer.js';
import {
  type ProjectText,
  placePayload,
  renderConsumer,
  renderFields,
  renderKeys,
  renderScenario,
  SCHEMA_FILES,
} from './project-text.js';
import { draftFromSamples, renderSchema, type SampleDraft } from './sample-draft.js';
import { needsRawText, readExpectedValue, renderReaderModule, renderStarterBuild } from './starter-builds.js';

const BUILD_FILES: OldAndNew<string> = mapSides((side) => `consumers/reader-${DRAFT_VERSIONS[side]}.ts`);
const SAMPLE_COPIES: OldAndNew<string> = ['fixtures/old.json', 'fixtures/new.json'];
const EXAMPLE: OldAndNew<Json> = [
  { number: 'INV-204', client: 'Harbour Bakery', total: 49.9 },
  { number: 'INV-204', customer: 'Harbour Bakery', total_cents: 4990, currency: 'USD' },
];

const CONFLICT_POLICY_LINES = [
  '# Each REVIEW is a guess from one pair of samples. A conflict policy says what must happen when a payload has',
  '# both spellings and they disagree: prefer-new, prefer-old, or reject if builds must refuse it.',
];
const SETTLE_LINE = '# What a SETTLE names is not tested until you declare it as a field and the builds read it.';
const ADAPTER_LINES = [
  '# The built-in adapter converts by the fields above. To test an adapter of your own, give its module or command.',
  'adapters:',
  '  upgrade: { from: v1, to: v2, builtin: true }',
  '  downgrade: { from: v2, to: v1, builtin: true }',
  '',
];

function listCurrencies({ fields, payloads: [payload] }: SampleDraft): string[] {
  const codes = fields.flatMap(({ places: [place] }) =>
    listPresentKeys(payload, place).flatMap((keys) => readCurrency(payload, place, keys)?.toUpperCase() ?? []),
  );
  return [...new Set(codes)].sort();
}

function listFieldEntries({ embedded, fields, questions }: SampleDraft): FieldEntry[] {
  const toReview = fields.map((match): FieldEntry => {
    const oldPath = match.places[OLD].path;
    const canKeepLegacyKey =
      fields.every(({ places }) => canCoexist(oldPath, places[NEW].path)) &&
      embeddingsAgree(makeEmptyMigration(embedded), DRAFT_VERSIONS[NEW], DRAFT_VERSIONS[OLD], oldPath);
    const field = declareMatch(match);
    if (canKeepLegacyKey) field.declaration.conflict = 'prefer-new';
    return { comment: `${match.columns.map(describeColumn).join(' to ')}: ${field.change}`, fields: [field] };
  });
  return [...toReview, ...questions];
}

/** `payloadFiles` are the samples' paths from the matrix file. */
function renderMatrix(draft: SampleDraft, entries: FieldEntry[], [v1, v2]: OldAndNew<string>): string[] {
  const { embedded, fields, questions, reads, payloads } = draft;
  const hasFields = fields.length > 0;
  const makeBuild = (side: SideIndex): [string, object] => {
    const handles = { [DRAFT_VERSIONS[getOtherSide(side)]]: hasFields ? 'adapter' : 'reject' };
    const input = needsRawText(reads[side]) ? 'text' : undefined;
    return [DRAFT_VERSIONS[side], { module: BUILD_FILES[side], input, handles }];
  };
  // The builds of one consumer must give equal readings. So builds that read nothing in common are two consumers.
  const consumers = Object.entries<readonly SideIndex[]>(
    hasFields ? { reader: SIDES } : { 'old-reader': [OLD], 'new-reader': [NEW] },
  );
  const readings = consumers.map(([name, [side = OLD]]) => {
    const values = reads[side].map((field) => [field.name, readExpectedValue(field, side, payloads[side])]);
    return [name, Object.fromEntries(values)];
  });
  return [
    'versions:',
    ...renderKeys(makeVersionsSection(embedded, DRAFT_VERSIONS, SCHEMA_FILES), '  '),
    '',
    '# The values that the migration moves, renames or re-expresses.',
    ...(hasFields ? CONFLICT_POLICY_LINES : []),
    ...(questions.length > 0 ? [SETTLE_LINE] : []),
    '# Reports list each such comment as an open risk until you delete it.',
    ...renderFields(entries),
    ...(hasFields ? ADAPTER_LINES : []),
    '# These builds are starters. The verdict is about your migration only once they are your real code.',
    '# handles is the claim for the other version: direct, adapter, dual-field, reject or cutover.',
    'consumers:',
    ...consumers.flatMap(([name, sides]) => renderConsumer(name, {}, Object.fromEntries(sides.map(makeBuild)))),
    '',
    'scenarios:',
    ...renderScenario('sample', { payloads: { v1, v2 } }, Object.fromEntries(readings)),
    '',
  ];
}

/** With no sample files, it uses a built-in example. */
export async function makeStarterProject(
  sampleFiles: OldAndNew<string> | undefined,
  dir: string,
): Promise<ProjectText> {
  const readFirst = async (file: string): Promise<Json> => (await readSamples(file))[0]?.payload as Json;
  const samples: OldAndNew<Json> = sampleFiles
    ? [await readFirst(sampleFiles[OLD]), await readFirst(sampleFiles[NEW])]
    : EXAMPLE;
  const names = mapSides((side) => (sampleFiles ? displayPath(sampleFiles[side]) : 'the example'));
  const draft = draftFromSamples(samples, names);
  const { embedded, payloads, converted, reads } = draft;

  const files: ProjectText['files'] = {};
  for (const side of SIDES) {
    files[SCHEMA_FILES[side]] = renderSchema([payloads[side]], [converted[side]], { fields: reads[side], side });
  }
  for (const side of SIDES) files[BUILD_FILES[side]] = renderStarterBuild(reads[side], side, embedded[side]);
  files['consumers/read.ts'] = renderReaderModule(listCurrencies(draft));
  const payloadFiles = mapSides((side) =>
    placePayload(files, dir, samples[side], sampleFiles?.[side], SAMPLE_COPIES[side]),
  );
  const entries = listFieldEntries(draft);
  const lines = renderMatrix(draft, entries, payloadFiles);
  const project = { lines, files, entries, starterBuilds: BUILD_FILES };
  return sampleFiles
    ? { ...project, mode: 'samples', name: 'migration' }
    : { ...project, mode: 'example', name: 'invoice' };
}
