// `check`: runs each producer and each consumer at the base commit and in the working tree, and judges the four cells.

import { type Base, readAcceptTrailers } from '../../base/git/base.js';
import { getOwn } from '../../base/json/value.js';
import { type Checkouts, withCheckouts } from '../../engine/checks/checkouts.js';
import { type SessionOptions, withSession } from '../../engine/checks/session.js';
import { makeVersionsSection } from '../../infer/embedded.js';
import { projectFromArguments } from '../../project/load.js';
import type { CheckConsumer, CheckPlan, CheckProducer, RolloutOrder } from '../../project/read-check.js';
import { type CommandLineCode, rethrowWithFlagHint, withCallsIfAny } from '../impact/one-build.js';
import type { CheckAnswer } from './answer.js';
import { findServerBreaks } from './producer-breaks.js';
import { CHECK_VERSIONS, type ProducerPairs, producePairs } from './producer-pairs.js';
import type { CheckOutput, CheckTask } from './task.js';
import { concludeCheck, type ProducerResults } from './verdict.js';

export interface CheckOptions extends SessionOptions {
  base: Base;
  order: RolloutOrder;
  accepted: string[];
  /** Hears what is being run now. */
  onStep?: ((step: string) => void) | undefined;
}

/** Runs the consumer's two builds as a migration would: both were written for `old`, and get `new` as it is. */
function examineConsumer(
  plan: CheckPlan,
  consumer: CheckConsumer,
  pairs: ProducerPairs,
  checkouts: Checkouts,
  options: CheckOptions,
): Promise<CheckOutput> {
  const context = consumer.keys.context ?? {};
  const samples = Object.fromEntries(
    Object.entries(pairs.samples).map(([version, all]) => [version, all.map((sample) => ({ ...sample, context }))]),
  );
  const task: CheckTask = { samples, accepted: options.accepted };
  return withCallsIfAny(consumer.keys, (code: CommandLineCode) => {
    const build = { ...code.build, reads: 'old', handles: { new: 'direct' } };
    const builds = { base: { ...build, ref: options.base.commit }, new: build };
    const versions = makeVersionsSection(pairs.embedded, CHECK_VERSIONS);
    const consumers = { [consumer.name]: { ...code.consumer, builds } };
    const project = projectFromArguments({ fourcell: 1, name: plan.name, versions, consumers }, plan.dir);
    // The versions that opened the samples have learnt how the producer writes its embedded JSON.
    project.versions = pairs.project.versions;
    return withSession(project, { ...options, checkouts }, async ({ pool }) => {
      const running = pool.run<CheckOutput>('check', task);
      return (await (plan.file ? running : running.catch(rethrowWithFlagHint))).output;
    });
  });
}

async function gatherEvidence(
  plan: CheckPlan,
  producer: CheckProducer,
  checkouts: Checkouts,
  options: CheckOptions,
): Promise<ProducerResults> {
  const { onOutput, signal, onStep } = options;
  onStep?.(producer.id);
  const pairs = await producePairs(
    producer,
    {
      name: `${producer.id} at the base`,
      dir: getOwn(checkouts, producer.id) as string,
      isCheckout: true,
      onOutput,
      signal,
    },
    { name: producer.id, dir: plan.dir, isCheckout: false, onOutput, signal },
  );
  const consumers: ProducerResults['consumers'] = [];
  for (const consumer of plan.consumers.filter(({ from }) => from.includes(producer.name))) {
    onStep?.(`consumer ${consumer.name}`);
    const output = pairs.pairs > 0 ? await examineConsumer(plan, consumer, pairs, checkouts, options) : undefined;
    consumers.push({ consumer, output });
  }
  return { producer, pairs, breaks: await findServerBreaks(producer.name, pairs), consumers };
}

export function runCheck(plan: CheckPlan, given: CheckOptions): Promise<CheckAnswer> {
  const accepted = [...new Set([...given.accepted, ...readAcceptTrailers(plan.dir, given.base)])];
  const options = { ...given, accepted };
  const oldCode = [...plan.producers, ...plan.consumers].map((part) => ({ ...part, ref: given.base.commit }));
  return withCheckouts(plan.dir, oldCode, options, async (checkouts) => {
    const evidence: ProducerResults[] = [];
    for (const producer of plan.producers) evidence.push(await gatherEvidence(plan, producer, checkouts, options));
    return concludeCheck(plan, evidence, options);
  });
}
