import { replayProject } from '../../src/commands/replay/replay.js';
import { loadProject } from '../../src/project/load.js';
import { folder, jsonLines } from '../support/folder.js';
import { fare, upgradeBy } from '../support/projects.js';

export const oldFare = (cost, more) => ({ v: 'v1', body: { route: 'A7', cost }, ...more });
export const newFare = (cents, body, more) => ({
  v: 'v2',
  body: { route: 'A7', cost_minor: cents, currency: 'USD', ...body },
  ...more,
});

/** Wrong for 0.29 and 0.57, and right for whole dollars. */
export const truncating = ({ files }) => (files['up.mjs'] = upgradeBy('Math.trunc(cost * 100)'));

/** The fare project with one source, `log`, whose records are in envelopes. `source` changes or adds its keys. */
export function traced(records, source = {}, change = () => {}) {
  return fare((project) => {
    project.matrix.traces = { log: { files: 'log.jsonl', payloadPath: 'body', versionPath: 'v', ...source } };
    project.files['log.jsonl'] = Array.isArray(records) ? jsonLines(records) : records;
    change(project);
  });
}

/** Replays a scratch folder without the command line. Builds still run in the built child process. */
export const replayIn = async (place, options = {}) =>
  replayProject(loadProject(place.path('matrix.yaml')), { jobs: 1, ...options });

export const replay = (files, options) => replayIn(folder(files), options);

/** The answer, with the receipts as text and parsed. */
export async function withReceipts(place, options) {
  const answer = await replayIn(place, { receiptsFile: place.path('out/receipts.jsonl'), ...options });
  const text = place.read('out/receipts.jsonl');
  return {
    answer,
    text,
    receipts: text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line)),
  };
}

/** The counts that are not zero. */
export const some = (counts) => Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));

/** Each finding as a line: its code, and the lines of the records that it points to. */
export const located = ({ findings }) =>
  findings.map(({ code, locations }) => [code, ...locations.map(({ line }) => line)].join(' '));

export const codes = (items) => items.map(({ code }) => code).sort();
