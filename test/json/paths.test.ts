import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findMatches, getValue, walkValues, withoutPath, withValue } from '../../src/base/json/access.js';
import { formatPath, overlaps, parsePath } from '../../src/base/json/path.js';

const SEEDED = { seed: 12, numRuns: 500 };
const ITEM = { every: 'item' };
const KEY = { every: 'key' };

describe('paths', () => {
  it.each([
    ['$', []],
    ['leg.fare', ['leg', 'fare']],
    ['$.leg', ['leg']],
    ['$ref', ['$ref']],
    ['legs[2].fare', ['legs', 2, 'fare']],
    ['legs.2', ['legs', '2']],
    ['[*].legs[*]', [ITEM, 'legs', ITEM]],
    ['zones.*.fare', ['zones', KEY, 'fare']],
    ['["x.y"].z', ['x.y', 'z']],
    ['a["*"]', ['a', '*']],
    ["a['b c']", ['a', 'b c']],
  ])('reads %s', (text, steps) => expect(parsePath(text)).toEqual(steps));

  it.each(['', '.a', 'a.', 'a..b', 'a[', 'a[-1]', 'a[b]', 'a[0]b', 'a]'])('refuses %j', (text) => {
    expect(parsePath(text)).toBeUndefined();
  });

  it('reads back whatever it writes', () => {
    const awkward = fc.constantFrom('$', '*', '', '.', '[0]', '$.a', '"', '\n');
    const step = fc.oneof(fc.string({ unit: 'binary', maxLength: 4 }), awkward, fc.nat(99), fc.constantFrom(ITEM, KEY));
    fc.assert(
      fc.property(fc.array(step, { maxLength: 5 }), (path) => void expect(parsePath(formatPath(path))).toEqual(path)),
      SEEDED,
    );
  });

  it.each([
    ['a', 'a.b', true],
    ['a[*].b', 'a[3]', true],
    ['a.*', 'a.b.c', true],
    ['a.*', 'a[0]', false],
    ['a.b', 'a.c', false],
  ])('knows whether %s overlaps %s', (a, b, expected) => {
    expect([overlaps(parsePath(a), parsePath(b)), overlaps(parsePath(b), parsePath(a))]).toEqual([expected, expected]);
  });
});

describe('access', () => {
  it('matches wildcards in order, and says where a list is absent or null', () => {
    expect(findMatches({ a: { x: [{ n: 1 }, {}], y: null, z: 3 } }, parsePath('a.*[*].n'))).toEqual([
      { keys: ['x', 0], value: 1 },
      { keys: ['x', 1], value: undefined },
      { keys: ['y'], value: null },
      { keys: ['z'], value: undefined },
    ]);
  });

  it('finds nothing inherited', () => {
    expect([getValue({}, ['constructor']), getValue([1], ['length']), getValue('ab', [0])]).toEqual(
      Array(3).fill(undefined),
    );
  });

  it('changes or removes one place, and leaves the original alone', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.nat(), (root, pick) => {
        const before = JSON.stringify(root);
        const places = [...walkValues(root)];
        const [location, value] = places[pick % places.length];
        const changed = withValue(root, location, 'mark');
        expect(getValue(changed, location)).toBe('mark');
        expect(JSON.stringify(withValue(changed, location, value))).toBe(before);
        const left = [...walkValues(withoutPath(changed, location))].length;
        expect(left).toBe([...walkValues(changed)].length - Math.min(1, location.length));
        expect(JSON.stringify(root)).toBe(before);
      }),
      SEEDED,
    );
  });
});
