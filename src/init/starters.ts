import { currencyAt } from '../fields/read.js';
import { nameOf } from '../files/read.js';
import { readData } from '../files/yaml.js';
import type { Json } from '../json/value.js';
import { buildText } from './build-text.js';
import { changeText } from './describe.js';
import { type DraftedProject, draftOf } from './draft.js';
import { type Helper, helpersText } from './helpers-text.js';
import { BUILDS, matrixLines, SCHEMAS } from './matrix-text.js';
import { type Drafting, jsonText } from './project-files.js';
import { sampleIn } from './project-paths.js';
import { type Both, both, sampleOf } from './sample.js';
import { schemaText } from './schema-text.js';

const EXAMPLE: Both<Json> = [
  { number: 'INV-204', client: 'Harbour Bakery', total: 49.9 },
  { number: 'INV-204', customer: 'Harbour Bakery', total_cents: 4990, currency: 'USD' },
];
const COPIES: Both<string> = ['fixtures/old.json', 'fixtures/new.json'];

function currenciesIn({ fields, payloads }: DraftedProject): string[] {
  const codes = fields.flatMap(({ columns, places }) =>
    columns[0].entries.flatMap(({ keys }) => currencyAt(payloads[0], places[0], keys)?.toUpperCase() ?? []),
  );
  return [...new Set(codes)].sort();
}

/** A project with starter builds, from two samples of one situation or else from a built-in pair. */
export function withStarters(given: Both<string> | undefined, dir: string): Drafting {
  const written = given ? both((age) => readData(given[age], true)) : EXAMPLE;
  const draft = draftOf(both((age) => sampleOf(written[age], given ? nameOf(given[age]) : 'the example')));
  const { payloads, converted, reads } = draft;
  const inPlace = both((age) => given && sampleIn(dir, given[age]));
  const used = new Set<Helper>();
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
      ...both((age) => [BUILDS[age], buildText(reads[age], age, used)] as const),
      ['consumers/read.ts', helpersText(used, currenciesIn(draft))],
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
