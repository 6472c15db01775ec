// Checks a counterexample that `fuzz --save` wrote. This runs in the child process.

import { checkFixture, checkValidPayloads } from '../checks/check.js';
import { runOne } from '../checks/route.js';
import { FIXTURE_HANG_LIMITS } from '../checks/survey.js';
import { getDualPhase } from '../fields/dual.js';
import { openEmbedded } from '../fields/embedded.js';
import { GENERATED_ALLOWANCES } from '../judge/agreement.js';
import { findDualPhase, listSampledCells } from '../judge/claims.js';
import type { Dependence } from '../judge/dependence.js';
import type { Fixture } from '../judge/fixture.js';
import { listAddedKeys, makeWholeFixture } from '../judge/fixture.js';
import { makeDriftBaseline } from '../judge/fixture-rules.js';
import type { SavedCounterexample } from '../project/project.js';
import { defaultContext } from '../project/project.js';
import { validatePayload } from '../project/read-payloads.js';
import type { Runners } from '../runners/runners.js';
import type { CellChecks } from './check-scenario.js';
import { Packer } from './packed.js';

export interface SavedTask {
  index: number;
  dependence: Dependence;
}

/** Judges a saved counterexample as `fuzz` did. If it no longer applies, returns a sentence that says why. */
export async function checkSaved(runners: Runners, { index, dependence }: SavedTask): Promise<CellChecks | string> {
  const { project } = runners;
  const { file, build, version, fixture: kind, field, zone, ...saved } = project.saved[index] as SavedCounterexample;
  const payload = openEmbedded(project, version, saved.payload);
  const from = saved.from === undefined ? undefined : openEmbedded(project, version, saved.from);
  const cell = listSampledCells(project, dependence).find(
    (other) => other.build.id === build && other.version === version,
  );
  if (!cell) return `the matrix no longer runs ${build} on ${version}`;
  const [issue] = validatePayload(project, version, from ?? payload);
  if (issue) return `${version} no longer allows its payload (${issue.message})`;

  runners.limitLostCalls(FIXTURE_HANG_LIMITS);
  const context = saved.context ?? defaultContext(project);
  const phase = findDualPhase(cell);
  const plain = (phase ?? getDualPhase(project, version)).removeLegacyKeys(payload);
  const sent = from === undefined ? (phase?.addLegacyKeys(payload) ?? plain) : payload;
  const fixture: Fixture = {
    ...makeWholeFixture(kind, sent, plain, `on the counterexample ${file}`),
    field: project.fields.find(({ name }) => name === field),
    addedKeys: from === undefined ? [] : listAddedKeys(payload, from),
  };
  const found = await runners.runInTimeZone(zone, async () => {
    if (from !== undefined) {
      const beforeDrift = await runOne(runners, cell, from, context);
      return checkFixture(runners, cell, fixture, makeDriftBaseline(from, beforeDrift.result, context));
    }
    const inputs = [{ payload: plain, context }];
    const [judged] = await checkValidPayloads(
      runners,
      [cell],
      inputs,
      () => [{ payload: sent, context }],
      GENERATED_ALLOWANCES,
    );
    return judged?.[0];
  });
  if (!found) return `there is nothing to compare ${build} with on ${version}`;
  const packer = new Packer(undefined);
  const checks = [{ ...(await packer.check(runners, cell, file, fixture, found)), required: true }];
  return { build, version, bases: packer.bases, checks, texts: [] };
}
