import type { SessionOptions } from '../checks/session.js';
import { withSession } from '../checks/session.js';
import type { Field } from '../fields/field.js';
import type { FuzzOptions } from '../fuzz/fuzz.js';
import { fuzzCells } from '../fuzz/fuzz.js';
import { corporaOf, impactOf, TraceSamples } from '../impact/impact.js';
import { checkLock } from '../lock/lock.js';
import { FourcellError } from '../problems/error.js';
import { list, suggest } from '../problems/words.js';
import type { Project, TraceSource } from '../project/project.js';
import { parseRelease } from '../project/release.js';
import { clockAt } from '../project/time.js';
import type { ReplayOptions } from '../replay/replay.js';
import { runFixtures } from '../run/run.js';
import type { ProducerResult } from '../verify/answer.js';
import { CONDITION_IDS, type ConditionId, type GateAnswer } from './answer.js';
import { membersIn } from './blind-spots.js';
import { listUnsampledSources, readHistory, storedHistory } from './history.js';
import { needsFuzz, needsReplay } from './payload-conditions.js';
import { gatherProducerEvidence, type ProducerEvidence } from './producers.js';
import { trafficSources } from './traffic.js';
import { type GateQuestion, verdictOf } from './verdict.js';

export interface GateOptions extends SessionOptions, Pick<FuzzOptions, 'runs' | 'seed'>, Pick<ReplayOptions, 'jobs'> {
  /** The version that producers would send, alone and with no old spellings. */
  to: string;
  /** Conditions to leave unchecked. The answer shows them as skipped. */
  skip?: readonly Exclude<ConditionId, 'matrix'>[] | undefined;
  /** The release that is being cut, to hold each field's `removeIn` against. */
  release?: string | undefined;
  /** A git ref, as for `lock --check --since`. */
  since?: string | undefined;
  /** A file that holds the JSON answer of `merge` or `replay`, to use in place of replaying. */
  replayed?: string | undefined;
  /** Block on blind spots too, whatever the matrix file says. */
  strict?: boolean | undefined;
  /** Also give each cross cell the verdict of its schemas. */
  structure?: boolean | undefined;
}

/** What the command line draws while the slow conditions run. */
export interface GateProgress {
  fuzz?: FuzzOptions['onProgress'];
  replay?: () => ReplayOptions['onProgress'];
}

function questionOf(project: Project, { to, skip = [], release, strict, asOf }: GateOptions): GateQuestion {
  const usage = (message: string, hint: string): FourcellError => new FourcellError('usage', message, hint);
  const versions = project.versions.map(({ name }) => name);
  if (typeof to !== 'string') throw usage('gate needs the version to cut over to', `Add --to ${list(versions, 'or')}.`);
  if (!versions.includes(to)) throw usage(`there is no version named ${to}`, suggest(to, versions));
  if (!Array.isArray(skip)) throw usage('skip must be a list', 'Give the ids of conditions, as in ["lock"].');
  const skippable: readonly string[] = CONDITION_IDS.filter((id) => id !== 'matrix');
  for (const id of skip.map(String).filter((asked) => !skippable.includes(asked))) {
    if (id === 'matrix') throw usage('the matrix condition cannot be skipped', 'Waive a failing check instead.');
    throw usage(`there is no condition named ${id}`, suggest(id, skippable));
  }
  if (release !== undefined && !parseRelease(release)) {
    throw usage(
      `--release cannot be ${release}`,
      'Write it as 3.0.0. A removeIn that is a date is held against --as-of.',
    );
  }
  return { to, skip, release, strict, now: clockAt(asOf) };
}

function sourcesNeeded(project: Project, { skip }: GateQuestion): TraceSource[] {
  if (needsReplay(project) && !skip.includes('replay')) return project.traces;
  return skip.includes('traffic') ? [] : trafficSources(project).map((source) => ({ ...source, trafficOnly: true }));
}

/** Gathers the evidence, and answers whether producers may send only one version. */
export async function gateProject(
  project: Project,
  options: GateOptions,
  progress: GateProgress = {},
): Promise<GateAnswer> {
  const question = questionOf(project, options);
  const { runs, seed, jobs, since, replayed, onOutput, signal } = options;
  const shared: SessionOptions = { asOf: new Date(question.now), onOutput, signal };
  const wants = (id: ConditionId): boolean => !question.skip.includes(id);

  // These two are quick and can refuse their arguments, so they come before the builds run.
  const lock = wants('lock') ? checkLock(project, { since }) : undefined;
  const stored = replayed === undefined ? undefined : storedHistory(project, replayed);

  return withSession(project, shared, async (session) => {
    let producers: ProducerEvidence | undefined;
    const ask = async (): Promise<ProducerResult[]> => {
      if (wants('producers')) producers = await gatherProducerEvidence(session, shared);
      return producers?.results ?? [];
    };
    const run = await runFixtures(session, ask, { structure: options.structure });
    const fuzz =
      wants('drift') && needsFuzz(project)
        ? await fuzzCells(session, { runs, seed, onProgress: progress.fuzz }, question.to)
        : undefined;
    const traced = new TraceSamples();
    const covers = wants('coverage') && needsFuzz(project);
    const onSample = covers ? traced.add : undefined;
    const history =
      stored ??
      (await readHistory(
        session,
        sourcesNeeded(project, question),
        { jobs, onProgress: progress.replay?.() },
        { onSample },
      ));
    // A stored replay keeps no payloads, so they are sampled from those of its files that are at hand.
    const local = project.traces.filter(({ trafficOnly, command }) => !trafficOnly && !command);
    const unsampled =
      covers && stored
        ? listUnsampledSources(stored, await readHistory(session, local, { jobs }, { onSample, sampleOnly: true }))
        : [];
    const impact = covers ? await impactOf(session, corporaOf(project, traced), question.to) : undefined;
    const membersOf = (field: Field): string[] =>
      project.versions.flatMap(({ name }) => membersIn(field, name, traced.of(name)));
    const recorded = Object.fromEntries(project.fields.map((field) => [field.name, membersOf(field)]));
    return verdictOf(project, question, { run, fuzz, impact, recorded, lock, history, producers, unsampled });
  });
}
