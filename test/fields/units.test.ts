import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { equal } from '../../src/base/json/compare.js';
import { parseJson } from '../../src/base/json/text.js';
import { Exact } from '../../src/base/json/value.js';
import { Refusal } from '../../src/project/fields/field.js';
import { convertValue, sameMeaning } from '../../src/project/fields/value.js';
import { DOLLARS, MINOR, migrate } from './migrate.js';

const SEEDED = { seed: 21, numRuns: 2000 };
const unit = (name, more = {}) => ({ unit: name, ...more });
const between = (v1, v2, options) => migrate({ n: { v1: { path: 'n', ...v1 }, v2: { path: 'n', ...v2 } } }, options);

describe('a value', () => {
  it.each([
    [unit('d'), '1.5', unit('h'), '36'],
    [unit('min'), '0.25', unit('s'), '15'],
    [unit('ms'), '1.001', unit('us'), '1001'],
    [unit('s'), '9007199.254740993', unit('ns'), '9007199254740993'],
    [unit('fraction'), '0.57', unit('percent'), '57'],
    [unit('percent'), '-1.15', unit('bps'), '-115'],
    [unit('GiB'), '0.5', unit('MiB'), '512'],
    [unit('KiB'), '2', unit('kB'), '2.048'],
    [unit('GB'), '1.1', unit('MB'), '1100'],
    [unit('MB'), '4.35', unit('B'), '4350000'],
    [unit('unix-s'), '-1.5', unit('rfc3339'), '"1969-12-31T23:59:58.500Z"'],
    [unit('unix-ms'), '951782400000', unit('rfc3339'), '"2000-02-29T00:00:00Z"'],
    [unit('unix-ns'), '1700000000123456789', unit('rfc3339'), '"2023-11-14T22:13:20.123456789Z"'],
    [unit('unix-us'), '1700000000000001', unit('unix-s'), '1700000000.000001'],
    [unit('USD'), '8.2', unit('minor', { currency: 'USD' }), '820'],
    [unit('JPY'), '820', unit('minor', { currency: 'jpy' }), '820'],
    [unit('major', { currency: 'KWD' }), '1.005', unit('minor', { currency: 'KWD' }), '1005'],
    [unit('ISK'), '7', unit('minor', { currency: 'ISK', exponents: { ISK: 2 } }), '700'],
    [unit('USD', { as: 'string' }), '"19.99"', unit('minor', { currency: 'USD' }), '1999'],
    [{ scale: 0.3048 }, '10', { scale: 1 }, '3.048'],
    [{}, '18446744073709551615', { as: 'string' }, '"18446744073709551615"'],
    [{ values: { on: 1, off: 0 } }, '0', { values: { on: 'yes', off: false } }, 'false'],
  ])('%j %s is %j %s', (v1, old, v2, next) => {
    const { up, down } = between(v1, v2);
    expect([up(`{"n":${old}}`), down(`{"n":${next}}`)]).toEqual([`{"n":${next}}`, `{"n":${old}}`]);
  });

  it.each([
    [unit('s'), 1, unit('min'), 'inexact: n is 1, which the target cannot hold exactly'],
    [unit('s'), '1', unit('ms'), 'type: n is "1", not a number'],
    [{ as: 'string' }, '1,5', {}, 'type: n is "1,5", not decimal text'],
    [{ as: 'string' }, '007', {}, 'inexact: n is "007", which the target cannot hold exactly'],
    [unit('rfc3339'), '2025-02-30T00:00:00Z', unit('unix-s'), /^type: .* not an RFC 3339 time$/],
    [unit('rfc3339'), '2025-02-03T00:00:00', unit('unix-s'), /^type: .* not an RFC 3339 time$/],
    [unit('unix-s'), 1e12, unit('rfc3339'), /^type: .* outside the years 0 to 9999$/],
    [unit('s'), new Exact('1e999999999'), unit('ms'), /^type: .* at most 500 digits$/],
    [{ values: { a: 'x', b: 'y' } }, 'y', { values: { a: 'X' } }, 'enum: n is "y", which has no counterpart'],
    [{ values: { a: '1' } }, 1, { values: { a: 'X' } }, 'enum: n is 1, which has no counterpart'],
  ])('%j %j is refused as %j', (v1, n, v2, refusal) => expect(between(v1, v2).up({ n })).toMatch(refusal));

  it('is an instant in any zone', () => {
    const { up } = between(unit('rfc3339'), unit('unix-s'));
    expect(['1970-01-01T05:30:01+05:30', '1969-12-31t21:00:01-03:00'].map((n) => up({ n }).n)).toEqual([1, 1]);
  });

  it("takes its steps, and its padding, from the target's schema", () => {
    const to = (n, v2) => between(unit('ms'), unit('s', v2), { schemas: { v2: { properties: { n } } } }).up;
    expect(to({ type: 'integer' })({ n: 1500 })).toMatch(/^inexact/);
    expect(to({ multipleOf: 0.5 })({ n: 1500 })).toEqual({ n: 1.5 });
    expect(to({ pattern: '^\\d+\\.\\d{3}$' }, { as: 'string' })({ n: 2000 })).toEqual({ n: '2.000' });
  });
});

describe('money', () => {
  const { up, down } = migrate({ cost: { v1: DOLLARS, v2: MINOR } });

  it('gains and loses its currency key', () => {
    expect(up({ cost: 1.1 })).toEqual({ minor: 110, ccy: 'USD' });
    expect(down({ minor: 110, ccy: 'usd' })).toEqual({ cost: 1.1 });
  });

  it.each([
    [{ minor: 5, ccy: 'CHF' }, 'currency: minor is in CHF, and the target can only say USD'],
    [{ minor: 5, ccy: 'ZZZ' }, 'unit: minor is in "ZZZ", which is no known currency'],
    [{ minor: 5, ccy: 840 }, 'unit: minor has no currency: ccy is 840'],
    [{ minor: 5 }, 'unit: minor has no currency: ccy is absent'],
    [{ minor: 5.5, ccy: 'USD' }, 'type: minor is 5.5, not a whole number of minor units'],
  ])('is not guessed from %j', (payload, refusal) => expect(down(payload)).toBe(refusal));

  it("follows each payload's currency, and carries the code as written", () => {
    const any = migrate({ cost: { v1: { path: 'cost', unit: 'major', currencyPath: 'in' }, v2: MINOR } });
    expect(['eur', 'JPY', 'Bhd', 'XAU'].map((code) => any.up({ cost: 3, in: code }))).toEqual([
      { minor: 300, ccy: 'eur' },
      { minor: 3, ccy: 'JPY' },
      { minor: 3000, ccy: 'Bhd' },
      'unit: cost is in "XAU", which has no known minor unit',
    ]);
  });

  it('keeps its currency beside an empty list', () => {
    const lines = migrate({
      cost: { v1: { ...DOLLARS, path: 'lines[*].cost' }, v2: { ...MINOR, path: 'lines[*].m' } },
    });
    expect(lines.up({ lines: [] })).toEqual({ lines: [], ccy: 'USD' });
    expect(lines.down({ lines: [], ccy: 'USD' })).toEqual({ lines: [] });
    expect(lines.down({ lines: [], ccy: 'CHF' })).toBe('currency: ccy is CHF, and the target can only say USD');
  });

  it('keeps its currency beside an absent amount', () => {
    const moved = migrate({
      tip: { v1: { path: 'tip', unit: 'major', currencyPath: 'in' }, v2: MINOR, optional: true },
    });
    expect(moved.up({ tip: null, in: 'CHF' })).toEqual({ minor: null, ccy: 'CHF' });
    expect(moved.up({})).toEqual({});
  });

  it('refuses no currency for an absent amount while another field carries it', () => {
    const { down } = migrate({
      cost: { v1: { path: 'cost', unit: 'major', currencyPath: 'in' }, v2: MINOR },
      tip: { v1: { path: 'tip', unit: 'USD' }, v2: { ...MINOR, path: 'tip_minor' }, optional: true },
    });
    expect(down({ minor: 100, ccy: 'CHF' })).toEqual({ cost: 1, in: 'CHF' });
  });
});

describe('a lossy conversion', () => {
  const { up } = migrate({ cost: { v1: DOLLARS, v2: MINOR } }, { lossy: 'whole cents' });

  it('rounds half to even, and records it', () => {
    expect([0.125, 0.135, -0.125, 0.1251].map((cost) => up({ cost }).payload.minor)).toEqual([12, 14, -12, 13]);
    expect(up({ cost: 0.125 }).losses).toEqual(['cost: 0.125 is rounded to 12 (whole cents)']);
  });

  it('records nothing for an exact value, and still refuses a missing one', () => {
    expect([up({ cost: 2 }), up({})]).toEqual([{ minor: 200, ccy: 'USD' }, 'missing: cost is missing']);
  });
});

describe('against whole-number arithmetic', () => {
  const NANOS = { ns: 1n, us: 1000n, ms: 10n ** 6n, s: 10n ** 9n, min: 6n * 10n ** 10n, h: 36n * 10n ** 11n };
  const units = fc.constantFrom(...Object.keys(NANOS));
  const digits = fc.integer({ min: 1, max: 21 }).chain((n) => fc.bigInt(-(10n ** BigInt(n)), 10n ** BigInt(n)));
  const cases = fc.tuple(digits, fc.nat(9), units, units);
  const place = (name, step) => ({ path: [], unit: name, step });

  it('is exact or refused, and converts back', () => {
    fc.assert(
      fc.property(cases, ([whole, places, from, to]) => {
        const held = { value: parseJson(`${whole}e-${places}`), place: place(from) };
        const top = whole * NANOS[from] * 10n ** 40n;
        const bottom = NANOS[to] * 10n ** BigInt(places);
        const value = convertValue(held, place(to));
        if (top % bottom !== 0n) return value instanceof Refusal && value.code === 'inexact';
        const there = { value, place: place(to) };
        const back = convertValue(there, held.place);
        return equal(value, new Exact(`${top / bottom}e-40`)) && equal(back, held.value) && sameMeaning(held, there);
      }),
      SEEDED,
    );
  });

  it('rounds to the nearest step, and a half to the even one', () => {
    fc.assert(
      fc.property(digits, (thousandths) => {
        const size = thousandths < 0n ? -thousandths : thousandths;
        const below = size / 10n;
        const rest = size % 10n;
        const cents =
          (rest > 5n || (rest === 5n && below % 2n === 1n) ? below + 1n : below) * (size === thousandths ? 1n : -1n);
        let rounded = false;
        const held = { value: parseJson(`${thousandths}e-3`), place: place('major'), currency: 'USD' };
        const value = convertValue(held, place('minor'), () => {
          rounded = true;
        });
        return equal(value, new Exact(`${cents}`)) && rounded === (rest !== 0n);
      }),
      SEEDED,
    );
  });

  it('gives a double the same answer as its digits', () => {
    const doubles = fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true, min: -1e18, max: 1e18 }),
      fc.tuple(digits, fc.nat(9)).map(([whole, places]) => Number(`${whole}e-${places}`)),
    );
    fc.assert(
      fc.property(doubles, units, units, fc.constantFrom(undefined, 1, 0.01, 5), (value, from, to, step) => {
        const [quick, slow] = [value, new Exact(String(value))].map((given) =>
          convertValue({ value: given, place: place(from) }, place(to, step)),
        );
        return slow instanceof Refusal ? quick.code === slow.code : equal(quick, slow);
      }),
      SEEDED,
    );
  });

  it('writes an instant as Date does', () => {
    const { up, down } = between(unit('unix-ms'), unit('rfc3339'));
    fc.assert(
      fc.property(fc.integer({ min: -6e13, max: 2.5e14 }), (n) => {
        const text = new Date(n).toISOString();
        return up({ n }).n === text.replace('.000', '') && down({ n: text }).n === n;
      }),
      { ...SEEDED, numRuns: 500 },
    );
  });
});
