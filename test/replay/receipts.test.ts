import { createHash } from 'node:crypto';
import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { withheld } from '../../src/replay/secrets.js';
import { folder, jsonLines } from '../support/folder.js';
import { moduleOf, READ_CENTS } from '../support/projects.js';
import { newFare, oldFare, traced, truncating, withReceipts } from './support.js';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const due = (amount) => ({ due: { amount, currency: 'USD' } });

test('a receipt keeps the exact text, its hash, the adapters and both readings', async () => {
  const line = '{"v":"v1",\t"id": 9007199254740993, "body":{"route":"\\u00e9 é","cost":0.290} } ';
  const { receipts } = await withReceipts(
    folder(traced(`\ufeff${JSON.stringify(oldFare(1))}\r\n\r\n${line}\r\n`, {}, truncating)),
  );
  expect(receipts).toEqual([
    {
      file: 'log.jsonl',
      line: 3,
      source: 'log',
      sha256: sha256(line),
      original: line,
      version: 'v1',
      outcome: 'wrong',
      adapters: [{ name: 'up', from: 'v1', to: 'v2', lossy: [] }],
      readings: [
        { build: 'till@v1', outcome: 'preserved', ok: true, via: [], reading: due(0.29) },
        {
          build: 'till@v2',
          outcome: 'wrong',
          ok: false,
          problem: 'wrong-reading',
          via: ['up'],
          reading: due(0.28),
          expected: due(0.29),
        },
      ],
    },
  ]);
});

test('every record that was not preserved has one, in the order of the input; with all, every record', async () => {
  const records = [
    newFare(1, { currency: 'EUR' }),
    oldFare(0.29),
    'torn {',
    newFare(5),
    oldFare(-1),
    { body: {} },
    newFare(1, { cost: 2 }),
  ];
  const place = folder(traced(records, {}, truncating));
  const outcomes = async (receipts) =>
    (await withReceipts(place, { receipts })).receipts.map(({ line, outcome }) => `${line} ${outcome}`);
  const failures = ['1 unresolved', '2 wrong', '3 unreadable', '5 invalid', '6 unknownVersion', '7 conflicts'];
  expect(await outcomes()).toEqual(failures);
  expect(await outcomes('all')).toEqual([...failures, '4 preserved'].sort());
});

test('a record that nothing could judge was not preserved either', async () => {
  const place = folder(
    traced([oldFare(1), newFare(100)], {}, ({ matrix, builds }) => {
      delete builds.v1;
      delete matrix.adapters.up;
      builds.v2.handles.v1 = 'cutover';
    }),
  );
  expect((await withReceipts(place)).receipts).toMatchObject([{ line: 1, outcome: 'unjudged' }]);
});

test('a record inside a document is found by its line and its path', async () => {
  const text = JSON.stringify({ runs: [{ steps: [oldFare(1)] }, { steps: [oldFare(1), oldFare(0.29)] }] }, null, 1);
  const { receipts } = await withReceipts(folder(traced(text, { recordsPath: 'runs[*].steps[*]' }, truncating)));
  const [{ line, path, original }] = receipts;
  expect([path, JSON.parse(original)]).toEqual(['runs[1].steps[1]', oldFare(0.29)]);
  expect(line).toBe(text.slice(0, text.indexOf(original)).split('\n').length);
});

test('what redact names is in no receipt, answer or report, though the builds are given it', async () => {
  const secret = (cost, body) => ({ v: 'v1', auth: 'Bearer TOKEN-1', body: { route: 'CARD-4242', cost, ...body } });
  const records = [secret(0.29), secret(7), secret(1, { cvv: 918 }), '{"auth":"Bearer TOKEN-1","bo'];
  const place = folder(
    traced(records, { redact: ['auth', 'body.route', 'body.cvv'] }, (project) => {
      truncating(project);
      project.files['v1.schema.json'].properties.cvv = { maximum: 99 };
      project.files['till-v2.mjs'] = moduleOf(
        READ_CENTS.replace('{', `{ if (fare.cost_minor === 700) throw new Error('no route ' + fare.route);`),
      );
    }),
  );
  const { findings } = await place.answer(1, ['replay', '--out', 'out']);
  expect(findings.map(({ message }) => message).join()).toContain('no route [redacted]');
  const written = readdirSync(place.path('out')).sort();
  expect(written).toEqual(['receipts.jsonl', 'replay.html', 'replay.json', 'replay.junit.xml', 'replay.md']);
  for (const name of written) expect(place.read(`out/${name}`), name).not.toMatch(/TOKEN|CARD|\b918\b/);
  const receipts = place
    .read('out/receipts.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const original = '{"v":"v1","auth":"[redacted]","body":{"route":"[redacted]","cost":0.29}}';
  expect([receipts[0], receipts[3]]).toMatchObject([
    { original, sha256: sha256(original) },
    { original: null, sha256: null },
  ]);
});

test.each([
  [
    'what is the same with stand-ins',
    { due: 5, who: 'Ann' },
    { due: 5, who: '[redacted]' },
    { due: 5, who: '[redacted]' },
  ],
  ['a converted number', { cents: 91800 }, { cents: 100 }, { cents: '[redacted]' }],
  [
    'the words around a quoted secret',
    'got "sk-01", not axb',
    'got "[redacted]", not axb',
    'got "[redacted]", not axb',
  ],
  ['a part of a secret', 'wrong password 01', 'wrong password undefined', '[redacted]'],
  ['the keys of a map', { by: { ann: 1 } }, { by: {} }, { by: '[redacted]' }],
  ['the length of a list', [1, 2], [], '[redacted]'],
  ['all of what could not be tried again', { due: 5 }, undefined, '[redacted]'],
])('shows or withholds %s', (_, value, harmless, shown) => {
  expect(withheld(value, harmless)).toEqual(shown);
});

test('a secret that was converted, cut or used as a key is withheld, and a misspelt path is pointed out', async () => {
  const body = (cost, more) => ({ v: 'v1', body: { route: 'A', cost, ...more } });
  const records = [body(73914.29), body(2, { by: { 'wanda@example.com': 1 } }), body(3, { login: 'robot:plum-otter' })];
  const place = folder(
    traced(records, { redact: ['body.cost', 'body.by', 'body.login', 'body.crad'] }, (project) => {
      truncating(project);
      project.files['till-v2.mjs'] = moduleOf(
        READ_CENTS.replace(
          '{',
          `{ if (fare.login) throw new Error(fare.login.split(':')[1]); if (fare.by) return { due: fare.by };`,
        ),
      );
    }),
  );
  const { findings, risks } = await place.answer(1, ['replay', '--out', 'out', '--receipts', 'all']);
  expect(findings.map(({ message }) => message).sort()).toEqual([
    expect.stringMatching(/^till@v2 read a recorded payload wrongly at `due.amount`.*withheld$/),
    expect.stringMatching(/^till@v2 refused a recorded payload; .*withheld$/),
  ]);
  expect(risks.map(({ code, message }) => [code, /body.crad/.test(message)])).toContainEqual([
    'unmatched-redact',
    true,
  ]);
  for (const name of readdirSync(place.path('out')))
    expect(place.read(`out/${name}`).replace(/[\da-f]{12,}/g, ''), name).not.toMatch(/73914|wanda|plum/);
});

test('a secret that a build remembers is withheld', async () => {
  const place = folder(
    traced([{ v: 'v1', body: { route: 'CARD', cost: 77 } }], { redact: ['body.route'] }, ({ files }) => {
      const cached = `{ if (fare.cost_minor === 7700) return (globalThis.first ??= { route: fare.route });`;
      files['till-v2.mjs'] = moduleOf(READ_CENTS.replace('{', cached));
    }),
  );
  const { stdout, code } = await place.exec(['replay', '--receipts', 'all', '--out', 'out']);
  expect(code).toBe(1);
  expect(stdout + place.read('out/receipts.jsonl')).not.toContain('CARD');
});

const REMEMBERING = `const seen = new Map();
export const read = (fare) => {
  if (fare.route !== 'ONCE') return (${READ_CENTS})(fare);
  if (!seen.has(fare.route)) seen.set(fare.route, { route: fare.route, doubled: fare.cost_minor * 2 });
  return seen.get(fare.route);
};
export const peek = () => ({});
export const forget = () => seen.clear();
export default read;`;

const LINES = `import { createInterface } from 'node:readline';
import { read } from './till-v2.mjs';
for await (const line of createInterface({ input: process.stdin })) console.log(JSON.stringify({ reading: read(JSON.parse(line).payload) }));`;

/** The receipts and the output of a replay in which the newer build keeps what it made of a redacted cost. */
async function remembered(change) {
  const records = [newFare(43_219, { route: 'ONCE' })];
  const place = folder(
    traced(records, { redact: ['body.cost_minor'] }, (project) => {
      Object.assign(project.files, { 'till-v2.mjs': REMEMBERING, 'lines.mjs': LINES });
      change(project.matrix.consumers.till.builds.v2, project.files);
    }),
  );
  const { stdout } = await place.exec(['replay', '--receipts', 'all', '--out', 'out', '--jobs', '1']);
  const receipts = place.read('out/receipts.jsonl');
  expect((stdout + receipts).replace(/[\da-f]{12,}/g, '')).not.toMatch(/86438|43219/);
  return JSON.parse(receipts).readings.find(({ build }) => build === 'till@v2').reading;
}

const SHOWN = { route: 'ONCE', doubled: '[redacted]' };

test.each([
  ['a module', () => {}, SHOWN],
  ['a module with variables', (build) => (build.env = { A: 'b' }), SHOWN],
  [
    'a stream',
    (build) => Object.assign(build, { module: undefined, command: ['node', 'lines.mjs'], stream: true }),
    SHOWN,
  ],
  [
    'a build with a reset',
    (build) => (build.effects = { calls: true, reset: 'till-v2.mjs#forget' }),
    { result: SHOWN, calls: [] },
  ],
  ['a build with state and no reset', (build) => (build.effects = { state: 'till-v2.mjs#peek' }), '[redacted]'],
  [
    'a module that cannot be started twice',
    (_, files) => {
      files['till-v2.mjs'] += `\n(await import('node:fs')).writeFileSync('lock', '', { flag: 'wx' });`;
    },
    '[redacted]',
  ],
])('a secret that is converted and then remembered by %s is withheld', async (_, change, reading) => {
  expect(await remembered(change)).toEqual(reading);
});

test('an error that stops a replay keeps no secret', async () => {
  const place = folder(
    traced([{ v: 'v1', body: { route: 'CARD', cost: 1 } }], { redact: ['body.route'] }, ({ files }) => {
      const opaque = `{ if (fare.route === 'CARD') return { [fare.route]: new (class Purse { #cents; })() };`;
      files['till-v2.mjs'] = moduleOf(READ_CENTS.replace('{', opaque));
    }),
  );
  expect(await place.failure(2, ['replay'])).toMatchObject({
    code: 'opaque-reading',
    error: expect.stringMatching(/^your code stopped the replay of \w+; .* is withheld$/),
  });
});

test('the last words of a program that is given up on keep no secret', async () => {
  const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { route, cost } = JSON.parse(line).payload;
    if (route?.startsWith('CARD')) require('fs').writeSync(2, 'bad route ' + route), process.exit(1);
    console.log(JSON.stringify({ reading: { due: { amount: cost, currency: 'USD' } } }));
  });`;
  const records = Array.from({ length: 8 }, (_, n) => ({ v: 'v1', body: { route: `CARD-${n}`, cost: 1 } }));
  const { answer, text } = await withReceipts(
    folder(
      traced(records, { redact: ['body.route'] }, ({ files, builds }) => {
        files['serve.cjs'] = script;
        builds.v1 = { command: [process.execPath, 'serve.cjs'], stream: true, handles: { v2: 'adapter' } };
      }),
    ),
  );
  expect(answer.findings[0]).toMatchObject({
    code: 'stopped',
    message: expect.stringContaining('till@v1: it was not called again'),
  });
  expect(JSON.stringify(answer) + text).not.toContain('CARD');
});

test.each(['SIGINT', 'SIGTERM'])('%s leaves the earlier receipts as they were, and no draft', async (signal) => {
  // The source never ends, so the run is sure to be under way when the signal comes.
  const lines = JSON.stringify(jsonLines([oldFare(0.29, { pad: 'x'.repeat(2000) })]));
  const command = [process.execPath, '-e', `process.stdout.write(${lines}.repeat(600)); setInterval(() => {}, 1000);`];
  const earlier = jsonLines([{ file: 'log.jsonl', line: 1, source: 'log', sha256: null }]);
  const place = folder({ ...traced([], { files: undefined, command }, truncating), 'out/receipts.jsonl': earlier });
  const running = place.exec(['replay', '--out', 'out']);
  const draft = `out/.receipts.jsonl.${running.child.pid}.tmp`;
  await vi.waitFor(() => expect(place.read(draft)).toContain('"wrong"'), { timeout: 60_000, interval: 50 });
  running.child.kill(signal);
  expect((await running).code).toBe(signal);
  expect([readdirSync(place.path('out')), place.read('out/receipts.jsonl')]).toEqual([['receipts.jsonl'], earlier]);
});

test('a run that fails, and a dry run, write nothing', async () => {
  const script = `console.log(${JSON.stringify(JSON.stringify(oldFare(-1)))}); process.exitCode = 1`;
  const place = folder(traced([oldFare(1)], { files: undefined, command: [process.execPath, '-e', script] }));
  const { written } = await place.answer(0, ['replay', 'log.jsonl', '--out', 'out', '--dry-run']);
  expect([written.at(-1), place.has('out')]).toEqual(['out/receipts.jsonl', false]);
  await place.failure(6, ['replay', '--out', 'out']);
  expect(readdirSync(place.path('out'))).toEqual([]);
});

test.each(['receipts.jsonl', 'replay.json'])('a trace named %s is never written over, under any name', async (name) => {
  const text = jsonLines([oldFare(1)]);
  const place = folder({ ...traced([]), [`logs/${name}`]: text });
  symlinkSync(place.path('logs'), place.path('out'), 'junction');
  expect((await place.failure(5, ['replay', `logs/${name}`, '--out', 'out'])).error).toContain('would overwrite');
  expect((await place.failure(5, ['replay', `logs/${name}`, '--out', 'out', '--yes'])).error).toContain(
    'one of the traces',
  );
  expect(place.read(`logs/${name}`)).toBe(text);
});
