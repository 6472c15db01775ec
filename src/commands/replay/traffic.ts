// Counts who called and when, from the label and the time of each record. The gate's traffic condition reads the
// counts.

import picomatch from 'picomatch';
import { getOrCreate, memoize } from '../../base/collections.js';
import { overlaps, type Path } from '../../base/json/path.js';
import { isNumeric, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { REDACTED } from '../../base/problems/secrets.js';
import { formatList, shorten } from '../../base/problems/words.js';
import { addBounded } from '../../engine/evidence/cause.js';
import { type Build, listBuilds, type Project, type TraceSource } from '../../project/project.js';
import { DAY_MS } from '../../project/time.js';
import { parseRecordTime } from '../../traces/record-time.js';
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
  return (label) => {
    const matching = builds.filter(({ id }, i) => id === label || matchers[i]?.(label));
    if (matching.length > 1) {
      const message = `the label ${shorten(label, 100)} matches ${formatList(matching.map(({ id }) => id))}`;
      throw new FourcellError('invalid-matrix', message, 'Narrow their labels, so that each label names one build.');
    }
    if (matching[0]) return builds.indexOf(matching[0]);
    return isIgnored(label) ? IGNORED : builds.length;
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

/** Widens the span that a time falls in. Gaps in the log are later found between the spans. */
function extendSpan({ spans }: SourceLedger, time: number, spanMs: number): void {
  const key = Math.floor(time / spanMs);
  const span = spans[key];
  if (!span) spans[key] = [time, time];
  else if (time < span[0]) span[0] = time;
  else if (time > span[1]) span[1] = time;
}

/** Where the records with one label are counted. */
interface LabelCounts extends Pick<BuildTraffic, 'days'> {
  sighting: Sighting;
}

/** Counts the traffic of one piece of a source into `counts` and the source's `ledger`. */
export class TrafficCounter {
  private readonly spanMs: number;
  /** Null for a label that is ignored. */
  private readonly findLabelCounts: (label: string) => LabelCounts | null;
  private readonly sightingsByBuild = new Map<BuildTraffic, Map<string, Sighting>>();

  constructor(
    project: Project,
    private readonly source: TraceSource,
    counts: Counts,
    private readonly ledger: SourceLedger,
  ) {
    this.spanMs = Math.min(1, project.gate.maxGapDays) * DAY_MS;
    const findBuildIndex = makeLabelMatcher(listBuilds(project), source.ignoreLabels);
    const isLabelRedacted = source.consumerPaths.some((path) => isSecretPath(path, source));
    this.findLabelCounts = memoize((label: string): LabelCounts | null => {
      if (label === '') return { days: (counts.traffic.at(-1) as BuildTraffic).days, sighting: counts.unlabelled };
      const buildIndex = findBuildIndex(label);
      if (buildIndex === IGNORED) return null;
      const traffic = counts.traffic[buildIndex] as BuildTraffic;
      const sightings = getOrCreate(this.sightingsByBuild, traffic, () => new Map<string, Sighting>());
      const shownLabel = isLabelRedacted ? REDACTED : shorten(label, 200);
      return { days: traffic.days, sighting: getOrCreate(sightings, shownLabel, emptySighting) };
    }, new Map());
  }

  count(record: Json): void {
    const { source, ledger } = this;
    const logged = source.timePath && parseRecordTime(findValueAtPath(record, source.timePath));
    if (logged) extendSpan(ledger, logged.time, this.spanMs);
    if (logged?.latest !== undefined) ledger.hasTimesWithoutZone = true;
    const counted = this.findLabelCounts(readLabel(record, source));
    if (!counted) return;
    if (logged) {
      const day = Math.floor(logged.time / DAY_MS);
      counted.days[day] = (counted.days[day] ?? 0) + 1;
    } else ledger.untimed++;
    const time = logged?.time ?? null;
    addSighting(counted.sighting, { count: 1, first: time, last: time, latestWithoutZone: logged?.latest });
  }

  /** Call this after the last record. It adds the labels that were seen to the counts. */
  finish(): void {
    for (const [{ labels }, sightings] of this.sightingsByBuild) {
      addBounded(labels, { entries: [...sightings], rest: null }, MAX_LABELS, addSighting);
    }
  }
}
