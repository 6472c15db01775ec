// @module-tag slow

import { expect, it } from 'vitest';
import { jsonLines } from '../../support/folder.js';
import { fare } from '../../support/projects.js';
import { faults, run, runIn, single, stopped } from '../../support/run.js';
import { each, HOOK, realServer, resultsOf, withPackages } from './support.js';

it('records the calls of any client, and lets none reach its address', async () => {
  const real = await realServer();
  const app = `import { request } from 'node:http'; import { get } from 'node:https'; import { connect } from 'node:http2';
    import Stripe from 'stripe'; import { once } from 'node:events'; import { Worker } from 'node:worker_threads';
    import { gzipSync } from 'node:zlib';
    const at = '127.0.0.1:${real.port}';
    await fetch('http://' + at + '/while-loading');
    const stripe = new Stripe('sk_test_made_up', { host: '127.0.0.1', port: ${real.port} });
    export const charge = async ({ n }) => (await stripe.charges.create({ amount: n, metadata: { a: 'b' } })).id;
    export const plain = ({ n }) => new Promise((done) =>
      request('http://' + at + '/a', { method: 'PUT' }, (res) => done(res.statusCode)).end(JSON.stringify({ n })));
    export const zipped = ({ n }) => new Promise((done) => {
      const headers = { expect: '100-continue', 'content-encoding': 'gzip' };
      const call = request('http://' + at + '/a', { method: 'PUT', headers }, (res) => done(res.statusCode));
      call.on('continue', () => call.end(gzipSync(JSON.stringify({ n }))));
    });
    export const secure = ({ n }) => void get('https://' + at + '/a?n=' + n);
    export const form = ({ n }) => {
      const body = new FormData();
      for (const value of [n, 'x']) body.append('n', value);
      fetch('https://' + at + '/a', { method: 'POST', body });
    };
    export const later = ({ n }) => void setTimeout(() => fetch('http://' + at + '/' + n), 20);
    // Node's own copy of undici, reached as the package reaches it.
    const dispatcher = () => (new Response(), globalThis[Symbol.for('undici.globalDispatcher.1')]);
    export const undici = ({ n }) => n === 6 ? dispatcher().request({ origin: 'http://' + at, path: '/', method: 'GET' }) : 1;
    export const threaded = ({ n }) => n === 6 ? once(new Worker('fetch("http://' + at + '")', { eval: true }), 'exit') : 1;
    export const uncaught = ({ n }) => { if (n === 6) try { connect('http://' + at); } catch {} return 1; };`;
  const calls = { 'POST /v1/*': { body: { id: 'ch_1' } }, 'PUT /a': { status: 204 } };
  const calling = (name, more) => ({
    expect: { calls: [] },
    v1: { module: `app.mjs#${name}`, effects: { calls, ...more } },
  });
  const consumers = Object.fromEntries(
    ['charge', 'plain', 'zipped', 'secure', 'form', 'undici', 'threaded', 'uncaught'].map((n) => [n, calling(n)]),
  );
  consumers.later = calling('later', { waitMs: 100 });
  const answer = await runIn(withPackages(single(consumers, { 'app.mjs': app })));
  const host = `127.0.0.1:${real.port}`;
  const did = (result, method, path, body = null) => ({ result, calls: [{ method, host, path, body }] });
  expect(resultsOf(answer, 'base')).toEqual({
    charge: did('ch_1', 'POST', '/v1/charges', { amount: '6', 'metadata[a]': 'b' }),
    plain: did(204, 'PUT', '/a', { n: 6 }),
    zipped: did(204, 'PUT', '/a', { n: 6 }),
    secure: did(null, 'GET', '/a?n=6'),
    form: did(null, 'POST', '/a', { n: ['6', 'x'] }),
    later: did(null, 'GET', '/6'),
    undici: expect.stringMatching(/^error: .*undici cannot be recorded/),
    threaded: expect.stringMatching(/^error: .*worker thread cannot be recorded/),
    uncaught: expect.stringMatching(/^error: .*node:http2 cannot be recorded/),
  });
  expect(real.connections).toBe(0);
});

it('asks for state in the instances that the build has, and takes a failing hook for an error', async () => {
  const db = 'const rows = []; const dump = (...args) => [...args, ...rows]; const clear = () => { rows.length = 0; };';
  const save = `({ n }) => { if (typeof n !== 'number') throw new Error('no n'); rows.push(n); }`;
  const esm = (from) => `import { rows } from './${from}'; export default ${save};`;
  const files = {
    'db.ts': `${db} export { rows, dump, clear };`,
    'db.mjs': `${db} export { rows, dump, clear }; export const broken = () => { throw new Error('no table'); };`,
    'db.js': `${db} module.exports = { rows, dump, clear };`,
    'app.ts': esm('db.ts'),
    'mixed.ts': esm('db.mjs'),
    'common.ts': esm('db.js'),
    'app.js': `const { rows } = require('./db.js'); module.exports = ${save};`,
  };
  const storing = (module, db, state = 'dump') => ({
    expect: { state: [6] },
    v1: { module, effects: { state: `${db}#${state}`, reset: `${db}#clear` } },
  });
  const consumers = {
    typed: storing('app.ts', 'db.ts'),
    mixed: storing('mixed.ts', 'db.mjs'),
    common: storing('common.ts', 'db.js'),
    required: storing('app.js', 'db.js'),
  };
  const answer = await run(single({ ...consumers, broken: storing('mixed.ts', 'db.mjs', 'broken') }, files));
  expect(resultsOf(answer, 'base')).toEqual({
    ...each(consumers, { result: null, state: [6] }),
    broken: 'error: its state failed: no table',
  });
  expect(faults(answer)).toMatchObject(each(consumers, []));
});

it('finds a wrong call in run, fuzz, replay, impact and gate', async () => {
  const charging = (cents) => `import { Hono } from 'hono';
    export default new Hono().post('/hook', async (c) => {
      const fare = await c.req.json();
      const cents = ${cents};
      if (!Number.isFinite(cents)) return c.text('no cost', 400);
      await fetch(process.env.BANK + '/charges', { method: 'POST', body: JSON.stringify({ cents }) });
      return c.json({});
    });`;
  const place = withPackages(
    fare(({ matrix, files, builds }) => {
      files['till-v1.mjs'] = charging('Math.round((fare.cost ?? NaN) * 100)');
      files['till-v2.mjs'] = charging("fare.currency === 'USD' ? fare.cost_minor : NaN");
      files['up.mjs'] = files['up.mjs'].replace('Math.round', 'Math.floor');
      files['log.jsonl'] = jsonLines([1, 0.29].map((cost) => ({ route: 'A7', cost })));
      Object.assign(matrix.consumers.till, { via: HOOK, env: { BANK: '{url}' }, effects: { calls: true } });
      matrix.fields.cost.conflict = 'prefer-new';
      matrix.scenarios.ride.expect.till = { calls: [{ body: { cents: 1250 } }] };
      matrix.traces = { log: { files: 'log.jsonl', version: 'v1' } };
      builds.v1.handles.v2 = 'reject';
    }),
  );
  const failed = ({ cells }) => cells.filter(({ holds }) => !holds).map((c) => `${c.build} on ${c.version}`);
  expect(faults(await runIn(place))).toEqual({ till: [] });
  expect(failed(await place.answer(1, ['fuzz', '--runs', '100', '--seed', '1']))).toEqual(['till@v2 on v1']);
  const replayed = await place.answer(1, ['replay']);
  expect(replayed.findings.map(({ message }) => message)).toEqual([expect.stringMatching(/cents as 28, not 29/)]);
  const { conditions } = await place.answer(1, ['gate', '--to', 'v2']);
  expect(conditions.find(({ id }) => id === 'replay').status).toBe('failed');
  const flags = ['--module', 'till-v1.mjs', '--via', 'POST /hook', '--effects'];
  const env = { BANK: `http://127.0.0.1:${(await realServer()).port}` };
  const { changes } = await place.answer(1, ['impact', 'old.json', 'new.json', ...flags], { env });
  expect(changes.filter(({ ok }) => !ok)).toHaveLength(1);
});

it('gives each payload the effects that follow its answer', async () => {
  const app = `import { readFile } from 'node:fs/promises'; import { setTimeout as sleep } from 'node:timers/promises';
    const rows = [];
    export const drain = () => rows.splice(0);
    const work = async (n) => { await sleep(5); await readFile('app.mjs'); await sleep(6); rows.push(n); await fetch(process.env.BANK + '/' + n); };
    export default ({ n }) => { if (typeof n !== 'number') throw new Error('no n'); work(n); };`;
  const python = `import asyncio, threading
rows = []
def drain():
    return [rows.pop() for _ in list(rows)]
async def work(n):
    await asyncio.sleep(0.005)
    threading.Timer(0.005, rows.append, [n]).start()
async def handle(order):
    asyncio.create_task(work(order["n"] + 0))`;
  const consumers = {
    timers: {
      expect: { state: [6], calls: [{ path: '/6' }] },
      v1: { module: 'app.mjs', env: { BANK: '{url}' }, effects: { calls: true, state: 'app.mjs#drain' } },
    },
    tasks: { expect: { state: [6] }, v1: { module: 'app.py#handle', effects: { state: 'app.py#drain' } } },
  };
  const answer = await run(single(consumers, { 'app.mjs': app, 'app.py': python }));
  expect(faults(answer)).toEqual(each(consumers, []));
});

it.each([
  ['made a call', { calls: true }],
  ['changed its state', { state: 'app.mjs#dump' }],
])('stops when a queue %s after the build seemed done', async (what, effects) => {
  const app = `const [queue, rows] = [[], []];
    export const dump = () => rows;
    setInterval(() => { for (const job of queue.splice(0)) job(); }, 50);
    export default ({ n }) => void queue.push(() => queue.push(() => (rows.push(n), fetch(process.env.BANK))));`;
  const v1 = { module: 'app.mjs', env: { BANK: '{url}' }, effects };
  expect(await stopped(run(single({ queue: { expect: { result: null }, v1 } }, { 'app.mjs': app })))).toMatchObject({
    exit: 3,
    message: `queue@v1 ${what} after it had answered and seemed done`,
    hint: expect.stringContaining('effects.waitMs to 400'),
  });
});

it('does not take an ignored part of the state for late work', async () => {
  const app = `let [last, ticks] = [0, 0];
    setInterval(() => ticks++, 150);
    export const dump = () => ({ last, ticks });
    export default ({ n }) => { if (typeof n !== 'number') throw new Error('no n'); last = n; };`;
  const v1 = { module: 'app.mjs', effects: { state: 'app.mjs#dump' } };
  const consumers = { ticking: { expect: { state: { last: 6 } }, ignore: ['state.ticks'], v1 } };
  expect(faults(await run(single(consumers, { 'app.mjs': app })))).toEqual({ ticking: [] });
});

it('fails a build that records its calls and never makes one', async () => {
  const app = `export default ({ n }) => { if (typeof n !== 'number') throw new Error('no n'); return { n }; };`;
  const v1 = { module: 'app.mjs', effects: { calls: true } };
  const files = single({ batch: { expect: { result: { n: 6 } }, v1 } }, { 'app.mjs': app, 'log.jsonl': '{"n":1}' });
  const place = withPackages(files);
  for (const command of [['run'], ['fuzz', '--runs', '5'], ['replay', 'log.jsonl']]) {
    const { findings, cells } = await place.answer(1, command);
    expect([findings.map(({ code }) => code), cells[0].holds]).toEqual([['untested'], false]);
  }
});
