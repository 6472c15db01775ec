import { createHash } from 'node:crypto';
import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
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
  expect(findings.map(({ message }) => message).join()).toContain('till@v2 refused a recorded payload');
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

test('readings are withheld only for a record whose payload holds a redacted value', async () => {
  const records = [newFare(100, { note: 'private' }), newFare(200, {}, { caller: 'private' })];
  const { receipts } = await withReceipts(folder(traced(records, { redact: ['body.note', 'caller'] })), {
    receipts: 'all',
  });
  expect(receipts.map(({ readings }) => readings.map(({ reading }) => reading))).toEqual([
    ['[redacted]', '[redacted]'],
    [due(2), due(2)],
  ]);
});

test('a finding does not repeat a record that a build puts in its error, and a receipt keeps no credential', async () => {
  const headers = { authorization: 'Bearer made-up-31c7', accept: 'text/plain' };
  const place = folder(
    traced([newFare(700, { iban: 'XX00MADEUP', headers })], {}, ({ files }) => {
      const throwing = `{ if (fare.iban) throw new Error('cannot book ' + JSON.stringify(fare));`;
      files['till-v2.mjs'] = moduleOf(READ_CENTS.replace('{', throwing));
    }),
  );
  const { answer, text } = await withReceipts(place);
  expect(JSON.stringify(answer)).toContain('cannot book {');
  expect(JSON.stringify(answer)).not.toMatch(/XX00MADEUP|made-up-31c7/);
  expect(text).toMatch(/XX00MADEUP.*text\/plain/);
  expect(text).not.toContain('made-up-31c7');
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

test.each(['SIGINT', 'SIGTERM'])(
  '%s leaves the earlier receipts as they were, and no draft',
  { tags: 'slow' },
  async (signal) => {
    // The source never ends, so the run is sure to be under way when the signal comes.
    const lines = JSON.stringify(jsonLines([oldFare(0.29, { pad: 'x'.repeat(2000) })]));
    const command = [
      process.execPath,
      '-e',
      `process.stdout.write(${lines}.repeat(600)); setInterval(() => {}, 1000);`,
    ];
    const earlier = jsonLines([{ file: 'log.jsonl', line: 1, source: 'log', sha256: null }]);
    const place = folder({ ...traced([], { files: undefined, command }, truncating), 'out/receipts.jsonl': earlier });
    const running = place.exec(['replay', '--out', 'out']);
    const draft = `out/.receipts.jsonl.${running.child.pid}.tmp`;
    await vi.waitFor(() => expect(place.read(draft)).toContain('"wrong"'), { timeout: 60_000, interval: 50 });
    running.child.kill(signal);
    expect((await running).code).toBe(signal);
    expect([readdirSync(place.path('out')), place.read('out/receipts.jsonl')]).toEqual([['receipts.jsonl'], earlier]);
  },
);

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
