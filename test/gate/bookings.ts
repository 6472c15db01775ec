// A room booking whose length goes from hours to minutes, with any number of consumers, so that one gate judges many.
import { jsonLines } from '../support/folder.js';
import { moduleOf, record } from '../support/projects.js';
import { gateIn, pinned } from './support.js';

export const WORD = { type: 'string', minLength: 1, maxLength: 24 };
export const whole = (maximum, more = {}) => ({ type: 'integer', minimum: 0, maximum, ...more });
export const booking = (hours, room = 'attic') => ({
  v1: { room, hours },
  v2: { room, stay: { minutes: hours * 60 } },
});

export const BOOKING = {
  schemas: {
    v1: record({ room: WORD, hours: whole(50_000) }),
    v2: record({ room: WORD, stay: record({ minutes: whole(3_000_000, { multipleOf: 60 }) }) }),
  },
  fields: { length: { at: { v1: { path: 'hours', unit: 'h' }, v2: { path: 'stay.minutes', unit: 'min' } } } },
  payloads: booking(3),
};

/** A build that returns `reading`, in which `hours`, `room` and `context` are at hand. */
const oldBuild = (reading) => `({ room, hours }, context) => (must(hours, 'number'), ${reading})`;
const newBuild = (reading) =>
  `({ room, stay }, context) => { const hours = must(stay.minutes, 'number') / 60; return ${reading}; }`;

/** A consumer with both builds. Unless told otherwise, it is expected to read 3 hours. */
export const reading = (old, next = old, keys = {}) => ({ v1: oldBuild(old), v2: newBuild(next), ...keys });

/**
 * The files of a project. A consumer is its own keys, with `expect`, and the source of its builds `v1` and `v2`. Two
 * builds meet the other version through deployed adapters and a lone one directly, unless `claim` says otherwise.
 */
export function projectOf(consumers, { schemas = {}, fields, payloads, context } = BOOKING, change = () => {}) {
  const adapter = (from, to) => ({ from, to, builtin: true, deployed: 'at the front desk' });
  const matrix = {
    fourcell: 1,
    name: 'booking',
    versions: { v1: {}, v2: {} },
    fields,
    adapters: fields && { up: adapter('v1', 'v2'), down: adapter('v2', 'v1') },
    consumers: {},
    scenarios: { usual: { payloads, context, expect: {} } },
  };
  const files = {};
  for (const [version, schema] of Object.entries(schemas)) {
    matrix.versions[version].schema = `${version}.json`;
    files[`${version}.json`] = schema;
  }
  for (const [name, consumer] of Object.entries(consumers)) {
    const { v1, v2, claim = v2 ? 'adapter' : 'direct', expect = { hours: 3 }, ...keys } = consumer;
    const builds = { v1: { module: `${name}-v1.mjs`, handles: { v2: claim } } };
    if (v2) builds.v2 = { module: `${name}-v2.mjs`, handles: { v1: 'adapter' } };
    Object.assign(files, { [`${name}-v1.mjs`]: moduleOf(v1) }, v2 && { [`${name}-v2.mjs`]: moduleOf(v2) });
    matrix.consumers[name] = { ...keys, builds };
    matrix.scenarios.usual.expect[name] = expect;
  }
  files['matrix.yaml'] = structuredClone(matrix);
  change({ matrix: files['matrix.yaml'], files });
  return files;
}

/** Adds a trace source of v2 payloads. */
export function addTrace({ matrix, files }, name, payloads) {
  matrix.traces = { ...matrix.traces, [name]: { files: `${name}.jsonl`, payloadPath: 'sent', versionPath: 'as' } };
  files[`${name}.jsonl`] = jsonLines(payloads.map((sent) => ({ as: 'v2', sent })));
}

/** Puts code in the place of a built-in adapter. */
export function setAdapter({ matrix, files }, name, source) {
  const [from, to] = name === 'up' ? ['v1', 'v2'] : ['v2', 'v1'];
  matrix.adapters = { ...matrix.adapters, [name]: { from, to, module: `${name}.mjs`, deployed: 'at the front desk' } };
  files[`${name}.mjs`] = moduleOf(source);
}

export const gated = (files, options = {}) => gateIn(pinned(files), { runs: 60, ...options });

/** For several tests to share one gate. The first to ask runs it. */
export function once(work) {
  let answer = null;
  return () => (answer ??= work());
}

const findingsOf = ({ evidence }) => Object.values(evidence).flatMap((source) => source?.findings ?? []);

/** The consumers that some finding is about, sorted. */
export function blamed(answer) {
  const names = findingsOf(answer).flatMap(({ cells }) => cells.map(({ build }) => build.split('@')[0]));
  return [...new Set(names)].sort();
}

export const spotsOf = ({ blindSpots }) => blindSpots.map(({ code, about }) => `${code} ${about}`).sort();

/** The answers for two projects, once both have every waiver that the gate prints for the first. */
export async function afterPasting(accepted, later) {
  const lines = findingsOf(await gated(accepted)).flatMap(({ waiver }) => waiver?.replace('WHY', 'On purpose') ?? []);
  const waived = (files) => {
    const keys = Object.entries(files['matrix.yaml']).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    return gated({ ...files, 'matrix.yaml': [...keys, 'waivers:', ...new Set(lines), ''].join('\n') });
  };
  return { accepted: await waived(accepted), later: later && (await waived(later)) };
}
