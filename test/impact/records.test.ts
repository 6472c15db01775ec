// Samples that may be different records: how they pair, and what their shape alone can show.

import { describe, expect, it } from 'vitest';
import { findImpact } from '../../src/index.js';
import { pairRecords } from '../../src/infer/samples.js';
import { folder } from '../support/folder.js';
import { changesIn, failing, many, onRecords } from './support.js';

describe('records pair', () => {
  const pair = (old, next) => pairRecords(old, next).pairs.map((halves) => [halves.old.n, halves.next.n].join(''));
  const record = (n, { name, id } = {}) => ({ name, payload: { n, ...(id && { id }) } });

  it('by file name first', () => {
    const old = [record('a', { name: 'x', id: 1 }), record('b', { name: 'y', id: 2 })];
    const next = [
      record('C', { name: 'w', id: 1 }),
      record('B', { name: 'y', id: 3 }),
      record('A', { name: 'x', id: 4 }),
    ];
    expect(pair(old, next)).toEqual(['aA', 'bB']);
  });

  it('by id, in any order and either type', () => {
    const old = [record('a', { id: 1 }), record('b', { id: 2 })];
    expect(pair(old, [record('B', { id: '2' }), record('A', { id: '1' })])).toEqual(['aA', 'bB']);
  });

  it('by position only if both sides have as many', () => {
    const old = [record('a'), record('b')];
    expect(pair(old, [record('A'), record('B')])).toEqual(['aA', 'bB']);
    expect(pair(old, [record('A')])).toEqual([]);
  });

  it('though their ids were made anew, but a new format of id still counts', async () => {
    const orders = (makeId) => many(25, (i) => ({ id: makeId(i), email: `buyer${i}@example.com` }));
    const old = orders((i) => `ord_a${i}`);
    const read = '(p) => [p.id, p.email]';
    expect(
      await onRecords(
        old,
        orders((i) => `ord_b${i}`),
        read,
      ),
    ).toMatchObject({ verdict: 'holds', pairs: 25 });
    expect(
      failing(
        await onRecords(
          old,
          orders((i) => `shop/ord_a${i}`),
          read,
        ),
      ),
    ).toEqual(['differs id']);
  });
});

describe('two records whose values differ', () => {
  const old = { id: 'a', total: 12.5 };
  const next = { id: 'b', total: 990 };

  it('are undecided, and the answer names the path and both cures', async () => {
    const answer = await findImpact({ old, new: next, read: (p) => [p.total] });
    expect(answer).toMatchObject({ ok: false, verdict: 'undecided', undecided: [{ path: 'total' }] });
    expect(answer.findings).toMatchObject([
      { code: 'undecided', hint: expect.stringMatching(/same record.*--unrelated/) },
    ]);
  });

  it('hold with --unrelated, and the verdict says what was not compared', async () => {
    const place = folder({ 'old.json': old, 'new.json': next, 'code.mjs': 'export default (p) => [p.total];' });
    const { code, stdout } = await place.exec([
      'impact',
      'old.json',
      'new.json',
      '--module',
      'code.mjs',
      '--unrelated',
    ]);
    expect(code).toBe(0);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(/Only the shape was judged.*`?total`? were not compared/);
  });

  it('never hold if the code refuses the new one', async () => {
    const read = ({ total }) => {
      if (total > 500) throw new Error('too much');
      return total;
    };
    const { verdict, findings } = await findImpact({ old, new: next, read, unrelated: true });
    expect([verdict, findings.map(({ code }) => code)]).toEqual(['undecided', ['refuses-new-samples']]);
  });

  it('do not pass cents that are read as dollars', async () => {
    const read = (p) => [p.total ?? p.total_cents];
    expect((await findImpact({ old, new: { id: 'b', total_cents: 990 }, read })).verdict).toBe('undecided');
  });
});

describe('the shape of one record in each version', () => {
  const inOne = (p) => [p.v.zip ?? 0];
  const inEither = (p) => [[p.v].flat()[0].zip ?? 0];
  it.each([
    [
      'a date that gains a time',
      { v: '2026-03-04' },
      { v: '2026-05-06T10:00:00Z' },
      (p) => +p.v.slice(8),
      ['retyped v'],
    ],
    [
      'an offset, read as an instant',
      { v: '2026-03-04T10:00:00Z' },
      { v: '2026-05-06T10:00:00+02:00' },
      (p) => Date.parse(p.v),
      [],
    ],
    ['one member in capitals', { v: 'paid' }, { v: 'PAID' }, (p) => p.v === 'paid', ['values v']],
    ['another member in capitals', { v: 'paid' }, { v: 'OPEN' }, (p) => p.v === 'paid', []],
    ['a record that becomes a list', { v: { zip: 7 } }, { v: [{ zip: 8 }] }, inOne, ['retyped v']],
    ['a list that becomes a record, read either way', { v: [{ zip: 7 }] }, { v: { zip: 8 } }, inEither, []],
    ['a rename inside that', { v: [{ n: 1, zip: 7 }] }, { v: { n: 2, code: 8 } }, inEither, ['retyped v']],
    ['a rename, read either way', { user_name: 'Ada' }, { userName: 'Bo' }, (p) => p.user_name ?? p.userName, []],
    [
      'another kind of thing',
      { type: 'card', last4: '4242' },
      { type: 'bank', iban: 'DE89' },
      (p) => [p.last4 ?? p.iban],
      [],
    ],
    [
      'a lost key, where the new record takes another branch',
      { state: 'late', fee: 5, name: 'Ada' },
      { state: 'paid', name: 'Bo' },
      (p) => [p.state === 'late' ? (p.fee ?? 0) : p.name],
      ['removed fee'],
    ],
    ['a text that becomes a list', { v: 'red,blue' }, { v: ['tan', 'pink'] }, (p) => [p.v.length], ['retyped v']],
    ['that text, split', { v: 'red,blue' }, { v: ['tan', 'pink'] }, (p) => p.v.split?.(',') ?? p.v, []],
    ['a text that may hold several', { v: 'Ada Lee' }, { v: ['Bo'] }, (p) => [p.v].flat(), []],
    ['one value that becomes a list', { v: 'ada' }, { v: ['bo'] }, (p) => p.v.includes('d'), ['retyped v']],
    ['a list of one that becomes its item', { v: ['ada'] }, { v: 'bo' }, (p) => [p.v[0]], ['retyped v']],
    ['that list, read either way', { v: ['ada'] }, { v: 'bo' }, (p) => [p.v].flat(), []],
    ['a text that becomes an object', { v: 'ada' }, { v: { login: 'bo' } }, (p) => ({ by: p.v }), ['retyped v']],
    ['that object, opened', { v: 'ada' }, { v: { login: 'bo' } }, (p) => ({ by: p.v.login ?? p.v }), []],
    ['numbers that become text', { v: [3, 7] }, { v: ['8', '4'] }, (p) => p.v[0] > p.v[1], ['retyped v[*]']],
    ['those texts, read as numbers', { v: [3, 7] }, { v: ['8', '4'] }, (p) => +p.v[0] > +p.v[1], []],
    [
      'a sum of two moved keys, of which one is forgotten',
      { net: 100, tax: 20 },
      { sums: { net: 70, tax: 14 } },
      (p) => (p.sums?.net ?? p.net) + (p.tax ?? 0),
      ['removed tax'],
    ],
    [
      'a sum that the new version sends ready',
      { net: 100, tax: 20 },
      { net_total: 84, tax_rate: 0.2 },
      (p) => p.net_total ?? p.net + p.tax,
      [],
    ],
    ['a null that is left out', { n: 1, gone: null }, { n: 2 }, (p) => [p.gone === null], ['removed gone']],
  ])('%s', async (_, old, next, read, failures) => {
    const answer = await findImpact({ old, new: next, read, unrelated: true });
    expect([failing(answer), answer.ok]).toEqual([failures, failures.length === 0]);
  });
});

describe('the shape of many records', () => {
  const judgeShape = async (old, next, source) => failing(await onRecords(old, next, source, '--unrelated'));

  it('has one change for all the records of a map', async () => {
    const [old, next] = ['size', 'bytes'].map((key) => many(3, (i) => ({ files: { [`src/${i}.js`]: { [key]: 7 } } })));
    const answer = await onRecords(old, next, '(p) => Object.values(p.files).map((file) => file.size)', '--unrelated');
    expect(changesIn(answer)).toEqual(['removed files.*.size to files.*.bytes']);
    expect(failing(answer)).toEqual(['removed files.*.size']);
  });

  it('is probed for every kind of record', async () => {
    const events = (gone) => many(120, (i) => ({ type: `t${i % 12}`, ...(i % 12 !== gone && { [`k${i % 12}`]: 5 }) }));
    expect(await judgeShape(events(), events(10), '(p) => ({ v: p["k" + p.type.slice(1)] ?? 0 })')).toEqual([
      'removed k10',
    ]);
  });

  const events = (refund) => many(18, (i) => (i % 2 ? { type: 'refund', ...refund(i) } : { type: 'sale', amount: i }));
  const refunds = events((amount) => ({ amount }));
  const renamed = events((back) => ({ back }));
  it.each([
    ['loses a key in one kind', events(() => ({})), '(p) => [p.amount ?? 0]', ['removed amount']],
    ['loses it in a kind where it is not read', events(() => ({})), '(p) => [p.type === "sale" ? p.amount : 0]', []],
    ['renames it in one kind', renamed, '(p) => [p.amount ?? 0]', ['removed amount']],
    ['renames it, and the code knows', renamed, '(p) => [p.amount ?? p.back]', []],
  ])('%s', async (_, next, source, failures) => {
    expect(await judgeShape(refunds, next, source)).toEqual(failures);
  });

  it('is judged with no flag from twenty records on, and a counter that has grown is no other unit', async () => {
    const [old, next] = [1, 3000].map((first) => many(100, (i) => ({ id: first + i })));
    expect(await onRecords(old, next, '(p) => ({ id: p.id })')).toMatchObject({ verdict: 'holds', pairs: 0 });
  });
});
