import { addBounded } from '../evidence/bounded.js';
import { overlaps } from '../json/path.js';
import { isNumeric, type Json } from '../json/value.js';
import { shorten } from '../problems/words.js';
import { buildsOf, type Project, type TraceSource } from '../project/project.js';
import { DAY_MS } from '../project/time.js';
import { timeOf } from '../traces/record-time.js';
import { valueAt } from '../traces/value-at.js';
import { IGNORED, labelReader } from './labels.js';
import {
  addSighting,
  type BuildTraffic,
  type Counts,
  MOST_LABELS,
  noSighting,
  type Sighting,
  type SourceLedger,
} from './ledger.js';

function labelOf(record: Json, { consumerPaths }: TraceSource): string {
  let label = '';
  for (const path of consumerPaths) {
    const part = valueAt(record, path);
    if ((typeof part === 'string' && part !== '') || isNumeric(part))
      label = label === '' ? String(part) : `${label} ${part}`;
  }
  return label;
}

function see(sighting: Sighting, time: number | undefined): void {
  sighting.count++;
  if (time === undefined) return;
  if (sighting.first === null || time < sighting.first) sighting.first = time;
  if (sighting.last === null || time > sighting.last) sighting.last = time;
}

export interface TrafficCounter {
  count(record: Json): void;
  /** Writes what was counted into the counts that it was made for. */
  finish(): void;
}

/** Makes, for each piece of a source, what counts who called and when. */
export function trafficCounters(
  project: Project,
  source: TraceSource,
): (counts: Counts, ledger: SourceLedger) => TrafficCounter {
  const buildOf = labelReader(buildsOf(project), source.ignoreLabels);
  const spanMs = Math.min(1, project.gate.maxGapDays) * DAY_MS;
  const isSecret = source.redact.some((hidden) => source.consumerPaths.some((path) => overlaps(hidden, path)));
  return (counts, ledger) => {
    const labels = counts.traffic.map(() => new Map<string, Sighting>());
    return {
      count(record) {
        const time = source.timePath && timeOf(valueAt(record, source.timePath));
        if (time !== undefined) {
          const key = Math.floor(time / spanMs);
          const span = ledger.spans[key];
          if (!span) ledger.spans[key] = [time, time];
          else if (time < span[0]) span[0] = time;
          else if (time > span[1]) span[1] = time;
        }
        const label = labelOf(record, source);
        const index = label === '' ? labels.length - 1 : buildOf(label);
        if (index === IGNORED) return;
        if (time === undefined) ledger.untimed++;
        else {
          const [{ days }, day] = [counts.traffic[index] as BuildTraffic, Math.floor(time / DAY_MS)];
          days[day] = (days[day] ?? 0) + 1;
        }
        const [seen, name] = [labels[index] as Map<string, Sighting>, isSecret ? '[redacted]' : shorten(label, 200)];
        const sighting = label === '' ? counts.unlabelled : (seen.get(name) ?? seen.set(name, noSighting()).get(name));
        see(sighting as Sighting, time);
      },
      finish() {
        for (const [i, seen] of labels.entries()) {
          addBounded(
            (counts.traffic[i] as BuildTraffic).labels,
            { entries: [...seen], rest: null },
            MOST_LABELS,
            addSighting,
          );
        }
      },
    };
  };
}
