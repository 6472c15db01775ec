// Counts who called and when, from the label and the time of each record. The gate's `traffic` condition reads the counts.

import { addBounded } from '../evidence/bounded.js';
import { overlaps, type Path } from '../json/path.js';
import { isNumeric, type Json } from '../json/value.js';
import { REDACTED } from '../problems/secrets.js';
import { shorten } from '../problems/words.js';
import { listBuilds, type Project, type TraceSource } from '../project/project.js';
import { DAY_MS } from '../project/time.js';
import { parseRecordTime } from '../traces/record-time.js';
import { findValueAtPath } from '../traces/value-at.js';
import type { LoggedTime } from '../traces/written-time.js';
import { IGNORED, makeLabelMatcher } from './labels.js';
import {
  addSighting,
  type BuildTraffic,
  type Counts,
  emptySighting,
  MAX_LABELS,
  type Sighting,
  type SourceLedger,
} from './ledger.js';

/** Joins the values at a source's `consumerPath` with spaces. Empty if the record has none. */
function readLabel(record: Json, { consumerPaths }: TraceSource): string {
  let label = '';
  for (const path of consumerPaths) {
    const part = findValueAtPath(record, path);
    if ((typeof part === 'string' && part !== '') || isNumeric(part))
      label = label === '' ? String(part) : `${label} ${part}`;
  }
  return label;
}

/** Callers are often told apart by their API key. It is matched against the builds' labels, but never shown. */
function isSecretPath(path: Path, { redact }: TraceSource): boolean {
  const key = path.at(-1);
  const isCredential = typeof key === 'string' && /authorization|cookie|api.?key$|token$/i.test(key);
  return isCredential || redact.some((hidden) => overlaps(hidden, path));
}

function countSighting(sighting: Sighting, logged: LoggedTime | undefined): void {
  sighting.count++;
  if (!logged) return;
  const { time, latest } = logged;
  if (sighting.first === null || time < sighting.first) sighting.first = time;
  if (sighting.last === null || time > sighting.last) sighting.last = time;
  if (latest !== undefined) sighting.latestWithoutZone = Math.max(latest, sighting.latestWithoutZone ?? 0);
}

/** Widens the span that a time falls in. Gaps in the log are later found between the spans. */
function extendSpan({ spans }: SourceLedger, time: number, spanMs: number): void {
  const key = Math.floor(time / spanMs);
  const span = spans[key];
  if (!span) spans[key] = [time, time];
  else if (time < span[0]) span[0] = time;
  else if (time > span[1]) span[1] = time;
}

export interface TrafficCounter {
  count(record: Json): void;
  /** Call this after the last record. It adds the labels that were seen to the counts. */
  finish(): void;
}

/** Prepares a source once, and returns a function that makes a counter for each piece of its input. */
export function prepareTrafficCounters(
  project: Project,
  source: TraceSource,
): (counts: Counts, ledger: SourceLedger) => TrafficCounter {
  const findBuildIndex = makeLabelMatcher(listBuilds(project), source.ignoreLabels);
  const spanMs = Math.min(1, project.gate.maxGapDays) * DAY_MS;
  const isLabelRedacted = source.consumerPaths.some((path) => isSecretPath(path, source));
  return (counts, ledger) => {
    // One map for each build, and a last one for labels that name no build.
    const sightingsByLabel = counts.traffic.map(() => new Map<string, Sighting>());
    const findSighting = (buildIndex: number, label: string): Sighting => {
      if (label === '') return counts.unlabelled;
      const sightings = sightingsByLabel[buildIndex] as Map<string, Sighting>;
      const shownLabel = isLabelRedacted ? REDACTED : shorten(label, 200);
      if (!sightings.has(shownLabel)) sightings.set(shownLabel, emptySighting());
      return sightings.get(shownLabel) as Sighting;
    };
    return {
      count(record) {
        const logged = source.timePath && parseRecordTime(findValueAtPath(record, source.timePath));
        if (logged) extendSpan(ledger, logged.time, spanMs);
        if (logged?.latest !== undefined) ledger.hasTimesWithoutZone = true;
        const label = readLabel(record, source);
        const buildIndex = label === '' ? sightingsByLabel.length - 1 : findBuildIndex(label);
        if (buildIndex === IGNORED) return;
        if (logged) {
          const { days } = counts.traffic[buildIndex] as BuildTraffic;
          const day = Math.floor(logged.time / DAY_MS);
          days[day] = (days[day] ?? 0) + 1;
        } else ledger.untimed++;
        countSighting(findSighting(buildIndex, label), logged);
      },
      finish() {
        for (const [buildIndex, sightings] of sightingsByLabel.entries()) {
          const { labels } = counts.traffic[buildIndex] as BuildTraffic;
          addBounded(labels, { entries: [...sightings], rest: null }, MAX_LABELS, addSighting);
        }
      },
    };
  };
}
