import { expect, it } from 'vitest';
import { folder } from '../support/folder.js';
import { check, emitting, matrixOf, ONE_LINE, pullRequest, reading } from './support.js';

const withProducer = (producer) =>
  matrixOf({ producers: { stock: producer }, consumers: { shelf: { module: 'read.mjs' } } });
const listMessages = ({ findings }) => findings.map(({ message }) => message);

/** The least that an MCP server must say. `text` is the source code of its one tool's answer. */
const mcpServer = (text) => ({
  'server.mjs': `import { createInterface } from 'node:readline';
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, method, params } = JSON.parse(line);
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
        'tools/list': { tools: [{ name: 'count', inputSchema: { type: 'object' } }] },
        'tools/call': { content: [{ type: 'text', text: ${text} }] },
      }[method];
      if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    }`,
});
const MCP = withProducer({ command: [process.execPath, 'server.mjs'], calls: [{ name: 'count' }] });

it.each(['function*', 'async function*'])('takes each value that a %s yields', { tags: 'slow' }, async (keyword) => {
  const stock = (key) => ({
    'stock.ts': `export ${keyword} list(size: number) { for (let n = 1; n <= size; n++) yield { ${key}: n }; }`,
  });
  const base = { ...stock('left'), ...reading('p.left ?? 0'), ...withProducer({ module: 'stock.ts#list', args: [3] }) };
  expect(await check(pullRequest(base, stock('remaining')), [])).toMatchObject({ order: 'none', pairs: 3 });
});

it('starts a server by its command, and judges its bodies and its statuses', { tags: 'slow' }, async () => {
  const server = (status, body) => ({
    'server.mjs': `import { createServer } from 'node:http';
      createServer((request, response) => {
        response.writeHead(request.url === '/b' ? ${status} : 200, { 'content-type': 'application/json' });
        response.end(JSON.stringify(${body}));
      }).listen(process.env.PORT, '127.0.0.1');`,
  });
  const matrix = withProducer({ command: [process.execPath, 'server.mjs'], requests: ['GET /a', 'GET /b'] });
  const place = pullRequest({ ...server(200, '{ left: 4 }'), ...reading('p.left ?? 0'), ...matrix });
  const checkWith = (edits) => check(place.write(edits), []);
  expect(await checkWith(server(200, '{ left: 4, bin: 1 }'))).toMatchObject({ ok: true, pairs: 2 });
  expect(listMessages(await checkWith(server(200, '{ rest: 4 }')))).toEqual([expect.stringContaining('`left`')]);
  expect(listMessages(await checkWith(server(202, '{ left: 4 }')))).toEqual([expect.stringMatching(/GET \/b.*202/)]);
});

it.each([
  ['JSON', (left) => `JSON.stringify({ count: crypto.randomUUID(), left: ${left} })`],
  ['prose', (left) => `'Count ' + crypto.randomUUID() + ' found ${left} left'`],
])("holds an id still in a tool's %s, and sees a change beside it", { tags: 'slow' }, async (_, makeText) => {
  const place = pullRequest({ ...mcpServer(makeText(4)), ...reading('p.content[0].text'), ...MCP });
  expect(await check(place, [])).toMatchObject({ ok: true, pairs: 1 });
  expect((await check(place.write(mcpServer(makeText(5))), [])).verdict).toBe('breaks');
});

const BASE = { ...emitting('[{ left: 4 }]'), ...reading('p.left') };

it.each([
  ['fails', 'throw new Error("no database");', /no database/, /./],
  ['hangs', 'setInterval(() => {}, 1000);', /3,?000 ms/, /timeout/i],
  ['prints logs', 'console.log("connected"); console.log("{}");', /the output of producer emit/, /stderr/],
])('names the cause and the cure if a producer %s', { tags: 'slow' }, async (_, source, cause, cure) => {
  const place = pullRequest({ ...BASE, 'emit.mjs': source }, BASE);
  const { error, hint } = await place.failure(6, ['check', '--timeout', '3000', ...ONE_LINE]);
  expect({ error, hint }).toEqual({ error: expect.stringMatching(cause), hint: expect.stringMatching(cure) });
  expect(error).toContain('at the base');
});

it('names the line that an MCP server logs to stdout', async () => {
  const place = pullRequest({ ...mcpServer('"4"'), ...reading('p'), ...MCP });
  place.write({ 'server.mjs': `console.log('listening');\n${place.read('server.mjs')}` });
  expect(await place.failure(6, ['check'])).toMatchObject({
    error: expect.stringContaining('"listening"'),
    hint: expect.stringContaining('stderr'),
  });
});

it('names the cure for a base that is missing, or beyond a shallow clone', async () => {
  const findCure = async (place, ...flags) => (await place.failure(6, ['check', ...flags, ...ONE_LINE])).hint;
  expect(await findCure(folder(BASE))).toContain('git repository');
  const origin = pullRequest(BASE, { 'notes.txt': 'more' }).commit('topic-1');
  expect(await findCure(origin, '--base', 'mian')).toContain('spelling');

  const clone = folder();
  clone.git('clone', '--depth=1', '--no-single-branch', `file://${origin.dir}`, '.');
  expect(await findCure(clone, '--base', 'main')).toContain('fetch-depth: 0');
  origin.git('branch', '-m', 'main', 'trunk');
  expect(await findCure(origin)).toContain('--base');
});
