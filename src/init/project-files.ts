import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import matrixSchema from '../../json-schemas/matrix.schema.json' with { type: 'json' };
import { currencyAt } from '../fields/read.js';
import { nameOf } from '../files/read.js';
import { stringify } from '../json/stringify.js';
import type { Json } from '../json/value.js';
import { buildText } from './build-text.js';
import type { DraftedProject } from './draft.js';
import { type Helper, helpersText } from './helpers-text.js';
import { BUILDS, matrixText, SCHEMAS } from './matrix-text.js';
import { type Both, both } from './sample.js';
import { schemaText } from './schema-text.js';

/** A sample as it was written, and its file if the project can name that file as it is. */
export interface GivenSample {
  written: Json;
  file: string | undefined;
}

const EDITOR_SCHEMA = 'json-schemas/matrix.schema.json';
const COPIES: Both<string> = ['fixtures/old.json', 'fixtures/new.json'];

/** The schema in the package that the project has installed. A global or npx copy is at no path worth committing. */
function installedSchema(dir: string): string | undefined {
  for (let at = dir; ; at = dirname(at)) {
    const file = join(at, 'node_modules/fourcell', EDITOR_SCHEMA);
    if (existsSync(file)) return nameOf(file, dir);
    if (at === dirname(at)) return undefined;
  }
}

function currenciesIn({ fields, payloads }: DraftedProject): string[] {
  const codes = fields.flatMap(({ columns, places }) =>
    columns[0].entries.flatMap(({ keys }) => currencyAt(payloads[0], places[0], keys)?.toUpperCase() ?? []),
  );
  return [...new Set(codes)].sort();
}

/** Every file of the drafted project, by its absolute path. */
export function projectFiles(
  draft: DraftedProject,
  name: string,
  sources: Both<GivenSample>,
  matrixFile: string,
): Map<string, string> {
  const dir = dirname(matrixFile);
  const installed = installedSchema(dir);
  const payloads = both((age) => (sources[age].file ? nameOf(sources[age].file, dir) : COPIES[age]));
  const used = new Set<Helper>();
  const files: (readonly [string, string])[] = [
    [matrixFile, matrixText(draft, name, installed ?? EDITOR_SCHEMA, payloads)],
    ...both((age) => [SCHEMAS[age], schemaText(draft, age)] as const),
    ...both((age) => [BUILDS[age], buildText(draft.reads[age], age, used)] as const),
    ['consumers/read.ts', helpersText(used, currenciesIn(draft))],
  ];
  for (const age of [0, 1] as const) {
    if (!sources[age].file) files.push([COPIES[age], `${stringify(sources[age].written, 2)}\n`]);
  }
  if (!installed) files.push([EDITOR_SCHEMA, `${stringify(matrixSchema, 2)}\n`]);
  return new Map(files.map(([file, text]) => [resolve(dir, file), text]));
}
