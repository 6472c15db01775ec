import { describe, expect, it } from 'vitest';
import { changesIn, impact, judges, upgrade } from './support.js';

describe('keys that go, move and change form', () => {
  const kept = { id: 'o-1', state: 'open', method: 'cash', size: 5 };
  const v1 = {
    ...kept,
    ...{ ship: { zip: 'N1 9GU' }, lines: [{ qty: 3 }, { qty: 4 }], total: 12.5, paid: false, count: '12' },
    ...{ until: 77, late: false, coupon: null, taxes: [], tier: 'gold' },
  };
  const v2 = {
    ...kept,
    ...{ ship_zip: 'N1 9GU', ship: {}, lines: [{ units: 3 }, { units: 4 }], total: 1250, paid: 'false', count: 12 },
    ...{ tier: 'GOLD', links: { self: '/o/1' } },
  };
  const answer = judges(
    { payloads: { v1, v2 } },
    [
      ['unchanged', '(p) => [p.id, p.state]', []],
      ['nested', '(p) => ({ zip: p.ship.zip })', ['removed ship.zip']],
      ['either-place', '(p) => ({ zip: p.ship?.zip ?? p.ship_zip })', []],
      ['in-a-list', '(p) => p.lines.map((line) => line.qty ?? 0)', ['removed lines[*].qty']],
      ['unit', '(p) => ({ total: p.total })', ['scaled total']],
      ['truthy-text', '(p) => ({ due: !p.paid })', ['retyped paid']],
      ['either-type', '(p) => ({ count: Number(p.count) })', []],
      ['one-case', '(p) => ({ top: p.tier === "gold" })', ['values tier']],
      ['either-case', '(p) => ({ top: p.tier.toLowerCase() === "gold" })', []],
      ['behind-a-literal', '(p) => ({ until: p.state === "frozen" ? p.until : 0 })', ['removed until']],
      ['false-in-the-sample', '(p) => ({ fee: p.late ? 1 : 0 })', ['removed late']],
      ['null-in-the-sample', '(p) => ({ code: p.coupon ?? 0 })', ['removed coupon']],
      ['constant', '() => 1', ['reads-nothing']],
      ['refuser', '() => { throw new Error("no"); }', ['refuses-samples']],
    ],
    [
      ['inside-a-null', '(p) => [p.id, p.coupon?.percent ?? 0]', ['removed coupon']],
      [
        'inside-an-empty-list',
        '(p) => [p.id, (p.taxes ?? []).reduce((n, t) => n + (t.due ?? 0), 0)]',
        ['removed taxes'],
      ],
      ['behind-a-threshold', '(p) => ({ until: p.size > 10000 ? p.until : 0 })', ['removed until']],
      ['a-literal-and-a-flag', '(p) => [p.id, p.state === "frozen" && p.late === true]', ['removed late']],
      ['two-literals', '(p) => [p.id, p.state === "frozen" && p.method === "card" ? p.until : 0]', ['removed until']],
    ],
  );

  it('lists each change once', async () => {
    expect(changesIn(await answer())).toEqual([
      'added links',
      'removed coupon',
      'removed late',
      'removed lines[*].qty to lines[*].units',
      'removed ship.zip to ship_zip',
      'removed taxes',
      'removed until',
      'retyped count',
      'retyped paid',
      'scaled total',
      'values tier',
    ]);
  });

  it('lists what a build reads and no more', async () => {
    const { reads } = await answer();
    const of = (name) => reads.flatMap(({ build, path }) => (build === `${name}@v1` ? path : [])).sort();
    expect([of('unchanged'), of('behind-a-literal')]).toEqual([
      ['id', 'state'],
      ['state', 'until'],
    ]);
  });

  it('makes the real new payload the witness, and keeps both readings', async () => {
    const { witness } = (await answer()).changes.find(({ path }) => path === 'total');
    expect(witness).toMatchObject({ build: 'unit@v1', expected: { total: 12.5 }, actual: { total: 1250 } });
    expect(witness.payload).toEqual(v2);
  });
});

describe('a new key', () => {
  judges({ payloads: { v1: { id: 1, n: 2 }, v2: { id: 1, n: 2, note: 'x' } } }, [
    ['strict', '(p) => { if (Object.keys(p).length > 2) throw new Error("unknown key"); return p.n; }', ['added note']],
    ['echo', '(p) => p', []],
  ]);
});

describe('keys that stand in for each other', () => {
  judges(
    { payloads: { v1: { a: 5, b: 5, c: 'x', d: 'x' }, v2: { d: 'x' } } },
    [['both-gone', '(p) => ({ v: p.a ?? p.b })', ['removed a']]],
    [['one-stays', '(p) => ({ v: p.c ?? p.d })', []]],
  );
});

describe('less regular payloads', () => {
  const v1 = {
    id: 1,
    u: { n: 'Ada', mail: 'a@example.com' },
    attributes: { 'http.method': 'GET', 'http.route': '/a' },
    parts: [{ x: 1 }, { y: 2 }],
    fees: [{ due: 0 }, { due: 12 }],
  };
  const v2 = {
    id: 1,
    box: { u: { name: 'Ada', mail: 'a@example.com' } },
    attributes: { 'http.request.method': 'GET', 'http.route': '/a' },
    parts: [{ x: 1 }, {}],
    fees: [{ due: 0 }, { due: 1200 }],
  };
  judges(
    { payloads: { v1, v2 } },
    [['moved-whole', '(p) => ({ to: (p.u ?? p.box?.u).mail })', []]],
    [
      ['changed-inside-a-move', '(p) => ({ name: (p.u ?? p.box?.u).n })', ['removed u']],
      ['dotted-name', '(p) => ({ verb: p.attributes["http.method"] })', ['removed attributes["http.method"]']],
      ['gone-from-one-item', '(p) => p.parts.map((part) => part.y ?? 0)', ['removed parts[*].y']],
      ['scaled-after-a-zero', '(p) => p.fees.map((fee) => fee.due)', ['scaled fees[*].due']],
    ],
  );
});

it('takes an object of like records under package names for a map', async () => {
  const packages = (entry) => ({
    deps: Object.fromEntries(['chalk', 'debug', 'ms', 'yaml'].map((n) => [n, entry(n)])),
  });
  const payloads = { v1: packages((n) => ({ version: '1', from: n })), v2: packages(() => ({ version: '1' })) };
  const consumers = { app: '(p) => Object.values(p.deps).map((dep) => dep.from)' };
  expect(changesIn(await impact(upgrade({ payloads, consumers })))).toEqual(['removed deps.*.from']);
});

describe('values that only a pair can tell', () => {
  const same = { id: 1, name: 'Ada', city: 'Turin', team: 'ops' };
  judges(
    { payloads: { v1: { ...same, tags: 'a,b' }, v2: { ...same, tags: ['a', 'b'] } } },
    [['only-the-old-type', '(p) => ({ tags: p.tags.split(",") })', ['retyped tags']]],
    [['both-types', '(p) => ({ tags: Array.isArray(p.tags) ? p.tags : p.tags.split(",") })', []]],
  );
});

it('fails a build that refuses the new version by its number', async () => {
  const payloads = { v1: { version: 1, n: 5 }, v2: { version: 2, n: 5 } };
  const consumers = { app: '(p) => { if (p.version !== 1) throw new Error("unknown version"); return p.n; }' };
  expect((await impact(upgrade({ payloads, consumers }))).ok).toBe(false);
});

describe('a key and a type that stay', () => {
  const same = Object.fromEntries([...'abcdefghijkl'].map((key) => [key, key]));
  const v1 = { ...same, due: '2026-03-04', state: 'open', mail: 'a@b.c', shut: 'May', cells: [12, 'n/a'] };
  const v2 = { ...same, due: '04/03/2026', state: 'OPEN', mail: null, shut: null, cells: ['12', 'n/a'], to: 'a@b.c' };
  judges({ payloads: { v1, v2 } }, [
    ['one-date-format', '(p) => ({ month: new Date(p.due).getUTCMonth() })', ['retyped due']],
    ['both-date-formats', '(p) => p.due.split("/").reverse().join("-")', []],
    ['no-spelling-is-made-up', '(p) => [p.a, p.state === "paid"]', []],
    ['emptied', '(p) => ({ mail: p.mail ?? "" })', ['differs mail']],
    ['emptied-with-a-fallback', '(p) => ({ mail: p.mail === null ? p.to : p.mail })', []],
    ['mixed-list', '(p) => p.cells.filter((cell) => typeof cell === "number")', ['retyped cells[*]']],
  ]);
});

describe('a field at one position', () => {
  const payloads = { v1: { rows: [{ n: 3 }, { n: 4 }] }, v2: { rows: [{ qty: 3 }, { qty: 4 }] } };
  judges({ payloads, fields: { n: { at: { v1: 'rows[-1].n', v2: 'rows[-1].qty' } } } }, [
    ['that-item', '(p) => ({ n: p.rows.at(-1).n ?? p.rows.at(-1).qty })', []],
    ['every-item', '(p) => p.rows.map((row, i) => row.n ?? (i === 1 ? row.qty : 0))', ['removed rows[*].n']],
  ]);
});
