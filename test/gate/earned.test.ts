// Ways in which the gate could say Ready without having earned it.
import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { replayProject } from '../../src/commands/replay/replay.js';
import { checkProducers } from '../../src/commands/verify/producers.js';
import { loadProject } from '../../src/project/load.js';
import { folder, jsonLines } from '../support/folder.js';
import { fare, migration, upgradeBy } from '../support/projects.js';
import { stopped } from '../support/run.js';
import { spotsOf } from './bookings.js';
import { conditionOf, draining, failedIn, gateIn, only, pinned } from './support.js';

const load = (files) => loadProject(folder(files).path('matrix.yaml'));
const printing = (...payloads) => [process.execPath, '-p', JSON.stringify(jsonLines(payloads))];

it.each([false, 'no', 'Off', 0, '', ' '])('reads %j as no statement', (no) => {
  const { adapters, consumers, reports } = load(
    fare(({ matrix, builds }) => {
      Object.assign(matrix.adapters.down, { deployed: no, lossy: no });
      builds.v1.retired = no;
      matrix.reports = no;
    }),
  );
  const { deployed, lossy, code } = adapters[1];
  expect([deployed, lossy, code.lossy, consumers[0].builds[0].retired, reports]).toEqual(Array(5).fill(undefined));
});

it('names a removeIn release that nothing was held against', async () => {
  const place = folder(draining());
  const unknownReleases = async (release) =>
    spotsOf(await gateIn(place, { ...only(), release })).filter((spot) => spot.includes('release'));
  expect([await unknownReleases(undefined), await unknownReleases('3.9.0')]).toEqual([['unknown-release cost'], []]);
});

describe('a stored replay', () => {
  const record = (i, key) => ({ as: i % 2 ? 'v1' : 'v2', sent: { n: 1 + (i % 5), [i % 2 ? 'note' : key]: 'x' } });
  const log = (key) => jsonLines(Array.from({ length: 40 }, (_, i) => record(i, key)));
  const cart = (key) =>
    migration(
      {
        fields: { n: { v1: 'n', v2: 'n' } },
        payloads: { v1: { n: 3 }, v2: { n: 3 } },
        expect: { n: 3 },
        v1: `(p) => ({ n: must(p.n, 'number'), note: p.note ?? null })`,
        v2: '() => 1',
        claim: 'direct',
      },
      ({ matrix, files, builds }) => {
        delete builds.v2;
        matrix.traces = { log: { files: 'log.jsonl', versionPath: 'as', payloadPath: 'sent' } };
        Object.assign(files, { 'log.jsonl': log(key), 'old.json': { n: 3 } });
        Object.values(matrix.scenarios)[0].payloads.v1 = 'old.json';
      },
    );
  async function replayed(key) {
    const place = pinned(cart(key));
    place.write({ 'answer.json': await replayProject(loadProject(place.path('matrix.yaml'))) });
    return { place, gate: () => gateIn(place, { strict: true, replayed: place.path('answer.json') }) };
  }

  it.each([
    ['note', 'ready'],
    ['memo', 'blocked'],
  ])('gives the verdict of the traces (%s)', async (key, verdict) => {
    const { place, gate } = await replayed(key);
    const { conditions, blindSpots } = await gateIn(place, { strict: true });
    expect(await gate()).toMatchObject({ verdict, conditions, blindSpots });
  });

  it('is a blind spot without the very same records, and is refused after a scenario changes', async () => {
    const { place, gate } = await replayed('memo');
    place.write({ 'log.jsonl': log('note') });
    expect(spotsOf(await gate())).toEqual(['unsampled-traces log']);
    rmSync(place.path('log.jsonl'));
    expect(spotsOf(await gate())).toEqual(['unsampled-traces log']);
    place.write({ 'old.json': { n: 3, note: 'x' } });
    expect((await stopped(gate())).message).toMatch(/other scenarios/);
  });
});

describe('a producer', () => {
  it.each([
    ['unix-s', 1_900_000_000, undefined],
    ['unix-s', 253_402_300_799, undefined],
    ['unix-ms', -400_000_000_000, undefined],
    ['unix-s', 1_900_000_000_000, 'thousands of years away'],
    ['unix-ms', 1_900_000_000, 'early in 1970'],
    ['unix-ns', 1_900_000_000, 'early in 1970'],
    ['rfc3339', '1970-01-22T23:46:40Z', 'early in 1970'],
  ])('of %s prints %s', async (unit, at, reason) => {
    const matrix = {
      ...{ fourcell: 1, name: 'clock', versions: { v1: {} }, fields: { at: { at: { v1: { path: 'at', unit } } } } },
      producers: { clock: { command: printing({ at }), emits: 'v1' } },
    };
    const [{ problems }] = await checkProducers(load({ 'matrix.yaml': matrix }));
    expect(problems.map(({ message }) => message)).toEqual(reason ? [expect.stringContaining(reason)] : []);
  });

  it('may print any of the examples in a folder, and nothing else', async () => {
    const ride = (cost_minor) => ({ route: 'A7', cost_minor, currency: 'USD' });
    const files = fare(({ matrix, files }) => {
      Object.assign(files, { 'rides/a.json': ride(100), 'rides/b.json': ride(250) });
      matrix.scenarios.rides = { payloads: { v2: 'rides/*.json' } };
      matrix.producers = { api: { command: printing(ride(250), ride(100), ride(1)), emits: 'v2', scenario: 'rides' } };
    });
    const [{ problems }] = await checkProducers(load(files));
    expect(problems).toMatchObject([{ code: 'wrong-value', line: 3 }]);
  });

  it('fails the gate if a build misreads what it prints, just as a recorded payload would', async () => {
    const sent = [
      { route: 'A', cost: 1 },
      { route: 'B', cost: 0.29 },
    ];
    const files = fare(({ matrix, files }) => {
      Object.assign(files, { 'up.mjs': upgradeBy('Math.trunc(cost * 100)'), 'sent.jsonl': jsonLines(sent) });
      matrix.producers = { api: { command: printing(...sent), emits: 'v1' } };
      matrix.traces = { sent: { files: 'sent.jsonl' } };
    });
    const answer = await gateIn(folder(files), only('producers', 'replay'));
    expect(failedIn(answer)).toEqual(['replay', 'producers']);
    expect(conditionOf(answer, 'producers').evidence).toEqual([`api: ${conditionOf(answer, 'replay').evidence[0]}`]);
  });
});
