// Turns what the producers and consumers did into the answer of `check`: the safe order, the findings and the cells.

import type { Problem } from '../../base/problems/catalogue.js';
import { formatList } from '../../base/problems/words.js';
import type { SampledCell } from '../../engine/evidence/conclude.js';
import {
  type Finding,
  makeGeneralFinding,
  makeHashId,
  type NewFinding,
  type Risk,
} from '../../engine/evidence/finding.js';
import { emptyTally } from '../../engine/evidence/tally.js';
import type { CheckConsumer, CheckPlan, CheckProducer, RolloutOrder } from '../../project/read-check.js';
import type { Change } from '../impact/answer.js';
import type { ChangeInCell } from '../impact/cell-changes.js';
import { mergeChanges } from '../impact/impact.js';
import { type CheckAnswer, describeHowToAccept, findAccepting } from './answer.js';
import { judgeOwnChanges, type ProducerBreak } from './producer-breaks.js';
import type { ProducerPairs } from './producer-pairs.js';
import type { CheckOutput } from './task.js';

export interface ProducerResults {
  producer: CheckProducer;
  pairs: ProducerPairs;
  breaks: ProducerBreak[];
  /** A consumer has no output if the producer gave it nothing to read. */
  consumers: { consumer: CheckConsumer; output: CheckOutput | undefined }[];
}

/** A finding, with what it means for the rollout. */
interface Obstacle extends Finding {
  /** The order that avoids it, or `none`. */
  needs: Exclude<CheckAnswer['order'], 'either'>;
  /** What to name in order to accept it. Nothing can accept that nothing was tested. */
  subject?: string | undefined;
}

/** What to do about a break that some order of shipping avoids, by the order that avoids all such breaks. */
const ORDER_CURES: Readonly<Record<CheckAnswer['order'], string | undefined>> = {
  'consumers-first':
    'Deploy the consumers before the producer, and say so with --order consumers-first. Or keep sending the old form too.',
  'producer-first':
    'Deploy the producer before the consumers, and say so with --order producer-first. Or make the code read both forms.',
  together:
    'Make the new code read both forms, so that it can ship first. If both sides do ship at the same time, say so with --order together.',
  either: undefined,
  none: undefined,
};

function makeObstacle(finding: NewFinding, needs: Obstacle['needs'], producer: string, subject?: string): Obstacle {
  const id = makeHashId('check', producer, finding.code, finding.cells[0]?.build, subject ?? finding.message);
  return { ...finding, id, needs, subject };
}

function toFinding({ needs, subject, ...finding }: Obstacle, safeOrder: CheckAnswer['order']): Finding {
  const cure = (needs === 'none' ? undefined : ORDER_CURES[safeOrder]) ?? finding.hint;
  if (subject === undefined) return finding;
  const trailer = `Fourcell-Accept: ${subject}`;
  return { ...finding, hint: `${cure}${describeHowToAccept(trailer)}`, trailer };
}

function findNothingTested({ producer: { name, line }, pairs: { atBase, now, pairs } }: ProducerResults): Obstacle[] {
  const replies = atBase.records.flatMap(({ reply }) => reply ?? []);
  const report = (message: string, hint: string): Obstacle[] => [
    makeObstacle({ ...makeGeneralFinding('untested', `${message}, so nothing was tested`, hint), line }, 'none', name),
  ];
  if (replies[0] && !replies.some(({ worked }) => worked)) {
    const message = `nothing that ${name} was asked worked at the base (${replies[0].to} gave ${replies[0].outcome})`;
    return report(message, 'Ask it for something that it has at the base too.');
  }
  if (pairs > 0) return [];
  if (replies.length > 0)
    return report(
      `${name} gave no reply that could be compared`,
      'Ask it for something that has a body at both commits.',
    );
  const where = atBase.records.length > 0 ? ' in the working tree' : now.records.length > 0 ? ' at the base' : '';
  return report(
    `${name} gave no record${where}`,
    'It must print JSON or JSON Lines, or return a value, at both commits.',
  );
}

/** The obstacles of one consumer, and its changes with each witness pointing to its obstacle. */
function judgeConsumer(
  { name, line }: CheckConsumer,
  output: CheckOutput,
  producer: string,
): { obstacles: Obstacle[]; changes: ChangeInCell[] } {
  const baseOnNew = { build: `${name}@base`, version: 'new' };
  const newOnOld = { build: `${name}@new`, version: 'old' };
  const newOnNew = { build: `${name}@new`, version: 'new' };
  const obstacles = new Map<string, Obstacle>();
  const add = (
    problem: Problem,
    cells: Finding['cells'],
    needs: Obstacle['needs'],
    subject: string,
    key: string,
  ): string => {
    const finding = { ...problem, cells, count: 1, line };
    if (!obstacles.has(key)) obstacles.set(key, makeObstacle(finding, needs, `${producer} ${key}`, subject));
    return (obstacles.get(key) as Obstacle).id;
  };

  const changes = output.changes.map(({ acceptedAs: subject, ...change }): ChangeInCell => {
    if (!change.witness) return change;
    const { problem } = change.witness;
    const isBase = change.build === baseOnNew.build;
    const needs = isBase ? 'consumers-first' : 'producer-first';
    // A break that was not mended is one finding, though both builds show it.
    const finding = output.isUnmended
      ? add(problem, isBase ? [baseOnNew, newOnNew] : [newOnNew], 'none', subject, subject)
      : add(problem, [isBase ? baseOnNew : newOnOld], needs, subject, `${change.build} ${subject}`);
    return { ...change, witness: { ...change.witness, finding } };
  });
  for (const { path, build, witness } of output.ownFaults) {
    const finding = add(witness.problem, [newOnOld, newOnNew], 'none', path, `own ${path}`);
    const detail = path === '$' ? 'refused by the new build' : 'no longer read';
    const change = { from: 'old', to: 'new', path, kind: 'differs', detail, field: null } as const;
    changes.push({ ...change, seenIn: ['samples'], build: baseOnNew.build, isRead: true });
    changes.push({ ...change, seenIn: ['samples'], build, isRead: true, witness: { ...witness, finding } });
  }
  const untested = output.findings.map((finding) => makeObstacle({ ...finding, line }, 'none', producer));
  return { obstacles: [...obstacles.values(), ...untested], changes };
}

function findSafeOrder(obstacles: readonly Obstacle[]): CheckAnswer['order'] {
  const needs = new Set(obstacles.map((obstacle) => obstacle.needs));
  if (needs.has('none')) return 'none';
  return needs.size > 1 ? 'together' : ([...needs][0] ?? 'either');
}

function makeCells(
  { name }: CheckConsumer,
  open: readonly Obstacle[],
  accepted: readonly Obstacle[],
  pairs: number,
): SampledCell[] {
  const builds = [`${name}@base`, `${name}@new`];
  const isTested =
    pairs > 0 && !open.some(({ subject, cells }) => subject === undefined && builds.includes(cells[0]?.build ?? ''));
  return builds.flatMap((build) =>
    ['old', 'new'].map((version): SampledCell => {
      const countIn = (obstacles: readonly Obstacle[]): number =>
        obstacles.filter(({ cells }) => cells.some((cell) => cell.build === build && cell.version === version)).length;
      const wrong = countIn(open.filter(({ subject }) => subject !== undefined));
      const outcomes = {
        ...emptyTally().outcomes,
        wrong,
        preserved: isTested && wrong + countIn(accepted) === 0 ? pairs : 0,
      };
      return {
        build,
        version,
        claim: 'direct',
        holds: wrong === 0 && isTested,
        outcomes,
        unjudged: 0,
        waived: countIn(accepted),
      };
    }),
  );
}

function listProducerRisks({ producer: { name }, pairs, consumers }: ProducerResults): Risk[] {
  const describeUnpaired = (records: string[], where: string): Risk[] =>
    records.length > 0 && pairs.pairs > 0
      ? [
          {
            code: 'unpaired-records',
            message: `${name} gives ${formatList(records, 'and', 8)} only ${where}, so there was nothing to compare with`,
          },
        ]
      : [];
  const message = `No consumer reads ${name}, so only its own changes were judged: a key that is gone or retyped`;
  return [
    ...describeUnpaired(pairs.onlyAtBase, 'at the base'),
    ...describeUnpaired(pairs.onlyNow, 'in the working tree'),
    ...(consumers.length === 0 ? [{ code: 'not-judged', message }] : []),
    ...consumers.flatMap(({ output }) => output?.risks ?? []),
  ];
}

/** All the obstacles of one producer and its consumers. Its changes can be listed once it is known which obstacles stand. */
function judgeProducer(evidence: ProducerResults): {
  obstacles: Obstacle[];
  listChanges(failing: ReadonlySet<string>): Change[];
} {
  const {
    producer: { name, line },
    pairs,
    breaks,
    consumers,
  } = evidence;
  const toObstacle = ({ subject, ...problem }: ProducerBreak): Obstacle =>
    makeObstacle({ ...problem, cells: [], count: 1, line }, 'none', name, subject);
  const ownChanges = consumers.length === 0 && pairs.pairs > 0 ? judgeOwnChanges(name, pairs) : [];
  const ownObstacles = ownChanges.map(({ broken }) => broken && toObstacle(broken));
  const judged = consumers.flatMap(({ consumer, output }) => (output ? judgeConsumer(consumer, output, name) : []));
  // If the only request now fails, that says why nothing was compared.
  const untested =
    breaks.length > 0 && pairs.atBase.records.some(({ reply }) => reply?.worked) ? [] : findNothingTested(evidence);
  const settle = (change: Change, obstacle: Obstacle | undefined, failing: ReadonlySet<string>): Change => {
    if (!obstacle) return change;
    return failing.has(obstacle.id) ? { ...change, ok: false, finding: obstacle.id } : { ...change, waived: true };
  };
  return {
    obstacles: [
      ...breaks.map(toObstacle),
      ...ownObstacles.flatMap((one) => one ?? []),
      ...judged.flatMap((one) => one.obstacles),
      ...untested,
    ],
    listChanges: (failing) =>
      [
        ...ownChanges.map(({ change }, i) => settle(change, ownObstacles[i], failing)),
        ...mergeChanges(
          judged.flatMap((one) => one.changes),
          failing,
        ),
      ].map((change) => ({ ...change, producer: name })),
  };
}

export function concludeCheck(
  plan: CheckPlan,
  evidence: readonly ProducerResults[],
  { base, order: deploys, accepted }: Pick<CheckAnswer, 'base'> & { order: RolloutOrder; accepted: string[] },
): CheckAnswer {
  const judged = evidence.map(judgeProducer);
  const obstacles = judged.flatMap((one) => one.obstacles);
  const findAccepted = ({ subject }: Obstacle): string[] =>
    subject === undefined ? [] : findAccepting(accepted, subject);
  const open = obstacles.filter((obstacle) => findAccepted(obstacle).length === 0);
  const excused = obstacles.filter((obstacle) => !open.includes(obstacle));
  const findings = open
    .filter(({ needs }) => needs === 'none' || (needs !== deploys && deploys !== 'together'))
    .map((obstacle) => ({ ...toFinding(obstacle, findSafeOrder(open)), line: plan.file ? obstacle.line : null }));
  const failing = new Set(findings.map(({ id }) => id));
  const isBroken = open.some(({ id, subject }) => failing.has(id) && subject !== undefined);
  const countPairs = (isChosen: (producer: string) => boolean): number =>
    evidence.reduce((sum, { producer, pairs }) => sum + (isChosen(producer.name) ? pairs.pairs : 0), 0);
  return {
    fourcell: 1,
    command: 'check',
    ok: findings.length === 0,
    verdict: findings.length === 0 ? 'holds' : isBroken ? 'breaks' : 'undecided',
    name: plan.name,
    base,
    order: findSafeOrder(open),
    deploys,
    pairs: countPairs(() => true),
    producers: evidence.map(({ producer, consumers, pairs: { pairs, onlyAtBase, onlyNow, moving } }) => ({
      name: producer.name,
      consumers: consumers.map(({ consumer }) => consumer.name),
      pairs,
      onlyAtBase,
      onlyNow,
      moving,
    })),
    accepted: accepted.map((path) => ({
      path,
      used: excused.some((obstacle) => findAccepted(obstacle).includes(path)),
    })),
    undecided: [],
    reads: evidence.flatMap(({ consumers }) => consumers.flatMap(({ output }) => output?.reads ?? [])),
    changes: judged.flatMap((one) => one.listChanges(failing)),
    cells: plan.consumers.flatMap((consumer) =>
      makeCells(
        consumer,
        open,
        excused,
        countPairs((name) => consumer.from.includes(name)),
      ),
    ),
    findings,
    risks: evidence.flatMap(listProducerRisks),
    waivers: [],
  };
}
