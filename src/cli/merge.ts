// The `merge` command.
import { resolveClock } from '../project/time.js';
import { mergeShards } from '../replay/merge.js';
import type { Answer } from '../report/answers.js';
import { type Call, readSetting } from './call.js';
import { publish } from './publish.js';

export default async function merge(call: Call<{ out?: string }>): Promise<Answer> {
  const { flags, io } = call;
  const found = mergeShards(call.args, resolveClock(readSetting(flags.asOf, io, 'AS_OF')));
  const written = await publish(call, undefined, found, readSetting(flags.out, io, 'OUT'));
  return { ...found, written };
}
