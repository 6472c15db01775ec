import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { folder, jsonLines, lacks } from '../support/folder.js';
import { changesIn, impact, upgrade } from './support.js';

const PAIR = { 'old.json': { id: 1, price: 5, note: 'x' }, 'new.json': { id: 1, cost: 5 } };
const MODULE = ['--module', 'code.mjs'];
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const withCode = (source, files = PAIR) => folder({ ...files, 'code.mjs': `export default ${source};` });
const failing = ({ changes }) => changes.filter(({ ok }) => !ok).map(({ kind, path }) => `${kind} ${path}`);

async function answerOf(place, args) {
  const { code, stdout, stderr } = await place.exec(['--json', 'impact', ...args]);
  expect(stdout, stderr).not.toBe('');
  const answer = JSON.parse(stdout);
  expect(code).toBe(answer.ok ? 0 : 1);
  return answer;
}

const onRecords = (old, next, source) =>
  answerOf(withCode(source, { 'old.jsonl': jsonLines(old), 'new.jsonl': jsonLines(next) }), [
    ...['old.jsonl', 'new.jsonl'],
    ...MODULE,
  ]);

it('leads with the answer, and writes the reports', async () => {
  const place = withCode('(p) => ({ due: p.price })');
  const { code, stdout } = await place.exec(['impact', 'old.json', 'new.json', ...MODULE, '--out', 'out']);
  expect([code, stdout.split('\n')[0]]).toEqual([1, '2 changes; your code reads 1 path; 1 is both']);
  expect(stdout).toContain('price: { at: { old: price, new: cost } }');
  for (const name of ['json', 'md', 'html', 'junit.xml'].map((ending) => `impact.${ending}`))
    expect(place.read(`out/${name}`), name).toContain('price');
});

describe('JSON inside a string', () => {
  const result = (...parts) => ({
    content: parts.map((part) => ({ type: 'text', text: typeof part === 'string' ? part : JSON.stringify(part) })),
  });
  const [old, next] = [
    { symbol: 'A', price: 100 },
    { symbol: 'A', price_cents: 10000 },
  ];
  const reads = (key) => `(r) => ({ n: JSON.parse(r.content.at(-1).text).${key} ?? 0 })`;
  const base64 = (value) => ({ data: Buffer.from(JSON.stringify(value)).toString('base64') });
  const GONE = ['removed content[*].text.price'];

  it.each([
    ['a key that is read', [result(old)], [result(next)], reads('price'), GONE],
    ['a key that is not', [result(old)], [result(next)], reads('symbol'), []],
    ['after a part of prose', [result('Here:', old)], [result('Here:', next)], reads('price'), GONE],
    ['after an error', [result('No such symbol'), result(old)], [result(next), result('Busy')], reads('price'), GONE],
    ['that became prose', [result(old)], [result('A is at 100')], reads('price'), ['retyped content[*].text']],
    [
      'in base64',
      [base64(old)],
      [base64(next)],
      '(p) => [JSON.parse(atob(p.data)).price ?? 0]',
      ['removed data.price'],
    ],
    [
      'by chance, among free text',
      [old, 'a', 'b', 'c'].map((text) => result(text)),
      ['d', 'e', next, 'f'].map((text) => result(text)),
      '(r) => r.content',
      [],
    ],
  ])('%s', async (_, before, after, source, failures) => {
    expect(failing(await onRecords(before, after, source))).toEqual(failures);
  });

  it('is an open risk if a matrix file does not declare it', async () => {
    const payloads = { v1: result(old), v2: result(next) };
    const { risks } = await impact(
      upgrade({ payloads, consumers: { app: reads('price'), other: '(r) => r.content.length' } }),
    );
    expect(risks).toEqual([
      { code: 'unopened-json', message: expect.stringContaining('app@v1 reads `content[*].text`') },
    ]);
  });
});

it('names a path that it reads and that holds another value', async () => {
  const [old, next] = ['cancelled', 'canceled'].map((state, n) => ({ id: 1, state, n }));
  const place = withCode('(p) => [p.state === "cancelled"]', { 'old.json': old, 'new.json': next });
  const { code, stdout } = await place.exec(['impact', 'old.json', 'new.json', ...MODULE]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('The samples hold other values at `state`, which')]);
});

it('offers only a declaration that a matrix file accepts', async () => {
  const payloads = { v1: { id: 1, end: 99, items: [{}] }, v2: { id: 1, items: [{ end: 99 }] } };
  const project = { payloads, consumers: { app: '(p) => ({ end: p.end })' } };
  const [{ declaration = '{}' }] = (await impact(upgrade(project))).changes;
  await expect(impact(upgrade({ ...project, fields: parse(declaration) }))).resolves.toBeDefined();
});

it('offers a key that a sample holds as null as an optional field', async () => {
  const payloads = { v1: { id: 1, coupon: null }, v2: { id: 1 } };
  const { changes } = await impact(upgrade({ payloads, consumers: { app: '(p) => [p.coupon === "staff"]' } }));
  expect(changes[0].declaration).toBe('coupon: { at: { v1: coupon }, optional: true }');
});

it.skipIf(lacks('jq'))('finds a literal in the words of a command', async () => {
  const program = 'if .id == 4711 then .price else 0 end';
  expect(failing(await answerOf(folder(PAIR), ['old.json', 'new.json', '--', 'jq', program]))).toEqual([
    'removed price',
  ]);
});

it('reads folders, and gives the context', async () => {
  const place = withCode('(p, { key }) => ({ v: p[key] ?? 0 })', {
    'old/a.json': { id: 1, tip: 2 },
    'old/more/b.jsonl': jsonLines([{ id: 2, tip: 3 }]),
    'new/a.json': { id: 3 },
  });
  const answer = await answerOf(place, ['old', 'new', ...MODULE, '--context', '{"key":"tip"}']);
  expect(failing(answer)).toEqual(['removed tip']);
});

it('keeps every digit, and takes __proto__ for a key', async () => {
  const place = withCode('(p) => [String(p.n), Object.hasOwn(p, "__proto__") && p["__proto__"].a]', {
    'old.json': '{"id":1,"n":"9007199254740993","__proto__":{"a":3}}',
    'new.json': '{"id":1,"n":9007199254740993}',
  });
  const answer = await answerOf(place, ['old.json', 'new.json', ...MODULE]);
  expect(failing(answer).sort()).toEqual(['removed __proto__', 'retyped n']);
});

it('finds 3 reads among 2,000 leaves in 200 calls', async () => {
  const sample = Object.fromEntries(many(2000, (i) => [`k${i}`, i % 2 ? `v${i}` : i]));
  const place = folder({
    'sample.json': sample,
    'code.mjs': `import { appendFileSync } from 'node:fs';
      export default (p) => {
        appendFileSync(new URL('calls', import.meta.url), '.');
        return [p.k7 === 'frozen', p.k900 > 100, p.k1999];
      };`,
  });
  const { reads } = await answerOf(place, ['sample.json', 'sample.json', ...MODULE]);
  expect(reads.map(({ path }) => path).sort()).toEqual(['k1999', 'k7', 'k900']);
  expect(place.read('calls').length).toBeLessThanOrEqual(200);
});

describe('records of different situations', () => {
  it('finds one change in each record of a map', async () => {
    const [old, next] = ['size', 'bytes'].map((key) => many(3, (i) => ({ files: { [`src/${i}.js`]: { [key]: 7 } } })));
    const answer = await onRecords(old, next, '(p) => Object.values(p.files).map((file) => file.size)');
    expect(changesIn(answer)).toEqual(['removed files.*.size to files.*.bytes']);
    expect(failing(answer)).toEqual(['removed files.*.size']);
  });

  it('probes every kind of record', async () => {
    const events = (gone) => many(120, (i) => ({ type: `t${i % 12}`, ...(i % 12 !== gone && { [`k${i % 12}`]: 5 }) }));
    const answer = await onRecords(events(), events(10), '(p) => ({ v: p["k" + p.type.slice(1)] ?? 0 })');
    expect(failing(answer)).toEqual(['removed k10']);
  });

  it('fails a key that is renamed in one kind of record', async () => {
    const events = (key) => many(40, (i) => (i % 2 ? { type: 'refund', [key]: i } : { type: 'sale', amount: i }));
    expect((await onRecords(events('amount'), events('refunded'), '(p) => ({ v: p.amount })')).ok).toBe(false);
  });

  const kinds = (refund) =>
    many(
      18,
      (i) =>
        [
          { type: 'sale', amount: i, card: 'x' },
          { type: 'refund', ...refund(i - 1) },
          { type: 'ping', at: 1 },
        ][i % 3],
    );
  const [refunds, unpriced] = [kinds((amount) => ({ amount })), kinds(() => ({}))];
  const [one, both] = ['(p) => [p.v.zip ?? 0]', '(p) => [[p.v].flat()[0].zip ?? 0]'];
  const held = (v, id) => [{ id, v }];
  it.each([
    ['a key that one kind loses', refunds, unpriced, '(p) => [p.amount ?? 0]', ['optional amount']],
    ['the same, read in another kind', refunds, unpriced, '(p) => [p.type === "sale" ? p.amount : 0]', []],
    [
      'a key that one kind renames',
      refunds,
      kinds((back) => ({ back })),
      '(p) => [p.amount ?? 0]',
      ['optional amount'],
    ],
    [
      'a date that gains a time',
      held('2026-03-04', 1),
      held('2026-05-06T10:00:00Z', 2),
      '(p) => +p.v.slice(8)',
      ['retyped v'],
    ],
    [
      'an offset, read as an instant',
      held('2026-03-04T10:00:00Z', 1),
      held('2026-05-06T10:00:00+02:00', 2),
      '(p) => Date.parse(p.v)',
      [],
    ],
    ['members in capitals', held('paid', 1), held('OPEN', 2), '(p) => p.v === "paid"', ['values v']],
    ['a record that becomes a list', held({ zip: 7 }, 1), held([{ zip: 8 }], 2), one, ['retyped v']],
    ['a list that becomes a record, read either way', held([{ zip: 7 }], 1), held({ zip: 8 }, 2), both, []],
    ['a rename inside that', held([{ n: 1, zip: 7 }], 1), held({ n: 2, code: 8 }, 2), both, ['retyped v']],
    [
      'every key renamed, read either way',
      [{ user_name: 'Ada' }],
      [{ userName: 'Bo' }],
      '(p) => p.user_name ?? p.userName',
      [],
    ],
  ])('%s', async (_, old, next, source, failures) => {
    expect(failing(await onRecords(old, next, source))).toEqual(failures);
  });

  it('does not take a counter that has grown for another unit', async () => {
    const [old, next] = [1, 3000].map((first) => many(100, (i) => ({ id: first + i })));
    expect(failing(await onRecords(old, next, '(p) => ({ id: p.id })'))).toEqual([]);
  });

  it('passes code that finds a value under either key', async () => {
    const [old, next] = [[{ id: 1, type: 'card', last4: '4242' }], [{ id: 2, type: 'bank', iban: 'DE89' }]];
    expect(failing(await onRecords(old, next, '(p) => ({ ref: p.last4 ?? p.iban })'))).toEqual([]);
  });

  it('does not pass cents that are read as dollars', async () => {
    const [old, next] = [[{ id: 'a', price: 12.5 }], [{ id: 'b', price_cents: 990 }]];
    expect(failing(await onRecords(old, next, '(p) => ({ v: p.price ?? p.price_cents })'))).toEqual(['removed price']);
  });
});

it('names the flaky part of a reading, which can then be ignored', async () => {
  const place = withCode('((calls) => (p) => ({ id: p.id, nth: calls++ }))(0)');
  const args = ['old.json', 'new.json', ...MODULE];
  expect(await place.failure(2, ['impact', ...args])).toMatchObject({
    code: 'unstable-reading',
    error: expect.stringContaining('at nth'),
  });
  expect((await answerOf(place, [...args, '--ignore', 'nth'])).reads.map(({ path }) => path)).toEqual(['id']);
});

it.each([
  ['one sample', ['old.json', ...MODULE], 2, /NEW|two/],
  ['no code', ['old.json', 'new.json'], 2, /--module/],
  ['a module and a command', ['old.json', 'new.json', ...MODULE, '--', 'cat'], 2, /--module/],
  ['a context that is no JSON', ['old.json', 'new.json', ...MODULE, '--context', '{'], 2, /--context/],
  ['a missing sample', ['old.json', 'gone.json', ...MODULE], 4, /gone\.json/],
  ['a broken line', ['old.json', 'bad.jsonl', ...MODULE], 2, /bad\.jsonl:2/],
  ['an empty file', ['old.json', 'empty.jsonl', ...MODULE], 2, /empty\.jsonl holds no sample/],
])('refuses %s', async (_, args, code, said) => {
  const place = withCode('(p) => p.id', { ...PAIR, 'bad.jsonl': '{}\nnope\n{}\n', 'empty.jsonl': '' });
  const { error, hint } = await place.failure(code, ['impact', ...args]);
  expect(`${error} ${hint}`).toMatch(said);
});
