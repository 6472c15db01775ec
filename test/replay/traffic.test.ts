import { expect, test } from 'vitest';
import { makeLabelMatcher } from '../../src/commands/replay/traffic.js';
import { jsonLines } from '../support/folder.js';
import { stopped } from '../support/run.js';
import { codes, oldFare, replay, some, traced } from './support.js';

const labelled = ({ builds }) => {
  builds.v1.labels = ['till/1.*'];
  builds.v2.labels = ['till/2.*', 'pay.example /v2/*'];
};
const calls = (pairs, source) =>
  traced(
    pairs.map(([client, ts]) => oldFare(1, { client, ts })),
    { consumerPath: 'client', timePath: 'ts', ...source },
    labelled,
  );
const rows = ({ traffic }) => traffic.map(({ label, build, count }) => [label, build, count]);

test('traffic has a count, a share and a last sighting for each label, and a series by day', async () => {
  const answer = await replay(
    calls([
      ['till/1.4', '2026-03-02T00:30:00+01:00'],
      ['till/1.4', '2026-03-01T10:00:00Z'],
      ['till@v2', '2026-03-02'],
      [undefined, undefined],
    ]),
  );
  expect(answer.traffic).toEqual([
    { label: 'till/1.4', build: 'till@v1', count: 2, share: 0.5, lastSeen: '2026-03-01T23:30:00.000Z' },
    { label: null, build: null, count: 1, share: 0.25, lastSeen: null },
    { label: 'till@v2', build: 'till@v2', count: 1, share: 0.25, lastSeen: '2026-03-02T00:00:00.000Z' },
  ]);
  expect(answer.days).toEqual([
    { day: '2026-03-01', build: 'till@v1', count: 2 },
    { day: '2026-03-02', build: 'till@v2', count: 1 },
  ]);
});

test('a time is ISO 8601, in UTC if it has no zone, or an epoch in any unit; anything else is none', async () => {
  const noon = '2026-03-01T12:00:00.000Z';
  const read = [
    '2026-03-01T12:00:00',
    '2026-03-01 07:00-05:00',
    1772366400,
    '1772366400',
    1772366400000,
    1772366400.0004,
    1772366400000000,
  ];
  const unread = ['01/03/2026', '2026-02-30', -1, true, null];
  const { traffic } = await replay(calls([...read, ...unread].map((ts, n) => [`c${n + 10}`, ts])));
  expect(traffic.map(({ lastSeen }) => lastSeen)).toEqual([...read.map(() => noon), ...unread.map(() => null)]);
});

test("ignoreLabels leaves a caller out of the traffic but not of the replay, and never hides a build's label", async () => {
  const answer = await replay(calls([['till/1.4'], ['ELB-HealthChecker/2.0']], { ignoreLabels: ['*'] }));
  expect([rows(answer), answer.records.replayed]).toEqual([[['till/1.4', 'till@v1', 1]], 2]);
});

test.each([
  ['till/*', 'till/1.4 (linux/arm64)', true],
  ['till/1.* (iOS*)', 'till/1.4 (iOS 19; tablet)', true],
  ['till/1.*', 'till/10.0', false],
  ['till/1.*', 'a till/1.0', false],
  ['till/{1,2}.*', 'till/2.0', true],
  ['c++/*', 'c++/3', true],
  ['*', '.hidden', true],
  ['till/1.*', 'till/1.4\nmore', true],
])('the glob %s and the label %j match: %s', (glob, label, matches) => {
  expect(makeLabelMatcher([{ id: 'till@v1', labels: [glob] }], [])(label) === 0).toBe(matches);
});

test('a label that matches two builds is an error', async () => {
  const files = calls([['till/2.0']]);
  files['matrix.yaml'].consumers.till.builds.v1.labels = ['till/*'];
  expect(await stopped(replay(files))).toMatchObject({
    exit: 2,
    message: expect.stringContaining('till@v1 and till@v2'),
  });
});

test("past 1,000 labels the rest share a row, and a flood of strangers cannot crowd out a build's", async () => {
  const strangers = Array.from({ length: 1200 }, (_, n) => [`bot-${n}`]);
  const found = rows(await replay(calls([...strangers, ['till/1.4']])));
  expect([found.length, found[0], found.at(-1)]).toEqual([
    1002,
    ['(other labels)', null, 200],
    ['till/1.4', 'till@v1', 1],
  ]);
});

test('a trafficOnly source joins its paths with spaces, adds no records, and alone is no pass', async () => {
  const files = traced([oldFare(1)], {}, labelled);
  files['access.jsonl'] = jsonLines([{ host: 'pay.example', route: '/v2/fares/9' }, { route: '/health' }]);
  files['matrix.yaml'].traces.access = { files: 'access.jsonl', trafficOnly: true, consumerPath: ['host', 'route'] };
  const answer = await replay(files);
  expect([answer.ok, some(answer.records), rows(answer)]).toEqual([
    true,
    { total: 1, replayed: 1 },
    [
      ['/health', null, 1],
      ['pay.example /v2/fares/9', 'till@v2', 1],
    ],
  ]);
  const alone = await replay(files, { source: 'access' });
  expect([codes(alone.findings), alone.traffic]).toEqual([['nothing-replayed'], answer.traffic]);
});

test('a redacted label still counts for its build', async () => {
  expect(rows(await replay(calls([['till/1.4']], { redact: ['client'] })))).toEqual([['[redacted]', 'till@v1', 1]]);
});

test('a label that is a credential is never shown', async () => {
  const records = [oldFare(1, { headers: { 'x-api-key': 'made_up_5' } })];
  const answer = await replay(traced(records, { consumerPath: 'headers.x-api-key' }));
  expect(rows(answer)).toEqual([['[redacted]', null, 1]]);
});
