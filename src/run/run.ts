import { type Dependence, surveyProject } from '../checks/dependence.js';
import { type SessionOptions, withPool } from '../checks/session.js';
import { type Risk, waiverFindings, waiverRisks } from '../evidence/finding.js';
import { Waivers } from '../evidence/waivers.js';
import { own } from '../json/value.js';
import { worstOf } from '../judge/result.js';
import { fingerprintOf } from '../lock/fingerprint.js';
import type { Pool } from '../process/pool.js';
import { type Build, buildsOf, type Cell, type Project } from '../project/project.js';
import { clockAt } from '../project/time.js';
import type { ProducerResult } from '../verify/answer.js';
import { checkProducers } from '../verify/producers.js';
import type { CellResult, RunAnswer } from './answer.js';
import type { SavedTask } from './check-saved.js';
import type { CellChecks, ScenarioTask } from './check-scenario.js';
import { findingsOf, isFailing } from './findings.js';
import { planOf } from './plan.js';
import { recordingRisks, type Texts } from './recordings.js';
import { risksOf } from './risks.js';

export interface RunOptions extends SessionOptions {
  /** Also search the schemas for structural breaks, and give each cross cell that verdict. */
  structure?: boolean | undefined;
}

/** All that the child process found, before waivers. */
export interface Checked {
  parts: CellChecks[];
  dependence: Dependence;
  texts: Texts;
  /** Saved counterexamples that no longer apply. */
  lapsed: Risk[];
}

async function checkAll(pool: Pool, project: Project): Promise<Checked> {
  const { homes, dependence } = await surveyProject(pool, project);
  const checked: Checked = { parts: [], dependence, texts: new Map(), lapsed: [] };
  for (const [consumer, { name }] of project.consumers.entries()) {
    const texts = new Set<string>();
    for (const scenario of project.scenarios.keys()) {
      const task: ScenarioTask = { consumer, scenario, dependence, homes: homes[consumer]?.[scenario] ?? [] };
      const { output } = await pool.run<CellChecks[]>('scenario', task, { careful: true });
      checked.parts.push(...output);
      for (const text of output.flatMap((part) => part.texts)) texts.add(text);
    }
    checked.texts.set(name, texts);
  }
  for (const [index, { file }] of project.saved.entries()) {
    const task: SavedTask = { index, dependence };
    const { output } = await pool.run<CellChecks | string>('saved', task, { careful: true });
    if (typeof output !== 'string') checked.parts.push(output);
    else checked.lapsed.push({ code: 'lapsed-counterexample', message: `${file} was not checked: ${output}` });
  }
  return checked;
}

/** Runs every fixture and saved counterexample. One process does it all, so users' code never runs twice at once. */
export function checkProject(project: Project, options: SessionOptions): Promise<Checked> {
  return withPool(project, 1, options, (pool) => checkAll(pool, project));
}

function cellResult(build: Build, cell: Cell, all: readonly CellChecks[], waivers: Waivers): CellResult {
  const { version, claim } = cell;
  const parts = all.filter((part) => part.build === build.id && part.version === version);
  const checks = parts
    .flatMap((part) => part.checks)
    .map((check) => ({ ...check, waived: !check.ok && waivers.cover({ build: build.id, version, ...check }) }));
  const bares = parts.flatMap((part) => part.bare ?? []);
  const bare = worstOf(bares.map(({ outcome }) => outcome)) ?? null;
  const counted = bares.filter(({ counts }) => counts);
  return {
    build: build.id,
    reads: build.reads,
    version,
    claim,
    kind: build.code.kind === 'model' ? 'behavioural' : 'structural',
    line: cell.position.line,
    route: claim === 'adapter' ? (cell.route ?? []) : [],
    holds: claim !== 'undeclared' && checks.length > 0 && !checks.some(isFailing),
    bare,
    bareReason: bares.find(({ outcome, reason }) => outcome === bare && reason)?.reason,
    readsBare: counted.length > 0 && counted.every(({ outcome }) => outcome === 'preserved'),
    needsOldSpellings: parts.some(({ leans }) => leans) || undefined,
    checks,
  };
}

/** Applies the waivers to what was checked, and draws the conclusions. */
export function answerOf(project: Project, checked: Checked, producers: ProducerResult[], now: number): RunAnswer {
  const waivers = new Waivers(project, 'run', now);
  const builds = buildsOf(project);
  const cells = builds.flatMap((build) => build.cells.map((cell) => cellResult(build, cell, checked.parts, waivers)));
  const uses = waivers.uses();
  const findings = [...findingsOf(cells, producers), ...waiverFindings(uses)];
  const fields = project.fields.map(({ name }) => ({
    name,
    dependents: builds.map(({ id }) => id).filter((id) => own(checked.dependence, id)?.dependsOn.includes(name)),
  }));
  return {
    fourcell: 1,
    command: 'run',
    ok: cells.every(({ holds }) => holds) && findings.length === 0,
    name: project.name,
    file: project.file,
    versions: project.versions.map(({ name }) => ({
      name,
      schema: own(project.schemaFiles, name)?.[0] ?? null,
      fingerprint: fingerprintOf(project, name),
    })),
    cells,
    findings,
    risks: [
      ...waiverRisks({ check: uses }),
      ...risksOf(project, cells, fields),
      ...checked.lapsed,
      ...recordingRisks(project, checked.texts),
    ],
    waivers: uses,
    fields,
    producers,
    plan: planOf(project, cells),
  };
}

export async function runProject(project: Project, options: RunOptions = {}): Promise<RunAnswer> {
  const now = clockAt(options.asOf);
  const checked = await checkProject(project, options);
  const answer = answerOf(project, checked, await checkProducers(project, options.onOutput, options.signal), now);
  return options.structure ? (await import('./structure.js')).withStructure(project, answer) : answer;
}
