// Turns what the producers and consumers did into the answer of `check`: the safe order, the findings and the cells.

import { sumBy } from '../../base/collections.js';
import type { Base } from '../../base/git/git.js';
import type { SampledCell } from '../../engine/evidence/conclude.js';
import type { Finding } from '../../engine/evidence/finding.js';
import { emptyTally } from '../../engine/evidence/tally.js';
import type { CheckPlan, RolloutOrder } from '../../project/read-check.js';
import type { Change } from '../impact/answer.js';
import { mergeChanges } from '../impact/impact.js';
import { type CheckAnswer, describeHowToAccept, isAccepted, type Obstacle, type ProducerSummary } from './answer.js';
import type { CheckOutput } from './task.js';

/** All that was found of one producer and its consumers. */
export interface ProducerResults extends CheckOutput {
  summary: ProducerSummary;
  /** The changes of a producer that no consumer reads. */
  ownChanges: Change[];
}

export interface VerdictOptions {
  base: Base;
  /** The order in which the team deploys. */
  order: RolloutOrder;
  accepted: string[];
}

/** What to do about a break that some order of shipping avoids, by the order that avoids all such breaks. */
const ORDER_CURES: Readonly<Partial<Record<CheckAnswer['order'], string>>> = {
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
  return { ...finding, hint: `${ORDER_CURES[safeOrder] ?? finding.hint}${describeHowToAccept(trailer)}`, trailer };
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

export function concludeCheck(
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
