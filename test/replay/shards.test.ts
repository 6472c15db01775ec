import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeShards } from '../../src/commands/replay/merge.js';
import { addBounded, emptyBounded } from '../../src/engine/evidence/cause.js';
import { folder, jsonLines } from '../support/folder.js';
import { stopped } from '../support/run.js';
import { codes, newFare, oldFare, replayIn, traced, truncating, withReceipts } from './support.js';

const envelope = fc.record({
  client: fc.constantFrom('till@v1', 'till@v2', 'curl', 'é', undefined),
  ts: fc.option(fc.integer({ min: 1_772_000_000, max: 1_773_000_000 })),
});
const cents = fc.integer({ min: -20, max: 200 });
const line = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(cents, envelope).map(([n, more]) => oldFare(n / 100, more)) },
  fc.tuple(cents, fc.constantFrom({}, { currency: 'JPY' }, { cost: 1 }), envelope).map((parts) => newFare(...parts)),
  fc.constantFrom('', '{"v":"v1","bo', '{"v":"v7","body":{}}', '{"v":"v1"}'),
);
const STORED = {
  plain: jsonLines,
  unended: (lines) => jsonLines(lines).trimEnd(),
  crlf: (lines) => jsonLines(lines).replaceAll('\n', '\r\n'),
  gzip: (lines) => gzipSync(jsonLines(lines)),
  document: (lines) =>
    JSON.stringify(
      lines.filter((item) => typeof item === 'object'),
      null,
      1,
    ),
  empty: () => '',
};
const SOURCE = { files: 'logs/*', consumerPath: 'client', timePath: 'ts', tolerate: { invalid: '10%' } };

async function shardsOf(place, count, options) {
  const parts = [];
  for (let index = 1; index <= count; index++) {
    const part = await withReceipts(place, { shard: `${index}/${count}`, ...options });
    const name = `part${index}.json`;
    parts.push({ ...part, file: place.write({ [name]: part.answer }).path(name) });
  }
  return parts;
}

const merge = async (parts) =>
  mergeShards(
    parts.map(({ file }) => file),
    0,
  );

test('merged shards give the answer and the receipts of one pass, however the inputs are stored and divided', {
  tags: 'slow',
}, async () => {
  const file = fc.tuple(fc.constantFrom(...Object.keys(STORED)), fc.array(line, { minLength: 20, maxLength: 80 }));
  const property = fc.asyncProperty(
    fc.array(file, { minLength: 4, maxLength: 8 }),
    fc.integer({ min: 2, max: 5 }),
    async (logs, count) => {
      const place = folder(traced([], SOURCE, truncating));
      for (const [n, [how, lines]] of logs.entries()) place.write({ [`logs/${n}`]: STORED[how](lines) });
      const whole = await withReceipts(place);
      const parts = await shardsOf(place, count);
      expect(JSON.stringify({ ...(await merge(parts.toReversed())), command: 'replay' })).toBe(
        JSON.stringify(whole.answer),
      );
      expect(parts.map(({ text }) => text).join('')).toBe(whole.text);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 3, endOnFailure: true });
});

test('any number of jobs gives the same answer and receipts, byte for byte', { tags: 'slow' }, async () => {
  const lines = fc
    .sample(line, { seed: 4, numRuns: 1500 })
    .map((item) => (item.v ? { ...item, pad: 'é'.repeat(900) } : item));
  const place = folder({ ...traced([], SOURCE, truncating), 'logs/a': jsonLines(lines), 'logs/b': STORED.gzip(lines) });
  const [one, three] = [await withReceipts(place), await withReceipts(place, { jobs: 3 })];
  expect(one.answer.records.total).toBe(2 * lines.filter(Boolean).length);
  expect(JSON.stringify(three.answer)).toBe(JSON.stringify(one.answer));
  expect(three.text === one.text).toBe(true);
  const stored = place.read('logs/a').split('\n');
  expect(one.receipts.filter(({ line, original }) => stored[line - 1] !== original)).toEqual([]);
});

test('bounded counts do not depend on how their input was divided', () => {
  const add = (into, more) => (into.n += more.n);
  const sum = (groups) => {
    const total = emptyBounded();
    for (const keys of groups) {
      const part = emptyBounded();
      for (const key of keys) addBounded(part, { entries: [[key, { n: 1 }]], rest: null }, 3, add);
      addBounded(total, part, 3, add);
    }
    return total;
  };
  const groups = fc.array(fc.array(fc.constantFrom('a', 'B', 'c', '10', '9', 'é', '😀', '\uffff')));
  fc.assert(
    fc.property(groups, (parts) => void expect(sum(parts)).toEqual(sum([parts.flat()]))),
    { seed: 4 },
  );
});

const FARES = [oldFare(-1), ...Array.from({ length: 9 }, (_, n) => oldFare(n))];

test('tolerances and stale waivers are judged on the whole, by a merge that needs no matrix file', async () => {
  const files = traced(FARES, { tolerate: { invalid: '10%' } });
  files['matrix.yaml'].waivers = [{ build: 'till@v2', fixture: 'valid', only: 'replay', reason: 'known' }];
  const parts = await shardsOf(folder(files), 2);
  expect(parts.map(({ answer }) => codes(answer.findings))).toEqual([['invalid'], []]);
  // As PowerShell's `>` and `jq .` would store them.
  const elsewhere = folder({
    'a.json': Buffer.from(`\ufeff${JSON.stringify(parts[0].answer)}\r\n`, 'utf16le'),
    'b.json': parts[1].answer,
  });
  const merged = await elsewhere.answer(1, ['merge', 'b.json', 'a.json', '--out', 'out']);
  expect([codes(merged.findings), merged.shard, elsewhere.has('out/replay.md')]).toEqual([
    ['stale-waiver'],
    null,
    true,
  ]);
});

test('a shard with no records is no pass by itself, and does not spoil the whole', async () => {
  const parts = await shardsOf(folder(traced([oldFare(1)])), 2);
  expect(parts[1].answer.findings).toMatchObject([
    { code: 'nothing-replayed', hint: expect.stringContaining('Merge') },
  ]);
  expect((await merge(parts)).ok).toBe(true);
});

test('merge refuses shards that are not exactly those of one run', { tags: 'slow' }, async () => {
  const files = traced(FARES);
  files['matrix.yaml'].traces.old = { ...files['matrix.yaml'].traces.log, where: { v: 'v1' } };
  const place = folder(files);
  const [first, second] = await shardsOf(place, 2, { source: 'log' });
  const other = async (change, options) => {
    const changed = folder({ ...files, ...change });
    const answer = await replayIn(changed, { source: 'log', shard: '2/2', ...options });
    return { file: changed.write({ 'other.json': answer }).path('other.json') };
  };
  const edited = (text) => ({ file: folder({ 'edited.json': text }).path('edited.json') });
  const refusal = async (...parts) => {
    const { exit, message } = await stopped(merge([first, ...parts]));
    return `${exit} ${message}`;
  };
  const text = JSON.stringify(second.answer);
  expect(await refusal()).toBe('2 missing shard: 2/2');
  expect(await refusal(second, second)).toMatch(/^2 shard 2\/2 is repeated/);
  expect(await refusal(await other({}, { shard: '2/3' }))).toMatch(/^2 .* one of 3 shards/);
  expect(await refusal(await other({ 'up.mjs': `${files['up.mjs']}// mended\n` }))).toMatch(/^2 .* another matrix/);
  expect(await refusal(await other({}, { source: 'old' }))).toMatch(/^2 .* other inputs/);
  expect(await refusal(await other({ 'log.jsonl': files['log.jsonl'].replace('A7', 'B7') }))).toMatch(
    /^2 .* other inputs/,
  );
  expect(await refusal(edited(text.replaceAll('"replayed":', '"replayed":1')))).toMatch(/^2 .* has been changed/);
  expect(await refusal(edited(text.replace('"format":1', '"format":2')))).toMatch(/^2 .* a later Fourcell/);
  expect(await refusal(edited({ fourcell: 1, command: 'run' }))).toMatch(/^2 .* not an answer of replay/);
  expect(await refusal(edited(text.slice(0, 500)))).toMatch(/^2 .*edited.json/);
  expect(await refusal({ file: place.path('absent.json') })).toMatch(/^4 /);
  const checkedOutOnWindows = await other({ 'up.mjs': files['up.mjs'].replaceAll('\n', '\r\n') });
  expect((await merge([first, checkedOutOnWindows])).records.total).toBe(FARES.length);
});
