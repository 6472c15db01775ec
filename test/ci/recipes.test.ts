// @module-tag slow

import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { jsonLines } from '../support/folder.js';
import { fare, moduleOf } from '../support/projects.js';
import { act, bash, installed, runJob, yamlAt } from './runner.js';

const workflow = (name) => yamlAt(`examples/ci/github/${name}.yml`);
const gitlab = yamlAt('examples/ci/gitlab-ci.yml');
const asked = { 'inputs.to': 'v2', 'inputs.release': '' };

async function repository(change = () => {}) {
  const place = installed(
    fare((parts) => {
      parts.matrix.adapters.down.deployed = 'the gateway';
      change(parts);
    }),
  );
  await place.answer(0, ['lock']);
  return place.commit('base');
}

it('checks a pull request against its base', async () => {
  const printing = (payload) => `console.log('${JSON.stringify(payload)}');`;
  const place = installed({
    'matrix.yaml': {
      fourcell: 1,
      name: 'fare',
      producers: { fares: { command: ['node', 'print.mjs'] } },
      consumers: { till: { module: 'till.mjs' } },
    },
    'print.mjs': printing({ fare: 3 }),
    'till.mjs': moduleOf('({ fare }) => ({ due: fare ?? 0 })'),
  }).commit('base');
  const target = { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'base' };
  const runBoth = () => [
    runJob(place, workflow('pull-request').jobs.fourcell).code,
    bash(place.dir, gitlab['fourcell-check'].script[0], target).code,
  ];
  place.write({ 'print.mjs': printing({ fare: 3, zone: 1 }) });
  expect(runBoth()).toEqual([0, 0]);
  place.write({ 'print.mjs': printing({ price: 3 }) });
  expect(runBoth()).toEqual([1, 1]);
  expect(JSON.parse(place.read('fourcell-reports/check.json')).order).toBe('none');

  rmSync(place.path('matrix.yaml'));
  const oneLine = act(place, { commands: 'check', base: 'base', producer: 'node print.mjs', modules: 'till.mjs' });
  expect(oneLine).toMatchObject({ code: 1, stderr: expect.stringMatching(/^::error .*Fourcell check.*fare/m) });
});

it('passes a change to code, and fails a schema that was loosened and pinned anew', async () => {
  const place = await repository();
  const github = () => runJob(place, workflow('migration').jobs.fourcell);
  const mergeRequest = () => bash(place.dir, gitlab.fourcell.script[0], { CI_MERGE_REQUEST_DIFF_BASE_SHA: 'base' });
  place.write({ 'up.mjs': `${place.read('up.mjs')}\n` }).commit('code');
  expect(mergeRequest()).toMatchObject({ code: 0, stderr: '' });
  expect(place.has('fourcell-reports/matrix.junit.xml')).toBe(true);
  expect(github()).toMatchObject({ code: 0, stderr: '' });

  await place.write({ 'v1.schema.json': { ...fare()['v1.schema.json'], title: 'x' } }).answer(0, ['lock', '--yes']);
  place.commit('schema');
  for (const { code, stdout } of [github(), mergeRequest()]) {
    expect([code, stdout]).toEqual([1, expect.stringContaining('v1.schema.json has changed since')]);
  }
});

it('gates', async () => {
  const place = await repository();
  expect(runJob(place, workflow('gate').jobs.gate, asked)).toMatchObject({ code: 0, stderr: '' });
  rmSync(place.path('fourcell.lock'));
  expect(bash(place.dir, gitlab['fourcell-gate'].script[0], { CUTOVER_TO: 'v2' }).code).toBe(1);
  expect(JSON.parse(place.read('fourcell-reports/gate.json')).verdict).toBe('blocked');
});

it("carries a shard's finding to the gate, and does not gate without a shard", async () => {
  const place = await repository(({ matrix, files }) => {
    matrix.traces = { rides: { files: 'rides.jsonl' } };
    files['rides.jsonl'] = jsonLines([files['old.json'], files['new.json'], '{"torn', files['old.json']]);
  });
  const { replay, gate } = workflow('sharded-gate').jobs;
  const shard = (index) => runJob(place, replay, { 'matrix.shard': index, 'strategy.job-total': 2 }).code;
  expect([shard(1), shard(3)]).toEqual([0, 1]);
  rmSync(place.path('parts/3.json'));
  expect(runJob(place, gate, asked)).toMatchObject({ code: 1, stderr: expect.stringContaining('missing shard: 2/2') });

  expect([shard(2), runJob(place, gate, asked).code]).toEqual([0, 1]);
  const { conditions } = JSON.parse(place.read('fourcell-reports/gate.json'));
  expect(conditions.filter(({ status }) => status === 'failed').map(({ id }) => id)).toEqual(['replay']);
});

it('keeps soak away from pull requests, and passes it with no model to call', async () => {
  const { on, jobs } = workflow('soak');
  expect(Object.keys(on)).toEqual(['workflow_dispatch', 'schedule']);
  const [record, upload] = jobs.soak.steps.slice(-2);
  expect([record['timeout-minutes'] < jobs.soak['timeout-minutes'], upload.if]).toEqual([true, '${{ always() }}']);
  const place = await repository(({ matrix, files }) => {
    matrix.consumers.agent = {
      model: { name: 'm' },
      builds: { v1: { render: 'text.mjs', handles: { v2: 'direct' } } },
    };
    files['text.mjs'] = moduleOf('(fare) => JSON.stringify(fare)');
  });
  const unset = { 'vars.FOURCELL_MODEL_URL': '', 'secrets.FOURCELL_MODEL_KEY': '' };
  expect(runJob(place, jobs.soak, unset)).toMatchObject({ code: 0, stdout: expect.stringMatching(/skipped/i) });
});

it("annotates the claim's line in a project below the repository's root", () => {
  const files = fare(({ builds }) => (builds.v2.handles.v1 = 'direct'));
  const place = installed(Object.fromEntries(Object.entries(files).map(([name, content]) => [`a/${name}`, content])));
  const { code, stdout, stderr } = act(place, { commands: 'run', 'working-directory': 'a' });
  const claim =
    place
      .read('a/matrix.yaml')
      .split('\n')
      .findIndex((line) => line.includes('"v1": "direct"')) + 1;
  const places = stderr
    .trimEnd()
    .split('\n')
    .map((line) => line.split(',title=')[0]);
  expect([code, [...new Set(places)], stdout.includes('::error')]).toEqual([
    1,
    [`::error file=a/matrix.yaml,line=${claim}`],
    false,
  ]);
});
