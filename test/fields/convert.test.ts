import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { getDualPhase } from '../../src/project/fields/dual.js';
import { closed } from '../support/projects.js';
import { DOLLARS, MINOR, migrate } from './migrate.js';

describe('moving a field', () => {
  it.each([
    ['a', 'x.y.z', { a: 1, k: 0 }, { x: { y: { z: 1 } }, k: 0 }],
    ['a.b', 'c', { a: { b: 1, k: 0 } }, { a: { k: 0 }, c: 1 }],
    ['a', 'a.value', { a: 1 }, { a: { value: 1 } }],
    ['["a.b"]', 'a.b', { 'a.b': 1 }, { a: { b: 1 } }],
    ['a', 'list[0].a', { a: 1, list: [{ k: 0 }, { k: 1 }] }, { list: [{ k: 0, a: 1 }, { k: 1 }] }],
    ['a', 'list[0]', { a: 1 }, { list: [1] }],
    ['l[*].a', 'l[*].b', { l: [{ a: 1, k: 0 }, { a: 2 }] }, { l: [{ b: 1, k: 0 }, { b: 2 }] }],
    ['l[*]', 'm[*].n', { l: [1, 2] }, { m: [{ n: 1 }, { n: 2 }] }],
    ['l[*].a', 'm[*].a', { l: [] }, { m: [] }],
    ['r.*', 'q.*.n', { r: { x: 1, y: 2 } }, { q: { x: { n: 1 }, y: { n: 2 } } }],
    ['r.*.l[*]', 'q.*[*].n', { r: { x: { l: [1, 2] }, y: { l: [] } } }, { q: { x: [{ n: 1 }, { n: 2 }], y: [] } }],
    ['$', 'data', [1, 2], { data: [1, 2] }],
    ['$', 'data', { a: 1 }, { data: { a: 1 } }],
    ['[*].a', 'rows[*].b', [{ a: 1 }], { rows: [{ b: 1 }] }],
    ['constructor', '__proto__', { constructor: 1 }, JSON.parse('{"__proto__":1}')],
  ])('from %s to %s, and back', (v1, v2, old, next) => {
    const { up, down } = migrate({ n: { v1, v2 } });
    expect([up(old), down(next)]).toEqual([next, old]);
  });

  it('reads every field before it writes any', () => {
    const { up } = migrate({ x: { v1: 'a', v2: 'b' }, y: { v1: 'b', v2: 'c' }, z: { v1: 'c', v2: 'a' } });
    expect(up({ a: 1, b: 2, c: 3 })).toEqual({ b: 1, c: 2, a: 3 });
  });

  it("keeps a renamed key's position, and other keys' digits", () => {
    const { up } = migrate({ n: { v1: 'a', v2: 'b' } });
    expect(up('{"a":1,"id":9007199254740993,"empty":{}}')).toBe('{"b":1,"id":9007199254740993,"empty":{}}');
  });

  it('moves a field that lies inside another', () => {
    const { up, down } = migrate({ who: { v1: 'user', v2: 'rider' }, name: { v1: 'user.nick', v2: 'rider.name' } });
    const old = { user: { id: 1, nick: 'Jo' } };
    const next = { rider: { id: 1, name: 'Jo' } };
    expect([up(old), down(next)]).toEqual([next, old]);
  });

  it('makes a round trip with any other keys', () => {
    const { up, down } = migrate({
      cost: { v1: { ...DOLLARS, path: 'legs[*].cost' }, v2: { ...MINOR, path: 'legs[*].fare.minor' } },
      wait: { v1: { path: 'stops.*', unit: 's' }, v2: { path: 'waits.*.ms', unit: 'ms', as: 'string' } },
      note: { v1: 'note', v2: 'meta.note', optional: true },
    });
    const leg = fc.record({ cost: fc.integer().map((cents) => cents / 100), other: fc.jsonValue({ maxDepth: 1 }) });
    const payloads = fc.record(
      { legs: fc.array(leg), stops: fc.dictionary(fc.string(), fc.nat()), note: fc.option(fc.string()) },
      { requiredKeys: ['legs', 'stops'] },
    );
    fc.assert(
      fc.property(payloads, (payload) => void expect(down(up(payload))).toEqual(payload)),
      { seed: 22, numRuns: 300 },
    );
  });
});

describe('an absent field', () => {
  const both = (keys) => migrate({ n: { v1: { path: 'a', unit: 's' }, v2: { path: 'b', unit: 'ms' }, ...keys } });

  it('is refused', () => {
    expect([{}, { a: null }].map(both({}).up)).toEqual(['missing: a is missing', 'missing: a is null']);
    const { up } = migrate({ n: { v1: 'l[*].a', v2: 'l[*].b' } });
    expect([{ l: [{ a: 1 }, {}] }, {}].map(up)).toEqual(['missing: l[1].a is missing', 'missing: l[*].a is missing']);
  });

  it("takes its default, which is in the oldest version's unit", () => {
    const { up, down } = both({ default: 3 });
    expect([up({}), up({ a: null }), up({ a: 0 }), down({})]).toEqual([{ b: 3000 }, { b: 3000 }, { b: 0 }, { a: 3 }]);
  });

  it('stays absent, or null, if it is optional', () => {
    expect([{}, { a: null }].map(both({ optional: true }).up)).toEqual([{}, { b: null }]);
  });

  it('is not filled by a stray key with its new name', () => {
    const losses = ['b is dropped: a field takes its place'];
    expect(both({ optional: true }).up({ b: 9 })).toEqual({ payload: {}, losses });
  });

  it('is supplied only by a default where the source never had it', () => {
    const added = (keys) => migrate({ n: { v2: 'b', ...keys } }).up({ k: 0 });
    expect([{ default: 'x' }, { optional: true }, {}].map(added)).toEqual([
      { k: 0, b: 'x' },
      { k: 0 },
      'missing: v1 does not say b',
    ]);
  });
});

describe('losses', () => {
  it('are recorded for a field that the target lacks', () => {
    expect(migrate({ n: { v1: 'a' } }).up({ a: 1 })).toEqual({ payload: {}, losses: ['a is dropped: v2 lacks it'] });
  });

  it('are recorded for keys in an object that a value replaces', () => {
    expect(migrate({ n: { v1: 'a.value', v2: 'a' } }).up({ a: { value: 1, note: 'x' } })).toEqual({
      payload: { a: 1 },
      losses: ['a.note is dropped: a field takes its place'],
    });
  });

  it('are recorded for keys that the target forbids, and its other complaints are refusals', () => {
    const v2 = { properties: { b: { maximum: 5 }, in: { properties: { k: {} }, ...closed } }, ...closed };
    const { up } = migrate({ n: { v1: 'a', v2: 'b' } }, { schemas: { v2 } });
    expect(up({ a: 1, x: 0, in: { k: 0, y: 0 } })).toEqual({
      payload: { b: 1, in: { k: 0 } },
      losses: ['x is dropped: v2 forbids it', 'in.y is dropped: v2 forbids it'],
    });
    expect(up({ a: 6 })).toMatch(/^schema: v2 refuses the result: b: /);
  });

  it('never include the field itself', () => {
    expect(migrate({ n: { v1: 'a', v2: 'b' } }, { schemas: { v2: closed } }).up({ a: 1 })).toMatch(/^schema: /);
  });
});

describe('a dual payload', () => {
  const under = (conflict) => migrate({ cost: { v1: DOLLARS, v2: MINOR, conflict } });
  const REFUSED = 'conflict: cost (2) and minor (300) disagree';

  it.each([
    [undefined, REFUSED],
    ['reject', REFUSED],
    ['prefer-old', { cost: 2 }],
    ['prefer-new', { cost: 3 }],
  ])('follows the policy %s', (policy, expected) => {
    const { down } = under(policy);
    expect(down({ cost: 2, minor: 300, ccy: 'USD' })).toEqual(expected);
    expect(down({ cost: 3, minor: 300, ccy: 'usd' })).toEqual({ cost: 3 });
  });

  it('disagrees in another currency, or with one side null', () => {
    const { down } = under('reject');
    expect(down({ cost: 3, minor: 300, ccy: 'CHF' })).toMatch(/^conflict/);
    expect(down({ cost: null, minor: 300, ccy: 'USD' })).toMatch(/^conflict/);
  });

  it('is settled match by match', () => {
    const { down } = migrate({ n: { v1: 'l[*].a', v2: 'l[*].b', conflict: 'prefer-old' } });
    expect(down({ l: [{ a: 1, b: 2 }, { b: 3 }] })).toEqual({ l: [{ a: 1 }, { a: 3 }] });
  });

  it("is not one that carries a later version's spelling", () => {
    expect(under('reject').up({ cost: 2, minor: 7 })).toEqual({
      payload: { minor: 200, ccy: 'USD' },
      losses: ['minor is dropped: a field takes its place'],
    });
  });

  it('cannot be a list and an object at once', () => {
    const { migration, up, down } = migrate({ code: { v1: '[*].code', v2: 'data[*].code' } });
    expect(getDualPhase(migration, 'v2').aliases).toEqual([]);
    expect([up([]), down({ data: [] })]).toEqual([{ data: [] }, []]);
    expect(down({ data: [], page: 1 })).toEqual({ payload: [], losses: ['page is dropped: a field takes its place'] });
  });

  it('has only the old paths that are free', () => {
    const { migration } = migrate({
      free: { v1: 'a', v2: 'b' },
      same: { v1: 'c', v2: 'c' },
      contains: { v1: 'd', v2: 'd.value' },
      inside: { v1: 'e.value', v2: 'e' },
      taken: { v1: 'b', v2: 'f' },
    });
    const dual = getDualPhase(migration, 'v2');
    const plain = { b: 1, c: 2, d: { value: 3 }, e: 4, f: 5 };
    expect(dual.addLegacyKeys(plain)).toEqual({ ...plain, a: 1 });
    expect(dual.removeLegacyKeys({ ...plain, a: 1 })).toEqual(plain);
    expect([dual.hasLegacyKeys(plain), getDualPhase(migration, 'v1').aliases]).toEqual([false, []]);
  });
});
