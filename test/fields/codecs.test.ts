import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parsePath } from '../../src/base/json/path.js';
import { stringify } from '../../src/base/json/text.js';
import { getDualPhase } from '../../src/project/fields/dual.js';
import { closeEmbeddedJson, embeddedIssues, openEmbedded } from '../../src/project/fields/embedded.js';
import { DOLLARS, migrate } from './migrate.js';

const holds = (arbitrary, test) => fc.assert(fc.property(arbitrary, test), { seed: 14, numRuns: 200 });
const roundTrips = ({ up, down }, payloads) =>
  holds(payloads, (payload) => void expect(down(up(payload))).toEqual(payload));
const cents = fc.integer({ min: -1e9, max: 1e9 }).map((n) => n / 100);
const names = fc.stringMatching(/^[a-z_][\w./-]{0,6}$/);

describe('absentAs', () => {
  const gust = (keys) =>
    migrate({ gust: { v1: { path: 'a', scale: 10 }, v2: { path: 'b', absentAs: [-10, 'N/A'] }, ...keys } });

  it('keeps every value that is no placeholder, and absence', () => {
    roundTrips(
      gust({ optional: true }),
      fc.record({ a: cents.filter((n) => n !== -1) }, { requiredKeys: [], noNullPrototype: true }),
    );
  });

  it('reads each placeholder, writes the first, and refuses a value that would be one', () => {
    const { up, down } = gust({ optional: true });
    expect([up({}), up({ a: null }), down({ b: 'N/A' }), up({ a: -1 })]).toEqual([
      { b: -10 },
      { b: -10 },
      {},
      'placeholder: a is -1, but `-10` means no value in the target',
    ]);
    expect(gust({}).down({ b: 'N/A' })).toBe('missing: b has no value: `"N/A"` means no value in v2');
    expect(gust({ default: 3 }).down({ b: -10 })).toEqual({ a: 3 });
  });

  it.each([[{ optional: true }], [{ default: 0 }]])('makes up no item, and replaces no value, under %j', (keys) => {
    const { up } = migrate({ n: { v1: 'log[-1].a', v2: { path: 'log[-1].b', absentAs: [-1] }, ...keys } });
    const payloads = [{ log: [] }, {}, { log: 'none' }, { log: ['id'] }];
    expect(payloads.map(up)).toEqual(payloads);
    expect(up({ log: [{}] })).toEqual({ log: [{ b: keys.default ?? -1 }] });
  });

  it('writes null where the schema requires the key', () => {
    const fields = { n: { v1: 'n', v2: { path: 'n', absentAs: [''] }, optional: true } };
    expect(migrate(fields, { schemas: { v1: { required: ['n'] } } }).down({ n: '' })).toEqual({ n: null });
  });
});

it('values: reads every spelling, and writes the first', () => {
  const state = migrate({
    s: { v1: { path: 's', values: { off: 0, on: 1 } }, v2: { path: 's', values: { off: ['a', 'b'], on: 'c' } } },
  });
  roundTrips(state, fc.constantFrom({ s: 0 }, { s: 1 }));
  expect([state.down({ s: 'b' }), state.up({ s: 0 })]).toEqual([{ s: 0 }, { s: 'a' }]);
});

describe('scale and offset', () => {
  it('undo themselves', () => {
    const line = fc.record({ scale: cents.filter((n) => n !== 0), offset: cents });
    holds(fc.tuple(line, cents), ([keys, t]) => {
      const { up, down } = migrate({ t: { v1: { path: 't', ...keys }, v2: 't' } });
      expect(down(up(`{"t":${t}}`))).toBe(`{"t":${t}}`);
    });
  });

  it('round only if lossy', () => {
    const fields = { t: { v1: { path: 'c', scale: 1.8, offset: 32 }, v2: 'f' } };
    expect(migrate(fields).down({ f: 70 })).toBe('inexact: f is 70, which the target cannot hold exactly');
    expect(migrate(fields, { lossy: 'why' }).down({ f: 70 }).payload).toEqual({ c: 21.1111111111111 });
  });
});

describe('local', () => {
  const clock = (zone) =>
    migrate({ at: { v1: { path: 't', unit: 'unix-ms' }, v2: { path: 't', unit: 'local', zone } } });

  it.each(['Europe/Oslo', 'Australia/Lord_Howe', 'America/St_Johns', '+05:45'])('keeps an instant in %s', (zone) => {
    const { up, down } = clock(zone);
    holds(fc.integer({ min: -4e12, max: 4e12 }), (t) => {
      const local = up({ t });
      if (typeof local === 'string') expect(local).toMatch(/show twice$/);
      else expect(down(local)).toEqual({ t });
    });
  });

  it('refuses the hours around a clock change, and no others', () => {
    const { up, down } = clock('Europe/Oslo');
    const times = [
      '2026-03-29 01:59:59',
      '2026-03-29 02:30:00',
      '2026-10-25 02:30',
      '2026/10/25 03:00',
      '2026-02-30 10:00',
    ];
    expect(times.map((t) => down({ t }))).toEqual([
      { t: Date.parse('2026-03-29T00:59:59Z') },
      'clock: t is "2026-03-29 02:30:00", a time that the clocks of Europe/Oslo skip',
      'clock: t is "2026-10-25 02:30", a time that the clocks of Europe/Oslo show twice',
      { t: Date.parse('2026-10-25T02:00:00Z') },
      expect.stringMatching(/^type: /),
    ]);
    expect(up({ t: Date.parse('2026-10-25T00:30:00Z') })).toMatch(/^clock: /);
  });
});

describe('keyedBy', () => {
  const size = (v2) => migrate({ size: { v1: { path: 'items[*].size', keyedBy: 'name' }, v2 } });
  const items = fc.uniqueArray(fc.record({ name: names, size: cents, note: names }, { noNullPrototype: true }), {
    selector: ({ name }) => name,
  });

  it.each(['items.*.size', 'by.name.*.bytes', 'items[n_*].size', 'by[n_*].size'])(
    'keeps order and other keys by way of %s',
    (path) => {
      roundTrips(
        size(path),
        items.map((list) => ({ items: list })),
      );
    },
  );

  it('pairs lists inside lists, and maps of bare values', () => {
    const nested = migrate({ n: { v1: { path: 'a[*].b[*].n', keyedBy: 'k' }, v2: 'x.*.y.*' } });
    const list = {
      a: [
        { k: 'p', more: 1, b: [{ k: 'q', n: 2 }] },
        { k: '__proto__', b: [] },
      ],
    };
    expect(stringify(nested.up(list))).toBe('{"x":{"p":{"more":1,"y":{"q":2}},"__proto__":{"y":{}}}}');
    expect(nested.down(nested.up(list))).toEqual(list);
  });

  it('writes no entry for a bare value that is absent', () => {
    const { up } = migrate({ n: { v1: { path: 'a[*].n', keyedBy: 'k' }, v2: 'b.*', optional: true } });
    expect(up({ a: [{ k: 'p' }, { k: 'q', n: 1 }] }).payload).toEqual({ b: { q: 1 } });
  });

  it('gives every item a value that the other version has once', () => {
    const { up, down } = migrate({
      n: { v1: { path: 'a[*].n', keyedBy: 'k' }, v2: 'a.*.n' },
      end: { v1: 'a[*].end', v2: 'end' },
    });
    const list = (...ends) => ({ a: ends.map((end, n) => ({ k: `k${n}`, n, end })) });
    const map = { a: { k0: { n: 0 }, k1: { n: 1 } }, end: 5 };
    expect([up(list(5, 5)), down(map), up(list(5, 6))]).toEqual([map, list(5, 5), expect.stringMatching(/^items: /)]);
  });

  it('refuses keys that a map cannot hold', () => {
    const { up, down } = size('items.*.size');
    const item = { name: 'a', size: 1 };
    expect([up({ items: [item, item] }), up({ items: [{ size: 1 }] }), down({ items: { b: item } })]).toEqual([
      'key: items[1].name is "a" again, and a map holds each key once',
      'key: items[0].name is absent, which cannot be the key of a map',
      'key: items.b has another name, "a"',
    ]);
  });

  it('has a dual phase, in which order is no conflict', () => {
    const dual = getDualPhase(size('sizes.*').migration, 'v2');
    const both = dual.addLegacyKeys({ sizes: { a: 1, b: 2 } });
    expect(both.items).toEqual([
      { name: 'a', size: 1 },
      { name: 'b', size: 2 },
    ]);
    expect(dual.removeLegacyKeys(both)).toEqual({ sizes: { a: 1, b: 2 } });
    const conflictsWith = (sizes) => dual.findConflicts({ ...both, sizes }).map(({ message }) => message);
    expect([conflictsWith({ b: 2, a: 1 }), conflictsWith({ b: 1, a: 1 })]).toEqual([
      [],
      ['items.b.size (2) and sizes.b (1) disagree'],
    ]);
  });
});

describe('paths', () => {
  it('with one more wildcard hold a value in every item', () => {
    const end = migrate({ end: { v1: 'end', v2: 'items[*].end' } });
    const lists = fc.array(fc.record({ id: names }, { requiredKeys: [], noNullPrototype: true }), { minLength: 1 });
    roundTrips(end, fc.record({ end: cents, items: lists }, { noNullPrototype: true }));
    expect([end.up({ end: 1, items: [] }), end.down({ items: [] }), end.down({ items: [{ end: 1 }, {}] })]).toEqual([
      'items: end is 1, but items has no item to hold it',
      'missing: items[*].end is missing',
      'items: items[0].end (1) and items[1].end (absent) differ, and the target has one value for all',
    ]);
  });

  it('with [-1] make a list of one, and never share its item', () => {
    const last = migrate({ z: { v1: 'z', v2: 'log[-1].n' } });
    roundTrips(last, fc.record({ z: cents }, { noNullPrototype: true }));
    expect([last.up({ z: 1 }), last.down({ log: [{ n: 1 }, { n: 2, m: 3 }] })]).toEqual([
      { log: [{ n: 1 }] },
      { z: 2, log: [{ n: 1 }, { m: 3 }] },
    ]);
    const both = migrate({ a: { v1: 'a', v2: 'log[0].n' }, z: { v1: 'z', v2: 'log[-1].n' } });
    expect(both.up({ a: 1, z: 2 })).toBe('items: log[0].n cannot hold 1: another field needs that item');
  });

  it('rename a whole entry within its map, and take no other key for the field', () => {
    const { up, down } = migrate({ n: { v1: 'by.*.n', v2: 'by[to_*].n' } });
    expect([up({ by: { a: { n: 1, m: 2 } } }), down({ by: { to_a: { n: 1 }, base: { n: 5 } } })]).toEqual([
      { by: { to_a: { n: 1, m: 2 } } },
      'key: by.base.n is no part of n, but v1 would read it as one',
    ]);
  });

  it('pair renamed keys, and leave those that do not fit', () => {
    const hash = migrate({ h: { v1: 'deps.*.h', v2: 'all[lib/*.js].h' } });
    const entries = fc.dictionary(names, fc.record({ h: cents }, { noNullPrototype: true }), { noNullPrototype: true });
    roundTrips(
      hash,
      entries.map((deps) => ({ deps })),
    );
    expect(hash.down({ all: { '': { h: 1 }, 'lib/a.js': { h: 2 } } })).toEqual({
      all: { '': { h: 1 } },
      deps: { a: { h: 2 } },
    });
    expect([parsePath('a[-1]'), parsePath('a[b*]'), parsePath('a.b*', true)]).toEqual([
      undefined,
      undefined,
      ['a', 'b*'],
    ]);
  });
});

describe('embedded', () => {
  const keeping = (...embedded) => ({
    fields: [],
    versions: [{ name: 'v', embedded: embedded.map(([path, as]) => ({ path: parsePath(path), as })) }],
  });
  const lists = fc.array(fc.record({ text: fc.string({ unit: 'binary' }), n: cents }, { noNullPrototype: true }));

  it.each(['json', 'base64', 'lines'])('%s opens to what was closed, also inside another string', (as) => {
    const migration = keeping(['body', 'base64'], ['body.parts[*]', as]);
    holds(lists, (list) => {
      const sent = closeEmbeddedJson(migration, 'v', { body: { parts: [list] } });
      expect([typeof sent.body, openEmbedded(migration, 'v', sent)]).toEqual(['string', { body: { parts: [list] } }]);
    });
  });

  it('writes as the samples do, and leaves their own text alone', () => {
    const migration = keeping(['a', 'json'], ['b', 'base64']);
    const given = { a: '{ "n": 1.50 }', b: Buffer.from('"???>"').toString('base64url') };
    const changed = { ...openEmbedded(migration, 'v', given, true), b: '>>>?!' };
    expect(closeEmbeddedJson(migration, 'v', changed)).toEqual({
      a: given.a,
      b: Buffer.from('">>>?!"').toString('base64url'),
    });
  });

  it.each([['{"n":'], [{ n: 1 }], [7], ['']])('names %j, and passes it on as it came', (a) => {
    const migration = keeping(['a', 'json']);
    const payload = { ...openEmbedded(migration, 'v', { a }) };
    expect(embeddedIssues(migration, 'v', payload).map(({ message }) => message)).toEqual([
      `a: expected a string that holds JSON, got ${JSON.stringify(a)}`,
    ]);
    expect(closeEmbeddedJson(migration, 'v', payload)).toEqual({ a });
  });
});

it.each([
  [{ path: 'a', zone: 'UTC' }, 'zone only goes with "unit: local"'],
  [{ path: 'a', unit: 'local' }, '"unit: local" needs a zone'],
  [{ path: 'a', unit: 'local', zone: 'Mars/Olympus' }, 'Mars/Olympus is no time zone'],
  [{ path: 'a', unit: 'local', zone: 'BST' }, 'BST is no time zone'],
  [{ path: 'a', scale: 0 }, 'a scale of 0 would make every value the same'],
  [{ path: 'a', unit: 's', offset: 1 }, 'offset goes with scale, not with unit or values'],
  [{ paths: { a: 'a' } }, 'paths needs a codec to join its keys'],
  [{ scale: 1 }, 'path is missing'],
  [{ path: 'a', keyedBy: 'k' }, 'keyedBy has no list here that is a map in another version'],
  [{ path: 'a[*]' }, 'n is one value in another version, and cannot be every item of a list'],
  [{ path: 'a[*][*]' }, 'n has other wildcards in v2 than in v1'],
])('refuses the place %j', (v2, message) => {
  expect(() => migrate({ n: { v1: 'n', v2 } })).toThrow(new RegExp(`^matrix.yaml:1:\\d+: ${message}$`));
});

it('refuses a currency that would take the place of its amount', () => {
  const v2 = { path: 'a', unit: 'minor', currencyPath: 'a.code' };
  expect(() => migrate({ n: { v1: DOLLARS, v2 } })).toThrow(
    /^matrix.yaml:1:\d+: a.code overlaps the path of its amount$/,
  );
});
