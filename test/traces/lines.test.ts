import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Exact } from '../../src/base/json/value.js';
import { cutInput } from '../../src/traces/cut.js';
import { readPiece } from '../../src/traces/records.js';
import { folder, jsonLines } from '../support/folder.js';
import { MIB, outline, outlineOf, read, readInput } from './read.js';

/** The outline, once a file and a stream have agreed on it. */
async function both(content, selection) {
  const fromFile = outline(await readInput({ file: folder({ log: content }).path('log') }, selection));
  expect(await outlineOf(content, selection)).toEqual(fromFile);
  return fromFile;
}

describe('JSON Lines', () => {
  it('keeps exact text, less line endings and byte order marks', async () => {
    expect(await both('\ufeff{"a":  1.50}\r\n\r\n \t\n\ufeff {"é":2} \n3')).toEqual([
      '1: {"a":  1.50}',
      '4:  {"é":2} ',
      '5: 3',
    ]);
  });

  it('counts each bad line once and goes on', async () => {
    const deep = (levels) => '['.repeat(levels) + ']'.repeat(levels);
    const text = jsonLines([{ a: 1 }, '{"a":"b', '{"a":"\xff"}', deep(1001), deep(1000), { a: 2 }]);
    expect(await both(Buffer.from(text, 'latin1'))).toEqual([
      '1: {"a":1}',
      '2: ! not JSON',
      '3: ! not UTF-8',
      '4: ! nested too deeply',
      `5: ${deep(1000)}`,
      '6: {"a":2}',
    ]);
  });

  it.each([
    ['9007199254740993', 'a 64-bit id'],
    ['1234567890.123456789', 'a long fraction'],
    ['1e400', 'an overflow'],
    ['-1.5E-400', 'an underflow'],
  ])('keeps %s, %s, at any offset', async (number) => {
    const lines = Array.from({ length: 40 }, (_, pad) => [`[${' '.repeat(pad)}${number}]`, '[0.5]', number]).flat();
    const { records } = await read(jsonLines(lines));
    const exact = new Exact(number);
    expect(records.map((r) => r.value)).toEqual(
      Array(40)
        .fill([[exact], [0.5], exact])
        .flat(),
    );
  });

  it('keeps an escaped half of a character', async () => {
    expect((await read('{"a":"\\ud800"}\n')).records.map((r) => r.value)).toEqual([{ a: '\ud800' }]);
  });

  it('keeps spelling when asked', async () => {
    expect((await read('{"a":1.50}\n', { keepNumberText: true })).records[0].value).toEqual({ a: new Exact('1.50') });
  });

  it('skips lines over 16 MiB, first, last or between', { tags: 'slow' }, async () => {
    const long = JSON.stringify({ a: 'x'.repeat(17 * MIB) });
    expect(await both(`${long}\n{"a":1}\n${long}\n{"a":2}\n${long}`)).toEqual([
      '1: ! longer than 16 MiB',
      '2: {"a":1}',
      '3: ! longer than 16 MiB',
      '4: {"a":2}',
      '5: ! longer than 16 MiB',
    ]);
  });

  it('reads a line of exactly 16 MiB', { tags: 'slow' }, async () => {
    const line = (bytes) => JSON.stringify('x'.repeat(bytes - 2));
    const content = jsonLines([{ a: 1 }, { a: 2 }, line(16 * MIB), line(16 * MIB + 1)]);
    for (const { records } of [await read(content), await readInput({ file: folder({ content }).path('content') })]) {
      expect(records.map((r) => r.unreadable ?? r.text.length)).toEqual([7, 7, 16 * MIB, 'longer than 16 MiB']);
    }
  });

  it('applies recordsPath inside each line', async () => {
    const text = jsonLines([{ t: [1, { a: 2 }] }, { t: [] }, { t: 'no' }, {}, '{"t":[3,4', '', { t: [5] }]);
    expect(await both(text, { recordsPath: 't[*]' })).toEqual([
      '1 t[0]: 1',
      '1 t[1]: {"a":2}',
      '3: ! nothing at recordsPath',
      '4: ! nothing at recordsPath',
      '5: ! not JSON',
      '7 t[0]: 5',
    ]);
  });

  it.each(['utf16le', 'utf16be'])('reads %s, and never mends a broken character', async (encoding) => {
    const bytes = Buffer.from('\ufeff{"a":"😀"}\r\n{"a":"\ud800"}\r\n{"a":"é\ufffd"}', 'utf16le');
    if (encoding === 'utf16be') bytes.swap16();
    const expected = ['1: {"a":"😀"}', '2: ! not UTF-8', '3: {"a":"é\ufffd"}'];
    expect(await both(bytes)).toEqual(expected);
    expect(outline(await read(bytes, {}, [1]))).toEqual(expected);
  });
});

describe('gzip', () => {
  const text = jsonLines(Array.from({ length: 60_000 }, (_, i) => ({ i, hash: (i * 2654435761) % 2 ** 32 })));
  const small = gzipSync('{"a":1}\n');

  it('reads every member, and zero padding', async () => {
    const bytes = Buffer.concat([small, gzipSync('\ufeff{"a":2}\n'), Buffer.alloc(40_000)]);
    expect(await both(bytes)).toEqual(['1: {"a":1}', '2: {"a":2}']);
    expect((await read(bytes)).weight).toBe(bytes.length);
  });

  it('delivers what precedes a cut', async () => {
    const { records, damage } = await read(gzipSync(text).subarray(0, 200_000));
    expect(damage).toBe('log is cut off: its gzip data ends early, at byte 200,000.');
    expect(records.length).toBeGreaterThan(20_000);
    expect(text.startsWith(records.map((r) => r.text).join('\n'))).toBe(true);
  });

  it.each([2, 10, small.length - 1])('notices a cut after %i bytes', async (size) => {
    expect((await read(small.subarray(0, size))).damage).toMatch(/^log is cut off/);
  });

  it('reports a bad checksum, the same however the bytes arrive', async () => {
    const bytes = gzipSync(text);
    bytes[bytes.length - 6] ^= 1;
    const whole = await read(bytes);
    expect(whole.damage).toMatch(/^log is corrupt: .* \(incorrect data check\)\.$/);
    expect(whole.records.length).toBeGreaterThan(55_000);
    expect(outline(await read(bytes, {}, [777]))).toEqual(outline(whole));
  });

  it.each([3, 16384 - small.length, 40_000])('does not lose a member behind %i zeros in silence', async (zeros) => {
    const { damage } = await read(Buffer.concat([small, Buffer.alloc(zeros), small]));
    expect(damage).toMatch(/other data follows the archive/);
  });
});

describe('files', () => {
  it('splits only plain JSON Lines', async () => {
    const lines = jsonLines([{ a: 1 }, { a: 2 }]);
    const files = { lines, gzip: gzipSync(lines), wide: Buffer.from(`\ufeff${lines}`, 'utf16le'), document: [1] };
    const f = folder(files);
    const readSecondHalf = async (name, selection) =>
      outline(await readInput({ file: f.path(name) }, selection, { start: 2, end: 99 }));
    expect(await Promise.all(Object.keys(files).map((name) => readSecondHalf(name)))).toEqual([
      ['2: {"a":2}'],
      [],
      [],
      [],
    ]);
    expect(await readSecondHalf('lines', { format: 'mcp', recordsPath: 'absent' })).toEqual([]);
  });

  it('gives a file that cannot be split to the range with its first byte', async () => {
    const file = folder({ log: [1] }).path('log');
    expect(outline(await readInput({ file }, {}, { start: 0, end: 1 }))).toEqual(['2 [0]: 1']);
    expect(outline(await readInput({ file }, {}, { start: 1, end: 99 }))).toEqual([]);
  });

  it('gives a range the lines that start in it, with their numbers in the file', async () => {
    const file = folder({ log: '1\n\n23\n4\n' }).path('log');
    const readFrom = async (start) => outline(await readInput({ file }, {}, { start, end: 6 })).join();
    expect(await Promise.all([0, 1, 2, 3, 4].map(readFrom))).toEqual(['1: 1,3: 23', '3: 23', '3: 23', '3: 23', '']);
  });

  it('refuses a missing file, a folder and other archives', async () => {
    const f = folder({ log: Buffer.from('28b52ffd0000', 'hex') });
    await expect(readInput({ file: f.path('gone') })).rejects.toMatchObject({ code: 'not-found' });
    await expect(readInput({ file: f.dir })).rejects.toMatchObject({ code: 'invalid-file' });
    await expect(readInput({ file: f.path('log') })).rejects.toThrow('log holds zstd data, not JSON');
  });

  it.each([
    'at,price\r\n2026-01-05,1\r\n',
    'Quotes\n\n"at";"price"\n"x";1,5\n',
    'at\tprice\nx\t1',
    'body\n"{""a"":1}"\n',
  ])('says what to do with the CSV %j', async (log) => {
    await expect(readInput({ file: folder({ log }).path('log') })).rejects.toMatchObject({
      message: 'log holds CSV, not JSON',
      hint: expect.stringContaining('JSON Lines'),
    });
  });

  it('takes neither a torn line nor text for CSV', async () => {
    expect(await both('a","b"\n{"a":1,"b":2}\n')).toEqual(['1: ! not JSON', '2: {"a":1,"b":2}']);
    expect(await both('INFO 10:00:00,1 up\nINFO 10:00:00,2 down\n')).toEqual(['1: ! not JSON', '2: ! not JSON']);
  });

  it('refuses a file that shrinks after it was cut', async () => {
    const file = folder({ log: jsonLines([{ a: 1 }, { a: 2 }]) }).path('log');
    const { value: piece } = await cutInput({ name: 'log', file }, {}).next();
    truncateSync(file, 8);
    expect(() => [...readPiece(piece, {})]).toThrow('became shorter');
  });

  it('refuses a file that shrinks while it is read', async () => {
    const file = folder({ log: '{"a":1}\n'.repeat(MIB) }).path('log');
    const truncateAfterEachPiece = async () => {
      for await (const _ of cutInput({ name: 'log', file }, {})) truncateSync(file, 8);
    };
    await expect(truncateAfterEachPiece()).rejects.toThrow('became shorter');
  });
});
