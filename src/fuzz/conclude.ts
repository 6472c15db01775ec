// Builds the answer of `fuzz` from what the child processes counted.

import type { SampledCell } from '../evidence/conclude.js';
import { conclude, listCellsLeftOut } from '../evidence/conclude.js';
import type { Evidence } from '../evidence/evidence.js';
import type { NewFinding, Risk } from '../evidence/finding.js';
import { makeGeneralFinding } from '../evidence/finding.js';
import { findExceededWaivers } from '../evidence/waiver-limits.js';
import { isWaived } from '../evidence/waivers.js';
import { listSampledCells } from '../judge/claims.js';
import { formatCount } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { listBuilds } from '../project/project.js';
import type { FuzzAnswer, FuzzCell } from './answer.js';
import type { FuzzTally } from './cell-run.js';
import type { FuzzOutput } from './task.js';

/** A finding for a task that ended early, or could not make enough payloads. */
function findShortfall({ ranOutAt, abandoned, origin, variety, monotonous, cells }: FuzzOutput): NewFinding[] {
  const version = cells[0]?.version;
  const makeFinding = (message: string, hint: string): NewFinding[] => [
    { ...makeGeneralFinding('too-few', message, hint), cells: cells.map(({ build, version }) => ({ build, version })) },
  ];
  if (abandoned !== undefined)
    return makeFinding(`Fuzzing ${version} ended early. ${abandoned}`, 'Mend the hang or the crash first.');
  if (ranOutAt === undefined && !(origin === 'fallback' && monotonous)) return [];
  const made =
    ranOutAt === undefined
      ? formatCount(variety, `different ${version} payload`)
      : `${ranOutAt} valid ${version} payloads`;
  return makeFinding(
    `Too few payloads: only ${made} could be made`,
    'Add scenarios, or simplify the part of the schema that is hard to satisfy.',
  );
}

function listGeneratorRisks({ origin, variety, monotonous, cells }: FuzzOutput): Risk[] {
  const version = cells[0]?.version;
  if (origin === 'fallback') {
    return [
      {
        code: 'schema-unsatisfied',
        message: `Nothing could be generated from the schema of ${version}, so its scenarios' payloads were varied instead`,
      },
    ];
  }
  if (origin === 'schema' || !monotonous) return [];
  return [
    {
      code: 'little-variety',
      message: `${version} has no schema, and its scenarios gave only ${formatCount(variety, 'different payload')}`,
    },
  ];
}

/** Counts the payloads that no build of another version judged. */
function countUnjudged(project: Project, cells: readonly FuzzTally[]): number {
  const versionByBuild = new Map(listBuilds(project).map(({ id, reads }) => [id, reads]));
  return project.versions.reduce((sum, { name }) => {
    const ofVersion = cells.filter(({ version }) => version === name);
    const judged = ofVersion
      .filter(({ build }) => versionByBuild.get(build) !== name)
      .map(({ runs, unjudged }) => runs - unjudged);
    return sum + Math.max(0, ...ofVersion.map(({ runs }) => runs)) - Math.max(0, ...judged);
  }, 0);
}

function listRisks(outputs: readonly FuzzOutput[], tallies: readonly FuzzTally[], unjudged: number): Risk[] {
  // Several consumers' tasks may share a version, whose risks are said once.
  const risksByVersion = new Map(outputs.map((output) => [output.cells[0]?.version, listGeneratorRisks(output)]));
  const risks = [...risksByVersion.values()].flat();
  for (const { build, version, unvouched } of tallies) {
    if (unvouched === 0) continue;
    const payloads = formatCount(unvouched, `generated ${version} payload`);
    const message = `An adapter for ${build} refused ${payloads}, and ${version} has no schema to say whether they are valid`;
    risks.push({ code: 'refused-unvouched', message });
  }
  if (unjudged > 0) {
    const message = `No build of another version judged ${formatCount(unjudged, 'generated payload')}`;
    risks.push({ code: 'unjudged', message });
  }
  return risks;
}

export function buildFuzzAnswer(
  project: Project,
  outputs: readonly FuzzOutput[],
  seed: number,
  reproduce: string,
  now: number,
  silentBuilds: readonly string[],
): FuzzAnswer {
  const all = outputs.flatMap((output) =>
    output.cells.map((cell) => ({ ...cell, mustPreserve: findShortfall(output).length === 0 })),
  );
  const tallies = listSampledCells(project, {}).flatMap(({ build, version }) =>
    all.filter((cell) => cell.build === build.id && cell.version === version),
  );
  const unjudged = countUnjudged(project, tallies);
  const untested = makeGeneralFinding(
    'untested',
    'No cell takes generated payloads',
    'Add a consumer that is code. Models and producers are judged by "fourcell run".',
  );
  const { ok, findings, risks, waivers, ...concluded } = conclude(
    {
      command: 'fuzz',
      waivers: project.waivers,
      cells: tallies,
      silentBuilds,
      findings: tallies.length === 0 ? [untested] : outputs.flatMap(findShortfall),
      risks: listRisks(outputs, tallies, unjudged),
    },
    now,
  );
  const exceeded = findExceededWaivers(project.waivers, tallies, 'fuzz');
  const cells = tallies.map(
    ({ runs, drifted, unresolved, examples, causes }, i): FuzzCell => ({
      ...(concluded.cells[i] as SampledCell),
      runs,
      drifted,
      unresolved,
      counterexamples: causes.entries.map(([, cause], n) => ({
        ...(examples[n] as Evidence),
        count: cause.count,
        waived: isWaived(project.waivers, cause, now, exceeded),
        reproduce,
      })),
    }),
  );
  return {
    fourcell: 1,
    command: 'fuzz',
    ok,
    name: project.name,
    seed,
    cells,
    leftOut: listCellsLeftOut(project),
    unjudged,
    findings,
    risks,
    waivers,
  };
}
