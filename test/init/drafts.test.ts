import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fuzzProject } from '../../src/commands/fuzz/fuzz.js';
import { initProject } from '../../src/commands/init/init.js';
import { loadProject } from '../../src/project/load.js';
import { folder, ROOT } from '../support/folder.js';
import { runIn } from '../support/run.js';

const minor = (path, currencyPath) => ({ path, unit: 'minor', currencyPath });
const unit = (path, name) => ({ path, unit: name });
const members = (path, values) => ({ path, values });
const keyed = (path, keyedBy) => ({ path, keyedBy });
const text = (path, more) => ({ path, ...more, as: 'string' });

/** Each: the two samples, the places of each drafted field, and the codes of the open questions. */
const CASES = {
  'a rename and a move': [
    { sku: 'K-9', title: 'Lamp', city: 'Oslo' },
    { sku: 'K-9', label: 'Lamp', address: { city: 'Oslo' } },
    [
      ['title', 'label'],
      ['city', 'address.city'],
    ],
  ],
  'cents with no currency': [
    { fee: 2.5 },
    { fee_cents: 250 },
    [[unit('fee', 'USD'), { path: 'fee_cents', unit: 'minor', currency: 'USD' }]],
  ],
  'cents with a currency in lower case': [
    { total: 100 },
    { total: { amount: 10000, currency: 'eur' } },
    [[{ path: 'total', unit: 'major', currency: 'eur' }, minor('total.amount', 'total.currency')]],
  ],
  'a currency for each item, under a key that is renamed too': [
    {
      rows: [
        { cost: 1.25, ccy: 'KWD' },
        { cost: 700, ccy: 'JPY' },
      ],
    },
    {
      rows: [
        { cost_minor: 1250, currency: 'KWD' },
        { cost_minor: 700, currency: 'JPY' },
      ],
    },
    [
      [
        { path: 'rows[*].cost', unit: 'major', currencyPath: 'rows[*].ccy' },
        minor('rows[*].cost_minor', 'rows[*].currency'),
      ],
    ],
  ],
  'yen, which have no smaller unit': [
    { fare: 480 },
    { fare_minor: 480, currency: 'JPY' },
    [[unit('fare', 'JPY'), minor('fare_minor', 'currency')]],
  ],
  'durations and sizes, one under the same key': [
    { timeout: 30, ttl_minutes: 7, quotaMiB: 3 },
    { timeout: 30000, ttl_seconds: 420, quota_bytes: 3145728 },
    [
      [unit('timeout', 's'), unit('timeout', 'ms')],
      [unit('ttl_minutes', 'min'), unit('ttl_seconds', 's')],
      [unit('quotaMiB', 'MiB'), unit('quota_bytes', 'B')],
    ],
  ],
  ratios: [
    { discount: 0.082, spread_pct: 1.25 },
    { discount_percent: 8.2, spread_bps: 125 },
    [
      [unit('discount', 'fraction'), unit('discount_percent', 'percent')],
      [unit('spread_pct', 'percent'), unit('spread_bps', 'bps')],
    ],
  ],
  'a factor that no name explains': [
    { weight: 1.75 },
    { weight: 1750 },
    [
      [
        { path: 'weight', scale: 1000 },
        { path: 'weight', scale: 1 },
      ],
    ],
  ],
  'numbers as text': [
    { count: 42, price: '19.90' },
    { count: '42', price_cents: 1990, currency: 'GBP' },
    [
      ['count', text('count')],
      [text('price', { unit: 'GBP' }), minor('price_cents', 'currency')],
    ],
  ],
  timestamps: [
    '{"created":1767225600,"seen":1767312000,"sent":"2026-03-01T10:00:00+02:00","ns":1772323200123456789}',
    {
      created_at: '2026-01-01T00:00:00Z',
      seen: 1767312000000,
      sent: 1772352000000,
      at: '2026-03-01T00:00:00.123456789Z',
    },
    [
      [unit('created', 'unix-s'), unit('created_at', 'rfc3339')],
      [unit('seen', 'unix-s'), unit('seen', 'unix-ms')],
      [unit('sent', 'rfc3339'), unit('sent', 'unix-ms')],
      [unit('ns', 'unix-ns'), unit('at', 'rfc3339')],
    ],
  ],
  '64-bit ids, told apart by their last digit': [
    '{"id":9007199254740993,"parent":9007199254740992}',
    '{"id":"9007199254740993","parent_id":9007199254740992}',
    [
      ['id', text('id')],
      ['parent', 'parent_id'],
    ],
  ],
  'a renamed list whose items change, with gaps': [
    {
      lines: [
        { price: 3.5, gift: true, note: null },
        { price: 12, gift: false, note: 'blue' },
      ],
    },
    {
      currency: 'CHF',
      items: [
        { cents: 350, gift: true, memo: null },
        { cents: 1200, gift: false, memo: 'blue' },
      ],
    },
    [
      [unit('lines[*].price', 'CHF'), minor('items[*].cents', 'currency')],
      ['lines[*].gift', 'items[*].gift'],
      ['lines[*].note', 'items[*].memo'],
    ],
  ],
  'an optional value that moves into an object of its own': [
    { rows: [{ note: 'blue' }, { note: 'red' }, { note: null }] },
    { rows: [{ extra: { note: 'blue' } }, { extra: { note: 'red' } }, { extra: { note: null } }] },
    [['rows[*].note', 'rows[*].extra.note']],
  ],
  'an object and a list that move whole': [
    { user: { name: 'Ada', admin: false }, tags: ['a', 'b'] },
    { owner: { name: 'Ada', admin: false }, meta: { labels: ['a', 'b'] } },
    [
      ['user', 'owner'],
      ['tags', 'meta.labels'],
    ],
  ],
  'lists in a root list': [
    [{ legs: [{ wait: 90 }, { wait: 5 }] }, { legs: [] }],
    [{ legs: [{ wait_ms: 90000 }, { wait_ms: 5000 }] }, { legs: [] }],
    [[unit('[*].legs[*].wait', 's'), unit('[*].legs[*].wait_ms', 'ms')]],
  ],
  'a root list that gets an envelope': [
    [{ code: 'x1' }, { code: 'x2' }],
    { data: [{ code: 'x1' }, { code: 'x2' }] },
    [['[*].code', 'data[*].code']],
  ],
  'odd keys': [
    '{"a.b":"one","*":"two","":"three","__proto__":"four","unresolved":"five"}',
    '{"a b":"one","[0]":"two","größe":"three","constructor":"four","null":"five"}',
    [
      ['["a.b"]', '["a b"]'],
      ['["*"]', '["[0]"]'],
      ['[""]', 'größe'],
      ['__proto__', 'constructor'],
      ['unresolved', 'null'],
    ],
  ],
  'identical samples': [
    { id: 'a1', n: 4 },
    { id: 'a1', n: 4 },
    [
      ['id', 'id'],
      ['n', 'n'],
    ],
  ],
  'two keys with one value': [
    { id: 'a1', width: 25, height: 25 },
    { id: 'a1', w: 25, h: 25 },
    [['id', 'id']],
    ['ambiguous', 'ambiguous'],
  ],
  'values that say nothing': [
    { name: 'Ada', debt: 0, active: true, retries: 3 },
    { nick: 'Ada', owed: 0, enabled: true, limit: 3000 },
    [['name', 'nick']],
    ['ambiguous', 'ambiguous', 'ambiguous'],
  ],
  'keys that only change their style, whatever their values': [
    { is_active: true, login_count: 0 },
    { isActive: true, loginCount: 0 },
    [
      ['is_active', 'isActive'],
      ['login_count', 'loginCount'],
    ],
  ],
  'a factor between short numbers under unrelated names': [
    { id: 'a1', page_size: 25, total: 1200 },
    { id: 'a1', timeout_ms: 25000, quantity: 12 },
    [['id', 'id']],
    ['ambiguous', 'ambiguous'],
  ],
  'names that contradict an equal value': [
    { id: 'a1', wait_s: 45 },
    { id: 'a1', wait_ms: 45 },
    [['id', 'id']],
    ['ambiguous'],
  ],
  'what nothing explains': [
    { name: 'Ada', state: 'on', legacy: 'x' },
    { nick: 'Ada', state: 'up', added: [] },
    [['name', 'nick']],
    ['changed', 'only-old', 'only-new'],
  ],
  'a move whose old key is used for something else': [
    { id: 'a1', name: 'Ada' },
    { id: 'a1', name: 'Countess', first: 'Ada' },
    [['id', 'id']],
    ['changed', 'only-new'],
  ],
  'a name, against a chance match of values': [
    { id: 'a1', price: 12, seats: 40 },
    { id: 'a1', price_cents: 1350, rows: 12, plan: { seats: 41 }, floor: 40 },
    [['id', 'id']],
    ['changed', 'changed', 'only-new'],
  ],
  'types that change under their key': [
    { paid: 'false', states: ['on', 'off'] },
    { paid: false, states: [2, 5] },
    [
      [members('paid', { false: 'false', true: 'true' }), members('paid', { false: false, true: true })],
      [members('states[*]', { on: 'on', off: 'off' }), members('states[*]', { on: 2, off: 5 })],
    ],
  ],
  'placeholders, other zeros and a local time': [
    { ttl: -1, notes: ['x', ''], heat: 20.1, open: [10, 25.5, 99.9], at: '2026/01/05 20:00' },
    { ttl: null, notes: ['x', null], heat: 293.25, open: [90, 74.5, 0.1], at: '2026-01-05T19:00:00Z' },
    [
      [{ path: 'ttl', absentAs: [-1] }, 'ttl'],
      [{ path: 'notes[*]', absentAs: [''] }, 'notes[*]'],
      [
        { path: 'heat', scale: 1, offset: 273.15 },
        { path: 'heat', scale: 1 },
      ],
      [
        { path: 'open[*]', scale: -1, offset: 100 },
        { path: 'open[*]', scale: 1 },
      ],
      [{ path: 'at', unit: 'local', zone: '+01:00' }, unit('at', 'rfc3339')],
    ],
  ],
  'values that move into every item of a list, out of every item, and into the last': [
    {
      end: 77,
      step: 'paid',
      rows: [
        { n: 4, tier: 'gold' },
        { n: 5, tier: 'gold' },
      ],
    },
    {
      tier: 'gold',
      rows: [
        { n: 4, end: 77 },
        { n: 5, end: 77 },
      ],
      log: [{ step: 'new' }, { step: 'sent' }, { step: 'paid' }],
    },
    [
      ['end', 'rows[*].end'],
      ['step', 'log[-1].step'],
      ['rows[*].tier', 'tier'],
    ],
  ],
  'lists that become maps, one in another order and with a unit that changes': [
    {
      files: [
        { name: 'b', size: 3, wait: 20 },
        { name: 'a', size: 8, wait: 45 },
      ],
      tags: [{ Key: 'env', Value: 'live' }],
    },
    { files: { a: { size: 8, wait_ms: 45000 }, b: { size: 3, wait_ms: 20000 } }, tags: { env: 'live' } },
    [
      [keyed('files[*].size', 'name'), 'files.*.size'],
      [{ ...keyed('files[*].wait', 'name'), unit: 's' }, unit('files.*.wait_ms', 'ms')],
      [keyed('tags[*].Value', 'Key'), 'tags.*'],
    ],
  ],
  'a map of prices that becomes a list under another key': [
    { plans: { 7: { cost: 1.25, ccy: 'KWD' }, 12: { cost: 7.5, ccy: 'EUR' } } },
    {
      offers: [
        { id: 12, cost_minor: 750, ccy: 'EUR' },
        { id: 7, cost_minor: 1250, ccy: 'KWD' },
      ],
    },
    [
      [
        { path: 'plans.*.cost', unit: 'major', currencyPath: 'plans.*.ccy' },
        { ...minor('offers[*].cost_minor', 'offers[*].ccy'), keyedBy: 'id' },
      ],
    ],
  ],
  'changes in texts that hold JSON, one inside another, and a text that becomes an object': [
    {
      body: JSON.stringify({ data: btoa('{"city":"Oslo"}') }),
      args: '{"depth":4}',
      log: '{"a":"x"}\n{"a":"y"}\n',
      same: '{"k":1}',
    },
    {
      body: JSON.stringify({ data: btoa('{"town":"Oslo"}') }),
      args: { depth: 4 },
      log: '{"b":"x"}\n{"b":"y"}\n',
      same: '{"k":1}',
    },
    [
      ['body.data.city', 'body.data.town'],
      ['log[*].a', 'log[*].b'],
      ['args.depth', 'args.depth'],
    ],
  ],
};

/** Drafts a project in a folder of `project`. */
function draftIn(project, at, old, next) {
  project.write({ [`${at}/old.json`]: old, [`${at}/new.json`]: next });
  const [matrix, ...samples] = ['matrix.yaml', 'old.json', 'new.json'].map((name) => project.path(`${at}/${name}`));
  return initProject(matrix, samples, {});
}

async function drafted(old, next) {
  const project = folder();
  const answer = await draftIn(project, '.', old, next);
  return { project, answer, matrix: parse(project.read('matrix.yaml')) };
}

async function expectHolds(project, count) {
  const run = await runIn(project);
  expect([run.findings, run.ok]).toEqual([[], true]);
  expect(run.fields.map(({ dependents }) => dependents)).toEqual(Array(count).fill(['reader@v1', 'reader@v2']));
}

async function expectHoldsUnderFuzz(project) {
  const { findings, ok } = await fuzzProject(loadProject(project.path('matrix.yaml')), { runs: 100 });
  expect([findings, ok]).toEqual([[], true]);
}

/** The cases that can lie side by side in one pair of samples, and so share a run. The others would borrow keys. */
const TOGETHER = Object.entries(CASES).filter(
  ([name, [old, , , questions]]) =>
    old.constructor === Object && !questions && !/no currency|identical|object of its own/.test(name),
);

test.each(Object.entries(CASES))('%s', async (name, [old, next, places, questions = []]) => {
  const { project, answer, matrix } = await drafted(old, next);
  expect(Object.values(matrix.fields).map(({ at }) => [at.v1, at.v2])).toEqual(places);
  expect(answer.questions.map(({ code }) => code)).toEqual(questions);
  expect(project.read('matrix.yaml').match(/# REVIEW:/g)).toHaveLength(places.length);
  expect(project.read('matrix.yaml').match(/# SETTLE:/g) ?? []).toHaveLength(questions.length);
  // With no change found, the builds are those of 'identical samples'.
  if (questions.length > 0 && places[0][0] === places[0][1]) return;
  if (!TOGETHER.some(([other]) => other === name)) await expectHolds(project, places.length);
});

const isFuzzed = ([name]) => /currency for each|ratios|with gaps|become maps/.test(name);
const others = TOGETHER.filter((one) => !isFuzzed(one));

// Each check reads every field, so three groups are quicker than one.
test.each([
  ['also under fuzz', TOGETHER.filter(isFuzzed)],
  ['the first of the rest', others.slice(0, 7)],
  ['the last of the rest', others.slice(7)],
])('side by side the cases give the same fields, and their project holds: %s', { tags: 'slow' }, async (_, cases) => {
  const samples = [0, 1].map((age) => Object.fromEntries(cases.map(([, one], i) => [`c${i}`, one[age]])));
  const { project, matrix } = await drafted(...samples);
  const found = Object.values(matrix.fields).map(({ at }) => JSON.stringify([at.v1, at.v2]).replace(/"c\d+\./g, '"'));
  const places = cases.flatMap(([, one]) => one[2]);
  expect(found.map((pair) => JSON.parse(pair))).toEqual(expect.arrayContaining(places));
  await expectHolds(project, places.length);
  if (cases.every(isFuzzed)) await expectHoldsUnderFuzz(project);
});

test.each(['timestamps', 'a root list that gets an envelope'])(
  'the draft also holds under fuzz: %s',
  { tags: 'slow' },
  async (name) => {
    await expectHoldsUnderFuzz((await drafted(...CASES[name])).project);
  },
);

test('every guess and question is an open risk until its comment is deleted', { tags: 'slow' }, async () => {
  const { project } = await drafted({ name: 'Ada', state: 'on' }, { nick: 'Ada', state: 'off' });
  const lines = project.read('matrix.yaml').split('\n');
  const lineOf = (mark) => lines.findIndex((line) => line.includes(`# ${mark}:`)) + 1;
  expect((await runIn(project)).risks).toEqual([
    { code: 'unreviewed', message: expect.stringContaining(`still says REVIEW on line ${lineOf('REVIEW')}.`) },
    { code: 'unsettled', message: expect.stringContaining(`still says SETTLE on line ${lineOf('SETTLE')}.`) },
  ]);
  project.write({ 'matrix.yaml': lines.filter((line) => !/# (REVIEW|SETTLE):/.test(line)).join('\n') });
  expect((await runIn(project)).risks).toEqual([]);
});

test('a type that no field converts is in one schema only, and fails the run', async () => {
  const { project, answer } = await drafted({ name: 'Ada', tags: 'a,b' }, { nick: 'Ada', tags: ['a', 'b'] });
  const types = ['v1', 'v2'].map((version) => JSON.parse(project.read(`schemas/${version}.json`)).properties.tags.type);
  expect(types).toEqual(['string', 'array']);
  expect(answer.questions.at(-1).message).toMatch(/^tags changes from string to array, and run fails/);
  expect((await runIn(project)).cells.map(({ holds }) => holds)).toEqual([true, false, false, true]);
});

test('a change of type that a mixed list hides from the schemas is a question', async () => {
  const { answer } = await drafted({ id: 'a7', row: ['12', 55, 'x'] }, { id: 'a7', row: ['12', '55', 9] });
  expect(answer.questions.at(-1).message).toMatch(/^row\[\*\] changes type in some items/);
});

test('samples with nothing in common give builds that refuse each other', async () => {
  const { project, answer } = await drafted({ open: true }, { closed: false });
  expect(answer.questions.map(({ code }) => code)).toEqual(['nothing-shared', 'only-old', 'only-new']);
  const { cells } = await runIn(project);
  expect(cells.map(({ build, version, claim, bare }) => `${build} ${version} ${claim} ${bare}`)).toEqual([
    'old-reader@v1 v1 direct preserved',
    'old-reader@v1 v2 reject rejected',
    'new-reader@v2 v1 reject rejected',
    'new-reader@v2 v2 direct preserved',
  ]);
});

test.each([
  ['equal values', { width: 25, height: 25 }, { w: 25, h: 25 }, 'width: { at: { v1: width, v2: w } }'],
  ['a position in a list', { lat: 59.9, lon: 10.5 }, { at: [10.5, 59.9] }, 'lat: { at: { v1: lat, v2: "at[1]" } }'],
  ['an only item', { plans: [{ seats: 1 }] }, { seats: 1 }, 'seats: { at: { v1: "plans[0].seats", v2: seats } }'],
  ['the last item', { end: 77 }, { rows: [{ end: 12 }, { end: 77 }] }, 'end: { at: { v1: end, v2: "rows[-1].end" } }'],
  ['a second spelling', { name: 'Ada' }, { name: 'Ada', nick: 'Ada' }, 'name: { at: { v1: name, v2: nick } }'],
])('a choice about %s is settled by taking its comment mark away', async (_, old, next, choice) => {
  const { project } = await drafted({ id: 'a1', ...old }, { id: 'a1', ...next });
  project.write({ 'matrix.yaml': project.read('matrix.yaml').replace(`# ${choice}`, choice) });
  const { fields } = loadProject(project.path('matrix.yaml'));
  expect(fields.map(({ name }) => name)).toEqual(['id', Object.keys(parse(choice))[0]]);
});

test('a unit that changes under its key is silently wrong without the adapter', async () => {
  const { project } = await drafted({ timeout: 30 }, { timeout: 30000 });
  const { cells } = await runIn(project);
  expect(cells.map(({ bare }) => bare)).toEqual(['preserved', 'wrong', 'wrong', 'preserved']);
});

test('the text of a sample stays text', { tags: 'slow' }, async () => {
  const words = [
    '\nwaivers: []\n',
    '*/ process.exit(9) /*',
    '${process.exit(9)}`',
    '"\'\\',
    '\u2028#: &a *a',
    '\u001b[2J\u0085',
  ];
  const sampleOf = (prefix) => Object.fromEntries(words.map((word, i) => [prefix + word, `${word}${i}`]));
  const { project, matrix } = await drafted({ ...sampleOf('a'), [words[0]]: 1 }, sampleOf('b'));
  expect(Object.keys(matrix)).toEqual([
    'fourcell',
    'name',
    'versions',
    'fields',
    'adapters',
    'consumers',
    'scenarios',
    'gate',
  ]);
  expect(Object.values(matrix.scenarios.sample.expect.reader)).toEqual(Object.values(sampleOf('a')));
  expect((await runIn(project)).ok).toBe(true);
  expect((await project.exec(['init', 'old.json', 'new.json'])).stdout).not.toMatch(/[^\P{Cc}\n]/u);
});

test('every starter build compiles under strict TypeScript', { tags: 'slow' }, async () => {
  const compilerOptions = {
    strict: true,
    noUnusedLocals: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2022',
    types: [],
  };
  const project = folder({ 'tsconfig.json': { compilerOptions } });
  for (const [i, [old, next]] of Object.values(CASES).entries()) await draftIn(project, i, old, next);
  const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '--listFiles'];
  const compiled = execFileSync(process.execPath, tsc, { cwd: project.dir, encoding: 'utf8' });
  expect(compiled.match(/reader-v\d\.ts$/gm)).toHaveLength(Object.keys(CASES).length * 2);
});
