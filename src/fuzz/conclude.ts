import type { SampledCell } from '../evidence/conclude.js';
import { cellsLeftOut, conclude } from '../evidence/conclude.js';
import type { Evidence } from '../evidence/evidence.js';
import type { NewFinding, Risk } from '../evidence/finding.js';
import { generalFinding } from '../evidence/finding.js';
import { covers } from '../evidence/waivers.js';
import { sampledCells } from '../judge/claims.js';
import { counted } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { buildsOf } from '../project/project.js';
import type { FuzzAnswer, FuzzCell } from './answer.js';
import type { FuzzTally } from './cell-run.js';
import type { FuzzOutput } from './task.js';

function shortfall({ ranOutAt, abandoned, origin, variety, monotonous, cells }: FuzzOutput): NewFinding[] {
  const version = cells[0]?.version;
  const about = (message: string, hint: string): NewFinding[] => [
    { ...generalFinding('too-few', message, hint), cells: cells.map(({ build, version }) => ({ build, version })) },
  ];
  if (abandoned !== undefined)
    return about(`Fuzzing ${version} ended early. ${abandoned}`, 'Mend the hang or the crash first.');
  if (ranOutAt === undefined && !(origin === 'fallback' && monotonous)) return [];
  const made =
    ranOutAt === undefined ? counted(variety, `different ${version} payload`) : `${ranOutAt} valid ${version} payloads`;
  return about(
    `Too few payloads: only ${made} could be made`,
    'Add scenarios, or simplify the part of the schema that is hard to satisfy.',
  );
}

function sourceRisks({ origin, variety, monotonous, cells }: FuzzOutput): Risk[] {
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
      message: `${version} has no schema, and its scenarios gave only ${counted(variety, 'different payload')}`,
    },
  ];
}

/** For each version, the payloads that it had beyond those that some cross cell judged. */
function countUnjudged(project: Project, cells: readonly FuzzTally[]): number {
  const readsOf = new Map(buildsOf(project).map(({ id, reads }) => [id, reads]));
  return project.versions.reduce((sum, { name }) => {
    const own = cells.filter(({ version }) => version === name);
    const judged = own.filter(({ build }) => readsOf.get(build) !== name).map(({ runs, unjudged }) => runs - unjudged);
    return sum + Math.max(0, ...own.map(({ runs }) => runs)) - Math.max(0, ...judged);
  }, 0);
}

export function fuzzAnswer(
  project: Project,
  outputs: readonly FuzzOutput[],
  seed: number,
  reproduce: string,
  now: number,
  silentBuilds: readonly string[],
): FuzzAnswer {
  const all = outputs.flatMap((output) =>
    output.cells.map((cell) => ({ ...cell, mustPreserve: shortfall(output).length === 0 })),
  );
  const tallies = sampledCells(project, {}).flatMap(({ build, version }) =>
    all.filter((cell) => cell.build === build.id && cell.version === version),
  );
  const unjudged = countUnjudged(project, tallies);
  const untested = generalFinding(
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
      findings: tallies.length === 0 ? [untested] : outputs.flatMap(shortfall),
      risks: [
        ...new Map(outputs.map((output) => [output.cells[0]?.version, sourceRisks(output)])).values(),
        tallies
          .filter(({ unvouched }) => unvouched > 0)
          .map(({ build, version, unvouched }) => ({
            code: 'refused-unvouched',
            message: `An adapter for ${build} refused ${counted(unvouched, `generated ${version} payload`)}, and ${version} has no schema to say whether they are valid`,
          })),
        unjudged > 0
          ? [
              {
                code: 'unjudged',
                message: `No build of another version judged ${counted(unjudged, 'generated payload')}`,
              },
            ]
          : [],
      ].flat(),
    },
    now,
  );
  const cells = tallies.map(
    ({ runs, drifted, unresolved, examples, causes }, i): FuzzCell => ({
      ...(concluded.cells[i] as SampledCell),
      ...{ runs, drifted, unresolved },
      counterexamples: causes.entries.map(([, { count, waivers: selected = [] }], n) => ({
        ...(examples[n] as Evidence),
        count,
        waived: covers(project.waivers, selected, now),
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
    leftOut: cellsLeftOut(project),
    ...{ unjudged, findings, risks, waivers },
  };
}
