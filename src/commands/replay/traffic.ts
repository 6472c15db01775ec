// Counts who called and when, from the label and the time of each record. The gate's traffic condition reads the
// counts.

import picomatch from 'picomatch';
import { overlaps, type Path } from '../../base/json/path.js';
import { isNumeric, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { REDACTED } from '../../base/problems/secrets.js';
import { formatList, shorten } from '../../base/problems/words.js';
import { addBounded } from '../../engine/evidence/cause.js';
import { type Build, listBuilds, type Project, type TraceSource } from '../../project/project.js';
import { DAY_MS } from '../../project/time.js';
import { type LoggedTime, parseRecordTime } from '../../traces/record-time.js';
import { findValueAtPath } from '../../traces/records.js';
import {
  addSighting,
  type BuildTraffic,
  type Counts,
  emptySighting,
  MAX_LABELS,
  type Sighting,
  type SourceLedger,
} from './ledger.js';

/** In place of a build's index: the label is left out of the traffic. */
const IGNORED = -1;

const MAX_CACHED_LABELS = 5000;

/** Labels are not paths: `*` crosses a slash, and the parentheses of a user agent are only text. */
function makeGlobMatcher(globs: readonly string[]): (label: string) => boolean {
  const hideSlashes = (text: string): string => text.replaceAll('/', '\ue000');
  const options = { dot: true, nonegate: true, noextglob: true, windows: false };
  const patterns = globs.map((glob) => picomatch.makeRe(hideSlashes(glob).replace(/[()+|^$"]/g, '\\$&'), options));
  return (label) => globs.includes(label) || patterns.some((pattern) => pattern.test(hideSlashes(label)));
}

/**
 * Makes a function from a label to its build's index, to `builds.length` if it names none, or to `IGNORED`. A build's
 * label is never ignored, so that a broad `ignoreLabels` cannot hide the caller that the gate is looking for.
 */
export function makeLabelMatcher(builds: readonly Build[], ignoreLabels: readonly string[]): (label: string) => number {
  const matchers = builds.map(({ labels }) => makeGlobMatcher(labels));
  const isIgnored = makeGlobMatcher(ignoreLabels);
  const cache = new Map<string, number>();
  return (label) => {
    let index = cache.get(label);
    if (index !== undefined) return index;
    const matching = builds.filter(({ id }, i) => id === label || matchers[i]?.(label));
    if (matching.length > 1) {
      const message = `the label ${shorten(label, 100)} matches ${formatList(matching.map(({ id }) => id))}`;
      throw new FourcellError('invalid-matrix', message, 'Narrow their labels, so that each label names one build.');
    }
    if (matching[0]) index = builds.indexOf(matching[0]);
    else index = isIgnored(label) ? IGNORED : builds.length;
    if (cache.size < MAX_CACHED_LABELS && label.length < 500) cache.set(label, index);
    return index;
  };
}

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
