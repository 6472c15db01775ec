// @module-tag slow

import { readdirSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { folder, jsonLines, lacks } from '../../support/folder.js';
import { faults, run, runIn, single, stopped } from '../../support/run.js';
import { each, HOOK, isRunning, resultsOf, withPackages } from './support.js';

const SIX = { status: 200, body: { n: 6 } };
const served = (module, more) => ({ expect: SIX, v1: { module, via: HOOK, ...more } });
const CHECK = `const check = ({ n }) => { if (typeof n !== 'number') throw new Error('no n'); return { n }; };`;
const EXPRESS = `${CHECK} const app = express().post('/hook', express.json(), (req, res) => res.json(check(req.body)));`;
const FASTIFY = `import fastify from 'fastify'; ${CHECK}
  const app = fastify().register(async (scope) => scope.post('/hook', async ({ body }) => check(body)));`;

it('sends requests to every kind of module', async () => {
  const files = {
    'express.ts': `import express from 'express'; ${EXPRESS} export { app };`,
    'common.cjs': `const express = require('express'); ${EXPRESS} module.exports = app;`,
    'main.js': `const express = require('express'); ${EXPRESS} setTimeout(() => app.listen(process.env.PORT), 50);`,
    'fastify.mjs': `${FASTIFY} export default app;`,
    'listens.mjs': `${FASTIFY} await app.listen({ host: '127.0.0.1', port: 0 });`,
    'hono.mjs': `import { Hono } from 'hono'; ${CHECK}
      export default new Hono().post('/hook', async (c) => (c.executionCtx.waitUntil(Promise.resolve()), c.json(check(await c.req.json()))));`,
    'koa.mjs': `import Koa from 'koa'; import { json } from 'node:stream/consumers'; ${CHECK}
      export default new Koa().use(async (ctx) => { ctx.body = check(await json(ctx.req)); });`,
    'plain.mjs': `import { createServer } from 'node:http'; import { json } from 'node:stream/consumers'; ${CHECK}
      export const listener = async (req, res) => res.end(JSON.stringify(check(await json(req))));
      export const server = createServer((req, res) => listener(req, res).catch(() => res.writeHead(500).end()));
      export const POST = async (request, _) => Response.json(check(await new Request(request).json()));
      export const edge = async (request, _) => request.headers.get('X-Shop') && Response.json(check(await request.json()));`,
  };
  const consumers = {
    express: served('express.ts#app'),
    common: served('common.cjs'),
    main: served('main.js', { env: { PORT: '{port}' } }),
    fastify: served('fastify.mjs'),
    listens: served('listens.mjs'),
    hono: served('hono.mjs'),
    koa: served('koa.mjs'),
    listener: served('plain.mjs#listener'),
    server: served('plain.mjs#server'),
    next: served('plain.mjs#POST'),
    edge: served('plain.mjs#edge', { via: { ...HOOK, headers: { 'X-Shop': 'a' } } }),
  };
  const answer = await runIn(withPackages(single(consumers, files)));
  expect(faults(answer)).toEqual(each(consumers, []));
  expect(resultsOf(answer, 'base')).toEqual(each(consumers, SIX));
  expect(resultsOf(answer, 'null')).toMatchObject({
    express: 'rejected: status 500: Error: no n',
    next: 'rejected: status 500: no n',
  });
});

it('signs as Stripe does, and shows the secret nowhere', async () => {
  const app = `import Stripe from 'stripe';
    const { SECRET } = process.env;
    console.log('checking with ' + SECRET);
    export default async (request) => {
      const { n } = Stripe.webhooks.constructEvent(await request.text(), request.headers.get('stripe-signature'), SECRET);
      if (n === null) process.exit(console.error('Error: lost ' + SECRET));
      if (n === undefined) throw new Error('no n under ' + SECRET);
      return Response.json({ n, [SECRET]: SECRET });
    };`;
  const via = { ...HOOK, sign: { as: 'stripe', secret: 'whsec_made+up' } };
  const consumers = {
    right: served('app.mjs', { via, env: { SECRET: 'whsec_made+up' } }),
    other: served('app.mjs', { via, env: { SECRET: 'whsec_other' } }),
  };
  const lines = [];
  const answer = await runIn(withPackages(single(consumers, { 'app.mjs': app })), { onOutput: (l) => lines.push(l) });
  expect(resultsOf(answer, 'base')).toEqual({
    right: { status: 200, body: { n: 6, '[redacted]': '[redacted]' } },
    other: expect.stringMatching(/^rejected: status 500: No signatures found/),
  });
  expect(lines).toContain('checking with [redacted]');
  expect(JSON.stringify([answer, lines])).not.toContain('made+up');
});

it('sends what GitHub does, with a new delivery id each time that no reading shows', async () => {
  const app = `const seen = new Set();
    export default async (request) => {
      const [event, id] = ['x-github-event', 'x-github-delivery'].map((name) => request.headers.get(name));
      if (seen.has(id)) throw new Error('seen before');
      seen.add(id);
      return Response.json({ event, id });
    };`;
  const via = { ...HOOK, sign: { as: 'github', secret: 'ghs_made_up_8' } };
  const consumers = {
    plain: served('app.mjs', { via }),
    named: served('app.mjs', { via: { ...via, headers: { 'X-GitHub-Event': 'issues' } } }),
  };
  expect(resultsOf(await runIn(withPackages(single(consumers, { 'app.mjs': app }))), 'base')).toEqual({
    plain: { status: 200, body: { event: 'push', id: '{delivery}' } },
    named: { status: 200, body: { event: 'issues', id: '{delivery}' } },
  });
});

/** A server that does `process.env.ON_NULL` if n is null. It is a module, or with a port a program. */
const FAULTY = `import { appendFileSync } from 'node:fs'; import { createServer } from 'node:http';
  const faults = {
    hang: () => console.error('waiting for a lock'),
    spin() { appendFileSync('spinning', ''); for (;;); },
    crash() { throw new Error('out of range'); },
  };
  appendFileSync('pids', process.pid + ' ');
  createServer((req, res) => req.on('data', (text) => {
    const { n } = JSON.parse(text);
    if (n === null) return faults[process.env.ON_NULL]();
    res.writeHead(n === undefined ? 400 : 200).end(JSON.stringify({ n }));
  })).listen(process.env.PORT, '127.0.0.1');`;
const NOTES = { write: ['pids', 'spinning'] };
const faulty = (env, more) => served('app.mjs', { env, sandbox: NOTES, ...more });
/** As under `npm start`, the server is a grandchild. */
const started = (env, more) => ({
  expect: SIX,
  v1: {
    command: ['sh', '-c', `"${process.execPath}" app.mjs; exit $?`],
    via: HOOK,
    env: { PORT: '{port}', ...env },
    sandbox: NOTES,
    ...more,
  },
});
const PATIENTLY = { timeout: 30_000, interval: 20 };
const expectGone = (place) =>
  vi.waitFor(() => expect(place.read('pids').trim().split(' ').filter(isRunning)).toEqual([]), PATIENTLY);

describe.skipIf(process.platform === 'win32')('a faulty server', () => {
  it('spoils one check if it hangs or dies, and leaves no process', async () => {
    const consumers = {
      moduleHangs: faulty({ ON_NULL: 'hang' }, { timeoutMs: 1000 }),
      moduleSpins: faulty({ ON_NULL: 'spin' }, { timeoutMs: 1000 }),
      moduleDies: faulty({ ON_NULL: 'crash' }),
      hangs: started({ ON_NULL: 'hang' }, { timeoutMs: 1000 }),
      dies: started({ ON_NULL: 'crash' }),
    };
    const place = folder(single(consumers, { 'app.mjs': FAULTY }));
    const answer = await runIn(place);
    expect(faults(answer)).toEqual(each(consumers, ['v1 on v1: null error (error)']));
    expect(resultsOf(answer, 'null')).toEqual({
      moduleHangs: 'error: it gave no answer within 1000 ms: waiting for a lock',
      moduleSpins: 'error: it gave no answer within 1000 ms',
      moduleDies: 'error: it left an uncaught error: out of range',
      hangs: 'error: it gave no answer within 1000 ms: waiting for a lock',
      dies: 'error: its process exited with code 1: Error: out of range',
    });
    await expectGone(place);
  });

  it.each(['SIGINT', 'SIGKILL'])('leaves no process or file after %s', async (signal) => {
    const app = started({ ON_NULL: 'spin', FILE: '{file}' }, { timeoutMs: 60_000 });
    const [place, temporary] = [folder(single({ app }, { 'app.mjs': FAULTY })), folder().dir];
    const running = place.exec(['run'], { env: { TMPDIR: temporary } });
    await vi.waitFor(() => place.read('spinning'), PATIENTLY);
    expect(readdirSync(temporary)).not.toEqual([]);
    running.child.kill(signal);
    await running;
    await expectGone(place);
    await vi.waitFor(() => expect(readdirSync(temporary)).toEqual([]), PATIENTLY);
  });

  it.each([
    [
      { command: ['sh', '-c', 'echo migrating >&2; sleep 60'], args: ['{port}'], timeoutMs: 1 },
      'app@v1 cannot be started: it did not listen within 5001 ms: migrating',
    ],
    [{ module: 'idle.mjs', timeoutMs: 500 }, 'app@v1: idle.mjs exports no server and starts none'],
    [{ module: 'idle.mjs#port' }, 'app@v1: idle.mjs#port is no server'],
    [{ module: 'quits.mjs' }, 'app@v1: quits.mjs cannot be loaded: it called process.exit(1): no database'],
  ])('that never listens is a set-up error: %j', async (v1, message) => {
    const files = {
      'idle.mjs': 'export const port = 1;',
      'quits.mjs': 'console.error("no database"); process.exit(1);',
    };
    const error = await stopped(run(single({ app: { expect: SIX, v1: { via: HOOK, ...v1 } } }, files)));
    expect([error.exit, error.message]).toEqual([3, message]);
  });
});

it.skipIf(lacks('python3'))('reads the rows that a Python server writes to SQLite (needs Python)', async () => {
  const files = {
    'db.py': `import sqlite3
db = sqlite3.connect('shop.db', isolation_level=None)
db.execute('pragma synchronous = off')
db.execute('create table if not exists sales (n not null)')
def rows(): return [n for (n,) in db.execute('select n from sales')]
def clear(): db.execute('delete from sales')
`,
    'server.py': `import json, sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from db import db
class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        n = json.loads(self.rfile.read(int(self.headers['content-length']))).get('n')
        if n is not None: db.execute('insert into sales values (?)', [n])
        self.send_response(422 if n is None else 204)
        self.end_headers()
HTTPServer(('127.0.0.1', int(sys.argv[1])), Hook).serve_forever()
`,
    'log.jsonl': jsonLines([{ n: 1 }, { n: 2 }, { n: 3 }]),
  };
  const effects = { state: 'db.py#rows', reset: ['python3', '-BSc', 'import db; db.clear()'] };
  const v1 = { command: ['python3', '-B', 'server.py'], args: ['{port}'], via: HOOK, effects };
  const project = single({ app: { expect: { state: [6] }, v1 } }, files);
  project['matrix.yaml'].traces = { log: { files: 'log.jsonl', version: 'v1' } };
  const place = folder(project);
  const answer = await runIn(place);
  expect([faults(answer), resultsOf(answer, 'zero')]).toEqual([
    { app: [] },
    { app: { result: { status: 204, body: '' }, state: [0] } },
  ]);
  expect((await place.answer(0, ['replay', '--jobs', '2'])).cells[0].outcomes.preserved).toBe(3);
});
