import { tryParseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import { parseOutput } from '../judge/reading.js';
import type { Result } from '../judge/result.js';
import { runProgram } from '../process/capture.js';
import { lastWords, neverStarted, tidy } from '../process/last-words.js';
import type { CommandCode } from '../project/project.js';
import type { Input, Runner, Setting } from './runner.js';
import { launchOf, MAX_OUTPUT_BYTES, resultOf, wordOf } from './runner.js';

async function runOnce(
  argv: string[],
  { payload, context, text, args = [], timeoutMs: shorterMs }: Input,
  setting: Setting,
): Promise<Result> {
  const { hangs, role, dir } = setting;
  const timeoutMs = shorterMs ?? setting.timeoutMs;
  const env = { FOURCELL_CONTEXT: stringify(context), ...setting.env };
  const call = { env, input: `${text ?? stringify(payload)}\n`, timeoutMs };
  const { code, signal, how, stdout, stderr, overran } = await runProgram(
    { ...launchOf([...argv, ...args.map(wordOf)], setting), ...call },
    MAX_OUTPUT_BYTES,
  );
  if (overran)
    return hangs.lost(overran === 'time' ? `it gave no answer within ${timeoutMs} ms` : 'it printed more than 64 MiB');
  hangs.answered();
  if (signal) return { kind: 'error', message: `its process ${how}` };
  const output = new TextDecoder().decode(stdout);
  if (code !== 0) {
    // Some programs print their reason to stdout.
    const printed = tidy(output.trim().split('\n').at(-1) ?? '', dir);
    const message = lastWords(stderr, dir) || `exit code ${code}${printed && `: ${printed}`}`;
    return { kind: 'rejected', message, unstarted: neverStarted(stderr, code) };
  }
  const parsed = role === 'build' ? parseOutput(output) : tryParseJson(output, true);
  if (parsed !== undefined) return resultOf(parsed);
  if (role === 'adapter') return { kind: 'error', message: 'it printed something other than one JSON value' };
  return { kind: 'reading', reading: output.replace(/\r?\n$/, '') };
}

/** Starts a program for each payload, one at a time: a script that uses a fixed scratch file must still work. */
export function commandRunner({ argv }: CommandCode, setting: Setting): Runner {
  return {
    async start() {},
    async read(inputs) {
      const results: Result[] = [];
      for (const input of inputs) results.push(setting.hangs.abandoned ?? (await runOnce(argv, input, setting)));
      return results;
    },
    async dispose() {},
  };
}
