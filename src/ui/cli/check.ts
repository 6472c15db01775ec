// The `check` command: it takes its producers and consumers from the flags or from the matrix file.

import { basename, resolve } from 'node:path';
import { findBase } from '../../base/git/base.js';
import { FourcellError } from '../../base/problems/error.js';
import { suggestName } from '../../base/problems/words.js';
import { runCheck } from '../../commands/check/check.js';
import { nameCode } from '../../commands/impact/one-build.js';
import { checkFromArguments, loadCheck } from '../../project/load.js';
import { type CheckPlan, ROLLOUT_ORDERS, type RolloutOrder } from '../../project/read-check.js';
import type { Answer } from '../report/answers.js';
import { type Call, parseWholeNumber, readSetting } from './call.js';
import { type CodeFlags, describeCode, hasCodeFlags } from './impact.js';
import { findMatrixFile, makeSessionOptions, publish } from './project.js';

type CheckCall = Call<
  Omit<CodeFlags, 'module'> & { module?: string[]; base?: string; order?: string; accept?: string[] }
>;

const usage = (message: string, hint: string): FourcellError => new FourcellError('usage', message, hint);

function planFromFlags({ flags, program: command }: CheckCall): CheckPlan {
  if (!command?.length) {
    throw usage(
      'check needs the producer',
      'Add -- and the command that prints its JSON. Or leave these flags out, to use the matrix file.',
    );
  }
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
    producers: { [nameCode({ command })]: { command, timeoutMs: parseWholeNumber(flags.timeout, '--timeout', 1) } },
    consumers: consumers.size > 0 ? Object.fromEntries(consumers) : undefined,
  });
}

/** Keeps the consumers that `--consumer` names, and the producers that they read. */
function selectConsumers(call: CheckCall, plan: CheckPlan, names: readonly string[]): CheckPlan {
  const knownNames = plan.consumers.map(({ name }) => name);
  const unknown = names.find((name) => !knownNames.includes(name));
  if (unknown !== undefined) throw usage(`there is no consumer named ${unknown}`, suggestName(unknown, knownNames));
  const consumers = plan.consumers.filter(({ name }) => names.includes(name));
  if (consumers.length < knownNames.length) call.consumersLeftOut = knownNames.filter((name) => !names.includes(name));
  const producers = plan.producers.filter(({ name }) => consumers.some(({ from }) => from.includes(name)));
  return { ...plan, producers, consumers };
}

function readOrder(text: string | undefined): RolloutOrder | undefined {
  const order = ROLLOUT_ORDERS.find((known) => known === text);
  if (text !== undefined && !order)
    throw usage(`--order cannot be ${JSON.stringify(text)}`, suggestName(text, ROLLOUT_ORDERS));
  return order;
}

export async function check(call: CheckCall): Promise<Answer> {
  const { flags, program, io } = call;
  const isFromFlags = program !== undefined || flags.module !== undefined || hasCodeFlags(flags);
  if (!isFromFlags) call.reports.addInputs([resolve(findMatrixFile(call))]);
  call.reports.removeOldReports();
  const whole = isFromFlags ? planFromFlags(call) : loadCheck(findMatrixFile(call));
  const plan = flags.consumer ? selectConsumers(call, whole, flags.consumer) : whole;
  const answer = await runCheck(plan, {
    ...makeSessionOptions(call),
    order: readOrder(flags.order) ?? plan.order ?? 'either',
    base: findBase(plan.dir, flags.base, io.env),
    accepted: flags.accept ?? [],
    onStep: (step) => call.progress.update(undefined, step),
  });
  call.progress.clear();
  return {
    ...answer,
    written: await publish(call, plan.file ? plan : undefined, answer, readSetting(flags.out, io, 'OUT')),
  };
}
