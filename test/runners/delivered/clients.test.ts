import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { folder } from '../../support/folder.js';
import { run, runIn, single, stopped } from '../../support/run.js';
import { HOOK, resultsOf, withPackages } from './support.js';

const six = (v1) => ({ expect: 6, v1 });

it('answers a client with the payload, which it must ask for', { tags: 'slow' }, async () => {
  const client = `import Stripe from 'stripe';
    const { API } = process.env;
    const stripe = new Stripe('sk_test_made_up', { host: '127.0.0.1', port: new URL(API).port, protocol: 'http' });
    const get = async (path) => (await fetch(API + path)).json();
    export const viaStripe = async (id) => (await stripe.invoices.retrieve(id, { expand: ['lines'] })).n;
    export const prints = async () => console.log(JSON.stringify(await get('/v1/invoices/a')));
    export const pays = async () => void (await fetch(API + '/pay/' + (await get('/v1/invoices/a')).n));
    export const links = async () => [(await get('/v1/invoices/a')).n, API + '/next', new URL(API).host];
    export const elsewhere = async () => { throw new Error((await get('/v2/invoices/a')).error); };`;
  const asking = (name, more) =>
    six({
      module: `client.mjs#${name}`,
      args: ['in_1'],
      env: { API: '{url}' },
      via: { response: 'GET /v1/invoices/*' },
      ...more,
    });
  const consumers = Object.fromEntries(
    ['viaStripe', 'prints', 'links', 'elsewhere'].map((name) => [name, asking(name)]),
  );
  consumers.pays = asking('pays', { effects: { calls: true } });
  expect(resultsOf(await runIn(withPackages(single(consumers, { 'client.mjs': client }))), 'base')).toEqual({
    viaStripe: 6,
    prints: { n: 6 },
    links: [6, '{url}/next', '127.0.0.1:{port}'],
    elsewhere: 'error: it never asked for GET /v1/invoices/*: nothing answers GET /v2/invoices/a',
    pays: { result: null, calls: [{ method: 'GET', path: '/pay/6', body: null }] },
  });
});

describe.skipIf(process.platform === 'win32')('env, args and a stand-in program', () => {
  it('reach each build alone, and leave no file', { tags: 'slow' }, async () => {
    const shell = (script, more) => six({ command: ['sh', '-c', script, 'sh'], ...more });
    const files = {
      'app.mjs': `import { execSync } from 'node:child_process';
        const { SHOP } = process.env;
        export const shop = () => SHOP ?? 'none';
        export const echo = (...args) => args;
        export const runs = () => JSON.parse(execSync('shopctl show'));`,
    };
    const consumers = {
      north: six({ module: 'app.mjs#shop', env: { SHOP: 'north' } }),
      south: six({ module: 'app.mjs#shop', env: { SHOP: 'south' } }),
      plain: six({ module: 'app.mjs#shop' }),
      values: six({ module: 'app.mjs#echo', args: [1, { body: '{payload}' }, '{context}', 'is {payload}'] }),
      runs: six({ module: 'app.mjs#runs', via: { program: 'shopctl' } }),
      script: shell('shopctl show', { via: { program: 'shopctl' } }),
      never: shell('echo 6', { via: { program: 'shopctl' } }),
      file: shell('echo "$1 $(cat "$1")"', { args: ['{file}'] }),
      words: shell('echo "[$1, $BODY, $2]"', { args: ['{context}', 7], env: { BODY: '{payload}' } }),
      stream: shell('while read -r _; do echo "{\\"reading\\":[$1, $A, $(cat "$F")]}"; done', {
        stream: true,
        args: [1],
        env: { A: '2', F: '{file}' },
      }),
    };
    const temporary = folder().dir;
    const answer = await folder(single(consumers, files)).answer(1, ['run'], { env: { TMPDIR: temporary } });
    expect(resultsOf(answer, 'base')).toEqual({
      north: 'north',
      south: 'south',
      plain: 'none',
      values: [1, { body: { n: 6 } }, { rate: 2 }, 'is {"n":6}'],
      runs: { n: 6 },
      script: { n: 6 },
      never: 'error: it never ran shopctl',
      file: '{file} {"n":6}',
      words: [{ rate: 2 }, { n: 6 }, 7],
      stream: [1, 2, { n: 6 }],
    });
    expect(readdirSync(temporary)).toEqual([]);
  });
});

it.each([
  [{ module: 'a.py#f', via: HOOK }, 'a Python function takes no request'],
  [{ module: 'a.py' }, 'a.py needs the name of a function'],
  [{ module: 'a.py#f', input: 'text' }, 'input does not go with a Python module'],
  [{ module: 'a.py#f', env: { A: '{payload}' } }, 'it starts once, so env cannot hold'],
  [{ command: ['a'], via: HOOK }, 'the server is not told its port'],
  [{ command: ['a'], stream: true, via: HOOK }, 'a server is no stream'],
  [{ command: ['a'], via: HOOK, args: ['{port}', '{payload}'] }, 'it starts once, so args cannot hold'],
  [{ command: ['a'], effects: { calls: true } }, 'only calls that it sends to {url} can be recorded'],
  [{ module: 'a.mjs', via: HOOK, args: [] }, 'a module that is a server takes no args'],
  [{ module: 'a.mjs', args: ['{context}'] }, 'with these args it never gets the payload'],
])('refuses keys that cannot work together: %j', async (v1, message) => {
  const error = await stopped(run(single({ app: six(v1) }, { 'a.py': '', 'a.mjs': '' })));
  expect([error.exit, error.message]).toEqual([2, expect.stringContaining(message)]);
  expect(error.message).toMatch(/matrix\.yaml:\d+/);
});
