import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { findImpact } from '../../src/index.js';
import { folder, jsonLines, lacks } from '../support/folder.js';
import { answerOf, failing, impact, many, onRecords, upgrade } from './support.js';

const PAIR = { 'old.json': { id: 1, price: 5, note: 'x' }, 'new.json': { id: 1, cost: 5 } };
const SAMPLES = ['old.json', 'new.json'];
const MODULE = ['--module', 'code.mjs'];
const withCode = (source, files = PAIR) => folder({ ...files, 'code.mjs': `export default ${source};` });

it('leads with the answer, and writes the reports', async () => {
  const place = withCode('(p) => ({ due: p.price })');
  const { code, stdout } = await place.exec(['impact', 'old.json', 'new.json', ...MODULE, '--out', 'out']);
  expect([code, stdout.split('\n')[0]]).toEqual([1, 'Your code reads 1 of the 2 paths that changed']);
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

it('shows a long text as the lines that differ', async () => {
  const place = withCode(
    '(p) => [..."abcdefgh", `due ${p.price}`, ..."stuvwxyz"].map((line) => `line ${line}`).join("\\n")',
  );
  const { stdout } = await place.exec(['impact', ...SAMPLES, ...MODULE]);
  expect(stdout).toMatch(/-line due 5\n *\+line due undefined\n/);
  expect(stdout).not.toMatch(/^ *line [az]$/m);
});

it('offers only a declaration that a matrix file accepts', async () => {
  const payloads = { v1: { id: 1, end: 99, items: [{}] }, v2: { id: 1, items: [{ end: 99 }] } };
  const project = { payloads, consumers: { app: '(p) => ({ end: p.end })' } };
  const [{ declaration = '{}' }] = (await impact(upgrade(project))).changes;
  await expect(impact(upgrade({ ...project, fields: parse(declaration) }))).resolves.toBeDefined();
});

it('offers a key that a sample holds as null as an optional field', async () => {
  const payloads = { v1: { id: 1, coupon: null }, v2: { id: 1, note: null } };
  const { changes } = await impact(upgrade({ payloads, consumers: { app: '(p) => [p.coupon === "staff"]' } }));
  expect(changes[0].declaration).toBe('coupon: { at: { v1: coupon }, optional: true }');
});

it.skipIf(lacks('jq'))('finds a literal in the words of a command', { tags: 'slow' }, async () => {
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
  let calls = 0;
  const read = (p) => {
    calls++;
    return [p.k7 === 'frozen', p.k900 > 100, p.k1999];
  };
  const { reads } = await findImpact({ old: sample, new: sample, read });
  expect(reads.map(({ path }) => path).sort()).toEqual(['k1999', 'k7', 'k900']);
  expect(calls).toBeLessThanOrEqual(200);
});

describe('naming the code', () => {
  const GONE = ['removed price'];

  it.each([
    ['{file}', ['sh', '-c', 'grep -o \'"price":[0-9]*\' "$0"; true', '{file}']],
    ['/dev/stdin', ['sh', '-c', 'grep -o \'"price":[0-9]*\' "$0"; true', '/dev/stdin']],
  ])('gives a command the payload as %s', async (_, command) => {
    expect(failing(await answerOf(folder(PAIR), [...SAMPLES, '--', ...command]))).toEqual(GONE);
  });

  it.each([
    ['passes', 'wc -w'],
    ['fails', 'cksum'],
  ])('starts a command about a hundred times when it %s', { tags: 'slow' }, async (outcome, program) => {
    const record = (prefix) => Object.fromEntries(many(30, (i) => [`${prefix}_${'x'.repeat(i)}`, `word ${i}`]));
    const place = folder({ 'old.json': { id: 1, ...record('a') }, 'new.json': { id: 1, ...record('b') } });
    const answer = await answerOf(place, [
      ...SAMPLES,
      '--no-sandbox',
      '--',
      'sh',
      '-c',
      `printf . >> starts; ${program}`,
    ]);
    expect(answer.verdict).toBe(outcome === 'passes' ? 'holds' : 'breaks');
    expect(place.read('starts').length).toBeLessThanOrEqual(130);
  });

  it('loads a package by its name', async () => {
    const place = folder({
      ...PAIR,
      'node_modules/till/package.json': { name: 'till', main: 'till.js' },
      'node_modules/till/till.js': 'exports.due = (p) => [p.price];',
    });
    expect(failing(await answerOf(place, [...SAMPLES, '--module', 'till#due']))).toEqual(GONE);
  });

  it("follows the references of a tsconfig to a path's alias", async () => {
    const place = folder({
      ...PAIR,
      'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
      'tsconfig.app.json': { compilerOptions: { paths: { '@/*': ['./src/*'] } }, include: ['src'] },
      'src/due.ts': 'export const due = (p: { price: number }) => [p.price];',
      'src/main.ts': "export { due as default } from '@/due';",
    });
    expect(failing(await answerOf(place, [...SAMPLES, '--module', 'src/main.ts']))).toEqual(GONE);
  });

  it('sends a header to a server', async () => {
    const place = withCode(`async (request) => request.headers.get('x-topic') === 'orders'
      ? Response.json([(await request.json()).price ?? 0])
      : new Response('no topic', { status: 400 })`);
    const args = [...SAMPLES, ...MODULE, '--via', 'POST /hooks', '--header', 'X-Topic: orders'];
    expect(failing(await answerOf(place, args))).toEqual(GONE);
  });

  it('stops a command at --timeout', { tags: 'slow' }, async () => {
    const { stdout, stderr } = await folder(PAIR).exec(['impact', ...SAMPLES, '--timeout', '100', '--', 'sleep', '30']);
    expect(stdout + stderr).toMatch(/within\s+100\s+ms/);
  });
});

it.each([
  [
    'JSON Lines saved as .json',
    jsonLines([
      { id: 1, cost: 5 },
      { id: 2, cost: 6 },
    ]),
  ],
  ['one string of JSON', JSON.stringify(JSON.stringify(PAIR['new.json']))],
  ['the output of curl -i', 'HTTP/1.1 302 Found\r\nLocation: /b\r\n\r\nHTTP/2 200 \r\nage: 1\r\n\r\n{"id":1,"cost":5}'],
])('reads a sample that is %s', async (name, text) => {
  const old = name.includes('string') ? JSON.stringify(JSON.stringify(PAIR['old.json'])) : PAIR['old.json'];
  const place = withCode('(p) => [(typeof p === "string" ? JSON.parse(p) : p).price]', {
    'old.json': old,
    'new.json': text,
  });
  expect(failing(await answerOf(place, [...SAMPLES, ...MODULE]))).toEqual(['removed price']);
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
  ['an empty YAML file', ['old.json', 'empty.yaml', ...MODULE], 2, /empty\.yaml holds no sample/],
  ['NaN in a line', ['old.json', 'nan.jsonl', ...MODULE], 2, /nan\.jsonl:2:7: .*no NaN/],
  ['a comma too many', ['old.json', 'comma.json', ...MODULE], 2, /comma\.json:3:1: .*comma/],
  ['a page of HTML', ['old.json', 'page.json', ...MODULE], 2, /page\.json:1:1: .*HTML/],
  ['a broken body after headers', ['old.json', 'curl.json', ...MODULE], 2, /curl\.json:4:7/],
  ['a broken line in a .json', ['old.json', 'lines.json', ...MODULE], 2, /lines\.json:2: this line is not JSON/],
  ['--unrelated with no samples', ['--unrelated'], 2, /two samples/],
])('refuses %s', async (_, args, code, said) => {
  const place = withCode('(p) => p.id', {
    ...PAIR,
    'bad.jsonl': '{}\nnope\n{}\n',
    'empty.jsonl': '',
    'empty.yaml': '',
    'nan.jsonl': '{}\n{"id":NaN}\n',
    'comma.json': '{\n  "id": 1,\n}\n',
    'page.json': '<!doctype html><title>Sign in</title>',
    'curl.json': 'HTTP/2 200\nage: 1\n\n{"id":}',
    'lines.json': '{}\n{"id":\n{}\n',
  });
  const { error, hint } = await place.failure(code, ['impact', ...args]);
  expect(`${error} ${hint}`).toMatch(said);
});
