// `impact` on a matrix file, and the step from what the child process found to the answer.

import type { Session, SessionOptions } from '../checks/session.js';
import { withSession } from '../checks/session.js';
import { conclude, misreadBareIn } from '../evidence/conclude.js';
import { generalFinding, type Risk } from '../evidence/finding.js';
import { dualOf } from '../fields/dual.js';
import { MOST_SAMPLES } from '../infer/read-samples.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import { counted } from '../problems/words.js';
import { defaultContext, type Project } from '../project/project.js';
import { Samples } from '../replay/samples.js';
import type { Change, ImpactAnswer } from './answer.js';
import type { ChangeInCell } from './cell-changes.js';
import type { ImpactOutput, ImpactTask } from './task.js';
import type { SamplePayload, SamplesByVersion } from './upgrade.js';

/** Keeps a bounded sample of each version's recorded payloads. */
export class TraceSamples {
  private readonly versions = new Map<string, Samples>();

  readonly add = (version: string, payload: Json): void => {
    const samples = this.versions.get(version) ?? new Samples(MOST_SAMPLES);
    this.versions.set(version, samples);
    samples.add(payload);
  };

  of(version: string): Json[] {
    return this.versions.get(version)?.all() ?? [];
  }
}

/** Each version's scenarios and recorded payloads. Old keys of a dual phase are left out, since a cutover takes them away. */
export function corporaOf(project: Project, traced: TraceSamples): SamplesByVersion {
  const listSamples = (version: string): SamplePayload[] => {
    const dual = dualOf(project, version);
    const given = project.scenarios.flatMap(({ name, payloads, context }) => {
      const payload = own(payloads, version);
      return payload === undefined ? [] : [{ payload: dual.withoutOldSpellings(payload), context, situation: name }];
    });
    const context = defaultContext(project);
    return [
      ...given,
      ...traced
        .of(version)
        .map((payload) => ({ payload: dual.withoutOldSpellings(payload), context, isRecorded: true })),
    ];
  };
  return Object.fromEntries(project.versions.map(({ name }) => [name, listSamples(name)]));
}

/** One entry for each change, whichever builds met it. A failure whose finding is not among `findingIds` was waived. */
export function mergeChanges(all: readonly ChangeInCell[], findingIds: ReadonlySet<string>): Change[] {
  const changes = new Map<string, Change>();
  for (const { build, isRead, witness, declaration, ...found } of all) {
    const key = JSON.stringify([found.from, found.to, found.path, found.kind]);
    const change = changes.get(key) ?? { ...found, readBy: [], ok: true };
    changes.set(key, change);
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
  const untested = generalFinding(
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
  const misreadBare = isForGate ? misreadBareIn(output.bare, waivers, now) : undefined;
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
export async function impactOf(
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

export function impactProject(project: Project, options: SessionOptions = {}): Promise<ImpactAnswer> {
  return withSession(project, options, async (session) => {
    const traced = new TraceSamples();
    const sources = project.traces.filter(({ trafficOnly }) => !trafficOnly);
    const risks: Risk[] = [];
    if (sources.length > 0) {
      const { replayLedger } = await import('../replay/replay.js');
      const ledger = await replayLedger(session, sources, {}, { onSample: traced.add, sampleOnly: true });
      for (const [i, { records }] of ledger.counts.sources.entries()) {
        const message = `${counted(records.total - records.replayed, 'record')} of ${sources[i]?.name} held no valid payload, and could not be examined: see "fourcell replay"`;
        if (records.replayed < records.total) risks.push({ code: 'set-aside', message });
      }
    }
    return impactOf(session, corporaOf(project, traced), undefined, risks);
  });
}
