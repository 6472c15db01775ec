import fc from 'fast-check';
import { expect, it } from 'vitest';
import { EVERY_ITEM } from '../../src/base/json/path.js';
import { RecordFinder } from '../../src/traces/record-finder.js';

const settings = { seed: 20_260_102, numRuns: 3000 };
const value = fc.jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom(...'a "\\\n{],:é😀') });
const text = fc
  .tuple(fc.array(value, { maxLength: 4 }), fc.nat(2))
  .map(([t, indent]) => JSON.stringify({ t }, null, indent));
const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...'{}[]",:\\ \n\t01-.eEx'));
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

function parsed(json) {
  try {
    return { value: JSON.parse(json) };
  } catch {
    return undefined;
  }
}

/** What a finder finds in bytes that arrive in small chunks, or undefined if it finds a fault. */
function findRecords(json, path, chunks) {
  const [finder, bytes] = [new RecordFinder('document', path), Buffer.from(json)];
  for (let at = 0, i = 0; at < bytes.length; at += chunks[i++ % chunks.length]) {
    finder.push(bytes.subarray(at, at + chunks[i % chunks.length]));
  }
  return finder.end() ? finder.found.map(({ bytes }) => bytes.toString()) : undefined;
}

it('finds what the native parser finds, wherever chunks end', () => {
  const property = fc.property(text, sizes, (json, chunks) => {
    expect(findRecords(json, ['t', EVERY_ITEM], chunks).map((item) => JSON.parse(item))).toEqual(JSON.parse(json).t);
  });
  fc.assert(property, settings);
});

it('accepts edited text just when the native parser does', () => {
  const property = fc.property(text, fc.array(edit, { minLength: 1, maxLength: 3 }), sizes, (json, edits, chunks) => {
    const edited = edits
      .reduce((chars, [at, cut, put]) => chars.toSpliced(at % chars.length, cut, put), [...json])
      .join('');
    // Nothing is a record here, so the scanner alone checks every token.
    const roots = findRecords(edited, ['absent'], chunks);
    // What is inside a string, and a leading zero, are left to the parser of its record.
    const outline = edited.replace(/"(?:[^"\\\n]|\\[^\n])*"/g, '""').replace(/(?<![\w.+-])\d+(?![\w.+-])/g, '0');
    expect(roots?.length === 1).toBe(parsed(outline) !== undefined);
  });
  fc.assert(property, settings);
});
