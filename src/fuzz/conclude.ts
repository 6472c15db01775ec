import { cellsLeftOut } from '../checks/valid.js';
import { cellFindings } from '../evidence/cell-findings.js';
import { type Finding, type Risk, waiverFindings, waiverRisks } from '../evidence/finding.js';
import { Waivers, waiverFor } from '../evidence/waivers.js';
import type { Problem } from '../problems/catalogue.js';
import { counted } from '../problems/words.js';
import { buildsOf, type Project } from '../project/project.js';
import type { Counterexample, FuzzAnswer, FuzzCell } from './answer.js';
import type { FuzzOutput } from './task.js';

function counterexampleFinding({ build, version }: FuzzCell, example: Counterexample, line: number): Finding {
  const { fixture, field, count } = example;
  const waiver = waiverFor([{ build, version, fixture, field, scenario: null }], 'fuzz');
  return { ...(example.problem as Problem), cells: [{ build, version }], count, line, waiver };
}

function shortfall({ short, origin, variety, monotonous, cells }: FuzzOutput): Finding[] {
  const version = cells[0]?.version;
  const thin = origin === 'fallback' && monotonous;
  if (short === undefined && !thin) return [];
  const [message, hint] =
    short === undefined || short.startsWith('only')
      ? [
          `Too few payloads: ${short ?? `only ${counted(variety, `different ${version} payload`)} could be made`}`,
          'Add scenarios, or simplify the part of the schema that is hard to satisfy.',
        ]
      : [`Fuzzing ${version} ended early. ${short}`, 'Mend the hang or the crash first.'];
  return [
    {
      code: 'too-few',
      message,
      hint,
      cells: cells.map(({ build, version }) => ({ build, version })),
      count: 0,
      line: null,
    },
  ];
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
function countUnjudged(project: Project, cells: readonly FuzzCell[]): number {
  const readsOf = new Map(buildsOf(project).map(({ id, reads }) => [id, reads]));
  return project.versions.reduce((sum, { name }) => {
    const own = cells.filter(({ version }) => version === name);
    const judged = own.filter(({ build }) => readsOf.get(build) !== name).map(({ runs, unjudged }) => runs - unjudged);
    return sum + Math.max(0, ...own.map(({ runs }) => runs)) - Math.max(0, ...judged);
  }, 0);
}

export function concludeFuzz(
  project: Project,
  outputs: readonly FuzzOutput[],
  seed: number,
  reproduce: string,
  now: number,
): FuzzAnswer {
  const waivers = new Waivers(project, 'fuzz', now);
  const findings: Finding[] = [];
  const cells = buildsOf(project)
    .flatMap((build) => build.cells)
    .flatMap(({ build, version, position }): FuzzCell[] => {
      const output = outputs.find((found) =>
        found.cells.some((cell) => cell.build === build && cell.version === version),
      );
      const tally = output?.cells.find((cell) => cell.build === build);
      if (!output || !tally) return [];
      const counterexamples = tally.counterexamples.map((example) => {
        const waived = waivers.cover({ build, version, scenario: null, ...example }, example.count);
        return { ...example, waived, reproduce };
      });
      const cell = { ...tally, holds: false, counterexamples };
      const failing = counterexamples.filter(({ waived }) => !waived);
      const own = [
        ...failing.map((example) => counterexampleFinding(cell, example, position.line)),
        ...cellFindings(cell, position.line, 'payload', failing.length > 0 || output.short !== undefined),
      ];
      findings.push(...own);
      return [{ ...cell, holds: own.length === 0 && shortfall(output).length === 0 }];
    });
  const uses = waivers.uses();
  findings.push(...outputs.flatMap(shortfall), ...waiverFindings(uses));
  if (cells.length === 0) {
    const hint = 'Models are judged by "fourcell run", from recorded answers.';
    findings.push({
      code: 'untested',
      message: 'No cell takes generated payloads',
      hint,
      cells: [],
      count: 0,
      line: null,
    });
  }
  const unjudged = countUnjudged(project, cells);
  const risks = [
    ...waiverRisks({ payload: uses }),
    ...new Map(outputs.flatMap(sourceRisks).map((risk) => [risk.message, risk])).values(),
    ...(unjudged > 0
      ? [{ code: 'unjudged', message: `No cross cell judged ${counted(unjudged, 'generated payload')}` }]
      : []),
  ];
  const ok = findings.length === 0;
  return {
    fourcell: 1,
    command: 'fuzz',
    ok,
    name: project.name,
    seed,
    cells,
    leftOut: cellsLeftOut(project),
    unjudged,
    findings,
    risks,
    waivers: uses,
  };
}
