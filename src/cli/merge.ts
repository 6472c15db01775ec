// The `merge` command.
import { clockAt } from '../project/time.js';
import { mergeShards } from '../replay/merge.js';
import type { Answer } from '../report/answers.js';
import { type Call, setting } from './call.js';
import { publish } from './publish.js';

export default async function merge(call: Call<{ out?: string }>): Promise<Answer> {
  const { flags, io } = call;
  const found = mergeShards(call.args, clockAt(setting(flags.asOf, io, 'AS_OF')));
  const written = await publish(call, undefined, found, setting(flags.out, io, 'OUT'));
  return { ...found, written };
}
