import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { judgeTraffic } from '../../src/commands/gate/traffic.js';
import { loadProject } from '../../src/project/load.js';
import { folder, jsonLines } from '../support/folder.js';
import { stopped } from '../support/run.js';
import { historyOf } from './counted.js';
import { conditionOf, DRAINED, draining, everyDay, gateIn, NOW, onDay, only } from './support.js';

const HOUR = 3_600_000;
const projectOf = (change) => loadProject(folder(draining(change)).path('matrix.yaml'));
const rule = (project, records) =>
  judgeTraffic(
    { project, history: historyOf(project, records), to: 'v2', now: Date.parse(NOW) },
    { exposed: ['till@v1'], retired: [], reasons: [] },
  );
const without = (...days) => DRAINED.filter(({ at }) => !days.includes(Number(at.slice(8, 10))));

describe('the log', () => {
  it.each([
    ['has drained', DRAINED],
    ['last saw the old build just before the window', [...DRAINED, onDay(6, 'till/1.9', '23')]],
    ['saw strangers only before the window', [...DRAINED, onDay(6, 'cron'), onDay(6, undefined)]],
    ['has a gap of just two days', without(10)],
    ['starts just two days into the window', [onDay(9, 'till/2.0', '00'), ...everyDay('till/2.0', 10, 20)]],
    ['saw the consumer only before the window', [onDay(1, 'till/1.9'), ...everyDay('probe', 1, 20)]],
    ['has an ignored record with no time', [...DRAINED, { client: 'probe' }]],
  ])('passes if it %s', (_, records) => {
    expect(rule(projectOf(), records).status).toBe('passed');
  });

  it.each([
    [[...DRAINED, onDay(7, 'till/1.9', '00')], 'till@v1 was seen on 2030-03-07 00:00 UTC'],
    [[...DRAINED, onDay(25, 'till@v1')], 'till@v1 was seen on 2030-03-25 12:00 UTC'],
    [[...DRAINED, onDay(9, 'cron')], 'Labels that name no build were seen: cron'],
    [[...DRAINED, onDay(9, '')], 'A record with no label was seen on 2030-03-09 12:00 UTC'],
    [[...DRAINED, { client: 'till/2.0', at: 'Tuesday' }], 'log has 1 record with no time'],
    [without(10, 11), 'log has no records between 2030-03-09 12:00 UTC and 2030-03-12 12:00 UTC'],
    [without(7, 8), 'log has no records in the window before 2030-03-09 12:00 UTC'],
    [without(19, 20), 'log has no records in the window after 2030-03-18 12:00 UTC'],
    [everyDay('till/2.0', 1, 6), 'log has no records in the window'],
    [
      [...everyDay('probe', 1, 20), onDay(22, 'till/2.0')],
      'The logs never saw till under any build, so they prove nothing about it',
    ],
  ])('blocks, and says why (%#)', (records, fact) => {
    expect(rule(projectOf(), records)).toMatchObject({ status: 'failed', evidence: [fact], next: expect.any(String) });
  });

  it('gives a time with no zone the worst one', () => {
    const zoneless = ({ client, at }) => ({ client, at: at.replace('Z', '') });
    const evidenceFor = (records) => rule(projectOf(), records.map(zoneless)).evidence[0];
    expect(rule(projectOf(), [...DRAINED, onDay(6, 'till/1.9', '11')].map(zoneless)).status).toBe('passed');
    expect(evidenceFor([...DRAINED, onDay(6, 'till/1.9', '13')])).toMatch(/may be 2030-03-07 01:00 UTC/);
    expect(evidenceFor(without(20))).toMatch(/no records in the window after 2030-03-19 12:00 UTC, if its times/);
  });

  it('blocks on a stranger among more labels than are kept', () => {
    const old = Array.from({ length: 1200 }, (_, i) => onDay(1, `caller-${i}`));
    expect(rule(projectOf(), [...DRAINED, ...old]).status).toBe('passed');
    expect(rule(projectOf(), [...DRAINED, ...old, onDay(9, 'zebra')]).status).toBe('failed');
  });

  it('is judged as a plain reading of the rule would judge it', () => {
    const now = Date.parse(NOW);
    const projects = [
      [14, 2],
      [3, 0.5],
      [2, 5],
    ].map(([quietDays, maxGapDays]) => projectOf(({ matrix }) => (matrix.gate = { quietDays, maxGapDays })));
    const plainly = ({ gate }, records) => {
      const start = now - gate.quietDays * 24 * HOUR;
      const times = records.map(({ at }) => at).filter((at) => at >= start && at <= now);
      const edges = [start, ...times.sort((a, b) => a - b), now];
      return (
        times.length > 0 &&
        edges.every((time, i) => i === 0 || time - edges[i - 1] <= gate.maxGapDays * 24 * HOUR) &&
        records.every(({ client, at }) => at < start || client === 'till/2.0' || client === 'probe') &&
        records.some(({ client, at }) => client.startsWith('till') && at <= now)
      );
    };
    const hoursAgo = fc.integer({ min: -30, max: 400 });
    const steps = fc.array(
      fc.oneof(
        { weight: 30, arbitrary: fc.integer({ min: 1, max: 12 }) },
        { weight: 1, arbitrary: fc.integer({ min: 13, max: 60 }) },
      ),
      { minLength: 60, maxLength: 90 },
    );
    const strays = fc.array(fc.tuple(fc.constantFrom('till/1.9', 'till/2.0', 'cron', ''), hoursAgo), { maxLength: 3 });
    const verdicts = new Set();
    const property = fc.property(
      fc.constantFrom(...projects),
      fc.integer({ min: -20, max: 20 }),
      steps,
      strays,
      fc.constantFrom('probe', 'till/2.0'),
      (project, first, gaps, others, regular) => {
        const hours = gaps.map((_, i) => gaps.slice(0, i).reduce((a, b) => a + b, first));
        const records = [...hours.map((ago) => [regular, ago]), ...others].map(([client, ago]) => ({
          client,
          at: now - ago * HOUR,
        }));
        verdicts.add(plainly(project, records));
        expect(rule(project, records).status).toBe(plainly(project, records) ? 'passed' : 'failed');
      },
    );
    fc.assert(property, { seed: 5, numRuns: 1500 });
    expect(verdicts.size).toBe(2);
  });
});

describe('the sources', () => {
  const traffic = async (change) => conditionOf(await gateIn(folder(draining(change)), only('traffic')), 'traffic');
  const tear = ({ files }) => (files['log.jsonl'] += '{"client":"till/1.\n');

  it.each([
    ['none says who called', ({ matrix }) => delete matrix.traces.log, /no trace source says who called/],
    ['the file is not there', ({ files }) => delete files['log.jsonl'], /no file matches/],
    ['a line is torn', tear, /1 record that cannot be read/],
    [
      'an archive is cut off',
      ({ files }) => (files['log.jsonl'] = gzipSync(files['log.jsonl']).subarray(0, -4)),
      /log.jsonl/,
    ],
    [
      'a second one has stopped',
      ({ matrix, files }) => {
        matrix.traces.west = { ...matrix.traces.log, files: 'west.jsonl' };
        files['west.jsonl'] = jsonLines(everyDay('till/2.0', 1, 12));
      },
      /west has no records in the window after/,
    ],
  ])('block if %s', async (_, change, said) => {
    const { status, message, evidence } = await traffic(change);
    expect([status, [message, ...evidence].join('\n')]).toEqual(['failed', expect.stringMatching(said)]);
  });

  it('may have as many torn lines as they tolerate', async () => {
    const tolerant = (project) => {
      tear(project);
      project.matrix.traces.log.tolerate = { unreadable: 1 };
    };
    expect((await traffic(tolerant)).status).toBe('passed');
  });

  it('are in error if a label matches two builds', async () => {
    const error = await stopped(traffic(({ builds }) => builds.v2.labels.push('till/*')));
    expect(error).toMatchObject({ exit: 2, message: 'the label till/1.9 matches till@v1 and till@v2' });
  });
});
