import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { mergeShards } from '../../src/commands/replay/merge.js';
import { loadProject } from '../../src/project/load.js';
import { fuzzIn } from '../fuzz/support.js';
import { replayIn } from '../replay/support.js';
import { folder, jsonLines } from '../support/folder.js';
import { fare, migration, moduleOf, record, upgradeBy } from '../support/projects.js';
import { run, runIn } from '../support/run.js';

const GUARD = `const n = must(order.qty ?? order.count, 'number');`;
const SHARED = {
  item: { type: 'string', maxLength: 10 },
  tags: { type: 'object', additionalProperties: { enum: ['x'] } },
};
const AMOUNT = { type: 'integer', minimum: 0, maximum: 1000 };
const orders = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, i) => ({ item: `part-${i}`, count: i + 1, tags: {}, ...more(i) }));

/** Both builds work out `out` by `shared`. On a v2 payload, the old one then also does `fault`. */
function depot(fault, { shared = '', records = orders(100), source = {}, waivers = [] } = {}) {
  const build = (more) => `(order) => { ${GUARD} const out = { n }; ${shared}; ${more}; return out; }`;
  return migration(
    {
      fields: { n: { v1: 'qty', v2: 'count' } },
      payloads: { v1: { item: 'bolt', qty: 2, tags: {} }, v2: { item: 'bolt', count: 2, tags: {} } },
      schemas: { v1: record({ ...SHARED, qty: AMOUNT }), v2: record({ ...SHARED, count: AMOUNT }) },
      expect: { n: 2 },
      v1: build(`if (order.count !== undefined) { ${fault} }`),
      v2: build(''),
      claim: 'direct',
    },
    ({ matrix, files }) => {
      matrix.waivers = waivers;
      matrix.traces = { log: { files: 'log.jsonl', version: 'v2', ...source } };
      files['log.jsonl'] = jsonLines(records);
    },
  );
}

const printed = ({ findings }) => [...new Set(findings.map(({ waiver }) => waiver))].flatMap((line) => parse(line));
const replay = (files, options) => replayIn(folder(files), options);
const fuzz = (files, options) => fuzzIn(folder(files), { runs: 200, ...options });

const MAP = `for (const key in order.tags) out[key] = 'x'`;
const UPPER_CASE = `for (const key in order.tags) out[key] = 'X'`;
const TAGGED = orders(100, (i) => ({ tags: i % 4 ? {} : { [`t${i}`]: 'x' } }));
const CALLS = `out.calls = [{ method: 'POST', path: '/pick', n }, { method: 'POST', path: '/bill', n }]`;
const LOG_CALL = `if (n < 5) out.calls.unshift({ method: 'POST', path: '/log' })`;

// Each later fault is on the very records that the waiver was printed for, so that `atMost` cannot be what finds it.
test.each([
  ['another message', `if (n < 5) throw new Error('small')`, `if (n < 3) throw new Error('lost');`, {}],
  ['another status', `if (n < 5) throw new Error('status 404')`, `if (n < 3) throw new Error('status 500');`, {}],
  [
    'another quoted key',
    `if (n < 5) throw new Error("no 'tags'!".trim() + n)`,
    `if (n < 3) throw new Error("no 'item'!" + n);`,
    {},
  ],
  ['another place', `if (n < 5) out.size = 'S'`, `if (n < 3) out.n = 0;`, { shared: `out.size = 'M'` }],
  ['a value that is gone', `if (n > 2 && n < 5) out.n++`, `if (n === 3) return {};`, {}],
  ['NaN for a number', `if (n > 2 && n < 5) out.n++`, `if (n === 3) return { n: NaN };`, {}],
  ['a fixed key beside a map', UPPER_CASE, `if (n === 5) out.n = 0;`, { shared: MAP, records: TAGGED }],
  [
    'an optional key beside a map',
    UPPER_CASE,
    `if (n === 9) out.fee = 0;`,
    { shared: `${MAP}; if (n === 9) out.fee = 1`, records: TAGGED },
  ],
  ['a value in another call', LOG_CALL, `if (n < 3) out.calls[1].n = 0;`, { shared: CALLS }],
  ['a dropped call', LOG_CALL, `if (n < 3) return { ...out, calls: [] };`, { shared: CALLS }],
  ['a second bill', LOG_CALL, `if (n < 3) out.calls.push(out.calls[1]);`, { shared: CALLS }],
  [
    'the inside of an object',
    `if (n < 5 && n > 1) out.box = null; if (n === 5) out.size = 2`,
    `if (n === 1) out.box.w = 0;`,
    { shared: `out.box = { w: 1 }; out.size = 1` },
  ],
])('a printed waiver does not cover %s', async (_, harmless, serious, options) => {
  const waivers = printed(await replay(depot(harmless, options)));
  expect((await replay(depot(harmless, { ...options, waivers }))).findings).toEqual([]);
  const unlimited = waivers.map(({ atMost, ...waiver }) => waiver);
  const later = await replay(depot(serious + harmless, { ...options, waivers: unlimited }));
  expect(later.findings.filter(({ code }) => code !== 'stale-waiver')).not.toEqual([]);
});

test('a waiver with none of the narrowing keys covers all that is under its path', async () => {
  const waivers = [{ build: 'app@v1', fixture: 'valid', path: 'calls', reason: 'known' }];
  const answer = await replay(depot(`out.calls[1].n = 0; ${LOG_CALL}`, { shared: CALLS, waivers }));
  expect([answer.ok, answer.waivers[0].matches]).toEqual([true, 100]);
});

test('past atMost a waiver covers nothing, in one pass as in merged shards', async () => {
  const waivers = printed(await replay(depot(`if (n === 1) throw new Error('too few: ' + n)`)));
  expect(waivers).toMatchObject([{ cause: 'too few: *', atMost: '8%' }]);
  for (const [failing, ok] of [
    [8, true],
    [9, false],
  ]) {
    const place = folder(depot(`if (n <= ${failing}) throw new Error('too few: ' + n)`, { waivers }));
    const whole = await replayIn(place);
    place.write({
      'a.json': await replayIn(place, { shard: '1/2' }),
      'b.json': await replayIn(place, { shard: '2/2' }),
    });
    const merged = mergeShards([place.path('a.json'), place.path('b.json')], Date.now());
    expect([whole.ok, merged.findings, merged.waivers]).toEqual([ok, whole.findings, whole.waivers]);
    if (ok) continue;
    expect(whole.findings[0].message).toMatch(/allows at most 8%, but 9% fail \(9 of 100\)$/);
    expect([whole.waivers[0].status, whole.cells.map(({ waived }) => waived).filter(Boolean)]).toEqual([
      'exceeded',
      [],
    ]);
  }
});

test('the waiver that is printed beside an expired one covers the failure', async () => {
  const fault = `if (n < 5) throw new Error('small')`;
  const expired = { build: 'app@v1', fixture: 'valid', until: '2020-01-01', reason: 'old' };
  const waivers = [expired, ...printed(await replay(depot(fault, { waivers: [expired] })))];
  expect((await replay(depot(fault, { waivers }))).ok).toBe(true);
});

test('failures past the limit on causes get a narrow waiver too, and many waivers are all counted', async () => {
  const keys = [...'abcdefghijklmn'].map((letter) => `key_${letter}`);
  const shared = keys.map((key) => `out.${key} = 0`).join(';');
  const fault = `if (n < 15) out[${JSON.stringify(keys)}[n - 1]] = 1`;
  const waivers = printed(await replay(depot(fault, { shared })));
  expect(waivers.flatMap(({ path }) => path).sort()).toEqual(keys);
  expect((await replay(depot(fault, { shared, waivers }))).findings).toEqual([]);
});

test.each([
  ['a whole value', `'no mailbox for ' + order.mail.toUpperCase()`, {}, 'no mailbox for *'],
  ['part of a value', `'no route to ' + order.mail.split(/[@.]/)[1]`, {}, 'no route to *'],
  [
    'a converted secret',
    `'no route to ' + [...order.mail.slice(0, 5)].reverse().join('')`,
    { redact: 'mail' },
    'no route to *',
  ],
])('a printed cause does not repeat %s', async (_, message, source, cause) => {
  const options = { records: orders(20, () => ({ mail: 'greta@harbour.test' })), source };
  const fault = `if (n === 7) throw new Error(${message})`;
  const waivers = printed(await replay(depot(fault, options)));
  expect(waivers).toMatchObject([{ cause }]);
  expect((await replay(depot(fault, { ...options, waivers }))).ok).toBe(true);
});

test('a redacted key of a map is in no waiver and no stored count', async () => {
  const options = {
    shared: MAP,
    records: orders(20, (i) => ({ tags: i ? {} : { greta: 'x' } })),
    source: { redact: 'tags' },
  };
  const answer = await replay(depot(UPPER_CASE, options));
  expect(JSON.stringify(answer)).not.toContain('greta');
  expect(printed(answer)).toMatchObject([{ path: '*', except: 'n' }]);
});

test.each([
  ['an edge', `if (order.item === '') throw new Error('no item')`, ''],
  ['an echoed value', `if (order.item.length > 8) throw new Error('item ' + order.item + ' is too long')`, ''],
  ['a threshold', `if (n > 900) out.n--`, ''],
  ['a map', UPPER_CASE, MAP],
])('the waiver that fuzz prints for %s holds with other seeds and runs', { tags: 'slow' }, async (_, fault, shared) => {
  const waivers = printed(await fuzz(depot(fault, { shared }), { runs: 600 }));
  expect(waivers.every(({ atMost, cause }) => atMost && cause !== '*')).toBe(true);
  const place = folder(depot(fault, { shared, waivers }));
  for (const options of [
    { seed: 2, runs: 100 },
    { seed: 3, runs: 3000 },
  ]) {
    expect((await fuzzIn(place, options)).findings).toEqual([]);
  }
});

test('fuzz finds that a waived fault has spread', async () => {
  const waivers = printed(await fuzz(depot(`if (n === 0) out.n++`)));
  const { findings, cells } = await fuzz(depot(`if (n % 2 === 0) out.n++`, { waivers }));
  expect(findings[0].message).toContain('allows at most');
  expect(cells.flatMap(({ counterexamples }) => counterexamples).some(({ waived }) => waived)).toBe(false);
});

test.each([3, '3', '120%'])('atMost cannot be %j', (atMost) => {
  const place = folder(depot('', { waivers: [{ build: 'app@v1', fixture: 'valid', atMost, reason: 'known' }] }));
  expect(() => loadProject(place.path('matrix.yaml'))).toThrow('is not a share of the payloads');
});

test('the migration comes first, and one waiver covers all that a build does on its own version', async () => {
  const files = migration({
    fields: { a: { v1: 'a', v2: 'a2' }, b: { v1: 'b', v2: 'b' } },
    payloads: { v1: { a: 1, b: 2 }, v2: { a2: 1, b: 2 } },
    expect: { a: 1 },
    v1: `(p) => ({ a: p.a ?? 9, b: p.b ?? 9 })`,
    v2: `(p) => ({ a: must(p.a2 ?? p.a, 'number'), b: must(p.b, 'number') })`,
    claim: 'direct',
  });
  const { findings } = await run(files);
  expect(findings.map(({ ownVersion }) => ownVersion ?? false)).toEqual([false, true, true]);
  files['matrix.yaml'].waivers = printed({ findings: findings.slice(1) });
  expect(files['matrix.yaml'].waivers).toHaveLength(1);
  expect((await run(files)).findings.map(({ id }) => id)).toEqual([findings[0].id]);
});

test('a wrong currency is named', async () => {
  const files = fare(({ files }) => (files['up.mjs'] = upgradeBy('Math.round(cost * 100)').replace('USD', 'EUR')));
  expect((await run(files)).findings[0].message).toContain(
    'up wrote `currency` as "EUR", where exact conversion gives "USD"',
  );
});

test.each(['first', 'second'])('in a chain, only the %s adapter is blamed for its fault', async (faulty) => {
  const adapter = (name, from, to) =>
    moduleOf(`(p) => ({ ${to}: must(p.${from}, 'number') + ${Number(name === faulty)} })`);
  const place = folder({
    'first.mjs': adapter('first', 'a', 'b'),
    'second.mjs': adapter('second', 'b', 'c'),
    'app.mjs': moduleOf(`(p) => ({ n: must(p.c, 'number') })`),
    'matrix.yaml': {
      fourcell: 1,
      name: 'chain',
      versions: { v1: {}, v2: {}, v3: {} },
      fields: { n: { at: { v1: 'a', v2: 'b', v3: 'c' } } },
      adapters: {
        first: { from: 'v1', to: 'v2', module: 'first.mjs' },
        second: { from: 'v2', to: 'v3', module: 'second.mjs' },
      },
      consumers: { app: { builds: { v3: { module: 'app.mjs', handles: { v1: 'adapter', v2: 'cutover' } } } } },
      scenarios: { four: { payloads: { v1: { a: 4 }, v2: { b: 4 }, v3: { c: 4 } }, expect: { app: { n: 4 } } } },
    },
  });
  expect((await runIn(place)).findings[0].message).toMatch(new RegExp(`not 4: ${faulty} wrote \`[bc]\` as 5`));
});

test('a waiver for a few payloads does not cover all of them in another time zone', async () => {
  const timed = (fault, waivers) =>
    migration(
      {
        fields: { at: { v1: { path: 'at', unit: 'unix-s' }, v2: { path: 'time', unit: 'unix-s' } } },
        payloads: { v1: { at: 1_700_000_000 }, v2: { time: 1_700_000_000 } },
        expect: { at: 1_700_000_000 },
        v1: `(p) => ({ at: must(p.at ?? p.time, 'number') + Number(p.time !== undefined && (${fault})) })`,
        v2: `(p) => ({ at: must(p.time ?? p.at, 'number') })`,
        claim: 'direct',
      },
      ({ matrix }) => (matrix.waivers = waivers),
    );
  const waivers = [{ build: 'app@v1', fixture: ['valid'], path: 'at', atMost: '20%', reason: 'known' }];
  const messages = async (fault) => (await fuzz(timed(fault, waivers))).findings.map(({ message }) => message).join();
  expect(await messages(`p.time % 1000 === 29`)).not.toContain('allows at most');
  expect(await messages(`new Date(0).getTimezoneOffset() === 210`)).toContain('allows at most 20%, but 100% fail');
});
