// Runs a command once for each payload. The payload goes to its stdin, and what it prints is the reading.

import { stringify, tryParseJson } from '../base/json/text.js';
import { cleanMessage, failedToStart, findLastError, runProgram } from '../base/process/capture.js';
import type { CommandCode } from '../project/project.js';
import { parseOutput } from './reading.js';
import type { Result } from './result.js';
import {
  describeLaunch,
  MAX_OUTPUT_BYTES,
  payloadText,
  type Runner,
  type RunnerInput,
  type RunnerOptions,
  readEachWith,
  toResult,
  toText,
} from './runner.js';

async function runOnce(argv: string[], input: RunnerInput, setting: RunnerOptions): Promise<Result> {
  const { hangs, role, dir } = setting;
  const { context, args = [], timeoutMs = setting.timeoutMs } = input;
  const launch = describeLaunch([...argv, ...args.map(toText)], setting);
  const env = { FOURCELL_CONTEXT: stringify(context), ...setting.env };
  const command = { ...launch, env, input: `${payloadText(input)}\n`, timeoutMs };
  const { code, signal, how, stdout, stderr, overran } = await runProgram(command, MAX_OUTPUT_BYTES);
  if (overran)
    return hangs.lost(overran === 'time' ? `it gave no answer within ${timeoutMs} ms` : 'it printed more than 64 MiB');
  hangs.answered();
  if (signal) return { kind: 'error', message: `its process ${how}` };
  const output = new TextDecoder().decode(stdout);
  if (code !== 0) {
    // Some programs print their reason to stdout.
    const printed = cleanMessage(output.trim().split('\n').at(-1) ?? '', dir);
    const message = findLastError(stderr, dir) || `exit code ${code}${printed && `: ${printed}`}`;
    return { kind: 'rejected', message, unstarted: failedToStart(stderr, code) };
  }
  const parsed = role === 'build' ? parseOutput(output) : tryParseJson(output, true);
  if (parsed !== undefined) return toResult(parsed);
  if (role === 'adapter') return { kind: 'error', message: 'it printed something other than one JSON value' };
  return { kind: 'reading', reading: output.replace(/\r?\n$/, '') };
}

/** The runs never overlap, so that a script with a fixed scratch file still works. */
export function commandRunner({ argv }: CommandCode, setting: RunnerOptions): Runner {
  return {
    async start() {},
    read: readEachWith(async (input) => setting.hangs.abandoned ?? runOnce(argv, input, setting)),
    async dispose() {},
  };
}
