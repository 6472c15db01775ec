import { gateProject } from '../../src/commands/gate/gate.js';
import { writeLock } from '../../src/commands/lock/lock.js';
import { loadProject } from '../../src/project/load.js';
import { folder, jsonLines } from '../support/folder.js';
import { fare } from '../support/projects.js';

export const NOW = '2030-03-21';
export const onDay = (day, client, hour = '12') => ({
  client,
  at: `2030-03-${String(day).padStart(2, '0')}T${hour}:00:00Z`,
});
export const everyDay = (client, from, to) => Array.from({ length: to - from + 1 }, (_, i) => onDay(from + i, client));

/** The old till went quiet on the 4th. The window runs from the 7th to the 21st. */
export const DRAINED = [...everyDay('till/1.9', 1, 4), ...everyDay('till/2.0', 1, 20), ...everyDay('probe', 1, 20)];

export const printing = (value) => [process.execPath, '-p', JSON.stringify(JSON.stringify(value))];

/** The fare with every kind of evidence but a model's, all of it in order. Only its log shows the old till gone. */
export function draining(change = () => {}) {
  return fare((project) => {
    const { matrix, files, builds } = project;
    Object.assign(builds.v1, { handles: { v2: 'dual-field' }, labels: ['till/1.*'] });
    builds.v2.labels = ['till/2.*'];
    matrix.fields.cost.removeIn = '4.0.0';
    matrix.traces = {
      fares: { files: 'fares.jsonl' },
      log: { files: 'log.jsonl', trafficOnly: true, consumerPath: 'client', timePath: 'at', ignoreLabels: ['probe'] },
    };
    matrix.producers = { api: { command: printing(files['new.json']), emits: 'v2' } };
    files['fares.jsonl'] = jsonLines([files['old.json'], { route: 'B', cost: 0.29 }]);
    files['log.jsonl'] = jsonLines(DRAINED);
    change(project);
  });
}

export function pinned(files) {
  const place = folder(files);
  writeLock(loadProject(place.path('matrix.yaml')), {});
  return place;
}

export const gateIn = (place, options = {}) =>
  gateProject(loadProject(place.path('matrix.yaml')), { to: 'v2', asOf: NOW, runs: 200, ...options });

/** Skips every condition but the matrix and those named, which keeps a test of one condition quick. */
export const only = (...ids) => ({
  skip: ['drift', 'replay', 'lock', 'producers', 'traffic'].filter((id) => !ids.includes(id)),
});

export const statuses = ({ conditions }) => Object.fromEntries(conditions.map(({ id, status }) => [id, status]));
export const failedIn = ({ conditions }) => conditions.filter(({ status }) => status === 'failed').map(({ id }) => id);
export const conditionOf = ({ conditions }, id) => conditions.find((condition) => condition.id === id);
