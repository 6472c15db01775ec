// The `check`, `impact` and `init` commands, and the flags with which they name code on the command line.

import { basename, resolve } from 'node:path';
import { findBase } from '../../base/git/git.js';
import { tryParseJson } from '../../base/json/text.js';
import { findProjectImpact } from '../../commands/impact/impact.js';
import { type CommandLineCode, findSampleImpact, nameCode, withCallsIfAny } from '../../commands/impact/one-build.js';
import { readSamples } from '../../infer/samples.js';
import { checkFromArguments, loadCheck } from '../../project/load.js';
import type { RawBuild } from '../../project/raw.js';
import type { CheckPlan, RolloutOrder } from '../../project/read-check.js';
import { listConsumersLeftOut } from '../../project/read-consumers.js';
import type { Answer } from '../report/answers.js';
import type { Call } from './call.js';
import { usageError } from './flags.js';
import { findMatrixFile, loadCallProject } from './matrix.js';

/** The flags that say how to call the code. */
interface CallingFlags {
  context?: string;
  ignore?: string[];
  via?: string;
  header?: string[];
  timeout?: number;
  effects?: boolean;
}

type CodeFlags = CallingFlags & { module?: string };

function hasCallingFlags({ context, ignore, via, header, timeout, effects }: CallingFlags): boolean {
  return [context, ignore, via, header, timeout, effects].some((flag) => flag !== undefined);
}

function parseHeaders(lines: readonly string[]): Record<string, string> {
  const entries = lines.map((line) => {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):\s*(.*)$/.exec(line) ?? [];
    if (name === undefined)
      throw usageError('--header needs a name and a value', 'Write it as --header "X-Token: abc".');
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
function describeCode(code: { module: string } | { program: string[] }, flags: CallingFlags): CommandLineCode {
  const { context, ignore, via, header, timeout, effects } = flags;
  const parsed = context === undefined ? undefined : tryParseJson(context, true);
  if (context !== undefined && parsed === undefined)
    throw usageError('--context is not JSON', `Write it as --context '{"budget":1000}'.`);
  if (header && via === undefined)
    throw usageError('--header goes with --via', 'Add --via "POST /path", or leave --header out.');
  // A command learns its port, and where to send its calls, as most servers do.
  const env = { ...(via !== undefined && { PORT: '{port}' }), ...(effects && { FOURCELL_URL: '{url}' }) };
  const consumer = {
    ignore,
    env: 'program' in code && Object.keys(env).length > 0 ? env : undefined,
    via: via === undefined ? undefined : { request: via, headers: header && parseHeaders(header) },
    effects: effects ? { calls: true } : undefined,
  };
  const build = { ...('program' in code ? splitCommand(code.program) : code), timeoutMs: timeout };
  return { build, consumer, context: parsed };
}

/** The code that `--module` or `--` names. Undefined if neither is given. */
function readCodeFlags({ flags, program }: Call<CodeFlags>): CommandLineCode | undefined {
  const { module } = flags;
  if (module !== undefined && program)
    throw usageError('--module and a command after -- exclude each other', 'Keep one of them.');
  if (program?.length === 0) throw usageError('there is no command after --', 'Add the program and its arguments.');
  if (module !== undefined) return describeCode({ module }, flags);
  if (program) return describeCode({ program }, flags);
  if (!hasCallingFlags(flags)) return undefined;
  const hint = 'Add --module FILE or -- COMMAND, or say it in the matrix file.';
  throw usageError('these flags describe code that is named on the command line', hint);
}

export async function impact(call: Call<CodeFlags & { unrelated?: boolean }>): Promise<Answer> {
  const [old, next] = call.args;
  const { unrelated = false, consumer } = call.flags;
  const code = readCodeFlags(call);
  const hint = 'Give two samples and --module FILE or -- COMMAND; or nothing, to use the matrix file.';
  if (!code) {
    if (old !== undefined) throw usageError('impact needs the code that reads these samples', hint);
    if (!unrelated) return findProjectImpact(loadCallProject(call), call.session);
    throw usageError(
      '--unrelated is about two samples',
      "Leave it out: a scenario's payloads always tell one situation.",
    );
  }
  if (old === undefined || next === undefined) throw usageError('impact needs an old and a new sample', hint);
  if (consumer) throw usageError('--consumer names a consumer of a matrix file', 'Leave it out, or name no code.');
  call.reports.removeOldReports();
  const records = [await readSamples(old), await readSamples(next)] as const;
  return withCallsIfAny(code, (one) => findSampleImpact(records, one, unrelated, call.session));
}

export async function init(call: Call<CodeFlags & { ref?: string }>): Promise<Answer> {
  const { initProject } = await import('../../commands/init/init.js');
  const { module, ref, yes, dryRun } = call.flags;
  const named = readCodeFlags(call);
  if (ref !== undefined && !named)
    throw usageError('--ref needs the code that shipped', 'Add --module FILE or -- COMMAND.');
  // With one sample, a command is the producer.
  const isConsumer = module !== undefined || ref !== undefined || hasCallingFlags(call.flags);
  if (named && call.args.length < (isConsumer ? 2 : 1)) {
    const hint = 'Give the old payload and the new. To pin a producer, give one sample and only -- COMMAND.';
    throw usageError('init needs two samples for the code to read', hint);
  }
  const code = named && { ...named, build: { ...named.build, ref } };
  return initProject(findMatrixFile(call), call.args, { ...call.session, yes, dryRun, code });
}

type CheckCall = Call<CallingFlags & { module?: string[]; base?: string; order?: RolloutOrder; accept?: string[] }>;

function makePlanFromFlags({ flags, program: command }: CheckCall): CheckPlan {
  const hint = 'Add -- and the command that prints its JSON. Or leave these flags out, to use the matrix file.';
  if (!command?.length) throw usageError('check needs the producer', hint);
  const consumers = new Map<string, object>();
  for (const module of new Set(flags.module)) {
    const { build, consumer, context } = describeCode({ module }, flags);
    let name = nameCode(build);
    for (let n = 2; consumers.has(name); n++) name = `${nameCode(build)}-${n}`;
    consumers.set(name, { ...build, ...consumer, context });
  }
  return checkFromArguments({
    fourcell: 1,
    name: basename(process.cwd()) || 'check',
    producers: { [nameCode({ command })]: { command, timeoutMs: flags.timeout } },
    consumers: consumers.size > 0 ? Object.fromEntries(consumers) : undefined,
  });
}

/** Keeps the consumers that `--consumer` names, and the producers that they read. */
function narrowPlan(plan: CheckPlan, names: readonly string[]): CheckPlan & { consumersLeftOut?: string[] } {
  const consumers = plan.consumers.filter(({ name }) => names.includes(name));
  const producers = plan.producers.filter(({ name }) => consumers.some(({ from }) => from.includes(name)));
  return { ...plan, producers, consumers, consumersLeftOut: listConsumersLeftOut(plan, names) };
}

export async function check(call: CheckCall): Promise<Answer> {
  const { runCheck } = await import('../../commands/check/check.js');
  const { flags, program, io } = call;
  const isFromFlags = program !== undefined || flags.module !== undefined || hasCallingFlags(flags);
  if (!isFromFlags) call.reports.addInputs([resolve(findMatrixFile(call))]);
  call.reports.removeOldReports();
  const whole = isFromFlags ? makePlanFromFlags(call) : loadCheck(findMatrixFile(call));
  const plan = flags.consumer ? narrowPlan(whole, flags.consumer) : whole;
  call.project = plan;
  return runCheck(plan, {
    ...call.session,
    order: flags.order ?? plan.order ?? 'either',
    base: findBase(plan.dir, flags.base, io.env),
    accepted: flags.accept ?? [],
    onStep: (step) => call.progress.update(undefined, step),
  });
}
