import { fuzzProject } from '../../src/commands/fuzz/fuzz.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';

/** Fuzzes a scratch folder without the command line. Builds still run in the built child process. */
export const fuzzIn = async (place, options = {}) => fuzzProject(loadProject(place.path('matrix.yaml')), options);

export const fuzz = (files, options = {}) => fuzzIn(folder(files), { runs: 200, ...options });

export const examplesOf = (answer) =>
  answer.cells.flatMap(({ build, version, counterexamples }) => counterexamples.map((c) => ({ build, version, ...c })));

/** Every counterexample that is not waived, as distinct, sorted lines: `till@v2 on v1: valid wrong`. */
export function found(answer) {
  const failing = examplesOf(answer).filter(({ waived }) => !waived);
  return [...new Set(failing.map((c) => `${c.build} on ${c.version}: ${c.fixture} ${c.outcome}`))].sort();
}

export const codes = (items) => items.map(({ code }) => code).sort();
