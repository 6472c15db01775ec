import { FourcellError } from '../../src/base/problems/error.js';
import { runProject } from '../../src/commands/run/run.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from './folder.js';
import { moduleOf } from './projects.js';

/** Runs the matrix in a scratch folder without the command line. Builds still run in the built child process. */
export const runIn = async (place, options = {}) => runProject(loadProject(place.path('matrix.yaml')), options);

export const run = (files, options = {}) => runIn(folder(files), options);

/** Why a promise failed, as the command line would report it. */
export async function stopped(promise) {
  const error = await promise.then(
    () => new Error('it did not fail'),
    (thrown) => thrown,
  );
  if (!(error instanceof FourcellError)) throw error;
  return { exit: error.exitCode, message: error.message, hint: error.hint };
}

/**
 * Replaces a project's consumers, so that one run tries many. Each is `{ expect, BUILD: source or keys, … }`, and any
 * build claims `claim` for the versions that are not its own.
 */
export function cast({ matrix, files }, consumers) {
  matrix.consumers = {};
  const [scenario] = Object.values(matrix.scenarios);
  scenario.expect = {};
  for (const [name, { expect, claim = 'adapter', ignore, unresolvedWhen, ...sources }] of Object.entries(consumers)) {
    const builds = {};
    for (const [build, given] of Object.entries(sources)) {
      const { source, ...keys } = typeof given === 'string' ? { source: given } : given;
      const others = Object.keys(matrix.versions).filter((version) => version !== (keys.reads ?? build));
      const module = source && `${name}-${build}.mjs`;
      if (source) files[module] = moduleOf(source);
      builds[build] = { module, handles: Object.fromEntries(others.map((version) => [version, claim])), ...keys };
    }
    matrix.consumers[name] = { builds, ignore, unresolvedWhen };
    scenario.expect[name] = expect;
  }
}

/** A project with one version, `v1`, and one field, `n`, which is 6. */
export function single(consumers, more = {}) {
  const matrix = {
    fourcell: 1,
    name: 'single',
    versions: { v1: {} },
    fields: { n: { at: { v1: 'n' } } },
    scenarios: { six: { payloads: { v1: { n: 6 } }, context: { rate: 2 } } },
  };
  const files = { 'matrix.yaml': matrix, ...more };
  cast({ matrix, files }, consumers);
  return files;
}

/** For each consumer, what keeps it from holding, as distinct lines: `v1 on v2: missing wrong (guessed)`. */
export function faults(answer) {
  const found = {};
  for (const { build, version, checks } of answer.cells) {
    const [consumer, name] = build.split('@');
    const lines = checks
      .filter(({ required, ok, waived }) => required && !ok && !waived)
      .map(({ fixture, outcome, problem }) => `${name} on ${version}: ${fixture} ${outcome} (${problem.code})`);
    found[consumer] = [...new Set([...(found[consumer] ?? []), ...lines])];
  }
  return found;
}

export const cell = (answer, build, version) =>
  answer.cells.find((candidate) => candidate.build === build && candidate.version === version);

export const checksOf = (answer, build, version, fixture) =>
  cell(answer, build, version).checks.filter((check) => check.fixture === fixture);
