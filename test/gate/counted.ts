import { emptyCounts } from '../../src/commands/replay/ledger.js';
import { TrafficCounter } from '../../src/commands/replay/traffic.js';

/** The history that a log of these records gives, counted in this process. The project's last source is the log. */
export function historyOf(project, records) {
  const source = project.traces.at(-1);
  const builds = project.consumers.flatMap((consumer) => consumer.builds.map(({ id }) => id));
  const counts = emptyCounts(1, 0, builds.length);
  const counter = new TrafficCounter(project, source, counts, counts.sources[0]);
  for (const record of records) counter.count(record);
  counter.finish();
  counts.sources[0].records.total = records.length;
  const terms = { builds, sources: [source], cells: [], leftOut: [], waivers: [] };
  return { ledger: { format: 1, terms, counts, shard: null }, missing: [] };
}
