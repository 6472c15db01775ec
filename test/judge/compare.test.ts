import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJson } from '../../src/base/json/text.js';
import { Exact } from '../../src/base/json/value.js';
import { differences, findUnmetExpectation, sameNumber, sameReading } from '../../src/runners/compare.js';
import { parseOutput, toPayload, toReading, toReportable } from '../../src/runners/reading.js';

const SEEDED = { seed: 31, numRuns: 1000 };

describe('numbers', () => {
  it.each([
    [0.1 + 0.7, 0.8, true],
    [1.1 * 100, 110, true],
    [0, -0, true],
    [1.00000000000001, 1.00000000000002, false],
    [1e-300, 0, false],
    [2 ** 53, 2 ** 53 + 2, false],
    [new Exact('9007199254740993'), 2 ** 53, false],
    [new Exact('0.33333333333333333333'), 1 / 3, true],
    [new Exact('1e400'), new Exact('10e399'), true],
  ])('%s against %s is %s', (a, b, same) => expect([sameNumber(a, b), sameNumber(b, a)]).toEqual([same, same]));

  it('tell apart neighbouring whole numbers of any size', () => {
    fc.assert(
      fc.property(fc.bigInt(-(10n ** 30n), 10n ** 30n), (n) => !sameNumber(parseJson(`${n}`), parseJson(`${n + 1n}`))),
      SEEDED,
    );
  });

  it('forgive the noise of doubles, and never a cent', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 1e14 }), (cents) => {
        return sameNumber(cents * 0.01, cents / 100) && !sameNumber(cents * 0.01, (cents + 1) / 100);
      }),
      SEEDED,
    );
  });
});

describe('readings', () => {
  it('are the same exactly when they have no differences', () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(null, 0, '0', false),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom('a', '0', 'toString', '__proto__'), tie('value'), { maxKeys: 1 }),
      ),
    }));
    fc.assert(
      fc.property(value, value, (a, b) => {
        const same = JSON.stringify(a) === JSON.stringify(b);
        return sameReading(a, b) === same && ([...differences(a, b)].length === 0) === same;
      }),
      SEEDED,
    );
  });

  it('ignore the order of keys, but not of items', () => {
    expect([sameReading({ a: 1, b: 2 }, { b: 2, a: 1 }), sameReading([1, 2], [2, 1])]).toEqual([true, false]);
  });
});

describe('expect', () => {
  it.each([
    ['7.5 CHF', { amount: 7.5, currency: 'CHF' }, true],
    ['7.5 CHF', { value: '7.50', unit: 'chf' }, true],
    ['7.5 CHF', '7.50 CHF', true],
    ['7.5 CHF', 7.5, false],
    ['7.5 CHF', { amount: 7.5 }, false],
    ['7.5 CHF', { amount: 750, currency: 'CHF' }, false],
    ['7.5 CHF', { amount: 7.5, currency: 'EUR' }, false],
    ['0 CHF', { amount: null, currency: 'CHF' }, false],
    ['3 MB', { value: 3, unit: 'Mb' }, false],
    ['3', 3, false],
    [{ a: { b: 0.3 } }, { a: { b: 0.1 * 3, c: 1 }, d: 2 }, true],
    [{ a: null }, {}, false],
    [{ a: {} }, { a: { b: 1 } }, false],
    [[1], [1, 2], false],
  ])('%j against %j is %s', (expected, reading, met) =>
    expect(findUnmetExpectation(expected, reading) === undefined).toBe(met),
  );
});

describe('a returned value', () => {
  it('becomes what JSON would make of it', () => {
    const value = { at: new Date(1000), gone: undefined, list: [undefined], own: { toJSON: () => 'x' }, run() {} };
    expect(toReading(value)).toEqual(JSON.parse(JSON.stringify(value)));
    expect(toReading(undefined)).toBeNull();
  });

  it('keeps big integers, maps and sets', () => {
    const reading = toReading(new Map([['ids', new Set([1n, 2n ** 64n])]]));
    expect(reading).toEqual({ ids: [1, new Exact('18446744073709551616')] });
  });

  it('keeps NaN and its kind apart from null, text and each other', () => {
    const odd = toReading([Number.NaN, 1 / 0, -1 / 0, new Date('never')]);
    expect(new Set([...odd, null, 'NaN']).size).toBe(6);
    expect(toReportable(odd)).toEqual(['NaN', 'Infinity', '-Infinity', 'Invalid Date']);
    expect(parseOutput('[NaN, Infinity, -Infinity, "NaN"]')).toEqual([...odd.slice(0, 3), 'NaN']);
    expect(toPayload([Number.NaN])).toEqual([null]);
  });

  it('is refused, by its path, where it shows no data or has no end', () => {
    class Sealed {
      label = undefined;
    }
    const loop = {};
    loop.next = loop;
    expect(() => toReading({ a: [new Sealed()] })).toThrow(expect.objectContaining({ path: 'a[0]' }));
    expect(() => toReading({ later: Promise.resolve(1) })).toThrow('Promise that shows no data');
    expect(() => toReading(loop)).toThrow('refers to itself');
  });

  it('may be an instance whose data is absent this time', () => {
    class Fare {
      constructor(cost) {
        this.cost = cost;
      }
    }
    expect([toReading(new Fare(2)), toReading(new Fare(undefined))]).toEqual([{ cost: 2 }, {}]);
  });
});
