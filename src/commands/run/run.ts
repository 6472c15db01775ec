// The `run` command: has the child process check every scenario and saved counterexample, and builds the answer.

import { applyPatch } from '../../base/json/access.js';
import { getOwn, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { type Session, type SessionOptions, withSession } from '../../engine/checks/session.js';
import { type CellTally, conclude } from '../../engine/evidence/conclude.js';
import type { Risk } from '../../engine/evidence/finding.js';
import { isWaived } from '../../engine/evidence/waivers.js';
import { type Build, type Cell, listBuilds, type Project } from '../../project/project.js';
import { pickWorstOutcome } from '../../runners/result.js';
import { hashVersionSchema } from '../lock/pins.js';
import { checkProducers } from '../verify/producers.js';
import type { ProducerResult } from '../verify/tally.js';
import type { CellResult, RunAnswer } from './answer.js';
import type { CellChecks, SavedTask, ScenarioTask } from './check-scenario.js';
import {
  isFailing,
  listNewKeyRisks,
  listProducerFindings,
  listRecordingRisks,
  listRunRisks,
  makeUntestedFinding,
  type ShownTexts,
  tallyChecks,
} from './findings.js';
import { makeCheckIdPrefix, unpackCheck } from './packed.js';
import { makeRolloutPlan } from './plan.js';

/** Narrows an answer to one check, its cell and its finding. This is for `run --check`. */
function narrowToCheck(answer: RunAnswer, id: string): RunAnswer {
  const cell = answer.cells.find(({ checks }) => checks.some((check) => check.id === id));
  const check = cell?.checks.find((candidate) => candidate.id === id);
  if (!cell || !check) {
    throw new FourcellError(
      'usage',
      `there is no check with the id ${id}`,
      'Take an id from "fourcell run --json" or from the HTML report.',
    );
  }
  const ok = !isFailing(check);
  const findings = answer.findings
    .filter((finding) => finding.id === check.finding)
    .map((finding) => ({ ...finding, count: 1, cells: [{ build: cell.build, version: cell.version }] }));
  return {
    ...answer,
    ok,
    only: id,
    cells: [{ ...cell, holds: ok, checks: [check] }],
    findings,
    risks: [],
    waivers: [],
    producers: [],
  };
}

/**
 * Whether a check may belong to a scenario. Its id starts with a hash of that name, so other scenarios need not run.
 */
function mayBelongToScenario(id: string, scenario: string): boolean {
  return id.startsWith(makeCheckIdPrefix(scenario));
}

export interface RunOptions extends SessionOptions {
  /** Also search the schemas for structural breaks, and give each cross cell that verdict. */
  structure?: boolean | undefined;
  /** The id of the one check to run. */
  check?: string | undefined;
}

/** All that the child process found, before waivers. */
interface Checked {
  parts: CellChecks[];
  /** For each part, the scenario's payload, to which its `bases` are patches. */
  payloads: Map<CellChecks, Json | undefined>;
  texts: ShownTexts;
  /** Saved counterexamples that no longer apply. */
  lapsed: Risk[];
}

/** Runs every fixture and saved counterexample. One process does it all, so users' code never runs twice at once. */
async function checkAll({ project, pool, survey }: Session, only?: string): Promise<Checked> {
  const { homes, dependence } = await survey();
  const checked: Checked = { parts: [], payloads: new Map(), texts: new Map(), lapsed: [] };
  for (const [consumer, { name }] of project.consumers.entries()) {
    const texts = new Set<string>();
    for (const [scenario, { name: title, payloads }] of project.scenarios.entries()) {
      if (only !== undefined && !mayBelongToScenario(only, title)) continue;
      const task: ScenarioTask = { consumer, scenario, dependence, homes: homes[consumer]?.[scenario] ?? [] };
      for (const part of (await pool.run<CellChecks[]>('scenario', task, { careful: true })).output) {
        checked.parts.push(part);
        checked.payloads.set(part, payloads[part.version]);
        for (const text of part.texts) texts.add(text);
      }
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

export function checkProject(project: Project, options: SessionOptions): Promise<Checked> {
  return withSession(project, options, checkAll);
}

/** Builds a cell's part of the answer, and its tally. `holds` is filled in later, once the waivers are applied. */
function summariseCell(
  { project, now }: Session,
  build: Build,
  { version, claim, route, position }: Cell,
  checked: Checked,
): [CellResult, CellTally] {
  const parts = checked.parts.filter((part) => part.build === build.id && part.version === version);
  const tally = tallyChecks(parts.flatMap((part) => part.checks));
  const checks = parts.flatMap((part) => {
    const bases = part.bases.map((patch) => applyPatch(checked.payloads.get(part), patch));
    return part.checks.map((check) => unpackCheck(check, bases, isWaived(project.waivers, check.failure ?? {}, now)));
  });
  const bareResults = parts.flatMap((part) => part.bare ?? []);
  const bare = pickWorstOutcome(bareResults.map(({ outcome }) => outcome)) ?? null;
  const relevant = bareResults.filter(({ counts }) => counts);
  const result: CellResult = {
    build: build.id,
    reads: build.reads,
    version,
    claim,
    kind: build.code.kind === 'model' ? 'behavioural' : 'structural',
    line: position.line,
    route: claim === 'adapter' ? (route ?? []) : [],
    holds: false,
    bare,
    bareReason: bareResults.find(({ outcome, reason }) => outcome === bare && reason)?.reason,
    readsBare: relevant.length > 0 && relevant.every(({ outcome }) => outcome === 'preserved'),
    needsOldSpellings: parts.some(({ needsLegacyKeys }) => needsLegacyKeys) || undefined,
    checks,
  };
  const unaided = { preserved: bare === 'preserved', reason: result.bareReason };
  return [result, { ...result, ...tally, mustPreserve: false, unaided }];
}

/** Judges every fixture in every cell. `askProducers` is called once the builds have run. */
export async function runFixtures(
  session: Session,
  askProducers: () => Promise<ProducerResult[]>,
  { structure, check }: Pick<RunOptions, 'structure' | 'check'>,
): Promise<RunAnswer> {
  const { project, now } = session;
  const checked = await checkAll(session, check);
  const producers = check === undefined ? await askProducers() : [];
  const { dependence } = await session.survey();
  const builds = listBuilds(project);
  const all = builds.flatMap((build) => build.cells.map((cell) => summariseCell(session, build, cell, checked)));
  const fields = project.fields.map(({ name }) => ({
    name,
    dependents: builds.map(({ id }) => id).filter((id) => getOwn(dependence, id)?.dependsOn.includes(name)),
    shownBy: builds.map(({ id }) => id).filter((id) => getOwn(dependence, id)?.shows.includes(name)),
  }));
  const untested = builds.flatMap((build) => build.cells).filter((_, i) => all[i]?.[0].checks.length === 0);
  const { ok, findings, risks, waivers, ...concluded } = conclude(
    {
      command: 'run',
      waivers: project.waivers,
      silentBuilds: (await session.survey()).silentBuilds,
      cells: all.map(([, tally]) => tally),
      findings: [...untested.map(makeUntestedFinding), ...producers.flatMap(listProducerFindings)],
      risks: [
        ...listRunRisks(
          project,
          all.map(([cell]) => cell),
          fields,
        ),
        ...listNewKeyRisks(dependence),
        ...checked.lapsed,
        ...listRecordingRisks(project, checked.texts),
      ],
    },
    now,
  );
  const cells = all.map(([cell], i) => ({ ...cell, holds: concluded.cells[i]?.holds === true }));
  const versions = project.versions.map(({ name }) => ({
    name,
    schema: getOwn(project.schemaFiles, name)?.[0] ?? null,
    fingerprint: hashVersionSchema(project, name),
  }));
  const { name, file } = project;
  const answer: RunAnswer = {
    fourcell: 1,
    command: 'run',
    ok,
    name,
    file,
    versions,
    cells,
    findings,
    risks,
    waivers,
    fields,
    producers,
    plan: makeRolloutPlan(project, cells),
  };
  if (check !== undefined) return narrowToCheck(answer, check);
  return structure ? (await import('./structure.js')).withStructure(project, answer) : answer;
}

export function runProject(project: Project, options: RunOptions = {}): Promise<RunAnswer> {
  const askProducers = (): Promise<ProducerResult[]> => checkProducers(project, options.onOutput, options.signal);
  return withSession(project, options, (session) => runFixtures(session, askProducers, options));
}
