// Reads the answer of `run` for the conditions `matrix`, `aliases` and `behaviour`, and finds the builds that a cutover
// would expose.

import { formatCount, formatList } from '../../base/problems/words.js';
import type { MisreadBare } from '../../engine/evidence/conclude.js';
import type { Risk } from '../../engine/evidence/finding.js';
import { listBuilds } from '../../project/project.js';
import { hasReached, parseRelease } from '../../project/time.js';
import type { CellResult } from '../run/answer.js';
import { describeUnverified, listAliasesInUse } from '../run/findings.js';
import { type ConditionResult, failed, listWithVerb, notNeeded, passed } from './answer.js';
import type { GateEvidence } from './evidence.js';

/** With no consumer, only a producer of the version can test anything. */
function judgeMatrixWithoutConsumers({ project, to, skip }: GateEvidence): ConditionResult {
  if (skip.includes('producers')) {
    const message = 'There is no consumer, and the producers were skipped, so nothing was tested';
    return failed(message, [], 'Take producers out of --skip.');
  }
  if (project.producers.some(({ emits }) => emits === to)) return notNeeded('There is no consumer');
  return failed(`No consumer reads ${to}, and no producer emits it`, [], `Add a producer that emits ${to}.`);
}

function describeChecks(cells: CellResult[]): string {
  const checks = cells.flatMap((cell) => cell.checks);
  const waived = checks.filter((check) => check.waived).length;
  const total = formatCount(checks.length, 'check');
  return waived > 0 ? `${total}, of which ${formatCount(waived, 'fails and is', 'fail and are')} waived` : total;
}

export function judgeMatrix(evidence: GateEvidence, retired: string[]): ConditionResult {
  const { project, to } = evidence;
  const { cells, findings } = evidence.run;
  const brokenCells = cells.filter(({ holds }) => !holds).map(({ build, version }) => `${build} on ${version}`);
  const faults = findings.filter(({ code }) => code !== 'producer').map(({ message }) => message);
  if (brokenCells.length > 0 || faults.length > 0) {
    const message =
      brokenCells.length > 0 ? `${listWithVerb(brokenCells, 'does', 'do')} not hold` : 'A waiver is stale';
    return failed(message, faults, 'Run "fourcell run", and mend what it finds.');
  }
  if (project.consumers.length === 0) return judgeMatrixWithoutConsumers(evidence);
  // A given payload confirms the declared units if it has an expect, or is an example that is given in two versions.
  const confirming = project.scenarios
    .filter(({ given }) => given.includes(to))
    .filter(({ given, expect, isExample }) => Object.keys(expect).length > 0 || (isExample && given.length > 1))
    .map(({ name }) => name);
  if (confirming.length === 0) {
    return failed(
      `No scenario with an expect gives a ${to} payload itself`,
      ['A derived payload would agree with a wrongly declared unit'],
      `Add a ${to} payload from the real producer to a scenario that has an expect.`,
    );
  }
  // If the scenarios still carry the legacy keys, a new build could hold only because it reads those.
  const needingLegacyKeys = cells.filter(
    (cell) => cell.version === to && cell.reads === to && cell.needsOldSpellings && !retired.includes(cell.build),
  );
  if (needingLegacyKeys.length > 0) {
    const builds = needingLegacyKeys.map(({ build }) => build);
    return failed(
      `${listWithVerb(builds, 'is', 'are')} not shown to read ${to} without the old spellings`,
      needingLegacyKeys.flatMap(({ bareReason }) => bareReason ?? []),
      `Take the old spellings out of the scenarios' ${to} payloads, and mend what "fourcell run" then finds.`,
    );
  }
  return passed(`${formatCount(cells.length, 'cell holds', 'cells hold')}, with ${describeChecks(cells)}`, [
    `The ${to} payload is given, not derived, in ${formatList(confirming, 'and', 4)}`,
  ]);
}

export function judgeAliases({ project, run, release, now }: GateEvidence): ConditionResult {
  const aliases = listAliasesInUse(project, run.cells);
  const overdue = aliases.filter(({ field }) => field.removeIn && hasReached(field.removeIn, release, now));
  if (overdue.length > 0) {
    return failed(
      'An old spelling is past its removeIn, and a build still claims dual-field',
      overdue.map(({ field, sentence }) => `${sentence}, which was to go in ${field.removeIn}`),
      'Claim cutover for that build, so that traffic must show it gone; or move removeIn.',
    );
  }
  const evidence = aliases.map(({ field: { removeIn }, sentence }) => {
    if (removeIn === undefined) return `${sentence}, which has no removeIn`;
    const isUnknown = release === undefined && parseRelease(removeIn) !== undefined;
    return `${sentence} until ${removeIn}${isUnknown ? '; no --release was given to hold against that' : ''}`;
  });
  const message = aliases.length > 0 ? 'No alias is known to be past its removeIn' : 'No build relies on an alias';
  return passed(message, evidence);
}

export function judgeBehaviour({ run }: GateEvidence): ConditionResult {
  const modelCells = run.cells.filter(({ kind }) => kind === 'behavioural');
  if (modelCells.length === 0) return notNeeded('No build is a model');
  const unverified = modelCells.flatMap((cell) => describeUnverified(cell) ?? []);
  if (unverified.length === 0) return passed('No required check of a model is unverified');
  return failed(
    'Fixtures change what a model is shown, and its answers are not recorded',
    unverified,
    'Run "fourcell soak" to record them, or render only the keys that the model needs.',
  );
}

export interface Exposure {
  /** The builds that nothing protects from the version's payloads. */
  exposed: string[];
  /** The builds that would be exposed if the matrix file did not call them `retired`. */
  retired: string[];
  /** A sentence for each `retired` and `deployed` that keeps a build from being exposed. */
  trusted: string[];
  /** A sentence for each build that reads the scenarios without help, but misreads some other payload. */
  reasons: string[];
}

/** Finds the exposed builds: those that would misread payloads if producers sent only the new version. */
export function findExposure({ project, run, to }: GateEvidence, misreadings: readonly MisreadBare[]): Exposure {
  const exposure: Exposure = { exposed: [], retired: [], trusted: [], reasons: [] };
  for (const { id, reads, retired } of listBuilds(project)) {
    if (reads === to) continue;
    const cell = run.cells.find(({ build, version }) => build === id && version === to);
    if (cell?.readsBare) {
      const misreading = misreadings.find(({ build, version }) => build === id && version === to);
      if (!misreading) continue;
      exposure.reasons.push(`${id} reads the scenarios bare, but not every ${to} payload: ${misreading.message}`);
    }
    const route = project.adapters.filter(({ name }) => cell?.route.includes(name));
    // An adapter that itself reads the legacy keys is no protection once they are gone.
    const isAdapted = cell?.claim === 'adapter' && !cell.needsOldSpellings && route.length > 0;
    if (isAdapted && route.every(({ deployed }) => deployed)) {
      exposure.trusted.push(...route.map(({ name, deployed }) => `adapter ${name} is deployed for ${id}: ${deployed}`));
    } else if (retired) {
      exposure.retired.push(id);
      exposure.trusted.push(`${id} is retired: ${retired}`);
    } else exposure.exposed.push(id);
  }
  return exposure;
}

/** Explains why a build is exposed although its adapters may be `deployed`. */
export function listAdapterRisks({ run, to }: GateEvidence): Risk[] {
  return run.cells
    .filter(({ version, claim, needsOldSpellings }) => version === to && claim === 'adapter' && needsOldSpellings)
    .map(({ build, route }) => ({
      code: 'adapter-needs-old-spellings',
      message: `Through ${formatList(route)}, ${build} reads ${to} rightly only while it carries the old spellings`,
    }));
}
