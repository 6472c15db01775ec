import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { countTolerated } from '../../src/commands/replay/conclude.js';
import { jsonLines } from '../support/folder.js';
import { cellOf, closed, record } from '../support/projects.js';
import { codes, located, newFare, oldFare, replay, some, traced, truncating } from './support.js';

const MIXED = [
  oldFare(1),
  '',
  '{"v":"v1","bo',
  { v: 'v9' },
  { v: 'v9', body: { cost: -1 } },
  newFare(-5, { cost: 3 }),
  newFare(500, { cost: 3 }),
  newFare(300, { cost: 3 }),
];

test('a record counts once, as the first kind that applies, and is located', async () => {
  const answer = await replay(traced(MIXED));
  expect(answer.records).toEqual({ total: 7, unreadable: 2, unknownVersion: 1, invalid: 1, conflicts: 1, replayed: 2 });
  expect(located(answer)).toEqual(['unreadable 4', 'unreadable 3', 'unknown-version 5', 'invalid 6', 'conflicts 7']);
});

test('each kind is tolerated by itself, by count or by share, as an open risk', async () => {
  const answer = await replay(
    traced(MIXED, { tolerate: { unreadable: 1, unknownVersion: 1, invalid: '15%', conflicts: '14%' } }),
  );
  expect(codes(answer.findings)).toEqual(['conflicts', 'unreadable', 'unreadable']);
  expect(codes(answer.risks)).toEqual(['tolerated', 'tolerated']);
});

test.each([
  ['29%', 100, 29],
  ['0.1%', 999, 0],
  ['0.1%', 1000, 1],
  ['0.07%', 1e9, 700_000],
  [3, 1, 3],
])('a tolerance of %s among %i records is %i', (invalid, total, most) => {
  expect(countTolerated({ tolerate: { invalid } }, 'invalid', total)).toBe(most);
});

test('tolerating everything is still no pass when nothing was replayed', async () => {
  const answer = await replay(traced(['nonsense', 'more'], { tolerate: { unreadable: '100%' } }));
  expect(codes(answer.findings)).toEqual(['nothing-replayed']);
});

test('a cut-off archive is replayed as far as it goes, and is never tolerated', async () => {
  const whole = gzipSync(jsonLines(Array.from({ length: 3000 }, (_, n) => oldFare(n))));
  const answer = await replay(traced(whole.subarray(0, -200), { tolerate: { unreadable: '100%' } }));
  expect(answer.records.replayed).toBeGreaterThan(2000);
  expect(answer.findings).toMatchObject([{ code: 'damaged-input', message: expect.stringContaining('log.jsonl') }]);
});

test('a line past the size limit is counted, and the lines after it keep their numbers', async () => {
  const answer = await replay(traced([oldFare(1), oldFare(2), oldFare(3, { pad: 'x'.repeat(2 ** 24) }), oldFare(-1)]));
  expect([some(answer.records), located(answer)]).toEqual([
    { total: 4, unreadable: 1, invalid: 1, replayed: 2 },
    ['unreadable 3', 'invalid 4'],
  ]);
});

test('where takes a value or a list, and what it excludes is not counted', async () => {
  const kinds = [
    ['tool', 200],
    ['tool', 201],
    ['tool', '200'],
    ['tool', 500],
    ['user', 200],
    [undefined, 200],
  ];
  const records = kinds.map(([role, status]) => oldFare(1, { role, http: { status } }));
  const answer = await replay(traced(records, { where: { role: 'tool', 'http.status': [200, 201] } }));
  expect([answer.ok, some(answer.records)]).toEqual([true, { total: 2, replayed: 2 }]);
});

test('JSON inside a string is decoded, and paths lead into it', async () => {
  const wrapped = (body) => ({ message: JSON.stringify({ v: 'v1', body }) });
  const bodies = [oldFare(1).body, JSON.stringify(oldFare(2).body), 'Error: no such fare', null];
  const answer = await replay(traced(bodies.map(wrapped), { payloadPath: 'message.body', versionPath: 'message.v' }));
  expect(some(answer.records)).toEqual({ total: 4, unreadable: 2, replayed: 2 });
});

test('with nothing to name it, the version is the one schema that fits or that of a dual payload', async () => {
  const bodies = [
    oldFare(1),
    newFare(100),
    newFare(100, { cost: 1 }),
    newFare(100, { cost: 2 }),
    { body: { route: 'A7' } },
  ];
  const answer = await replay(traced(bodies, { versionPath: undefined }));
  expect(some(answer.records)).toEqual({ total: 5, unknownVersion: 1, conflicts: 1, replayed: 3 });
  expect(['v1', 'v2'].map((version) => cellOf(answer, version, version).outcomes.preserved)).toEqual([1, 2]);
});

test.each([
  ['is invalid, and does not pass as an old one', {}, { total: 1, invalid: 1 }],
  ["is an old one if that key is the old version's own", { cost_minor: { type: 'number' } }, { total: 1, replayed: 1 }],
])('a dual payload whose new side is broken %s', async (_, more, expected) => {
  const named = ({ files }) => Object.assign(files['v1.schema.json'].properties, more);
  const answer = await replay(traced([newFare(100.5, { cost: 1 })], { versionPath: undefined }, named));
  expect(some(answer.records)).toEqual(expected);
});

test('a payload that fits two schemas is never guessed at', async () => {
  const sameKey = ({ matrix, files }) => {
    matrix.fields.cost.at.v2.path = 'cost';
    files['v2.schema.json'] = record({ cost: { type: 'integer' } });
    files['new.json'] = { cost: 1250, currency: 'USD' };
  };
  const answer = await replay(traced([oldFare(5)], { versionPath: undefined }, sameKey));
  expect(answer.findings[0].message).toContain('fits v1 and v2');
});

test('a version may be written as a number, and 1.10 is not 1.1', async () => {
  const files = traced(
    ['1.1', '1.10', '"1.10"', '1.100'].map((v) => `{"v":${v},"body":${JSON.stringify(newFare(100).body)}}`),
  );
  files['matrix.yaml'] = JSON.stringify(files['matrix.yaml']).replaceAll('"v1"', '"1.1"').replaceAll('"v2"', '"1.10"');
  expect(located(await replay(files))).toEqual(['unknown-version 4', 'invalid 1']);
});

test('old spellings are taken out before a closed schema is asked, and a preferred side settles a conflict', async () => {
  const answer = await replay(
    traced(
      [newFare(100, { cost: 1 }), newFare(100, { cost: 2 }), newFare(100, { tip: 1 })],
      {},
      ({ matrix, files }) => {
        Object.assign(files['v2.schema.json'], closed);
        matrix.fields.cost.conflict = 'prefer-new';
        files['till-v2.mjs'] = files['till-v2.mjs'].replace(/\n.*the two costs differ.*/, '');
      },
    ),
  );
  expect([located(answer), some(cellOf(answer, 'v1', 'v2').outcomes)]).toEqual([['invalid 3'], { preserved: 2 }]);
});

test('a schema for the dual phase may require the old spelling', async () => {
  const answer = await replay(
    traced([newFare(100, { cost: 1 }), newFare(100, { cost: 2 })], { versionPath: undefined }, ({ files }) => {
      files['v2.schema.json'].required.push('cost');
      files['new.json'].cost = 12.5;
    }),
  );
  expect([located(answer), cellOf(answer, 'v1', 'v2').outcomes.preserved]).toEqual([['conflicts 2'], 1]);
});

test('many wrong records are one finding, with a count and the first three places', async () => {
  const records = Array.from({ length: 900 }, (_, n) => oldFare(n % 3 ? [0.29, 0.57][n % 2] : n, { note: 'PRIVATE' }));
  const answer = await replay(traced(records, {}, truncating));
  expect([located(answer), answer.findings[0].count]).toEqual([['wrong-reading 2 3 5'], 600]);
  expect(JSON.stringify(answer)).not.toContain('PRIVATE');
});

test('past ten causes the rest are counted together', async () => {
  const keys = [...'abcdefghijklmn'];
  const numbered = ({ files }) => {
    for (const key of keys) files['v1.schema.json'].properties[key] = { type: 'number' };
  };
  const records = keys.map((key) => ({ v: 'v1', body: { ...oldFare(1).body, [key]: 'text' } }));
  const { findings } = await replay(traced([oldFare(1), ...records], {}, numbered));
  expect(findings.map(({ count }) => count)).toEqual([...Array(10).fill(1), 4]);
});
