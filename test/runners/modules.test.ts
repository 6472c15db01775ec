import { describe, expect, it } from 'vitest';
import { folder } from '../support/folder.js';
import { fare, moduleOf } from '../support/projects.js';
import { checksOf, faults, run, runIn, single, stopped } from '../support/run.js';

const READ = `(p) => { if (typeof p.n !== 'number') throw new Error('no n'); return p.n; }`;
const noFaults = (consumers) => Object.fromEntries(Object.keys(consumers).map((name) => [name, []]));

describe('a module', () => {
  it('loads in every layout', async () => {
    const layouts = {
      'esm.mjs': `export default ${READ}`,
      'common.cjs': `module.exports = ${READ}`,
      'compiled.js': `exports.__esModule = true; exports.default = ${READ}`,
      'named.cjs#read': `exports.read = ${READ}`,
      'method.ts#Quote.parse': `export class Quote { static read = ${READ}; static parse(p: unknown) { return this.read(p); } }`,
      'imports.mts': `import read from './esm.mjs'; enum E { A } export default async (p: object) => read(p) + E.A;`,
      'waits.mjs': `await null; export default ${READ}`,
    };
    const consumers = Object.fromEntries(
      Object.keys(layouts).map((module, i) => [`c${i}`, { expect: 6, v1: { module } }]),
    );
    const files = Object.fromEntries(Object.entries(layouts).map(([module, text]) => [module.split('#')[0], text]));
    expect(faults(await run(single(consumers, files)))).toEqual(noFaults(consumers));
  });

  it('may share a CommonJS package, and a file of its own, with other builds', async () => {
    const uses = (imports, ready) =>
      `${imports}\nif (!(${ready})) throw new Error('not ready');\nexport default ${READ}`;
    const modules = {
      'first.ts': uses(`import web from 'web'; import { once } from './once.js';`, 'web() && once'),
      'again.ts': uses(`import web from 'web'; import { once } from './once.js';`, 'web() && once'),
      'named.mts': uses(`import web, { Router } from 'web';`, 'web() && Router()'),
      'plain.mjs': uses(`import web from 'web';`, 'web()'),
      'mixed.mjs': uses(`import web from 'web'; import { once } from './once.ts';`, 'web() && once'),
      'needs.cts': `const web = require('web'); web.Router(); module.exports = ${READ}`,
    };
    const shared = {
      'node_modules/web/index.js': 'exports = module.exports = () => true; exports.Router = () => true;',
      'once.ts': `import web from 'web'; if (web.taken) throw new Error('twice'); export const once: boolean = (web.taken = true);`,
    };
    const consumers = Object.fromEntries(
      Object.keys(modules).map((module, i) => [`c${i}`, { expect: 6, v1: { module } }]),
    );
    expect(faults(await run(single(consumers, { ...modules, ...shared })))).toEqual(noFaults(consumers));
  });

  it('gets its own copy of the payload and the context, or the text with every digit', async () => {
    const consumers = {
      mutates: {
        expect: 12,
        v1: `(p, c) => { const n = must(p.n, 'number') * c.rate; p.n = c.rate = 'x'; return n; }`,
      },
      parsed: { expect: '9007199254740992', v1: '(p) => String(p.id)' },
      text: { expect: '9007199254740993', v1: { input: 'text', source: `(text) => /"id":(\\d+)/.exec(text)[1]` } },
      list: { expect: 'a,b', v1: `() => Object.assign(['a', 'b'], { toJSON() { return this.join(); } })` },
    };
    const files = single(consumers, { 'six.json': '{ "n": 6, "id": 9007199254740993 }' });
    files['matrix.yaml'].scenarios.six.payloads.v1 = 'six.json';
    expect(faults(await run(files))).toEqual(noFaults(consumers));
  });

  it('spoils only the check in which it hangs, exits or dies', { tags: 'slow' }, async () => {
    const onNull = (act, timeoutMs) => ({
      expect: 6,
      v1: { timeoutMs, source: `async (p) => { if (p.n === null) { ${act} } return must(p.n, 'number'); }` },
    });
    const consumers = {
      spins: onNull('for (;;);', 500),
      waits: onNull('await new Promise(() => {});', 500),
      exits: onNull('try { process.exit(1); } catch {}'),
      dies: onNull(`process.kill(process.pid, 'SIGKILL');`),
      strays: onNull(`Promise.reject(new Error('later'));`),
    };
    const answer = await run(single(consumers));
    expect(Object.values(faults(answer))).toEqual(Array(5).fill(['v1 on v1: null error (error)']));
    expect(Object.keys(consumers).map((name) => checksOf(answer, `${name}@v1`, 'v1', 'null')[0].message)).toEqual([
      'it gave no answer within 500 ms',
      'it gave no answer within 500 ms',
      'it called process.exit(1)',
      'its process was killed by SIGKILL',
      'it left an uncaught error: later',
    ]);
  });

  it('may pin the clock and fake the timers', async () => {
    const pinned = `Date.now = performance.now = () => 0;
      globalThis.setTimeout = globalThis.setImmediate = () => {};
      export default ${READ}`;
    const files = single({ app: { expect: 6, v1: { module: 'pinned.mjs' } } }, { 'pinned.mjs': pinned });
    expect((await run(files, { signal: AbortSignal.timeout(60_000) })).ok).toBe(true);
  });

  it('is heard only by those who ask', async () => {
    const v1 = `(p) => { console.log('out'); console.error('err'); return must(p.n, 'number'); }`;
    const lines = new Set();
    const answer = await run(single({ app: { expect: 6, v1 } }), { onOutput: (line) => lines.add(line) });
    expect([answer.ok, [...lines].sort()]).toEqual([true, ['err', 'out']]);
  });

  it('is quoted without absolute paths', async () => {
    const v1 = `(p) => { if (p.n == null) throw new Error('see ' + process.cwd() + '/help.txt'); return p.n; }`;
    const answer = await runIn(folder(single({ app: { expect: 6, v1 } })));
    expect(checksOf(answer, 'app@v1', 'v1', 'null')[0].message).toBe('see help.txt');
  });

  it.each([
    [`throw new Error('no config')`, 3, 'app@v1: app.mjs cannot be loaded: no config'],
    ['process.exit(0)', 3, 'app@v1: app.mjs cannot be loaded: it called process.exit(0)'],
    ['export const read = () => 6', 3, 'app@v1: app.mjs has no default export that is a function'],
    [`export default () => import('not-installed')`, 3, /^app@v1 cannot load a module: .*not-installed/],
    [
      'export default () => ({ rows: [new (class Money { #n = 6 })()] })',
      2,
      'app@v1 returned a value in which rows[0] is an instance of Money that shows no data',
    ],
  ])('is a set-up error, not a refusal: %s', async (source, exit, message) => {
    const error = await stopped(run(single({ app: { expect: 6, v1: { module: 'app.mjs' } } }, { 'app.mjs': source })));
    expect([error.exit, error.message]).toEqual([
      exit,
      typeof message === 'string' ? message : expect.stringMatching(message),
    ]);
  });
});

it('fails an adapter that returns nothing, and passes one that refuses', async () => {
  const up = `({ cost, ...rest }) => cost === null ? undefined : cost === undefined ? { unresolved: 'no cost' } : { ...rest, cost_minor: cost * 100, currency: 'USD' }`;
  const answer = await run(fare(({ files }) => (files['up.mjs'] = moduleOf(up))));
  expect(faults(answer)).toEqual({ till: ['v2 on v1: null error (error)'] });
  expect(checksOf(answer, 'till@v2', 'v1', 'missing')).toMatchObject([{ outcome: 'unresolved', message: 'no cost' }]);
});
