import type { Session, SessionOptions } from '../checks/session.js';
import { withSession } from '../checks/session.js';
import { conclude, misreadBareIn } from '../evidence/conclude.js';
import type { Risk } from '../evidence/finding.js';
import { findingId, generalFinding } from '../evidence/finding.js';
import { covers } from '../evidence/waivers.js';
import { dualOf } from '../fields/dual.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import { counted } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { replayLedger } from '../replay/replay.js';
import { Samples } from '../replay/samples.js';
import type { Change, ImpactAnswer } from './answer.js';
import type { ChangeInCell, ImpactOutput } from './build-impact.js';
import type { Corpus } from './shape.js';
import type { ImpactTask } from './task.js';

const MOST_SAMPLES = 1000;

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

/** Each version's scenarios and recorded payloads, without old spellings: those are what a cutover takes away. */
export function corporaOf(project: Project, traced: TraceSamples): Corpus[] {
  return project.versions.map(({ name: version }) => {
    const plain = (payload: Json): Json => dualOf(project, version).withoutOldSpellings(payload);
    const given = project.scenarios.flatMap(({ name, payloads, context }) => {
      const payload = own(payloads, version);
      return payload === undefined ? [] : [{ payload: plain(payload), context, scenario: name }];
    });
    return { version, given, traced: traced.of(version).map(plain) };
  });
}

/** One entry for each change, whichever builds met it. It keeps the first witness that no waiver covers. */
function merged(project: Project, all: readonly ChangeInCell[], now: number): Change[] {
  const changes = new Map<string, Change>();
  for (const { build, isRead, waivers, witness, declaration, ...found } of all) {
    const key = JSON.stringify([found.from, found.to, found.path, found.kind]);
    const change = changes.get(key) ?? { ...found, readBy: [], ok: true };
    changes.set(key, change);
    if (isRead) change.readBy.push(build);
    if (waivers) change.failsFor = [...(change.failsFor ?? []), build];
    if (!waivers || !change.ok) continue;
    const ok = covers(project.waivers, waivers, now);
    Object.assign(change, {
      ok,
      waived: ok || undefined,
      witness,
      declaration,
      finding: ok ? undefined : findingId('impact', { build, version: found.to }, `${found.kind} ${found.path}`),
    });
  }
  return [...changes.values()];
}

/** Finds what changed between the versions, and which of it the builds read. With `on`, only for cells on that version. */
export async function impactOf(
  { project, pool, now, survey }: Session,
  corpora: Corpus[],
  on?: string,
  more: readonly Risk[] = [],
): Promise<ImpactAnswer> {
  const task: ImpactTask = { corpora, on, dependence: (await survey()).dependence };
  const { output } = await pool.run<ImpactOutput>('impact', task);
  const untested = generalFinding(
    'untested',
    'Every build is a model, and has no reading to probe',
    'Models are judged by "fourcell run", from recorded answers.',
  );
  const findings = output.cells.length === 0 ? [untested] : output.findings;
  const { ok, ...concluded } = conclude(
    {
      command: 'impact',
      waivers: project.waivers,
      cells: output.cells,
      findings,
      risks: [...output.risks, ...more],
      partial: on !== undefined,
    },
    now,
  );
  return {
    fourcell: 1,
    command: 'impact',
    ok,
    name: project.name,
    reads: output.reads,
    changes: merged(project, output.changes, now),
    ...concluded,
    misreadBare: on === undefined ? undefined : misreadBareIn(output.bare, project.waivers, now),
  };
}

export function impactProject(project: Project, options: SessionOptions = {}): Promise<ImpactAnswer> {
  return withSession(project, options, async (session) => {
    const [traced, sources] = [new TraceSamples(), project.traces.filter(({ trafficOnly }) => !trafficOnly)];
    const ledger =
      sources.length > 0
        ? await replayLedger(session, sources, {}, { onSample: traced.add, sampleOnly: true })
        : undefined;
    const risks = (ledger?.counts.sources ?? []).flatMap(({ records: { total, replayed } }, i): Risk[] => {
      const message = `${counted(total - replayed, 'record')} of ${sources[i]?.name} held no valid payload, and could not be examined: see "fourcell replay"`;
      return replayed < total ? [{ code: 'set-aside', message }] : [];
    });
    return impactOf(session, corporaOf(project, traced), undefined, risks);
  });
}
