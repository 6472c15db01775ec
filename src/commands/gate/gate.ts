// The `gate` command: may producers send only one version? This file gathers the evidence, and verdict.ts judges it.

import { FourcellError } from '../../base/problems/error.js';
import { formatList, suggestName } from '../../base/problems/words.js';
import { type SessionOptions, withSession } from '../../engine/checks/session.js';
import type { Project, TraceSource } from '../../project/project.js';
import { parseRelease, resolveClock } from '../../project/time.js';
import type { FuzzOptions } from '../fuzz/fuzz.js';
import { fuzzBareCells, fuzzCells } from '../fuzz/fuzz.js';
import { collectSamplesByVersion, findImpactInSession, TraceSamples } from '../impact/impact.js';
import { checkLock } from '../lock/lock.js';
import type { ReplayOptions } from '../replay/replay.js';
import { runFixtures } from '../run/run.js';
import type { ProducerResult } from '../verify/tally.js';
import { CONDITION_IDS, type ConditionId, type GateAnswer } from './answer.js';
import { listMembersHeld } from './blind-spots.js';
import { hasCodeConsumer, hasPayloadsToReplay } from './conditions.js';
import {
  gatherProducerEvidence,
  listUnsampledSources,
  loadStoredHistory,
  type ProducerEvidence,
  readHistory,
} from './replays.js';
import { listTrafficSources } from './traffic.js';
import { buildGateAnswer, type GateQuestion } from './verdict.js';

export interface GateOptions extends SessionOptions, Pick<FuzzOptions, 'runs' | 'seed'>, Pick<ReplayOptions, 'jobs'> {
  /** The version that producers would send, alone and with no old spellings. */
  to: string;
  /** Conditions to leave unchecked. The answer shows them as skipped. */
  skip?: readonly Exclude<ConditionId, 'matrix'>[] | undefined;
  /** The release that is being cut, which is compared with each field's `removeIn`. */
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

/** Lets the command line draw progress while the slow conditions run. */
export interface GateProgress {
  fuzz?: FuzzOptions['onProgress'];
  replay?: () => ReplayOptions['onProgress'];
}

function checkOptions(project: Project, { to, skip = [], release, strict, asOf }: GateOptions): GateQuestion {
  const usage = (message: string, hint: string): FourcellError => new FourcellError('usage', message, hint);
  const versions = project.versions.map(({ name }) => name);
  if (typeof to !== 'string')
    throw usage('gate needs the version to cut over to', `Add --to ${formatList(versions, 'or')}.`);
  if (!versions.includes(to)) throw usage(`there is no version named ${to}`, suggestName(to, versions));
  if (!Array.isArray(skip)) throw usage('skip must be a list', 'Give the ids of conditions, as in ["lock"].');
  const skippable: readonly string[] = CONDITION_IDS.filter((id) => id !== 'matrix');
  for (const id of skip.map(String)) {
    if (id === 'matrix') throw usage('the matrix condition cannot be skipped', 'Waive a failing check instead.');
    if (!skippable.includes(id)) throw usage(`there is no condition named ${id}`, suggestName(id, skippable));
  }
  if (release !== undefined && !parseRelease(release)) {
    const hint = 'Write it as 3.0.0. A removeIn that is a date is held against --as-of.';
    throw usage(`--release cannot be ${release}`, hint);
  }
  return { to, skip, release, strict, now: resolveClock(asOf) };
}

function chooseTraceSources(project: Project, { skip }: GateQuestion): TraceSource[] {
  if (hasPayloadsToReplay(project) && !skip.includes('replay')) return project.traces;
  if (skip.includes('traffic')) return [];
  return listTrafficSources(project).map((source) => ({ ...source, trafficOnly: true }));
}

function listRecordedMembers({ fields, versions }: Project, samples: TraceSamples): Record<string, string[]> {
  return Object.fromEntries(
    fields.map((field) => [
      field.name,
      versions.flatMap(({ name }) =>
        listMembersHeld(
          field,
          name,
          samples.of(name).map(({ payload }) => payload),
        ),
      ),
    ]),
  );
}

export async function gateProject(
  project: Project,
  options: GateOptions,
  progress: GateProgress = {},
): Promise<GateAnswer> {
  const question = checkOptions(project, options);
  const { runs, seed, jobs, since, replayed, onOutput, signal } = options;
  const sessionOptions: SessionOptions = { asOf: new Date(question.now), onOutput, signal };
  const isChecked = (id: ConditionId): boolean => !question.skip.includes(id);

  // These two are quick and can refuse their arguments, so they come before the builds run.
  const lock = isChecked('lock') ? checkLock(project, { since }) : undefined;
  const stored = replayed === undefined ? undefined : loadStoredHistory(project, replayed);

  return withSession(project, sessionOptions, async (session) => {
    let producers: ProducerEvidence | undefined;
    const runProducers = async (): Promise<ProducerResult[]> => {
      if (isChecked('producers')) producers = await gatherProducerEvidence(session, sessionOptions);
      return producers?.results ?? [];
    };
    const run = await runFixtures(session, runProducers, { structure: options.structure });
    const fuzz =
      isChecked('drift') && hasCodeConsumer(project)
        ? await fuzzCells(session, { runs, seed, onProgress: progress.fuzz })
        : undefined;
    if (fuzz) fuzz.misreadBare = await fuzzBareCells(session, question.to, { runs, seed });

    const checksCoverage = isChecked('coverage') && hasCodeConsumer(project);
    const samples = new TraceSamples();
    const onSample = checksCoverage ? samples.add : undefined;
    const sources = chooseTraceSources(project, question);
    const history =
      stored ?? (await readHistory(session, sources, { jobs, onProgress: progress.replay?.() }, { onSample }));
    let unsampled: string[] = [];
    if (checksCoverage && stored) {
      // A stored replay holds no payloads, so the samples must come from the trace files.
      const fileSources = project.traces.filter(({ trafficOnly, command }) => !trafficOnly && !command);
      const sampled = await readHistory(session, fileSources, { jobs }, { onSample, sampleOnly: true });
      unsampled = listUnsampledSources(stored, sampled);
    }
    const impact = checksCoverage
      ? await findImpactInSession(session, collectSamplesByVersion(project, samples), question.to)
      : undefined;
    const recordedMembers = listRecordedMembers(project, samples);
    return buildGateAnswer(project, question, {
      run,
      fuzz,
      impact,
      lock,
      history,
      producers,
      recordedMembers,
      unsampled,
    });
  });
}
