// @module-tag slow

import { expect, test } from 'vitest';
import { lacks } from '../support/folder.js';
import { cellOf, fare, moduleOf, READ_CENTS, upgradeBy } from '../support/projects.js';
import { single } from '../support/run.js';
import { codes, examplesOf, found, fuzz } from './support.js';

test.skipIf(lacks('jq'))('cells that spawn jq get 40 payloads, and those still reach the edges', async () => {
  const filter =
    'if (.cost | type) == "number" then {route, cost_minor: (.cost * 100 | floor), currency: "USD"} else error end';
  const files = fare(({ matrix }) => (matrix.adapters.up = { from: 'v1', to: 'v2', command: ['jq', '-c', filter] }));
  const answer = await fuzz(files, { runs: undefined });
  expect(answer.cells.map(({ build, version, runs }) => `${build} ${version} ${runs}`)).toEqual([
    'till@v1 v1 2000',
    'till@v1 v2 2000',
    'till@v2 v1 40',
    'till@v2 v2 2000',
  ]);
  expect(found(answer)).toEqual(['till@v2 on v1: valid wrong']);
});

test('a long-lived command gets the whole budget', async () => {
  const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { payload: { n }, context } = JSON.parse(line);
    console.log(JSON.stringify(typeof n === 'number' ? { reading: { n: n * context.rate } } : { error: 'no n' }));
  });`;
  const v1 = { command: [process.execPath, 'serve.cjs'], stream: true };
  const answer = await fuzz(single({ app: { expect: { n: 12 }, v1 } }, { 'serve.cjs': script }), { runs: undefined });
  expect([answer.findings, answer.cells[0].outcomes.preserved]).toEqual([[], 2000]);
});

const hanging = (when, how = 'for (;;);') =>
  fare(({ files, builds }) => {
    builds.v2.timeoutMs = 700;
    files['till-v2.mjs'] = moduleOf(READ_CENTS.replace('{', `{ if (${when}) ${how}`));
  });

test('a payload that hangs a build is a counterexample, and the rest still run', async () => {
  const answer = await fuzz(hanging(`fare.route === 'aB' && fare.cost_minor === 1250`), { runs: 100 });
  expect(found(answer)).toEqual(['till@v2 on v1: valid error', 'till@v2 on v2: valid error']);
  expect(examplesOf(answer).map(({ payload }) => payload.route)).toEqual(['aB', 'aB']);
  expect(cellOf(answer, 'v2', 'v1').outcomes).toMatchObject({ error: 1, preserved: 99 });
});

test('a build that hangs on most payloads ends the run early, and no waiver makes that a pass', async () => {
  const files = hanging(`fare.route !== 'A7'`);
  files['matrix.yaml'].waivers = [{ build: 'till@v2', fixture: 'valid', reason: 'slow' }];
  const answer = await fuzz(files);
  expect([answer.ok, codes(answer.findings)]).toEqual([false, ['too-few', 'too-few']]);
});

test('an adapter that ends its process on a drifted payload is an error, never a refusal', async () => {
  const up = upgradeBy('Math.round(cost * 100)').replace('throw new Error(', 'process.exit(1, ');
  const answer = await fuzz(fare(({ files }) => (files['up.mjs'] = up)));
  expect(found(answer)).toEqual(['missing', 'null', 'retyped'].map((kind) => `till@v2 on v1: ${kind} error`));
});
