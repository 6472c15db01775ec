import { describe, expect, it } from 'vitest';
import { folder, jsonLines } from '../support/folder.js';
import { fare, moduleOf, READ_DOLLARS, upgradeBy } from '../support/projects.js';
import { conditionOf, draining, failedIn, gateIn, only, pinned, printing, statuses } from './support.js';

const blockers = async (change, options) => failedIn(await gateIn(pinned(draining(change)), options));

it('is ready when every condition has its evidence', async () => {
  const answer = await gateIn(pinned(draining()));
  expect(statuses(answer)).toEqual({
    ...Object.fromEntries(
      ['matrix', 'drift', 'replay', 'lock', 'producers', 'traffic', 'aliases'].map((id) => [id, 'passed']),
    ),
    behaviour: 'not-needed',
    coverage: 'passed',
  });
  expect(answer).toMatchObject({ ok: true, verdict: 'ready', exposed: ['till@v1'], trusted: [] });
});

it('needs no replay, producers or traffic where there is nothing for them to show', async () => {
  const answer = await gateIn(pinned(fare(({ matrix }) => (matrix.adapters.down.deployed = 'the proxy'))));
  expect(statuses(answer)).toMatchObject({ replay: 'not-needed', producers: 'not-needed', traffic: 'not-needed' });
  expect(answer).toMatchObject({ ok: true, trusted: ['adapter down is deployed for till@v1: the proxy'] });
});

describe('matrix', () => {
  it.each([
    ['a cell that does not hold', ({ files }) => (files['up.mjs'] = upgradeBy('cost * 10')), /does not hold/],
    ['a derived payload', ({ matrix }) => delete matrix.scenarios.ride.payloads.v2, /gives a v2 payload itself/],
    [
      'a payload that is given only where nothing is expected',
      ({ matrix }) => {
        delete matrix.scenarios.ride.payloads.v2;
        matrix.scenarios.other = { payloads: { v2: 'new.json' } };
      },
      /gives a v2 payload itself/,
    ],
    [
      'a stale waiver',
      ({ matrix }) => (matrix.waivers = [{ build: 'till@v2', fixture: 'zero', reason: 'old' }]),
      /stale/,
    ],
    [
      'a new build that reads the old spelling',
      ({ files, matrix }) => {
        files['new.json'].cost = 12.5;
        files['till-v2.mjs'] = moduleOf(READ_DOLLARS);
        matrix.consumers.till.builds = { v2: { module: 'till-v2.mjs', handles: { v1: 'direct' } } };
        matrix.waivers = [
          { build: 'till@v2', fixture: ['missing', 'null', 'zero', 'extra', 'conflict'], reason: 'no' },
        ];
      },
      /till@v2 is not shown to read v2 without the old spellings/,
    ],
  ])('fails on %s', async (_, change, message) => {
    const answer = await gateIn(folder(draining(change)), only());
    expect(failedIn(answer).filter((id) => id !== 'coverage')).toEqual(['matrix']);
    expect(conditionOf(answer, 'matrix')).toMatchObject({
      message: expect.stringMatching(message),
      next: expect.any(String),
    });
  });
});

it('fails drift on a fault that no fixture shows, and plans no rollout that rests on that cell', async () => {
  const truncating = ({ files }) => (files['up.mjs'] = upgradeBy('Math.trunc(cost * 100)'));
  const answer = await gateIn(folder(draining(truncating)), only('drift'));
  expect(failedIn(answer)).toEqual(['drift']);
  expect([answer.evidence.run, answer].map(({ plan }) => plan.steps[0].order)).toEqual(['either', 'producer-first']);
});

describe('replay', () => {
  it.each([
    ['an invalid record', ({ files }) => (files['fares.jsonl'] += jsonLines([{ route: 7 }]))],
    ['an empty trace', ({ files }) => (files['fares.jsonl'] = '')],
    ['a trace that is not there', ({ files }) => delete files['fares.jsonl']],
    ['one of two traces that is not there', ({ matrix }) => (matrix.traces.more = { files: 'gone/*.jsonl' })],
    [
      'a command that fails',
      ({ matrix }) => (matrix.traces.fares = { command: [process.execPath, '-e', 'process.exit(9)'] }),
    ],
  ])('fails on %s', async (_, change) => {
    expect(await blockers(change, only('replay'))).toEqual(['replay']);
  });

  it('leaves traffic standing when it is skipped, whatever the payloads hold', async () => {
    const answer = await gateIn(folder(draining(({ files }) => (files['fares.jsonl'] = 'torn{'))), only('traffic'));
    expect(statuses(answer)).toMatchObject({ replay: 'skipped', traffic: 'passed' });
    expect(answer.evidence.replay).toMatchObject({ cells: [], findings: [] });
  });
});

describe('lock', () => {
  it('fails with no lock, and on an edit since', async () => {
    expect(failedIn(await gateIn(folder(draining()), only('lock')))).toEqual(['lock']);
    const place = pinned(draining());
    const answer = await gateIn(place.write({ 'v1.schema.json': { type: 'object' } }), only('lock'));
    expect(conditionOf(answer, 'lock')).toMatchObject({
      status: 'failed',
      evidence: ['v1.schema.json differs from its pin'],
    });
  });

  it('with since, fails on a schema that was pinned anew', async () => {
    const place = pinned(draining()).commit('released');
    await place.write({ 'v1.schema.json': { type: 'object' } }).answer(0, ['lock', '--yes']);
    expect(failedIn(await gateIn(place, only('lock')))).toEqual([]);
    expect(failedIn(await gateIn(place, { ...only('lock'), since: 'released' }))).toEqual(['lock']);
  });
});

it.each([
  ['prints the old version', printing({ route: 'A7', cost: 12.5 })],
  ['prints nothing', [process.execPath, '-e', '']],
  ['exits with an error', [process.execPath, '-e', 'process.exit(2)']],
])('fails producers on one that %s', async (_, command) => {
  expect(await blockers(({ matrix }) => (matrix.producers.cron = { command, emits: 'v2' }), only('producers'))).toEqual(
    ['producers'],
  );
});

describe('aliases', () => {
  it.each([
    ['4.0.0', '3.10.0', []],
    ['4.0.0', '4.0.0', ['aliases']],
    ['4.0.0', '10.0.0', ['aliases']],
    ['2030-03-22', undefined, []],
    ['2030-03-21', undefined, ['aliases']],
  ])('with removeIn %s and release %s', async (removeIn, release, expected) => {
    expect(await blockers(({ matrix }) => (matrix.fields.cost.removeIn = removeIn), { ...only(), release })).toEqual(
      expected,
    );
  });

  it('passes once no build claims dual-field', async () => {
    expect(await blockers(({ builds }) => (builds.v1.handles.v2 = 'cutover'), { ...only(), release: '4.0.0' })).toEqual(
      [],
    );
  });
});

describe('exposure', () => {
  const exposure = async (change) => {
    const { exposed, trusted, risks } = await gateIn(folder(draining(change)), only('traffic'));
    return { exposed, trusted, risks: risks.map(({ code }) => code).filter((code) => code.startsWith('retired')) };
  };

  it('is not lifted by a deployed adapter that the build does not claim', async () => {
    expect((await exposure(({ matrix }) => (matrix.adapters.down.deployed = 'the proxy'))).exposed).toEqual([
      'till@v1',
    ]);
  });

  it('takes retired on trust, and blocks when the logs contradict it', async () => {
    const stillCalling = ({ builds, files }) => {
      builds.v1.retired = 'the kiosks were scrapped';
      files['log.jsonl'] += jsonLines([{ client: 'till/1.9', at: '2030-03-20' }]);
    };
    const trusted = ['till@v1 is retired: the kiosks were scrapped'];
    expect(await exposure(stillCalling)).toEqual({ exposed: [], trusted, risks: [] });
    const answer = await gateIn(folder(draining(stillCalling)), only('traffic'));
    expect(conditionOf(answer, 'traffic')).toMatchObject({
      status: 'failed',
      evidence: ['till@v1 was seen at a time with no zone, which may be 2030-03-21 11:59 UTC'],
    });
  });

  it('leaves out a build that reads the version bare', async () => {
    const indifferent = ({ matrix, files }) => {
      files['route.mjs'] = moduleOf('({ route }) => route');
      matrix.consumers.sign = { builds: { v1: { module: 'route.mjs', handles: { v2: 'direct' } } } };
      matrix.scenarios.ride.expect.sign = 'A7';
    };
    expect((await exposure(indifferent)).exposed).toEqual(['till@v1']);
  });

  it('needs every adapter of a chain to be deployed', async () => {
    const chain =
      (deployed) =>
      ({ matrix, builds }) => {
        matrix.versions.v3 = matrix.versions.v2;
        matrix.fields.cost.at.v3 = matrix.fields.cost.at.v2;
        matrix.adapters.down.deployed = 'the proxy';
        matrix.adapters.back = { from: 'v3', to: 'v2', builtin: true, deployed };
        builds.v1.handles.v3 = 'adapter';
        builds.v2.handles.v3 = 'direct';
      };
    const exposedBy = async (deployed) =>
      (await gateIn(folder(fare(chain(deployed))), { ...only(), to: 'v3' })).exposed;
    expect([await exposedBy(undefined), await exposedBy('the queue')]).toEqual([['till@v1'], []]);
  });
});
