import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { folder, jsonLines } from '../support/folder.js';
import { MIB, read, readInput } from './read.js';

const settings = { seed: 20_260_101, numRuns: 150 };
const value = fc.jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom(...'a !#"\\\n{]é😀') });
const values = fc.array(value, { maxLength: 4 });
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 5 });
const whole = values.map((t) => JSON.stringify({ t }));
const torn = fc.tuple(whole, fc.nat()).map(([text, at]) => text.slice(0, at % text.length));
const line = fc.tuple(fc.constantFrom('', '', '\ufeff'), fc.oneof(whole, torn), fc.constantFrom('\n', '\r\n', '\n\n'));
const plain = (json) => JSON.parse(JSON.stringify(json));

async function inRanges(file, cuts, selection) {
  const edges = [0, ...cuts.toSorted((a, b) => a - b), Infinity];
  const records = [];
  for (const [i, end] of edges.slice(1).entries()) {
    const start = edges[i];
    records.push((await readInput({ file }, selection, { start, end })).records);
  }
  return records.flat();
}

it('any byte ranges and any chunks give the records of one pass', { tags: 'slow' }, async () => {
  const f = folder();
  const selections = fc.constantFrom({}, { recordsPath: 't[*]' });
  const property = fc.asyncProperty(
    fc.array(line),
    fc.array(fc.nat()),
    sizes,
    selections,
    async (lines, cuts, chunks, selection) => {
      const bytes = Buffer.from(`{"t":[0]}\n{"t":[1]}\n${lines.flat().join('')}`.slice(0, -1));
      const file = f.write({ log: bytes }).path('log');
      const { records } = await readInput({ file }, selection);
      expect(
        await inRanges(
          file,
          cuts.map((cut) => cut % bytes.length),
          selection,
        ),
      ).toEqual(records);
      expect((await read(bytes, selection, chunks)).records).toEqual(records);
      expect((await read(gzipSync(bytes), selection, chunks)).records).toEqual(records);
    },
  );
  await fc.assert(property, settings);
});

it('a torn line never costs a whole one', async () => {
  const property = fc.asyncProperty(torn, fc.array(whole, { minLength: 1 }), fc.nat(), async (bad, good, at) => {
    const { records, damage } = await read(jsonLines(good.toSpliced(at % (good.length + 1), 0, bad)));
    expect([records.filter((r) => !r.unreadable).map((r) => r.text), damage]).toEqual([good, undefined]);
  });
  await fc.assert(property, settings);
});

it('a document gives what the native parser finds, in any chunks', async () => {
  const runs = fc.array(fc.record({ before: value, t: values, after: value }));
  const property = fc.asyncProperty(runs, fc.nat(2), sizes, async (document, indent, chunks) => {
    const text = JSON.stringify(document, null, indent);
    const { records, damage } = await read(text, { recordsPath: '[*].t[*]' }, chunks);
    expect([records.map((r) => r.value), damage]).toEqual([plain(document).flatMap((run) => run.t), undefined]);
    for (const record of records) expect(text.split('\n')[record.line - 1]).toContain(record.text.split('\n')[0]);
  });
  await fc.assert(property, settings);
});

it('a document that is cut anywhere is never taken for whole', async () => {
  const property = fc.asyncProperty(values, fc.nat(2), fc.nat(), async (items, indent, at) => {
    const text = JSON.stringify(items, null, indent);
    const { records, damage } = await read(text.slice(0, 1 + (at % (text.length - 1))));
    expect(damage ?? records.find((r) => r.unreadable)).toBeDefined();
  });
  await fc.assert(property, settings);
});

const results = Array.from({ length: 6000 }, (_, i) => ({ role: 'tool', content: `é\\"${'x'.repeat(i % 997)}` }));

it.each([
  ['lines', jsonLines(results), {}],
  ['a document', JSON.stringify({ results }, null, 1), { recordsPath: 'results[*]' }],
  ['a recording', JSON.stringify({ results }), { format: 'openai' }],
])('the pieces of %s depend only on the bytes', async (_, text, selection) => {
  const one = await read(text, selection, [8 * MIB]);
  expect(one.records.map((r) => r.value)).toEqual(results);
  expect([one.pieces.length, one.weight]).toEqual([4, Buffer.byteLength(text)]);
  expect(await read(text, selection, [1, 4093, 70_001])).toEqual(one);
  const file = folder({ log: text }).path('log');
  expect(await inRanges(file, [MIB - 1, MIB, 2_500_000], selection)).toEqual(one.records);
});
