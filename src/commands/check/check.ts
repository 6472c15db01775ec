// `check`: runs each producer and each consumer at the base commit and in the working tree, and judges the four cells.

import { sumBy } from '../../base/collections.js';
import { type Base, readAcceptTrailers } from '../../base/git/git.js';
import { getOwn } from '../../base/json/value.js';
import { type Checkouts, type SessionOptions, withCheckouts, withSession } from '../../engine/checks/session.js';
import type { SampledCell } from '../../engine/evidence/conclude.js';
import type { Finding } from '../../engine/evidence/finding.js';
import { emptyTally } from '../../engine/evidence/tally.js';
import { projectFromArguments } from '../../project/load.js';
import type { CheckConsumer, CheckPlan, CheckProducer, RolloutOrder } from '../../project/read-check.js';
import type { Change } from '../impact/answer.js';
import { mergeChanges } from '../impact/impact.js';
import { rethrowWithFlagHint, withCallsIfAny } from '../impact/one-build.js';
import { type CheckAnswer, describeHowToAccept, isAccepted, type Obstacle, type ProducerSummary } from './answer.js';
import { findNothingTested, findServerBreaks, judgeOwnChanges, listProducerRisks } from './producer-breaks.js';
import { type ProducerPairs, producePairs, toSamples } from './producer-pairs.js';
import type { CheckOutput, CheckTask } from './task.js';

export interface CheckOptions extends SessionOptions, VerdictOptions {
  /** Is called with the name of each producer and consumer as it starts. */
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

/** All that was found of one producer and its consumers. */
interface ProducerResults extends CheckOutput {
  summary: ProducerSummary;
  /** The changes of a producer that no consumer reads. */
  ownChanges: Change[];
}

interface VerdictOptions {
  base: Base;
  /** The order in which the team deploys. */
  order: RolloutOrder;
  accepted: string[];
}

/** What to do about a break that some order of shipping avoids, by the order that avoids all such breaks. */
const HINT_BY_ORDER: Readonly<Partial<Record<CheckAnswer['order'], string>>> = {
  'consumers-first':
    'Deploy the consumers before the producer, and say so with --order consumers-first. Or keep sending the old form too.',
  'producer-first':
    'Deploy the producer before the consumers, and say so with --order producer-first. Or make the code read both forms.',
  together:
    'Make the new code read both forms, so that it can ship first. If both sides do ship at the same time, say so with --order together.',
};

function toFinding({ needs, subject, ...finding }: Obstacle, safeOrder: CheckAnswer['order']): Finding {
  if (subject === undefined) return finding;
  const trailer = `Fourcell-Accept: ${subject}`;
  return { ...finding, hint: `${HINT_BY_ORDER[safeOrder] ?? finding.hint}${describeHowToAccept(trailer)}`, trailer };
}

function findSafeOrder(obstacles: readonly Obstacle[]): CheckAnswer['order'] {
  const needs = new Set(obstacles.map((obstacle) => obstacle.needs));
  if (needs.has('none')) return 'none';
  return needs.size > 1 ? 'together' : ([...needs][0] ?? 'either');
}

/** The four cells of a consumer. `pairs` counts those of all its producers. */
function makeCells(consumer: string, pairs: number, obstacles: Obstacle[], accepted: string[]): SampledCell[] {
  const builds = [`${consumer}@base`, `${consumer}@new`];
  const own = obstacles.filter(({ cells }) => builds.includes(cells[0]?.build ?? ''));
  const breaks = own.filter(({ subject }) => subject !== undefined);
  const isTested = pairs > 0 && breaks.length === own.length;
  const makeCell = (build: string, version: string): SampledCell => {
    const here = breaks.filter(({ cells }) => cells.some((cell) => cell.build === build && cell.version === version));
    const waived = here.filter(({ subject }) => isAccepted(subject, accepted)).length;
    const wrong = here.length - waived;
    const outcomes = { ...emptyTally().outcomes, wrong, preserved: isTested && here.length === 0 ? pairs : 0 };
    return { build, version, claim: 'direct', holds: wrong === 0 && isTested, outcomes, unjudged: 0, waived };
  };
  return builds.flatMap((build) => [makeCell(build, 'old'), makeCell(build, 'new')]);
}

function concludeCheck(
  plan: CheckPlan,
  results: readonly ProducerResults[],
  { base, order: deploys, accepted }: VerdictOptions,
): CheckAnswer {
  const obstacles = results.flatMap((result) => result.obstacles);
  const open = obstacles.filter(({ subject }) => !isAccepted(subject, accepted));
  const order = findSafeOrder(open);
  const failing = open.filter(({ needs }) => needs === 'none' || (needs !== deploys && deploys !== 'together'));
  const failingIds = new Set(failing.map(({ id }) => id));
  const isBroken = failing.some(({ subject }) => subject !== undefined);
  const producers = results.map(({ summary }) => summary);
  return {
    fourcell: 1,
    command: 'check',
    ok: failing.length === 0,
    verdict: failing.length === 0 ? 'holds' : isBroken ? 'breaks' : 'undecided',
    name: plan.name,
    base,
    order,
    deploys,
    pairs: sumBy(producers, ({ pairs }) => pairs),
    producers,
    accepted: accepted.map((path) => ({ path, used: obstacles.some(({ subject }) => isAccepted(subject, [path])) })),
    undecided: [],
    reads: results.flatMap(({ reads }) => reads),
    changes: results.flatMap(({ summary, ownChanges, changes }) =>
      [...ownChanges, ...mergeChanges(changes, failingIds)].map((change) => ({ ...change, producer: summary.name })),
    ),
    cells: plan.consumers.flatMap(({ name, from }) => {
      const pairs = sumBy(producers, (producer) => (from.includes(producer.name) ? producer.pairs : 0));
      return makeCells(name, pairs, obstacles, accepted);
    }),
    findings: failing.map((obstacle) => ({ ...toFinding(obstacle, order), line: plan.file ? obstacle.line : null })),
    risks: results.flatMap(({ risks }) => risks),
    waivers: [],
  };
}
