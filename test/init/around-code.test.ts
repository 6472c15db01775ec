// @module-tag slow

import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { folder, jsonLines, lacks } from '../support/folder.js';

const INIT = ['init', 'old.json', 'new.json'];
const appWith = (old, next, body) =>
  folder({ 'old.json': old, 'new.json': next, 'app.mjs': `export default ${body};` });
const many = (make) => jsonLines(Array.from({ length: 24 }, (_, i) => make(i)));

/** Each: the samples, the code, the paths that break it, its fields and its scenarios. */
const CASES = {
  'a unit that it reads, beside a rename that it does not': [
    { id: 1, timeout: 90, owner: 'Ada' },
    { id: 1, timeout_ms: 90000, user: 'Ada' },
    '(p) => ({ seconds: p.timeout ?? null })',
    { breaks: ['timeout'], fields: ['timeout'], scenarios: ['sample'] },
  ],
  'a value that is counted from another zero': [
    { id: 1, site: 'roof', heat: 20 },
    { id: 1, site: 'roof', heat: 293.15 },
    '(p) => ({ celsius: p.heat ?? null })',
    { breaks: ['heat'], fields: ['heat'], scenarios: ['sample'] },
  ],
  'a list that becomes a map': [
    { id: 1, files: [{ name: 'a', mode: 'r', size: 3 }] },
    { id: 1, files: { a: { mode: 'r', size: 3 } } },
    '(p) => ({ size: p.files?.[0]?.size ?? null })',
    { breaks: ['files'], fields: ['mode', 'size'], scenarios: ['sample'] },
  ],
  'a value that moves into the only item of a list': [
    { id: 1, end: 77, rows: [{ n: 4 }] },
    { id: 1, rows: [{ n: 4, end: 77 }] },
    '(p) => ({ end: p.end ?? null })',
    { breaks: ['end'], fields: ['end'], scenarios: ['sample'] },
  ],
  'a rename in a text that holds JSON': [
    { id: 1, body: '{"city":"Oslo","zip":"0150"}' },
    { id: 1, body: '{"town":"Oslo","code":"0150"}' },
    '(p) => ({ city: JSON.parse(p.body).city ?? null })',
    { breaks: ['body.city'], fields: ['city'], scenarios: ['sample'] },
  ],
  'a root list that gets an envelope, which it copes with': [
    [{ n: 'a' }, { n: 'b' }],
    { data: [{ n: 'c' }], next: null },
    '(p) => (p.data ?? p).map((row) => row.n ?? null)',
    { breaks: [], fields: [], scenarios: ['sample'] },
  ],
  'other situations, and no change that it reads': [
    { id: 1, seats: 2, owner: 'Ada' },
    { id: 2, seats: 5, user: 'Grace' },
    '(p) => p.seats ?? 0',
    { breaks: [], fields: [], scenarios: ['sample'] },
  ],
  'a rename that it copes with, behind a fallback': [
    { id: 1, name: 'Ada' },
    { id: 1, nick: 'Ada' },
    '(p) => p.name ?? p.nick ?? "nobody"',
    { breaks: [], fields: [], scenarios: ['sample'] },
  ],
  'a type that no field converts': [
    { id: 1, tags: 'a,b' },
    { id: 1, tags: ['a', 'b'] },
    '(p) => p.tags.length',
    { breaks: ['tags'], fields: [], scenarios: ['tags-retyped', 'sample'] },
  ],
  'a removed key that the sample has as null': [
    { id: 1, note: null, coupon: null },
    { id: 2, note: null },
    '(p) => ({ free: p.coupon === "staff" })',
    { breaks: ['coupon'], fields: ['coupon'], scenarios: ['sample', 'coupon-removed'] },
  ],
  'code that refuses unknown keys, and gets none': [
    { id: 1, seats: 2 },
    { id: 2, seats: 3 },
    '({ id, seats, ...rest }) => { if (Object.keys(rest).length) throw new Error("unknown key"); return { seats }; }',
    { breaks: [], fields: [], scenarios: ['sample'] },
  ],
};

test.each(Object.entries(CASES))('%s', async (_, [old, next, body, expected]) => {
  const project = appWith(old, next, body);
  const { breaks, fields, builds } = await project.answer(0, [...INIT, '--module', 'app.mjs']);
  const matrix = parse(project.read('matrix.yaml'));
  expect({ breaks, fields: fields.map(({ name }) => name), scenarios: Object.keys(matrix.scenarios) }).toEqual(
    expected,
  );
  expect([builds, project.has('consumers'), matrix.gate]).toEqual([[], false, { strict: true }]);
  const { findings } = await project.answer(breaks.length > 0 ? 1 : 0, ['run']);
  expect(breaks.filter((path) => !findings.some(({ message }) => message.includes(path)))).toEqual([]);
});

test('a new enum member that many records show fails the first run', async () => {
  const project = folder({
    'old.jsonl': many((id) => ({ id, state: ['open', 'shut'][id % 2] })),
    'new.jsonl': many((id) => ({ id: id + 50, state: ['open', 'shut', 'held'][id % 3] })),
    'app.mjs': 'export default (p) => ({ live: p.state !== "shut" });',
  });
  const { questions } = await project.answer(0, ['init', 'old.jsonl', 'new.jsonl', '--module', 'app.mjs']);
  expect(questions.map(({ code }) => code)).toEqual(['undeclared', 'changed']);
  expect(JSON.stringify((await project.answer(1, ['run'])).findings)).toContain('state-values');
});

test.each([
  ['in each sample', (json) => [{ texts: ['Found 1', json] }]],
  ['in some samples', (json) => [{ texts: ['Not found'] }, { texts: [json] }]],
])('a rename in JSON that stands among plain texts %s fails the first run', async (_, samples) => {
  const project = folder({
    'old.jsonl': jsonLines(samples('{"id":1,"price":5}')),
    'new.jsonl': jsonLines(samples('{"id":1,"cost":5}')),
    'app.mjs': 'export default (p) => p.texts.map((text) => (text[0] === "{" ? (JSON.parse(text).price ?? 0) : -1));',
  });
  const { breaks } = await project.answer(0, ['init', 'old.jsonl', 'new.jsonl', '--module', 'app.mjs']);
  expect(breaks).toEqual(['texts[*].price']);
  expect(JSON.stringify((await project.answer(1, ['run'])).findings)).toContain('price');
});

test('with --ref the commit is the old build, also from another folder', async () => {
  const reading = (key) => `(p) => { if (!p.${key}) throw new Error('no name'); return p.${key}; }`;
  const project = appWith({ name: 'Ada' }, { nick: 'Ada' }, reading('name')).commit('shipped');
  project.write({ 'app.mjs': `export default ${reading('nick')};` });
  const config = ['--config', 'checks/matrix.yaml'];
  await project.answer(0, [...INIT, '--module', 'app.mjs#default', '--ref', 'shipped', ...config]);
  const { cells } = await project.answer(1, ['run', ...config]);
  expect(cells.map(({ bare }) => bare)).toEqual(['preserved', 'rejected', 'rejected', 'preserved']);
});

test.skipIf(lacks('jq'))("a command's files are named from the matrix file's folder", async () => {
  const project = folder({ 'old.json': { n: 2, a: 'x' }, 'new.json': { n: 2, b: 'x' }, 'count.jq': '{ n }' });
  await project.answer(0, [...INIT, '--config', 'checks/matrix.yaml', '--', 'jq', '-f', 'count.jq']);
  expect(parse(project.read('checks/matrix.yaml')).consumers.count.builds.v1.command).toEqual([
    'jq',
    '-f',
    '../count.jq',
  ]);
  await project.answer(0, ['run', '--config', 'checks/matrix.yaml']);
});

test.skipIf(lacks('python3'))("a Python package is found from the matrix file's folder", async () => {
  const main = 'import json, sys; print(json.dumps(json.load(sys.stdin)["n"]))';
  const project = folder({ 'old.json': { n: 2 }, 'new.json': { n: 2 }, 'count/__main__.py': main });
  await project.answer(0, [...INIT, '--config', 'checks/matrix.yaml', '--', 'python3', '-m', 'count']);
  await project.answer(0, ['run', '--config', 'checks/matrix.yaml']);
});

test('a webhook that always answers 200 is judged by its calls, however long', async () => {
  const bank = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  onTestFinished(() => bank.close());
  await once(bank, 'listening');
  const handler = `async (request) => {
    const body = JSON.stringify({ amount: (await request.json()).total ?? null, memo: '${'x'.repeat(200)}' });
    await fetch('http://127.0.0.1:${bank.address().port}/charge', { method: 'POST', body });
    return new Response('ok');
  }`;
  const project = appWith({ total: 12.5 }, { total_cents: 1250 }, handler);
  const { breaks } = await project.answer(0, [...INIT, '--module', 'app.mjs', '--via', 'POST /hooks', '--effects']);
  expect(breaks).toEqual(['total']);
  expect((await project.answer(1, ['run'])).cells.map(({ holds }) => holds)).toEqual([true, false]);
});
