// The `impact` and `init` commands, and the flags with which they name code on the command line.

import { tryParseJson } from '../../base/json/text.js';
import { FourcellError } from '../../base/problems/error.js';
import type { ImpactAnswer } from '../../commands/impact/answer.js';
import { findProjectImpact } from '../../commands/impact/impact.js';
import { type CommandLineCode, findSampleImpact, withCallsIfAny } from '../../commands/impact/one-build.js';
import { initProject } from '../../commands/init/init.js';
import { readSamples } from '../../infer/samples.js';
import type { RawBuild } from '../../project/raw.js';
import type { Answer } from '../report/answers.js';
import { type Call, parseWholeNumber, readSetting } from './call.js';
import { findMatrixFile, loadCallProject, makeSessionOptions, publish } from './project.js';

export interface CodeFlags {
  module?: string;
  context?: string;
  ignore?: string[];
  via?: string;
  header?: string[];
  timeout?: string;
  effects?: boolean;
}

const usage = (message: string, hint: string): FourcellError => new FourcellError('usage', message, hint);

export function hasCodeFlags({ context, ignore, via, header, timeout, effects }: Omit<CodeFlags, 'module'>): boolean {
  return [context, ignore, via, header, timeout, effects].some((flag) => flag !== undefined);
}

function parseHeaders(lines: readonly string[]): Record<string, string> {
  const entries = lines.map((line) => {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):\s*(.*)$/.exec(line) ?? [];
    if (name === undefined) throw usage('--header needs a name and a value', 'Write it as --header "X-Token: abc".');
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** A matrix file fills in placeholders only in `args`, so the command is cut before the first word that has one. */
function splitCommand(program: string[]): Pick<RawBuild, 'command' | 'args'> {
  // The program's stdin is a socket, which cannot be opened by name. A file with the payload does as well.
  const words = program.map((word) => word.replace(/(^|=)\/dev\/stdin$/, '$1{file}'));
  const first = words.findIndex((word, i) => i > 0 && /\{(file|url|port)\}/.test(word));
  return first < 0 ? { command: words } : { command: words.slice(0, first), args: words.slice(first) };
}

/** One module or command, with the flags that say how to call it. */
export function describeCode(
  code: { module: string } | { program: string[] },
  flags: Omit<CodeFlags, 'module'>,
): CommandLineCode {
  const { context, ignore, via, header, timeout, effects } = flags;
  const parsed = context === undefined ? undefined : tryParseJson(context, true);
  if (context !== undefined && parsed === undefined)
    throw usage('--context is not JSON', `Write it as --context '{"budget":1000}'.`);
  if (header && via === undefined)
    throw usage('--header goes with --via', 'Add --via "POST /path", or leave --header out.');
  // A command learns its port, and where to send its calls, as most servers do.
  const env = { ...(via !== undefined && { PORT: '{port}' }), ...(effects && { FOURCELL_URL: '{url}' }) };
  const consumer = {
    ignore,
    env: 'program' in code && Object.keys(env).length > 0 ? env : undefined,
    via: via === undefined ? undefined : { request: via, headers: header && parseHeaders(header) },
    effects: effects ? { calls: true } : undefined,
  };
  const build = {
    ...('program' in code ? splitCommand(code.program) : code),
    timeoutMs: parseWholeNumber(timeout, '--timeout', 1),
  };
  return { build, consumer, context: parsed };
}

/** The code that `--module` or `--` names. Undefined if neither is given. */
function readCodeFlags({ flags, program }: Call<CodeFlags>): CommandLineCode | undefined {
  const { module } = flags;
  if (module !== undefined && program)
    throw usage('--module and a command after -- exclude each other', 'Keep one of them.');
  if (program?.length === 0) throw usage('there is no command after --', 'Add the program and its arguments.');
  if (module !== undefined) return describeCode({ module }, flags);
  if (program) return describeCode({ program }, flags);
  if (!hasCodeFlags(flags)) return undefined;
  throw usage(
    'these flags describe code that is named on the command line',
    'Add --module FILE or -- COMMAND, or say it in the matrix file.',
  );
}

export async function impact(call: Call<CodeFlags & { out?: string; unrelated?: boolean }>): Promise<Answer> {
  const [old, next] = call.args;
  const code = readCodeFlags(call);
  if (code ? next === undefined : old !== undefined) {
    const hint = 'Give two samples and --module FILE or -- COMMAND; or nothing, to use the matrix file.';
    throw new FourcellError(
      'usage',
      code ? 'impact needs an old and a new sample' : 'impact needs the code that reads these samples',
      hint,
    );
  }
  const { unrelated = false } = call.flags;
  if (unrelated && !code) {
    throw new FourcellError(
      'usage',
      '--unrelated is about two samples',
      "Leave it out: a scenario's payloads always tell one situation.",
    );
  }
  if (code && call.flags.consumer) {
    throw new FourcellError('usage', '--consumer names a consumer of a matrix file', 'Leave it out, or name no code.');
  }
  // With a matrix file, loading it does this.
  if (code) call.reports.removeOldReports();
  const project = code ? undefined : loadCallProject(call);
  const examineSamples = async (): Promise<ImpactAnswer> => {
    const records = [await readSamples(old as string), await readSamples(next as string)] as const;
    return withCallsIfAny(code as CommandLineCode, (one) =>
      findSampleImpact(records, one, unrelated, makeSessionOptions(call)),
    );
  };
  const answer = project ? await findProjectImpact(project, makeSessionOptions(call)) : await examineSamples();
  return { ...answer, written: await publish(call, project, answer, readSetting(call.flags.out, call.io, 'OUT')) };
}

export async function init(call: Call<CodeFlags & { ref?: string }>): Promise<Answer> {
  const { module, ref, yes, dryRun } = call.flags;
  const lone = readCodeFlags(call);
  if (ref !== undefined && !lone)
    throw new FourcellError('usage', '--ref needs the code that shipped', 'Add --module FILE or -- COMMAND.');
  // With one sample, a command is the producer.
  const isConsumer = module !== undefined || ref !== undefined || hasCodeFlags(call.flags);
  if (lone && call.args.length < (isConsumer ? 2 : 1)) {
    const hint = 'Give the old payload and the new. To pin a producer, give one sample and only -- COMMAND.';
    throw new FourcellError('usage', 'init needs two samples for the code to read', hint);
  }
  const code = lone && { ...lone, build: { ...lone.build, ref } };
  return initProject(findMatrixFile(call), call.args, { ...makeSessionOptions(call), yes, dryRun, code });
}
