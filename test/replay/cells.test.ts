import { expect, test } from 'vitest';
import { cellOf, moduleOf, READ_CENTS, READ_DOLLARS, upgradeBy } from '../support/projects.js';
import { single } from '../support/run.js';
import { codes, located, newFare, oldFare, replay, some, traced, truncating } from './support.js';

test('a version with no records is untested, and does not change the verdict', async () => {
  const answer = await replay(traced([oldFare(1)], {}, ({ builds }) => delete builds.v1.handles));
  expect(answer.cells.map(({ version, tested }) => `${version} ${tested}`)).toEqual([
    'v1 true',
    'v2 false',
    'v1 true',
    'v2 false',
  ]);
  expect([answer.ok, codes(answer.risks)]).toEqual([true, ['untested']]);
});

test('nothing is added to a record, so a dual-field cell fails on one that lacks the old spelling', async () => {
  const records = [newFare(100, { cost: 1 }), newFare(100), newFare(100, { currency: 'EUR' })];
  const answer = await replay(traced(records, {}, ({ builds }) => (builds.v1.handles.v2 = 'dual-field')));
  expect([located(answer), some(cellOf(answer, 'v1', 'v2').outcomes)]).toEqual([
    ['refused 2'],
    { preserved: 1, rejected: 2 },
  ]);
});

test('a refusal passes where the old version cannot say it, but a cell that preserves nothing does not hold', async () => {
  const euros = newFare(100, { currency: 'EUR' });
  expect((await replay(traced([euros, newFare(100)]))).ok).toBe(true);
  expect(codes((await replay(traced([euros]))).findings)).toEqual(['none-preserved', 'none-preserved']);
});

test.each(['cutover', 'reject'])('a %s cell goes through its adapter, and without one is left out', async (claim) => {
  const answer = await replay(
    traced([oldFare(0.29), oldFare(1), newFare(100)], {}, (project) => {
      truncating(project);
      delete project.matrix.adapters.down;
      project.builds.v1.handles.v2 = project.builds.v2.handles.v1 = claim;
    }),
  );
  expect([located(answer), answer.unjudged, codes(answer.risks)]).toEqual([['wrong-reading 1'], 1, ['unjudged']]);
  expect(answer.leftOut).toMatchObject([{ build: 'till@v1', version: 'v2' }]);
});

test("a lossy adapter's rounding passes, and its losses are an open risk", async () => {
  const answer = await replay(
    traced([oldFare(1), oldFare(1.004)], {}, ({ matrix, files }) => {
      delete files['v1.schema.json'].properties.cost.multipleOf;
      matrix.adapters.up = { from: 'v1', to: 'v2', builtin: true, lossy: 'rounds to cents' };
    }),
  );
  expect([answer.ok, some(cellOf(answer, 'v2', 'v1').outcomes)]).toEqual([true, { preserved: 1, lossy: 1 }]);
  expect(codes(answer.risks)).toEqual(['loss', 'untested']);
});

test.each([
  [{}, 2],
  [{ context: { rate: 3 } }, 3],
  [{ contextPath: 'ctx' }, 5],
  [{ contextPath: 'text' }, 7],
])('with %j the rate in the context is %i', async (source, rate) => {
  const v1 = `(p, { rate }) => (p.n === 6 || rate === ${rate} ? { n: p.n } : { unresolved: 'another rate' })`;
  const files = single(
    { app: { expect: { n: 6 }, v1 } },
    { 'log.jsonl': JSON.stringify({ body: { n: 1 }, ctx: { rate: 5 }, text: '{"rate":7}' }) },
  );
  files['matrix.yaml'].traces = { log: { files: 'log.jsonl', payloadPath: 'body', ...source } };
  expect(some((await replay(files)).cells[0].outcomes)).toEqual({ preserved: 1 });
});

test('a 64-bit number reaches a build with every digit', async () => {
  const digits = `(text) => ({ id: /"id":(\\d+)/.exec(text)?.[1] ?? null, due: '12.50 USD' })`;
  const line = '{"v":"v1","body":{"route":"A7","cost":1,"id":9007199254740993}}';
  const through = (up) =>
    traced([line], {}, ({ matrix, files, builds }) => {
      for (const build of Object.values(builds)) Object.assign(build, { module: 'digits.mjs', input: 'text' });
      files['digits.mjs'] = moduleOf(digits);
      Object.assign(matrix.adapters, up && { up });
    });
  expect((await replay(through({ from: 'v1', to: 'v2', builtin: true }))).ok).toBe(true);
  expect((await replay(through())).findings[0].message).toContain('9007199254740992');
});

test.each([
  [{}, 0.29, []],
  [{ only: 'replay' }, 0.29, []],
  [{ only: 'fuzz' }, 0.29, ['wrong-reading']],
  [{ until: '2026-01-01' }, 0.29, ['wrong-reading']],
  [{}, 2, []],
  [{ only: 'replay' }, 2, ['stale-waiver']],
])('a valid waiver with %j, on a fare of %f', async (more, cost, expected) => {
  const files = traced([oldFare(1), oldFare(cost)], {}, truncating);
  files['matrix.yaml'].waivers = [{ build: 'till@v2', fixture: 'valid', reason: 'known', ...more }];
  expect(codes((await replay(files, { asOf: '2026-06-01' })).findings)).toEqual(expected);
});

const fares = Array.from({ length: 600 }, (_, n) => oldFare(n + 20));

test.each([
  ['hangs', 'for (;;);'],
  ['never settles', 'return new Promise(() => {});'],
  ['exits', 'process.exit(0);'],
  ['is killed', `process.kill(process.pid, 'SIGKILL');`],
])('a build that %s on one record fails that record alone', async (_, how) => {
  const answer = await replay(
    traced(fares, {}, ({ files, builds }) => {
      builds.v2.timeoutMs = 700;
      files['till-v2.mjs'] = moduleOf(READ_CENTS.replace('{', `{ if (fare.cost_minor === 31900) ${how}`));
    }),
  );
  expect([located(answer), some(cellOf(answer, 'v2', 'v1').outcomes)]).toEqual([
    ['error 300'],
    { preserved: 599, error: 1 },
  ]);
});

test('a build that hangs on every record ends the run early, and no waiver makes that a pass', {
  tags: 'slow',
}, async () => {
  const answer = await replay(
    traced(fares, {}, ({ matrix, files, builds }) => {
      builds.v1.timeoutMs = 300;
      files['till-v1.mjs'] = moduleOf(`(fare) => { while (fare.route === 'B'); return (${READ_DOLLARS})(fare); }`);
      files['log.jsonl'] = files['log.jsonl'].replaceAll('A7', 'B');
      matrix.waivers = [{ build: 'till@v1', fixture: 'valid', reason: 'slow' }];
    }),
  );
  expect(answer.findings[0]).toMatchObject({ code: 'stopped', message: expect.stringMatching(/till@v1.*300 ms/) });
  expect(answer.records.total).toBeLessThan(fares.length);
});

test('a long-lived command is sent records before it has answered, and is restarted after a crash', async () => {
  // It holds back the answer to a fare of 20 until another line has come, so one at a time would hang it.
  const script = `let held = '';
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { cost_minor } = JSON.parse(line).payload;
    if (cost_minor === 31900) process.exit(3);
    held += JSON.stringify({ reading: { due: { amount: cost_minor / 100, currency: 'USD' } } }) + '\\n';
    if (cost_minor !== 2000) require('fs').writeSync(1, held), (held = '');
  });`;
  const answer = await replay(
    traced(fares, {}, ({ files, builds }) => {
      files['serve.cjs'] = script;
      builds.v2 = { command: [process.execPath, 'serve.cjs'], stream: true, handles: { v1: 'adapter' } };
    }),
  );
  expect([located(answer), some(cellOf(answer, 'v2', 'v1').outcomes)]).toEqual([
    ['error 300'],
    { preserved: 599, error: 1 },
  ]);
});

test("an adapter's output must be valid under its target schema", async () => {
  const answer = await replay(
    traced([oldFare(1), oldFare(0.07)], {}, ({ files }) => (files['up.mjs'] = upgradeBy('cost * 100'))),
  );
  expect(located(answer)).toEqual(['invalid-output 2']);
});
