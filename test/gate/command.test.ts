import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { gateCutover, loadMatrix } from '../../src/index.js';
import { folder, jsonLines } from '../support/folder.js';
import { upgradeBy } from '../support/projects.js';
import { stopped } from '../support/run.js';
import { draining, failedIn, gateIn, NOW, onDay, only, pinned } from './support.js';

const GATE = ['gate', '--to', 'v2', '--as-of', NOW, '--runs', '200', '--release', '3.0.0'];

it('answers alike on the command line and in the library, and writes one report of it all', {
  tags: 'slow',
}, async () => {
  const place = pinned(draining());
  const { written, ...answer } = await place.answer(0, [...GATE, '--out', 'out']);
  const project = await loadMatrix(place.path('matrix.yaml'));
  const { conditions, plan } = await gateCutover(project, { to: 'v2', asOf: NOW, runs: 200, release: '3.0.0' });
  expect({ conditions, plan }).toEqual({ conditions: answer.conditions, plan: answer.plan });
  expect(written.toSorted()).toEqual(readdirSync(place.path('out')).map((name) => `out/${name}`));
  expect(JSON.parse(place.read('out/gate.json'))).toEqual(answer);
  for (const part of ['till/1.9', answer.evidence.run.versions[0].fingerprint.slice(0, 12), 'Rollout plan']) {
    expect(place.read('out/gate.md')).toContain(part);
  }
});

it('prints skips and trusted statements with the verdict, within 80 columns', async () => {
  const place = folder(draining(({ builds }) => (builds.v1.retired = 'the kiosks were scrapped')));
  const { stdout, code } = await place.exec([...GATE, '--skip', 'lock', '--skip', 'drift']);
  expect([code, stdout.split('\n').slice(-7)]).toEqual([
    0,
    [
      'Taken on trust',
      '  - till@v1 is retired: the kiosks were scrapped',
      '',
      'Skipped, and so unproven: drift and lock.',
      '! Ready, with 2 blind spots: producers may send only v2, with no old spellings.',
      'This covers only the consumers and payloads tested.',
      '',
    ],
  ]);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

it('exits 1 when blocked, and gives the next step', async () => {
  const place = pinned(draining(({ files }) => (files['log.jsonl'] += jsonLines([onDay(15, 'till/1.9')]))));
  const { stdout, code } = await place.exec([...GATE, '--skip', 'drift']);
  expect(code).toBe(1);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /Next: Stop till@v1.* gone after 2030-03-29 12:00 UTC.*✗ Blocked by traffic, with 1 blind spot\./,
  );
});

it.each([
  [{ to: undefined }, 'gate needs the version to cut over to'],
  [{ to: 'v3' }, 'there is no version named v3'],
  [{ skip: ['matrix'] }, 'the matrix condition cannot be skipped'],
  [{ skip: ['trafic'] }, 'there is no condition named trafic'],
  [{ skip: 'lock' }, 'skip must be a list'],
  [{ release: 'next' }, '--release cannot be next'],
])('refuses %j', async (options, message) => {
  expect(await stopped(gateIn(folder(draining()), options))).toMatchObject({ exit: 2, message });
});

describe('with a stored replay', () => {
  const store = async (place, name, ...args) => place.write({ [name]: (await place.exec([...args, '--json'])).stdout });
  const gateWith = (place, name) => gateIn(place, { ...only('replay', 'traffic'), replayed: place.path(name) });

  it('takes merged shards in place of the traces, but no lone shard and no other code', async () => {
    const place = folder(draining());
    for (const n of [1, 2]) await store(place, `${n}.json`, 'replay', '--shard', `${n}/2`);
    await store(place, 'all.json', 'merge', '1.json', '2.json');
    place.write({ 'log.jsonl': '', 'fares.jsonl': '' });
    expect((await gateWith(place, 'all.json')).verdict).toBe('ready');
    expect(await stopped(gateWith(place, '1.json'))).toMatchObject({
      exit: 2,
      message: expect.stringMatching(/is only shard 1 of 2/),
    });
    place.write({ 'up.mjs': upgradeBy('Math.round(100 * cost)') });
    expect(await stopped(gateWith(place, 'all.json'))).toMatchObject({
      exit: 2,
      message: expect.stringMatching(/other code/),
    });
  });

  it.each([
    ['fares', 'traffic'],
    ['log', 'replay'],
  ])('of only %s, blocks on %s', async (source, condition) => {
    const place = await store(folder(draining()), 'part.json', 'replay', '--source', source);
    expect(failedIn(await gateWith(place, 'part.json'))).toEqual([condition]);
  });
});
