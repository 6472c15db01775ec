import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { equal } from '../../src/base/json/compare.js';
import { createDivisibilityTest } from '../../src/base/json/decimal.js';
import { parseJson, stringify, tryParseJson } from '../../src/base/json/text.js';
import { copy, copyAsDoubles, Exact } from '../../src/base/json/value.js';

const SEEDED = { seed: 11, numRuns: 500 };

describe('parsing', () => {
  it.each(['9007199254740993', '-18446744073709551615', '4321098765.123456789', '1e400', '1e-400'])(
    'keeps every digit of %s, wherever it stands',
    (digits) => {
      for (const text of [digits, `[${digits}]`, `[0,${digits}]`, `{"a":{"b":${digits}}}`]) {
        expect(stringify(parseJson(text))).toBe(text);
      }
      expect(parseJson(`{"a" :\r\n\t${digits}}`)).toEqual({ a: new Exact(digits) });
    },
  );

  it('gives plain numbers where they lose nothing, unless the spelling is wanted', () => {
    expect(parseJson('[1.50, 2e3, 0.1000000000000000000]')).toEqual([1.5, 2000, 0.1]);
    expect(stringify(parseJson('[1.50, 2e3]', true))).toBe('[1.50,2e3]');
  });

  it('leaves digits inside text alone', () => {
    const text = '{"a\\":12345678901234567890":"[12345678901234567890\\\\","b":12345678901234567891}';
    expect(stringify(parseJson(text))).toBe(text);
  });

  it('writes back any whole number', () => {
    fc.assert(
      fc.property(fc.bigInt(-(10n ** 20n), 10n ** 20n), (n) => stringify(parseJson(`{"id":${n}}`)) === `{"id":${n}}`),
      SEEDED,
    );
  });

  it('agrees with JSON.parse on what JSON.stringify writes', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const text = JSON.stringify(value);
        expect(stringify(parseJson(text))).toBe(text);
        expect(stringify([parseJson(text), new Exact('7')], 2)).toBe(JSON.stringify([value, 7], null, 2));
      }),
      SEEDED,
    );
  });

  it('treats __proto__ as a key', () => {
    const text = '{"__proto__":{"id":12345678901234567891}}';
    expect(stringify(copy(parseJson(text)))).toBe(text);
    expect(equal(parseJson('{"__proto__":{}}'), { other: {} })).toBe(false);
  });

  it('takes 1,000 levels and refuses 1,001', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    expect(stringify(parseJson(nested(1000)))).toBe(nested(1000));
    expect(() => parseJson(nested(1001))).toThrow('nested more than 1,000 levels');
    expect(parseJson(JSON.stringify('['.repeat(2000)))).toHaveLength(2000);
  });

  it.each(['', '{"a":1,}', "{'a':1}", '[01]', '1 2', 'NaN'])('refuses %j', (text) => {
    expect(tryParseJson(text)).toBeUndefined();
  });
});

describe('exact numbers', () => {
  it('are equal by value', () => {
    expect(equal({ a: new Exact('1.50'), b: 1 }, { b: 1, a: 1.5 })).toBe(true);
    expect(equal(new Exact('9007199254740993'), 9007199254740992)).toBe(false);
    expect(equal(new Exact('1'), '1')).toBe(false);
  });

  it('become doubles in a plain copy', () => {
    expect(copyAsDoubles(parseJson('{"a":[9007199254740993]}'))).toEqual({ a: [9007199254740992] });
  });

  it('are multiples as whole-number arithmetic has it', () => {
    const units = fc.oneof(fc.bigInt(-9999n, 9999n), fc.bigInt(-(10n ** 19n), 10n ** 19n));
    fc.assert(
      fc.property(units, fc.constantFrom(1n, 5n, 10n, 25n, 1000n), (thousandths, step) => {
        const isMultiple = createDivisibilityTest(Number(`${step}e-3`));
        return isMultiple(parseJson(`${thousandths}e-3`)) === (thousandths % step === 0n);
      }),
      SEEDED,
    );
  });
});

it('finds the exact numbers beside a string with millions of escapes', () => {
  const text = `["${'\\n'.repeat(9_000_000)}",9007199254740993]`;
  expect(parseJson(text)[1]).toEqual(new Exact('9007199254740993'));
});
