// The `run` command: has the child process check every scenario and saved counterexample, and builds the answer.

import { getOrCreate } from '../../base/collections.js';
import { getOwn } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { formatCount, formatList } from '../../base/problems/words.js';
import { type Session, type SessionOptions, withSession } from '../../engine/checks/session.js';
import { type CellTally, conclude } from '../../engine/evidence/conclude.js';
import type { Risk } from '../../engine/evidence/finding.js';
import { getVersionSchema, indexOfVersion } from '../../project/fields/field.js';
import { type Build, type Cell, listBuilds, type Project } from '../../project/project.js';
import { pickWorstOutcome } from '../../runners/result.js';
import { hashVersionSchema } from '../lock/pins.js';
import { checkProducers } from '../verify/producers.js';
import type { ProducerResult } from '../verify/tally.js';
import type { CellResult, RunAnswer, Structure } from './answer.js';
import type { SavedTask, ScenarioTask } from './check-scenario.js';
import {
  findRunRisks,
  isFailing,
  listProducerFindings,
  listShownTexts,
  listUnusedRecordings,
  makeUntestedFinding,
  tallyChecks,
} from './findings.js';
import { type CellChecks, makeCheckIdPrefix, unpackChecks } from './packed.js';
import { makeRolloutPlan } from './plan.js';

/** Adds to each cell what comparing its two schemas would have said. That is for information, and fails nothing. */
async function withStructure(project: Project, answer: RunAnswer): Promise<RunAnswer> {
  const { diffBundles } = await import('../../schema/diff/compare-schemas.js');
  const diffs = new Map<string, ReturnType<typeof diffBundles>>();
  const compareSchemas = ({ reads, version }: CellResult): Structure | undefined => {
    const readerIsOld = indexOfVersion(project, reads) < indexOfVersion(project, version);
    const pair = readerIsOld ? [reads, version] : [version, reads];
    const [old, next] = pair.map((name) => getVersionSchema(project, name));
    if (reads === version || !old || !next) return undefined;
    const diff = getOrCreate(diffs, JSON.stringify(pair), () => diffBundles(old, next));
    const { verdict, witnesses } = readerIsOld ? diff.oldReadsNew : diff.newReadsOld;
    return { verdict, reasons: witnesses.map(({ reason }) => reason) };
  };
  return { ...answer, cells: answer.cells.map((cell) => ({ ...cell, structure: compareSchemas(cell) })) };
}

/** Narrows an answer to one check, its cell and its finding. This is for `run --check`. */
function narrowToCheck(answer: RunAnswer, id: string): RunAnswer {
  const cell = answer.cells.find(({ checks }) => checks.some((check) => check.id === id));
  const check = cell?.checks.find((candidate) => candidate.id === id);
  if (!cell || !check) {
    const hint = 'Take an id from "fourcell run --json" or from the HTML report.';
    throw new FourcellError('usage', `there is no check with the id ${id}`, hint);
  }
  const ok = !isFailing(check);
  const findings = answer.findings
    .filter((finding) => finding.id === check.finding)
    .map((finding) => ({ ...finding, count: 1, cells: [{ build: cell.build, version: cell.version }] }));
  const cells = [{ ...cell, holds: ok, checks: [check] }];
  return { ...answer, ok, only: id, cells, findings, risks: [], waivers: [], producers: [] };
}

export interface RunOptions extends SessionOptions {
  /** Also search the schemas for structural breaks, and give each cross cell that verdict. */
  structure?: boolean | undefined;
  /** The id of the one check to run. */
  check?: string | undefined;
}

/** Runs every fixture, or only those of the scenario that has the check `onlyId`. Users' code never runs twice at once. */
export async function checkScenarios({ project, pool, survey }: Session, onlyId?: string): Promise<CellChecks[]> {
  const { buildSurveys, dependence } = await survey();
  const parts: CellChecks[] = [];
  for (const consumer of project.consumers.keys()) {
    for (const [scenario, { name, payloads }] of project.scenarios.entries()) {
      if (onlyId !== undefined && !onlyId.startsWith(makeCheckIdPrefix(name))) continue;
      const task: ScenarioTask = {
        consumer,
        scenario,
        dependence,
        buildSurveys: buildSurveys[consumer]?.[scenario] ?? [],
      };
      const { output } = await pool.run<CellChecks[]>('scenario', task, { tracesEachCall: true });
      parts.push(...output.map((part) => ({ ...part, payload: payloads[part.version] })));
    }
  }
  return parts;
}

/** Builds a cell's part of the answer, and its tally. `holds` is filled in later, once the waivers are applied. */
function summariseCell(
  { project, now }: Session,
  build: Build,
  { version, claim, route, position }: Cell,
  allParts: readonly CellChecks[],
): [CellResult, CellTally] {
  const parts = allParts.filter((part) => part.build === build.id && part.version === version);
  const tally = tallyChecks(parts.flatMap((part) => part.checks));
  const checks = parts.flatMap((part) => unpackChecks(part, project.waivers, now));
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
  const withoutBridge = { preserved: bare === 'preserved', reason: result.bareReason };
  return [result, { ...result, ...tally, mustPreserve: false, withoutBridge }];
}

/** Judges every fixture in every cell. `askProducers` is called once the builds have run. */
export async function runFixtures(
  session: Session,
  askProducers: () => Promise<ProducerResult[]>,
  { structure, check }: Pick<RunOptions, 'structure' | 'check'>,
): Promise<RunAnswer> {
  const { project, pool, now } = session;
  const { dependence, silentBuilds } = await session.survey();
  const parts = await checkScenarios(session, check);
  const fileRisks: Risk[] = [];
  for (const [index, { file }] of project.saved.entries()) {
    const task: SavedTask = { index, dependence };
    const { output } = await pool.run<CellChecks | string>('saved', task, { tracesEachCall: true });
    if (typeof output !== 'string') parts.push(output);
    else fileRisks.push({ code: 'lapsed-counterexample', message: `${file} was not checked: ${output}` });
  }
  const unused = listUnusedRecordings(project, listShownTexts(project, parts));
  const message = `No check uses ${formatCount(unused.length, 'recording')}: ${formatList(unused, 'and', 3)}`;
  if (unused.length > 0) fileRisks.push({ code: 'unused-recording', message });
  const producers = check === undefined ? await askProducers() : [];

  const builds = listBuilds(project);
  const summaries = builds.flatMap((build) => build.cells.map((cell) => summariseCell(session, build, cell, parts)));
  const cells = summaries.map(([cell]) => cell);
  const untested = cells.filter(({ checks }) => checks.length === 0);
  const { ok, findings, risks, waivers, ...concluded } = conclude(
    {
      command: 'run',
      waivers: project.waivers,
      silentBuilds,
      cells: summaries.map(([, tally]) => tally),
      findings: [...untested.map(makeUntestedFinding), ...producers.flatMap(listProducerFindings)],
      risks: [...findRunRisks(project, cells, dependence), ...fileRisks],
    },
    now,
  );
  for (const [i, cell] of cells.entries()) cell.holds = concluded.cells[i]?.holds === true;
  const fields = project.fields.map(({ name }) => ({
    name,
    dependents: builds.map(({ id }) => id).filter((id) => getOwn(dependence, id)?.dependsOn.includes(name)),
    shownBy: builds.map(({ id }) => id).filter((id) => getOwn(dependence, id)?.shows.includes(name)),
  }));
  const versions = project.versions.map(({ name }) => ({
    name,
    schema: getOwn(project.schemaFiles, name)?.[0] ?? null,
    fingerprint: hashVersionSchema(project, name),
  }));
  const plan = makeRolloutPlan(project, cells);
  const heading = { fourcell: 1, command: 'run', ok, name: project.name, file: project.file } as const;
  const answer: RunAnswer = { ...heading, versions, cells, findings, risks, waivers, fields, producers, plan };
  if (check !== undefined) return narrowToCheck(answer, check);
  return structure ? withStructure(project, answer) : answer;
}

export function runProject(project: Project, options: RunOptions = {}): Promise<RunAnswer> {
  const askProducers = (): Promise<ProducerResult[]> => checkProducers(project, options.onOutput, options.signal);
  return withSession(project, options, (session) => runFixtures(session, askProducers, options));
}
