import { describe, expect, test } from 'vitest';

import { withSession } from '../../src/engine/checks/session.js';
import { loadProject } from '../../src/project/load.js';
import { folder } from '../support/folder.js';
import { moduleOf, record } from '../support/projects.js';
import { GROUPS } from './bugs.js';

const ROUNDS = [
  { seeds: [1], tags: [] },
  { seeds: [2, 3, 4, 5], tags: ['slow'] },
];

/** One project for a group. With the wrong code each bug has its own consumer; with the right code they share one. */
function projectOf(bugs, side) {
  const all = (part) => Object.assign({}, ...bugs.map(part));
  const code = (bug, source) => source.replace('HERE', () => bug[side]);
  const copy = ({ v1 }) => `({ ${Object.keys(v1).map((key) => `${key}: p.${key}`)} })`;
  const files = {
    'v1.json': record(all(({ v1 }) => v1)),
    'v2.json': record(all(({ v1, v2 = v1 }) => v2)),
    'up.mjs': moduleOf(`(p) => ({ ${bugs.map((bug) => `...${code(bug, bug.up ?? copy(bug))}`)} })`),
  };
  const [consumers, expected] = [{}, {}];
  for (const [n, own] of (side === 'wrong' ? bugs.map((bug) => [bug]) : [bugs]).entries()) {
    const reading = (source) => moduleOf(`(p) => ({ parts: [${own.map((bug) => code(bug, source(bug)))}] })`);
    files[`c${n}-v1.mjs`] = reading(({ read }) => read);
    files[`c${n}-v2.mjs`] = reading(({ read, readNew = read }) => readNew);
    const builds = {
      v1: { module: `c${n}-v1.mjs`, handles: { v2: 'cutover' } },
      v2: { module: `c${n}-v2.mjs`, handles: { v1: 'adapter' } },
    };
    consumers[`c${n}`] = { builds };
    expected[`c${n}`] = { parts: own.map((bug) => bug.expect) };
  }
  const payloads = { v1: all(({ old }) => old), v2: all(({ old, next = old }) => next) };
  const matrix = {
    fourcell: 1,
    name: 'planted',
    versions: { v1: { schema: 'v1.json' }, v2: { schema: 'v2.json' } },
    fields: all(({ fields }) => fields),
    adapters: { up: { from: 'v1', to: 'v2', module: 'up.mjs' } },
    consumers,
    scenarios: { plain: { payloads, expect: expected } },
  };
  return loadProject(folder({ ...files, 'matrix.yaml': matrix }).path('matrix.yaml'));
}

/**
 * Fuzzes the new build of each `[consumer, version]` with the default budget, on every seed. These are the tasks that
 * `fuzz` itself runs, but in one process: starting and warming up a new one for each seed would take most of the time.
 */
const onEverySeed = (project, cells, seeds) =>
  withSession(project, {}, async ({ pool, survey }) => {
    const { dependence } = await survey();
    const tally = async ([consumer, version], seed) => {
      const task = { version, builds: [`c${consumer}@v2`], pace: 'quick', seed, dependence };
      return (await pool.run('fuzz', task)).output.cells[0];
    };
    return Promise.all(cells.map((cell) => Promise.all(seeds.map((seed) => tally(cell, seed)))));
  });

describe.each(Object.entries(GROUPS))('planted bugs: %s', (_, group) => {
  const [names, bugs] = [Object.keys(group), Object.values(group)];

  for (const { seeds, tags } of ROUNDS) {
    test(`the default budget catches and shrinks each, on seed ${seeds}`, { tags }, async () => {
      const cells = bugs.map(({ fixture }, n) => [n, fixture ? 'v2' : 'v1']);
      const missed = (await onEverySeed(projectOf(bugs, 'wrong'), cells, seeds)).flatMap((tallies, n) => {
        const { fixture = 'valid', shows } = bugs[n];
        const isCaught = ({ examples }) => examples.some((c) => c.fixture === fixture && shows(c.payload));
        return seeds.filter((_, i) => !isCaught(tallies[i])).map((seed) => `${names[n]}, seed ${seed}`);
      });
      expect(missed).toEqual([]);
    });

    test(`the correct code raises no alarm on any of them, on seed ${seeds}`, { tags }, async () => {
      const versions = bugs.some(({ fixture }) => fixture) ? ['v1', 'v2'] : ['v1'];
      const cells = versions.map((version) => [0, version]);
      const tallies = (await onEverySeed(projectOf(bugs, 'right'), cells, seeds)).flat();
      expect(tallies.flatMap(({ examples }) => examples)).toEqual([]);
      expect(tallies.filter(({ runs, outcomes }) => runs < 2000 || outcomes.preserved < 500)).toEqual([]);
    });
  }
});
