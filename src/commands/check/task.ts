// Judges the four cells of one consumer on one producer's pairs. This is the part of `check` that runs in the child
// process. Each build is compared with itself on the two payloads, and then the new build is compared with the base build.

import { equal } from '../../base/json/compare.js';
import { formatPath } from '../../base/json/path.js';
import { listRoutedCells, type RoutedCell } from '../../engine/judge/cells.js';
import { closeEmbeddedJson } from '../../project/fields/embedded.js';
import type { Runners } from '../../runners/runners.js';
import { CellRecorder, type ChangeInCell, describeEffect, describeNeedOfNewPayload } from '../impact/cell-changes.js';
import { examineCell, startProbing } from '../impact/examine.js';
import { Prober } from '../impact/prober.js';
import { type ImpactOutput, listSourceWords, makeCellFinding, makeEmptyOutput, recordReads } from '../impact/task.js';
import { type SamplesByVersion, Upgrade } from '../impact/trial.js';
import { findAccepting } from './answer.js';
import { type ExaminedBuild, findUnmendedPair, type MisreadingIn } from './mended.js';
import { findOwnFaults, type OwnFault } from './own-faults.js';

export interface CheckTask {
  samples: SamplesByVersion;
  accepted: string[];
}

export interface CheckOutput extends Pick<ImpactOutput, 'reads' | 'findings' | 'risks'> {
  /** What each build makes of each change. `acceptedAs` names the change that a new key belongs to, or else itself. */
  changes: (ChangeInCell & { acceptedAs: string })[];
  /** The new build on the new payload reads otherwise than the base build did on the old one, because of a change. */
  isUnmended: boolean;
  /** How the new build fails on the old payload and on the new one alike. */
  ownFaults: OwnFault[];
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
  return { probed, cell, entries: recorder.changes, misreadings: examined.trial.misreadings };
}

/** A program that starts for each payload is compared with its own copy on no more pairs than this. */
const MOST_COSTLY_PAIRS = 10;

/**
 * Most pull requests leave a consumer alone. If its source is the same, and both builds read the real payloads alike,
 * then what was found of the base build holds for the new one, and the search is not repeated.
 */
async function findUnchangedBuild(base: ExaminedBuild, cell: RoutedCell): Promise<ExaminedBuild | undefined> {
  const { runners, upgrade, literals, prober } = base.probed;
  const { id } = cell.build;
  if (literals.digest === undefined || literals.digest !== (await runners.literals(id)).digest) return undefined;
  const newProber = new Prober(runners, cell.build, 1, 1);
  for (const { old, next, context } of prober.isCostly ? upgrade.pairs.slice(0, MOST_COSTLY_PAIRS) : upgrade.pairs) {
    for (const payload of equal(old, next) ? [old] : [old, next]) {
      if (!(await prober.areSame(await prober.read(payload, context), await newProber.read(payload, context))))
        return undefined;
    }
  }
  const entries = base.entries.map((entry) => ({
    ...entry,
    build: id,
    witness: entry.witness && { ...entry.witness, build: id },
  }));
  return { ...base, cell, entries };
}

/** A new build that reads the new payload rightly has its trouble with the old one, so its witnesses must show that. */
function turnWitnessesAround({ cell, entries, misreadings }: ExaminedBuild): void {
  for (const [change, misreading] of misreadings) {
    const witness = entries.find(
      ({ path, kind }) => path === formatPath(change.node.path) && kind === change.kind,
    )?.witness;
    if (!witness) continue;
    const problem = describeNeedOfNewPayload(cell, change, misreading);
    const payload = closeEmbeddedJson(cell.project, 'old', misreading.before.payload);
    Object.assign(witness, { problem, payload, expected: witness.actual, actual: witness.expected });
  }
}

export async function checkConsumer(runners: Runners, task: CheckTask): Promise<CheckOutput> {
  const { project } = runners;
  const upgrade = new Upgrade(project, 'old', 'new', task.samples, await listSourceWords(runners), true);
  const [baseCell, headCell] = listRoutedCells(project, {}).filter(({ version }) => version === 'new') as [
    RoutedCell,
    RoutedCell,
  ];
  const base = await examineBuild(runners, baseCell, upgrade, task);
  const unchanged = await findUnchangedBuild(base, headCell);
  const head = unchanged ?? (await examineBuild(runners, headCell, upgrade, task));

  const origins = new Map(base.entries.flatMap(({ path, movedTo }) => (movedTo ? [[movedTo, path] as const] : [])));
  const nameSubject = (path: string, kind: string): string =>
    (kind === 'added' ? origins.get(path) : undefined) ?? path;
  const open: MisreadingIn[] = [];
  const accepted: MisreadingIn[] = [];
  for (const build of [base, head]) {
    for (const [{ node, kind }, misreading] of build.misreadings) {
      const isAccepted = findAccepting(task.accepted, nameSubject(formatPath(node.path), kind)).length > 0;
      (isAccepted ? accepted : open).push({ ...misreading, build });
    }
  }
  const unmended = unchanged || open.length === 0 ? open[0] : await findUnmendedPair(base, head, open, accepted);

  if (!unmended && !unchanged) turnWitnessesAround(head);

  const ownFaults = unchanged ? [] : await findOwnFaults(base, head);
  const isShownAlready = base.entries.some(
    (entry) => entry.witness && head.entries.some((other) => other.witness && other.path === entry.path),
  );
  if (unmended && !isShownAlready) {
    const first = [...base.entries, ...head.entries].find(
      ({ witness, path, kind }) => witness && findAccepting(task.accepted, nameSubject(path, kind)).length === 0,
    );
    if (first?.witness)
      first.witness.problem.message += `. ${headCell.build.id} does not mend that: it ${describeEffect(unmended)}`;
  }

  const output = makeEmptyOutput();
  recordReads(output, baseCell, [base.probed]);
  if (upgrade.oldSamples.every(({ payload }) => Array.isArray(payload))) {
    for (const finding of output.findings) {
      finding.hint +=
        ' The code got the whole list as one payload. If it takes one item, have the producer print JSON Lines, or yield each.';
    }
  }
  const headOutput = makeEmptyOutput();
  recordReads(headOutput, headCell, [head.probed]);
  // The new build may well find nothing to read in an old payload. The cells say so.
  const isExplained = unchanged !== undefined || head.misreadings.size + ownFaults.length + output.findings.length > 0;
  const abandoned = runners.describeAbandoned();
  if (abandoned) {
    const message = `The search ended early. ${abandoned}`;
    output.findings.push(makeCellFinding(headCell, 'stopped', message, 'Mend the hang or the crash first.'));
  }
  return {
    reads: [...output.reads, ...headOutput.reads],
    findings: [...output.findings, ...(isExplained ? [] : headOutput.findings)],
    risks: unchanged ? output.risks : [...output.risks, ...headOutput.risks],
    changes: [...base.entries, ...head.entries].map((entry) => ({
      ...entry,
      declaration: undefined,
      acceptedAs: nameSubject(entry.path, entry.kind),
    })),
    // If both builds are the same code, whatever they misread is one break, also when it is accepted.
    isUnmended: unmended !== undefined || unchanged !== undefined,
    ownFaults,
  };
}
