// `impact` finds what changed between two versions, and which of those changes a build misreads. This file runs it on a
// matrix file, and turns what the child process found into the answer. The work starts in task.ts, and examine.ts has
// the order of the tests.

import { getOrCreate } from '../../base/collections.js';
import { getOwn } from '../../base/json/value.js';
import { formatCount } from '../../base/problems/words.js';
import { type Session, type SessionOptions, withSession } from '../../engine/checks/session.js';
import { collectMisreadBare, conclude } from '../../engine/evidence/conclude.js';
import { makeGeneralFinding, type RecordedPayload, type Risk } from '../../engine/evidence/finding.js';
import { MAX_SAMPLES } from '../../infer/samples.js';
import { getDualPhase } from '../../project/fields/dual.js';
import { defaultContext, type Project } from '../../project/project.js';
import { Samples } from '../../traces/sample-spread.js';
import type { Change, ImpactAnswer } from './answer.js';
import type { ChangeInCell } from './cell-changes.js';
import type { ImpactOutput, ImpactTask } from './task.js';
import type { SamplePayload, SamplesByVersion } from './trial.js';

/** Keeps a bounded sample of each version's recorded payloads. */
export class TraceSamples {
  private readonly versions = new Map<string, Samples<RecordedPayload>>();

  readonly add = (version: string, record: RecordedPayload): void => {
    getOrCreate(this.versions, version, () => new Samples(MAX_SAMPLES)).add(record);
  };

  of(version: string): RecordedPayload[] {
    return this.versions.get(version)?.all() ?? [];
  }
}

/** Each version's scenarios and recorded payloads. Legacy keys are left out, since a cutover takes them away. */
export function collectSamplesByVersion(project: Project, traced: TraceSamples): SamplesByVersion {
  const listSamples = (version: string): SamplePayload[] => {
    const dual = getDualPhase(project, version);
    const given = project.scenarios.flatMap(({ name, payloads, context }) => {
      const payload = getOwn(payloads, version);
      return payload === undefined ? [] : [{ payload: dual.removeLegacyKeys(payload), context, pairLabel: name }];
    });
    const context = defaultContext(project);
    return [
      ...given,
      ...traced
        .of(version)
        .map(({ payload, location }) => ({ payload: dual.removeLegacyKeys(payload), context, location })),
    ];
  };
  return Object.fromEntries(project.versions.map(({ name }) => [name, listSamples(name)]));
}

/** One entry for each change, whichever builds met it. A failure whose finding is not among `findingIds` was waived. */
export function mergeChanges(all: readonly ChangeInCell[], findingIds: ReadonlySet<string>): Change[] {
  const changes = new Map<string, Change>();
  for (const { build, isRead, witness, declaration, ...found } of all) {
    const key = JSON.stringify([found.from, found.to, found.path, found.kind]);
    const change = getOrCreate(changes, key, () => ({ ...found, readBy: [], ok: true }));
    change.movedTo ??= found.movedTo;
    if (isRead && !change.readBy.includes(build)) change.readBy.push(build);
    if (!witness) continue;
    const witnesses = [...(change.witnesses ?? []), { ...witness, waived: !findingIds.has(witness.finding) }];
    const failing = witnesses.find(({ waived }) => !waived);
    change.ok = failing === undefined;
    change.waived = change.ok || undefined;
    change.failsFor = witnesses.map((one) => one.build);
    change.witnesses = witnesses;
    change.witness = failing ?? witnesses[0];
    change.finding = failing?.finding;
    change.declaration ??= declaration;
  }
  return [...changes.values()];
}

/** The answer for what the builds were found to do. `isForGate` means that only some cells were examined. */
export function concludeImpact(
  { name, waivers }: Pick<Project, 'name' | 'waivers'>,
  output: ImpactOutput,
  now: number,
  isForGate: boolean,
): ImpactAnswer {
  const { cells, risks, pairs, undecided, reads } = output;
  const untested = makeGeneralFinding(
    'untested',
    'Every build is a model, and has no reading to probe',
    'Models are judged by "fourcell run", from recorded answers.',
  );
  const findings = cells.length === 0 && output.findings.length === 0 ? [untested] : output.findings;
  const { ok, ...concluded } = conclude(
    { command: 'impact', waivers, cells, findings, risks, partial: isForGate },
    now,
  );
  const changes = mergeChanges(output.changes, new Set(concluded.findings.map(({ id }) => id)));
  const verdict = ok ? 'holds' : changes.some((change) => !change.ok) ? 'breaks' : 'undecided';
  const misreadBare = isForGate ? collectMisreadBare(output.bare, waivers, now) : undefined;
  return {
    fourcell: 1,
    command: 'impact',
    ok,
    verdict,
    name,
    pairs,
    undecided,
    reads,
    changes,
    ...concluded,
    misreadBare,
  };
}

/** Finds what changed between the versions, and which of it the builds misread. The gate asks only about `gateVersion`. */
export async function findImpactInSession(
  { project, pool, now, survey }: Session,
  samples: SamplesByVersion,
  gateVersion?: string,
  moreRisks: readonly Risk[] = [],
): Promise<ImpactAnswer> {
  // Only a comparison of two builds needs to know what each depends on.
  const needsSurvey = gateVersion !== undefined || project.consumers.some(({ builds }) => builds.length > 1);
  const dependence = needsSurvey ? (await survey()).dependence : {};
  const task: ImpactTask = { samples, pairsAreSure: true, judgesShapeOnly: true, gateVersion, dependence };
  const { output } = await pool.run<ImpactOutput>('impact', task);
  return concludeImpact(project, { ...output, risks: [...output.risks, ...moreRisks] }, now, gateVersion !== undefined);
}

export function findProjectImpact(project: Project, options: SessionOptions = {}): Promise<ImpactAnswer> {
  return withSession(project, options, async (session) => {
    const traced = new TraceSamples();
    const sources = project.traces.filter(({ trafficOnly }) => !trafficOnly);
    const risks: Risk[] = [];
    if (sources.length > 0) {
      const { replayIntoLedger } = await import('../replay/replay.js');
      const ledger = await replayIntoLedger(session, sources, {}, { onSample: traced.add, sampleOnly: true });
      for (const [i, { records }] of ledger.counts.sources.entries()) {
        const setAside = formatCount(records.total - records.replayed, 'record');
        const message = `${setAside} of ${sources[i]?.name} held no valid payload, and could not be examined: see "fourcell replay"`;
        if (records.replayed < records.total) risks.push({ code: 'set-aside', message });
      }
    }
    return findImpactInSession(session, collectSamplesByVersion(project, traced), undefined, risks);
  });
}
