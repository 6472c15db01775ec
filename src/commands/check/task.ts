// Judges the four cells of one consumer on one producer's pairs. This is the part of `check` that runs in the child
// process. Each build is compared with itself on the two payloads, and then the new build is compared with the base build.

import { getOrCreate } from '../../base/collections.js';
import { equal } from '../../base/json/compare.js';
import { formatPath } from '../../base/json/path.js';
import type { Finding, NewFinding } from '../../engine/evidence/finding.js';
import { listRoutedCells, type RoutedCell } from '../../engine/judge/cells.js';
import type { PathChange } from '../../infer/changes.js';
import { closeEmbeddedJson } from '../../project/fields/embedded.js';
import type { Runners } from '../../runners/runners.js';
import { CellRecorder, type ChangeInCell, describeEffect, describeNeedOfNewPayload } from '../impact/cell-changes.js';
import { examineCell, startProbing } from '../impact/examine.js';
import { Prober } from '../impact/prober.js';
import { findEarlyStop, type ImpactOutput, listSourceWords, makeEmptyOutput, recordReads } from '../impact/task.js';
import { type Misreading, type SamplesByVersion, Upgrade } from '../impact/trial.js';
import { isAccepted, makeObstacle, type Obstacle } from './answer.js';
import { type BuildFailure, type ExaminedBuild, findUnmendedPair } from './mended.js';
import { findOwnFaults } from './own-faults.js';

export interface CheckTask {
  producer: string;
  /** The consumer's line in the matrix file. */
  line: number;
  samples: SamplesByVersion;
  accepted: string[];
}

/** Each witness among the `changes` has the id of its obstacle. */
export interface CheckOutput extends Pick<ImpactOutput, 'reads' | 'changes' | 'risks'> {
  obstacles: Obstacle[];
}

async function examineBuild(
  runners: Runners,
  cell: RoutedCell,
  upgrade: Upgrade,
  task: CheckTask,
): Promise<ExaminedBuild> {
  const options = { isForGate: false, needsEveryCause: task.accepted.length > 0 };
  const probed = await startProbing(runners, cell.build, upgrade, options);
  const examined = await examineCell(probed, cell, options);
  const recorder = new CellRecorder(cell);
  recorder.addChanges(probed, examined);
  return { ...probed, cell, entries: recorder.changes, misreadings: examined.trial.misreadings };
}

/** A program that starts for each payload is compared with its own copy on no more pairs than this. */
const MAX_PAIRS_IF_SLOW = 10;

/**
 * Most pull requests leave a consumer alone. If its source is the same, and both builds read the real payloads alike,
 * then what was found of the base build holds for the new one, and the search is not repeated.
 */
async function findUnchangedBuild(base: ExaminedBuild, cell: RoutedCell): Promise<ExaminedBuild | undefined> {
  const { runners, upgrade, literals, prober } = base;
  const build = cell.build.id;
  if (literals.digest === undefined || literals.digest !== (await runners.literals(build)).digest) return undefined;
  const newProber = new Prober(runners, cell.build, 1, 1);
  for (const { old, next, context } of prober.isSlow ? upgrade.pairs.slice(0, MAX_PAIRS_IF_SLOW) : upgrade.pairs) {
    for (const payload of equal(old, next) ? [old] : [old, next]) {
      if (!(await prober.areSame(await prober.read(payload, context), await newProber.read(payload, context))))
        return undefined;
    }
  }
  const entries = base.entries.map((one) => ({ ...one, build, witness: one.witness && { ...one.witness, build } }));
  return { ...base, cell, entries };
}

/** The changes that either build misreads, the base build's first. */
function listFailures(base: ExaminedBuild, head: ExaminedBuild): BuildFailure[] {
  return [base, head].flatMap((build) =>
    build.entries.flatMap(({ path, kind, witness }): BuildFailure[] => {
      if (!witness) return [];
      const [change, misreading] = [...build.misreadings].find(
        ([other]) => other.kind === kind && formatPath(other.node.path) === path,
      ) as [PathChange, Misreading];
      // A new key is accepted under the name of the key that has moved there.
      const origin = kind === 'added' ? base.entries.findLast(({ movedTo }) => movedTo === path) : undefined;
      return [{ ...misreading, build, change, witness, subject: origin?.path ?? path }];
    }),
  );
}

/** A new build that reads the new payload rightly has its trouble with the old one, so its witness must show that. */
function turnWitnessAround(failure: BuildFailure): void {
  const { build, change, witness, before } = failure;
  const problem = describeNeedOfNewPayload(build.cell, change, failure);
  const payload = closeEmbeddedJson(build.cell.project, 'old', before.payload);
  Object.assign(witness, { problem, payload, expected: witness.actual, actual: witness.expected });
}

/** Whether the pull request leaves a break that no order of shipping avoids. If so, the first witness says how. */
async function isUnmended(
  base: ExaminedBuild,
  head: ExaminedBuild,
  failures: BuildFailure[],
  accepted: string[],
): Promise<boolean> {
  const open = failures.filter(({ subject }) => !isAccepted(subject, accepted));
  const unmended = open[0] && (await findUnmendedPair(base, head, failures, open));
  if (!open[0] || !unmended) return false;
  const headPaths = new Set(head.entries.filter(({ witness }) => witness).map(({ path }) => path));
  const isShownByBoth = base.entries.some(({ witness, path }) => witness && headPaths.has(path));
  const remark = `. ${head.cell.build.id} does not mend that: it ${describeEffect(unmended)}`;
  if (!isShownByBoth) open[0].witness.problem.message += remark;
  return true;
}

/** What a build reads, and the findings that say that nothing of it was tested. */
function describeReads(build: ExaminedBuild): ImpactOutput {
  const output = makeEmptyOutput();
  recordReads(output, build.cell, [build]);
  return output;
}

const WHOLE_LIST_HINT =
  ' The code got the whole list as one payload. If it takes one item, have the producer print JSON Lines, or yield each.';

export async function checkConsumer(runners: Runners, task: CheckTask): Promise<CheckOutput> {
  const { project } = runners;
  const { producer, line } = task;
  const upgrade = new Upgrade(project, 'old', 'new', task.samples, await listSourceWords(runners), true);
  const cells = listRoutedCells(project, {}).filter(({ version }) => version === 'new');
  const [baseCell, headCell] = cells as [RoutedCell, RoutedCell];
  const base = await examineBuild(runners, baseCell, upgrade, task);
  const unchanged = await findUnchangedBuild(base, headCell);
  const head = unchanged ?? (await examineBuild(runners, headCell, upgrade, task));

  const baseOnNew = { build: baseCell.build.id, version: 'new' };
  const newOnOld = { build: headCell.build.id, version: 'old' };
  const newOnNew = { build: headCell.build.id, version: 'new' };
  const obstacles = new Map<string, Obstacle>();
  /** Failures that have one key become one obstacle. */
  const report = (
    key: string,
    { witness, subject }: Pick<BuildFailure, 'witness' | 'subject'>,
    needs: Obstacle['needs'],
    cells: Finding['cells'],
  ): void => {
    const finding = { ...witness.problem, cells, count: 1, line };
    witness.finding = getOrCreate(obstacles, key, () => makeObstacle(`${producer} ${key}`, finding, needs, subject)).id;
  };

  const failures = listFailures(base, head);
  // If both builds are the same code, whatever they misread is one break, also when it is accepted.
  const hasNoSafeOrder = unchanged !== undefined || (await isUnmended(base, head, failures, task.accepted));
  for (const failure of failures) {
    const { build, subject } = failure;
    if (hasNoSafeOrder) report(subject, failure, 'none', build === base ? [baseOnNew, newOnNew] : [newOnNew]);
    else if (build === base) report(`${baseOnNew.build} ${subject}`, failure, 'consumers-first', [baseOnNew]);
    else {
      turnWitnessAround(failure);
      report(`${newOnOld.build} ${subject}`, failure, 'producer-first', [newOnOld]);
    }
  }

  const entries = [...base.entries, ...head.entries];
  const changes = entries.map((entry): ChangeInCell => ({ ...entry, declaration: undefined }));
  const ownFaults = unchanged ? [] : await findOwnFaults(base, head);
  for (const { subject: path, witness } of ownFaults) {
    report(`own ${path}`, { subject: path, witness }, 'none', [newOnOld, newOnNew]);
    const detail = path === '$' ? 'refused by the new build' : 'no longer read';
    const change = { from: 'old', to: 'new', path, kind: 'differs', detail, field: null } as const;
    changes.push({ ...change, seenIn: ['samples'], build: baseOnNew.build, isRead: true });
    changes.push({ ...change, seenIn: ['samples'], build: newOnNew.build, isRead: true, witness });
  }

  const baseReads = describeReads(base);
  const headReads = describeReads(head);
  const listHint = upgrade.oldSamples.every(({ payload }) => Array.isArray(payload)) ? WHOLE_LIST_HINT : '';
  const untested: NewFinding[] = baseReads.findings.map((finding) => ({ ...finding, hint: finding.hint + listHint }));
  // The new build may well find nothing to read in an old payload. The cells say so.
  const isExplained = unchanged !== undefined || head.misreadings.size + ownFaults.length + untested.length > 0;
  const stopped = findEarlyStop(runners);
  if (stopped) untested.push({ ...stopped, cells: [newOnNew] });
  if (!isExplained) untested.push(...headReads.findings);
  return {
    obstacles: [...obstacles.values(), ...untested.map((one) => makeObstacle(producer, { ...one, line }, 'none'))],
    changes,
    reads: [...baseReads.reads, ...headReads.reads],
    risks: unchanged ? baseReads.risks : [...baseReads.risks, ...headReads.risks],
  };
}
