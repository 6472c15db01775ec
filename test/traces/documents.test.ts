import { describe, expect, it } from 'vitest';
import { MIB, outline, outlineOf, read } from './read.js';

describe('telling lines from documents', () => {
  it.each([
    ['nothing', '', []],
    ['a list on one line', '[1,{"a":2}]\n', ['1 [0]: 1', '1 [1]: {"a":2}']],
    ['an empty list', '[]', []],
    ['a list on each line', '[1,2]\n[3]\n', ['1: [1,2]', '2: [3]']],
    ['an item on each line', '[\n{"a":1},\n{"a":2}\n]', ['2 [0]: {"a":1}', '3 [1]: {"a":2}']],
    ['leading commas', '[\n{"a":1}\n,{"a":2}\n]', ['2 [0]: {"a":1}', '3 [1]: {"a":2}']],
    ['a pretty object', '\ufeff\n{\r\n "a": 1\r\n}\r\n', ['2: {\r\n "a": 1\r\n}']],
    ['pretty values in a row', '{}\n{}\n{\n"a":1\n}\n[\n2\n]\n', ['1: {}', '2: {}', '3: {\n"a":1\n}', '7 [0]: 2']],
    ['values with nothing between them', '{"a":1}{"a":2}', ['1: {"a":1}', '1: {"a":2}']],
    ['a first line torn in a string', '{"a":"b\n{"a":1}\n', ['1: ! not JSON', '2: {"a":1}']],
    ['a first line torn before a value', '{"a":\n{"a":1}\n', ['1: ! not JSON', '2: {"a":1}']],
    ['a first line torn in a list', '[\n[1]\n[2]\n', ['1: ! not JSON', '2: [1]', '3: [2]']],
    ['a first line without its start', '1}]}\n{"a":1}\n', ['1: ! not JSON', '2: {"a":1}']],
    ['a torn last line', '{"a":1}\n{"a":', ['1: {"a":1}', '2: ! not JSON']],
    ['a text log', '[INFO] up\n[INFO] down\n', ['1: ! not JSON', '2: ! not JSON']],
  ])('%s', async (_, text, expected) => {
    expect(await outlineOf(text)).toEqual(expected);
  });

  it('streams a one-line document of any length, and the lines after it', async () => {
    const item = JSON.stringify('x'.repeat(MIB));
    const { records, damage } = await read(`{"t":[${Array(18).fill(item)}]}\n{"t":[1\n{"t":[2]}\n`, {
      recordsPath: 't[*]',
    });
    expect(records.slice(0, 18).map((r) => [r.path, r.text === item])).toEqual(
      Array.from({ length: 18 }, (_, i) => [`t[${i}]`, true]),
    );
    expect(outline({ records: records.slice(18), damage })).toEqual(['2: ! not JSON', '3 t[0]: 2']);
  });
});

describe('documents', () => {
  const runs = '[{"note":"t\\"]","t":[1,\n2]},\n{"t":[]},{"\\u0074":[{"t":[3]}]}]';

  it.each([
    ['[*].t[*]', ['1 [0].t[0]: 1', '2 [0].t[1]: 2', '3 [2].t[0]: {"t":[3]}']],
    ['[0].*', ['1 [0].note: "t\\"]"', '1 [0].t: [1,\n2]']],
    ['[1].t[*]', []],
    ['[*].gone[*]', ['1: ! nothing at recordsPath']],
    ['[*].note[*]', ['1: ! nothing at recordsPath']],
    ['$', [`1: ${runs}`]],
  ])('finds %s', async (recordsPath, expected) => {
    expect(await outlineOf(runs, { recordsPath })).toEqual(expected);
  });

  it.each([
    ['[\n1,\n{"a":', 'log ends inside a JSON value, on line 3.'],
    ['[\n1,\n23', 'log ends inside a JSON value, on line 3.'],
    ['[\n1,\n]', 'log stops being JSON on line 3.'],
    ['[\n1,\n{"a":1]]', 'log stops being JSON on line 3.'],
    ['[\n1\n]\ndone', 'log stops being JSON on line 4.'],
  ])('delivers what precedes the break in %j', async (text, damage) => {
    expect(await outlineOf(text)).toEqual(['2 [0]: 1', damage]);
  });

  it('goes on after a record that is bad in itself', async () => {
    const deep = '['.repeat(5000) + ']'.repeat(5000);
    const text = `[{"a":NaN},{"a":nope},"\xff",${deep},"${'x'.repeat(17 * MIB)}",1]`;
    expect(await outlineOf(Buffer.from(text, 'latin1'))).toEqual([
      '1 [0]: ! not JSON',
      '1 [1]: ! not JSON',
      '1 [2]: ! not UTF-8',
      '1 [3]: ! nested too deeply',
      '1 [4]: ! longer than 16 MiB',
      '1 [5]: 1',
    ]);
  });

  it('numbers lines across pieces', async () => {
    const items = Array.from({ length: 20_000 }, (_, i) => i);
    const { records, pieces } = await read(JSON.stringify(items, null, 1));
    expect(pieces.length).toBe(3);
    expect(records.map((r) => r.line - r.value)).toEqual(items.map(() => 2));
  });
});
