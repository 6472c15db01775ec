import type { DiffOptions } from '../diff/answer.js';
import { diffBundles } from '../diff/diff-bundles.js';
import type { Answer } from '../report/answers.js';
import { loadSchema } from '../schema/load.js';
import type { SchemaBundle } from '../schema/schema.js';
import type { Call } from './call.js';

export default async function diff({ args, flags, note }: Call<DiffOptions>): Promise<Answer> {
  const loaded = args.map((reference) => loadSchema(reference, process.cwd(), { literal: true }));
  for (const warning of new Set(loaded.flatMap(({ warnings }) => warnings))) note(`warning: ${warning}`);
  const [old, next] = loaded.map(({ bundle }) => bundle) as [SchemaBundle, SchemaBundle];
  const answer = diffBundles(old, next, { strict: flags.strict });
  return answer;
}
