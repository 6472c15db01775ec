import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Pool } from '../../../src/base/process/pool.js';
import { loadProject } from '../../../src/project/load.js';
import { listBuilds } from '../../../src/project/project.js';
import { getCapabilities, needsSingleChild } from '../../../src/runners/kinds.js';
import { LostCallCounter } from '../../../src/runners/runner.js';
import { startIsolatedRunner } from '../../../src/runners/runners.js';
import { folder, ROOT } from '../../support/folder.js';
import { single } from '../../support/run.js';
import { HOOK, withPackages } from './support.js';

const projectOf = (v1, files) => loadProject(folder(single({ app: { expect: 6, v1 } }, files)).path('matrix.yaml'));

it('starts again after it is disposed of, with the variables of that moment', async () => {
  const files = { 'app.mjs': 'export default () => process.env.SHOP + process.env.FOURCELL_TEST_ROUND;' };
  const project = projectOf({ module: 'app.mjs', env: { SHOP: 'north' } }, files);
  const [{ id: name, code, timeoutMs }] = listBuilds(project);
  const guard = { waitFor: (work) => work() };
  const setting = {
    name,
    role: 'build',
    project,
    dir: project.dir,
    timeoutMs,
    lostCalls: new LostCallCounter(),
    guard,
  };
  const readings = [];
  for (const round of ['1', '2']) {
    process.env.FOURCELL_TEST_ROUND = round;
    const runner = await startIsolatedRunner(code, setting, { write: [] });
    readings.push((await runner.read([{ payload: {}, context: {} }]))[0].reading);
    await runner.dispose();
  }
  delete process.env.FOURCELL_TEST_ROUND;
  expect(readings).toEqual(['north1', 'north2']);
});

it('says which builds are costly, and which must not run twice at once', () => {
  const traitsOf = (v1) => {
    const project = projectOf(v1, { 'app.mjs': '' });
    return [getCapabilities(listBuilds(project)[0].code).isSlow, needsSingleChild(project)];
  };
  const module = 'app.mjs';
  expect(traitsOf({ module, via: HOOK, effects: { calls: true } })).toEqual([false, false]);
  expect(traitsOf({ module, effects: { calls: true, waitMs: 5 } })).toEqual([true, false]);
  expect(traitsOf({ module, effects: { state: 'app.mjs#dump' } })).toEqual([false, true]);
  expect(traitsOf({ module, effects: { state: ['dump'] } })).toEqual([true, true]);
  expect(traitsOf({ command: ['serve'], args: ['{port}'], via: HOOK })).toEqual([false, true]);
});

it('gives all tasks to one child where it must run alone', async () => {
  const call = {
    file: folder({ 'pid.cjs': 'exports.pid = () => process.pid;' }).path('pid.cjs'),
    member: ['pid'],
    args: [],
  };
  const pool = new Pool(null, undefined, { hasSingleChild: true });
  pool.resize(2, true);
  const [first, second] = await Promise.all([pool.run('call', call), pool.run('call', call)]).finally(() =>
    pool.close(),
  );
  expect(first.output).toMatch(/^\{"value":\d+\}$/);
  expect(second.output).toBe(first.output);
});

it('works under vitest', { tags: 'slow' }, () => {
  const app = { expect: { body: 6 }, v1: { module: 'app.mjs', via: HOOK } };
  const place = withPackages(
    single(
      { app },
      {
        'app.mjs': 'export default async (request) => Response.json((await request.json()).n ?? 0);',
        'app.test.mjs': `import { testMatrix } from ${JSON.stringify(join(ROOT, 'dist/vitest.js'))};
          await testMatrix('matrix.yaml');`,
      },
    ),
  );
  const args = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--no-cache', '--reporter=json'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: place.dir, encoding: 'utf8' });
  const failed = JSON.parse(stdout).testResults[0].assertionResults.filter(({ status }) => status !== 'passed');
  expect(failed.map(({ title }) => title)).toEqual(['missing', 'null'].map((kind) => `app@v1 on v1, six: ${kind} n`));
});
