import type { Dependence } from '../checks/dependence.js';
import { defaultContext, judgeDrifted } from '../checks/drifted.js';
import { evidenceOf } from '../checks/evidence.js';
import { explain } from '../checks/explain.js';
import { runOne } from '../checks/route.js';
import { FIXTURE_HANG_LIMITS } from '../checks/survey.js';
import { dualPhaseOf, judgeValid, routedCell } from '../checks/valid.js';
import { dualOf } from '../fields/dual.js';
import { type Fixture, keysAdded } from '../judge/fixture.js';
import type { Saved } from '../project/project.js';
import { buildsOf } from '../project/project.js';
import { issuesIn } from '../project/read-payloads.js';
import type { Runners } from '../runners/runners.js';
import type { CellChecks } from './check-scenario.js';

export interface SavedTask {
  index: number;
  dependence: Dependence;
}

/** Judges a saved counterexample as `fuzz` did. If it no longer applies, the answer is why. */
export async function checkSaved(runners: Runners, { index, dependence }: SavedTask): Promise<CellChecks | string> {
  const { project } = runners;
  const { file, build: id, version, fixture, field, payload, from } = project.saved[index] as Saved;
  const build = buildsOf(project).find((candidate) => candidate.id === id && candidate.code.kind !== 'model');
  const cell = build?.cells.find((candidate) => candidate.version === version);
  const routed = cell && routedCell(cell);
  if (!build || !routed) return `the matrix no longer runs ${id} on ${version}`;
  const [issue] = issuesIn(project, version, from ?? payload);
  if (issue) return `${version} no longer allows its payload (${issue.message})`;

  runners.limitHangs(FIXTURE_HANG_LIMITS);
  const context = defaultContext(project);
  const phase = dualPhaseOf(project, routed.cell, build.reads);
  const plain = (phase ?? dualOf(project, version)).withoutOldSpellings(payload);
  const trial: Fixture = {
    fixture,
    field: project.fields.find(({ name }) => name === field),
    variant: null,
    payload: from === undefined ? (phase?.withOldSpellings(payload) ?? plain) : payload,
    plain,
    situation: `on the counterexample ${file}`,
    addedKeys: from === undefined ? [] : keysAdded(payload, from),
  };
  const judged =
    from === undefined
      ? (
          await judgeValid(runners, [routed], [{ payload: plain, context }], dependence, () => [
            { payload: trial.payload, context },
          ])
        )[0]?.[0]
      : await judgeDrifted(
          runners,
          routed,
          trial,
          (await runOne(runners, id, routed.route, from, context)).result,
          dependence,
        );
  if (!judged) return `there is nothing to compare ${id} with on ${version}`;
  const evidence = evidenceOf(trial, judged, explain(runners, routed, trial, judged, dependence));
  const check = { scenario: file, variant: null, required: true, ok: judged.verdict.ok, waived: false, ...evidence };
  return { build: id, version, checks: [check], texts: [] };
}
