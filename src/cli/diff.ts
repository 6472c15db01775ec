// The `diff` command.
import type { DiffOptions } from '../diff/answer.js';
import { diffSources } from '../diff/diff-schemas.js';
import type { Answer } from '../report/answers.js';
import { type Call, readSetting } from './call.js';
import { publish } from './publish.js';

export default async function diff(call: Call<DiffOptions & { out?: string }>): Promise<Answer> {
  const { args, flags, io } = call;
  const out = readSetting(flags.out, io, 'OUT');
  const warnings = new Set<string>();
  const found = diffSources(args[0] as string, args[1] as string, flags, (warning) => warnings.add(warning));
  for (const warning of warnings) call.note(`warning: ${warning}`);
  return { ...found, written: await publish(call, undefined, found, out) };
}
