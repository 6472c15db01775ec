// `check`: runs each producer and each consumer at the base commit and in the working tree, and judges the four cells.

import { readAcceptTrailers } from '../../base/git/git.js';
import { getOwn } from '../../base/json/value.js';
import { type Checkouts, type SessionOptions, withCheckouts, withSession } from '../../engine/checks/session.js';
import { projectFromArguments } from '../../project/load.js';
import type { CheckConsumer, CheckPlan, CheckProducer } from '../../project/read-check.js';
import { rethrowWithFlagHint, withCallsIfAny } from '../impact/one-build.js';
import type { CheckAnswer } from './answer.js';
import { findNothingTested, findServerBreaks, judgeOwnChanges, listProducerRisks } from './producer-breaks.js';
import { type ProducerPairs, producePairs, toSamples } from './producer-pairs.js';
import type { CheckOutput, CheckTask } from './task.js';
import { concludeCheck, type ProducerResults, type VerdictOptions } from './verdict.js';

export interface CheckOptions extends SessionOptions, VerdictOptions {
  /** Hears what is being run now. */
  onStep?: ((step: string) => void) | undefined;
}

/** Runs the consumer's two builds as a migration would: both were written for `old`, and get `new` as it is. */
function examineConsumer(
  plan: CheckPlan,
  { name, keys, line }: CheckConsumer,
  pairs: ProducerPairs,
  options: CheckOptions & { checkouts: Checkouts },
): Promise<CheckOutput> {
  const samples = toSamples(pairs, keys.context ?? {});
  const task: CheckTask = { producer: pairs.producer.name, line, samples, accepted: options.accepted };
  return withCallsIfAny(keys, (code) => {
    const build = { ...code.build, reads: 'old', handles: { new: 'direct' } };
    const builds = { base: { ...build, ref: options.base.commit }, new: build };
    const consumers = { [name]: { ...code.consumer, builds } };
    const matrix = { fourcell: 1, name: plan.name, versions: { old: {}, new: {} }, consumers };
    // The versions that opened the samples know which strings hold JSON, and how the producer writes it.
    const project = { ...projectFromArguments(matrix, plan.dir), versions: pairs.project.versions };
    return withSession(project, options, async ({ pool }) => {
      const running = pool.run<CheckOutput>('check', task);
      return (await (plan.file ? running : running.catch(rethrowWithFlagHint))).output;
    });
  });
}

/** Runs one producer, and then the consumers that read it. */
async function examineProducer(
  plan: CheckPlan,
  producer: CheckProducer,
  options: CheckOptions & { checkouts: Checkouts },
): Promise<ProducerResults> {
  const { checkouts, onOutput, signal, onStep } = options;
  onStep?.(producer.id);
  const head = { name: producer.id, dir: plan.dir, isCheckout: false, onOutput, signal };
  const checkout = getOwn(checkouts, producer.id) as string;
  const base = { ...head, name: `${producer.id} at the base`, dir: checkout, isCheckout: true };
  const pairs = await producePairs(producer, base, head);

  const consumers = plan.consumers.filter(({ from }) => from.includes(producer.name));
  const outputs: CheckOutput[] = [];
  for (const consumer of consumers) {
    onStep?.(`consumer ${consumer.name}`);
    if (pairs.count > 0) outputs.push(await examineConsumer(plan, consumer, pairs, options));
  }
  const breaks = await findServerBreaks(pairs);
  const own = consumers.length === 0 && pairs.count > 0 ? judgeOwnChanges(pairs, options.accepted) : undefined;
  return {
    summary: {
      name: producer.name,
      consumers: consumers.map(({ name }) => name),
      pairs: pairs.count,
      ...pairs.leftOut,
    },
    obstacles: [
      ...breaks,
      ...(own?.obstacles ?? outputs.flatMap(({ obstacles }) => obstacles)),
      ...findNothingTested(pairs, breaks),
    ],
    ownChanges: own?.changes ?? [],
    changes: outputs.flatMap(({ changes }) => changes),
    reads: outputs.flatMap(({ reads }) => reads),
    risks: [...listProducerRisks(pairs, consumers.length > 0), ...outputs.flatMap(({ risks }) => risks)],
  };
}

export function runCheck(plan: CheckPlan, given: CheckOptions): Promise<CheckAnswer> {
  const accepted = [...new Set([...given.accepted, ...readAcceptTrailers(plan.dir, given.base)])];
  const oldCode = [...plan.producers, ...plan.consumers].map((part) => ({ ...part, ref: given.base.commit }));
  return withCheckouts(plan.dir, oldCode, given, async (checkouts) => {
    const options = { ...given, accepted, checkouts };
    const results: ProducerResults[] = [];
    for (const producer of plan.producers) results.push(await examineProducer(plan, producer, options));
    return concludeCheck(plan, results, options);
  });
}
