// Judges the four cells of one consumer on one producer's pairs. This is the part of `check` that runs in the child
// process. Each build is compared with itself on the two payloads, and then the new build is compared with the base build.

import { equal } from '../../base/json/compare.js';
import { formatPath, overlaps, type Path } from '../../base/json/path.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { Causes } from '../../engine/evidence/cause.js';
import { listRoutedCells, type RoutedCell } from '../../engine/judge/cells.js';
import type { PathChange } from '../../infer/changes.js';
import { closeEmbeddedJson } from '../../project/fields/embedded.js';
import { toReportable } from '../../runners/reading.js';
import type { Runners } from '../../runners/runners.js';
import type { ChangeWitness } from '../impact/answer.js';
import {
  type ChangeInCell,
  describeEffect,
  describeNeedOfNewPayload,
  describeResult,
  recordChanges,
} from '../impact/cell-changes.js';
import { examineCell, startProbing } from '../impact/examine.js';
import { REFUSAL_PART } from '../impact/follows.js';
import { type Observation, Prober } from '../impact/prober.js';
import {
  type ImpactOutput,
  listSourceWords,
  makeCellFinding,
  makeEmptyOutput,
  recordReads,
  startTally,
} from '../impact/task.js';
import { type Misreading, type ProbedBuild, type SamplesByVersion, Upgrade } from '../impact/trial.js';
import { findAccepting } from './accepted.js';
import { findLooseParts, type LoosePart } from './loose-parts.js';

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
  ownFaults: { path: string; build: string; witness: Omit<ChangeWitness, 'waived' | 'finding'> }[];
}

interface ExaminedBuild {
  probed: ProbedBuild;
  cell: RoutedCell;
  entries: ChangeInCell[];
  misreadings: Map<PathChange, Misreading>;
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
  const entries = recordChanges(examined.trial, examined, startTally(cell), new Causes());
  return { probed, cell, entries, misreadings: examined.trial.misreadings };
}

/**
 * Most pull requests leave a consumer alone. If its source is the same, and both builds read every real payload alike,
 * then what was found of the base build holds for the new one, and the search is not repeated.
 */
async function findUnchangedBuild(base: ExaminedBuild, cell: RoutedCell): Promise<ExaminedBuild | undefined> {
  const { runners, upgrade, literals, prober } = base.probed;
  const { id } = cell.build;
  if (literals.digest === undefined || literals.digest !== (await runners.literals(id)).digest) return undefined;
  const newProber = new Prober(runners, cell.build, 1, 1);
  for (const { old, next, context } of upgrade.pairs) {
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

type MisreadingIn = Misreading & { build: ExaminedBuild };

/**
 * Finds a pair on which the new build and the new payload do not give the reading that the base gave. Only the parts
 * that the payload's change affects count, since the pull request may also have changed the consumer's own logic.
 */
async function findUnmendedPair(
  base: ExaminedBuild,
  head: ExaminedBuild,
  open: MisreadingIn[],
  accepted: MisreadingIn[],
): Promise<Misreading | undefined> {
  const listParts = (before: Observation, after: Observation, { probed }: ExaminedBuild = head): Promise<Path[]> =>
    probed.follows.listDifferingParts(before, after);
  const nameParts = async (all: MisreadingIn[]): Promise<Set<string>> => {
    const names = new Set<string>();
    for (const { before, after, build } of all)
      for (const part of await listParts(before, after, build)) names.add(formatPath(part));
    return names;
  };
  const acceptedParts = await nameParts(accepted);
  const openParts = await nameParts(open);
  const isOpen = (part: Path): boolean => openParts.has(formatPath(part)) || !acceptedParts.has(formatPath(part));

  const judgePair = async ({
    old,
    next,
    context,
  }: Upgrade['pairs'][number]): Promise<Misreading | 'mended' | 'unaffected'> => {
    const before = await base.probed.prober.read(old, context);
    const after = await head.probed.prober.read(next, context);
    const affected = [
      ...(await listParts(before, await base.probed.prober.read(next, context), base)),
      ...(await listParts(await head.probed.prober.read(old, context), after)),
    ].filter(isOpen);
    if (affected.length === 0) return 'unaffected';
    const isAffected = (part: Path): boolean =>
      affected.some((other) => [part, other].includes(REFUSAL_PART) || overlaps(part, other));
    const part = (await listParts(before, after)).find(isAffected);
    return part ? { before, after, part } : 'mended';
  };

  for (const pair of base.probed.upgrade.pairs.filter(({ old, next }) => !equal(old, next))) {
    const verdict = await judgePair(pair);
    if (typeof verdict !== 'string') return verdict;
  }
  // The real pairs may not show a change, as when an amount is 0 in all of them. Its witness does.
  for (const { before, after, isNewSituation, build } of open) {
    const { payload, context } = after;
    const other = build === base ? head : base;
    const isAsBefore = async (): Promise<boolean> =>
      other.probed.prober.areSame(after, await other.probed.prober.read(payload, context));
    const verdict = isNewSituation ? undefined : await judgePair({ old: before.payload, next: payload, context });
    if (build === base && (verdict === undefined || verdict === 'unaffected') && (await isAsBefore()))
      return { before, after };
    if (typeof verdict === 'object' && open.length + accepted.length <= 2) return verdict;
  }
  return undefined;
}

/** Finds a pair that the base build read, and of which the new build refuses both halves. */
async function findNewRefusal(base: ProbedBuild, head: ProbedBuild): Promise<Misreading | undefined> {
  for (const { old, next, context } of base.upgrade.pairs) {
    const after = await head.prober.read(next, context);
    if (after.result.kind === 'reading') continue;
    const before = await base.prober.read(old, context);
    if (before.result.kind === 'reading' && (await head.prober.read(old, context)).result.kind !== 'reading')
      return { before, after };
  }
  return undefined;
}

function describeLoosePart(build: string, loose: LoosePart): Problem {
  const { node, part, unsentKey } = loose;
  const what = part.length > 0 ? `\`${formatPath(part)}\` in the reading of ${build}` : `the reading of ${build}`;
  const instead =
    unsentKey === undefined
      ? 'or on anything else in the payload'
      : `but on \`${unsentKey}\`, which the producer does not send`;
  return {
    code: 'reads-unsent-key',
    message: `${what} no longer depends on \`${formatPath(node.path)}\`, ${instead}`,
    hint: 'Make it fall back on the key that is sent, or make the producer send the new one first.',
  };
}

async function findOwnFaults(base: ExaminedBuild, head: ExaminedBuild): Promise<CheckOutput['ownFaults']> {
  const { project, build } = head.cell;
  const makeFault = (path: Path, { before, after }: Misreading, problem: Problem): CheckOutput['ownFaults'][number] => {
    const [expected, actual] = [before, after].map(({ result }) =>
      result.kind === 'reading' ? toReportable(result.reading) : undefined,
    );
    const witness = {
      build: build.id,
      payload: closeEmbeddedJson(project, 'new', after.payload),
      expected,
      actual,
      problem,
    };
    return { path: formatPath(path), build: build.id, witness };
  };
  const refusal = await findNewRefusal(base.probed, head.probed);
  if (refusal) {
    const message = `${build.id} does not read a payload that ${base.cell.build.id} reads: ${describeResult(refusal.after.result)}`;
    return [
      makeFault([], refusal, {
        code: 'refuses-samples',
        message,
        hint: 'Make it accept what the producer sends today.',
      }),
    ];
  }
  const misread = [...base.misreadings.keys()];
  const loose = await findLooseParts(base.probed, head.probed, (node) =>
    misread.some((change) => node.isInside(change.node)),
  );
  return loose.map((one) => makeFault(one.node.path, one, describeLoosePart(build.id, one)));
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

  // The new build was written for the new payload. Unless it misreads that, it is the old payload that it cannot read.
  for (const [change, misreading] of head.misreadings) {
    const witness = head.entries.find(
      ({ path, kind }) => path === formatPath(change.node.path) && kind === change.kind,
    )?.witness;
    if (!witness || unmended || unchanged) continue;
    const problem = describeNeedOfNewPayload(headCell, change, misreading);
    const payload = closeEmbeddedJson(project, 'old', misreading.before.payload);
    Object.assign(witness, { problem, payload, expected: witness.actual, actual: witness.expected });
  }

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
  const headOutput = makeEmptyOutput();
  recordReads(headOutput, headCell, [head.probed]);
  // The new build may well find nothing to read in an old payload. The cells say so.
  const isExplained = unchanged !== undefined || head.misreadings.size + ownFaults.length + output.findings.length > 0;
  const abandoned = runners.describeAbandoned();
  const stopped = abandoned
    ? [
        makeCellFinding(
          headCell,
          'stopped',
          `The search ended early. ${abandoned}`,
          'Mend the hang or the crash first.',
        ),
      ]
    : [];
  return {
    reads: [...output.reads, ...headOutput.reads],
    findings: [...output.findings, ...(isExplained ? [] : headOutput.findings), ...stopped],
    risks: unchanged ? output.risks : [...output.risks, ...headOutput.risks],
    changes: [...base.entries, ...head.entries].map((entry) => ({
      ...entry,
      declaration: undefined,
      acceptedAs: nameSubject(entry.path, entry.kind),
    })),
    // With one build, no order of shipping helps, so a break that is accepted is still one break.
    isUnmended: unmended !== undefined || unchanged !== undefined,
    ownFaults,
  };
}
