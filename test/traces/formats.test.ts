import { describe, expect, it } from 'vitest';
import { PendingCalls } from '../../src/traces/pairing.js';
import { makeUrlMatcher } from '../../src/traces/tool-result-finder.js';
import { jsonLines } from '../support/folder.js';
import { MIB, outlineOf, read } from './read.js';

const UNTOLD = '! a result whose tool cannot be told';

describe('openai', () => {
  const selection = { format: 'openai', tool: ['quote'] };
  const call = (id, name) => ({ role: 'assistant', tool_calls: [{ function: { arguments: '{}', name }, id }] });
  const result = (id, content) => ({ content, tool_call_id: id, role: 'tool' });

  it('joins a result to the latest unanswered call with its id', async () => {
    const messages = [call('a', 'quote'), call('a', 'other'), result('a', '1'), result('a', '2'), result('a', '3')];
    expect(await outlineOf(jsonLines(messages), selection)).toEqual(['4: "2"', `5: ${UNTOLD}`]);
    expect(await outlineOf(JSON.stringify({ runs: [{ messages }] }), selection)).toEqual([
      '1 runs[0].messages[3]: "2"',
      `1 runs[0].messages[4]: ${UNTOLD}`,
    ]);
    expect(await outlineOf(jsonLines(messages), { format: 'openai' })).toEqual(['3: "1"', '4: "2"', '5: "3"']);
  });

  it('reads legacy results, Responses items and text parts', async () => {
    const parts = ['{"a"', ':1}'].map((text) => ({ type: 'input_text', text }));
    const items = [
      { role: 'function', name: 'quote', content: 'old' },
      { type: 'function_call', id: 'fc', call_id: 'c', name: 'quote', arguments: '{}' },
      { type: 'function_call_output', call_id: 'c', output: parts },
      { role: 'tool', name: 'quote', content: null },
      { role: 'tool', name: 'quote', content: [{ price: 1 }] },
    ];
    expect(await outlineOf(jsonLines(items), selection)).toEqual([
      '1: "old"',
      '3: "{\\"a\\":1}"',
      '4: ! a result with no text',
      '5: [{"price":1}]',
    ]);
  });

  it('reads mcp_call items, statuses and namespaces, and no tool that a search found', async () => {
    const item = (more) => ({ type: 'mcp_call', server_label: 'shop', name: 'quote', error: null, ...more });
    const asked = (call_id, namespace) => ({ type: 'function_call', call_id, namespace, name: 'quote' });
    const output = (call_id, text, status) => ({ type: 'function_call_output', call_id, output: text, status });
    const text = jsonLines([
      item({ status: 'calling', output: null }),
      item({ status: 'completed', output: '1' }),
      item({ error: 'down' }),
      item({ name: 'other', output: '2' }),
      { type: 'tool_search_output', tools: [{ type: 'function', name: 'quote', examples: [result('z', '0')] }] },
      [asked('a', 'shop'), asked('b', 'bank')],
      output('a', '', 'in_progress'),
      output('a', '3', 'completed'),
      output('b', '{"a', 'incomplete'),
    ]);
    const ofShop = ['2: "1"', '3: ! an error result', '8: "3"'];
    expect(await outlineOf(text, selection)).toEqual([...ofShop, '9: ! a result that was cut off']);
    expect(await outlineOf(text, { format: 'openai', tool: ['shop.quote'] })).toEqual(ofShop);
  });

  it('counts a streamed mcp_call once, whichever events were kept', async () => {
    const item = { type: 'mcp_call', id: 'm1', server_label: 'shop', name: 'quote', output: '1' };
    const added = { type: 'response.output_item.added', item: { ...item, output: null } };
    const done = { item, type: 'response.output_item.done' };
    const completed = { type: 'response.completed', response: { output: [item] } };
    const stream = jsonLines([added, done, completed]);
    expect(await outlineOf(stream, selection)).toEqual(['2 item: "1"']);
    expect(await outlineOf(jsonLines([added, completed]), selection)).toEqual(['2 response.output[0]: "1"']);
    expect(await outlineOf(stream, { ...selection, recordsPath: 'response' })).toContain('3 response.output[0]: "1"');
  });

  it('gives the message as the record', async () => {
    const text = '{ "role": "tool",  "name": "quote", "content": "é" }';
    expect((await read(`[\n${text}]`, selection)).records).toEqual([
      { line: 2, path: '[0]', text, value: JSON.parse(text), payload: 'é' },
    ]);
  });

  it('counts a torn run once', async () => {
    const run = JSON.stringify([call('a', 'quote'), result('a', '1')]);
    expect(await outlineOf(jsonLines([run, run.slice(0, -1), 'oops', run]), selection)).toEqual([
      '1 [1]: "1"',
      '2: ! not JSON',
      '3: ! not JSON',
      '4 [1]: "1"',
    ]);
  });

  it('looks only under recordsPath, but knows calls from elsewhere', async () => {
    const run = {
      asked: [call('a', 'quote'), call('b', 'quote')],
      draft: [result('a', '1')],
      sent: [result('b', '2')],
    };
    expect(await outlineOf(jsonLines([run, {}]), { ...selection, recordsPath: 'sent' })).toEqual([
      '1 sent[0]: "2"',
      '2: ! nothing at recordsPath',
    ]);
  });

  it('knows whose an oversize result is, in a run of any size', async () => {
    const long = 'x'.repeat(17 * MIB);
    const messages = ['other', 'quote'].flatMap((name) => [call('a', name), result('a', long)]);
    expect(
      await outlineOf(JSON.stringify({ m: [...messages, call('a', 'quote'), result('a', '1')] }), selection),
    ).toEqual(['1 m[3]: ! longer than 16 MiB', '1 m[5]: "1"']);
  });

  it('says where nesting is too deep to search', async () => {
    const { records } = await read(`{"a":${'['.repeat(3000)}${']'.repeat(3000)}}`, selection, [100]);
    expect(records.map((r) => r.unreadable)).toEqual(['nested too deeply']);
  });
});

describe('anthropic', () => {
  const use = (id, name) => ({ type: 'tool_use', id, name, input: {} });
  const result = (id, content, more) => ({ content, tool_use_id: id, type: 'tool_result', ...more });

  it('reads blocks, counts errors, and takes no data for a block', async () => {
    const lookalike = { history: [result('z', 'inner')] };
    const messages = [
      { role: 'assistant', content: [...'abcd'].map((id) => use(id, id === 'c' ? 'other' : 'quote')) },
      {
        role: 'user',
        content: [
          result('b', [{ type: 'image' }, { type: 'text', text: '1' }]),
          result('a', 'down', { is_error: true }),
          result('c', 'down', { is_error: true }),
          result('d', lookalike),
        ],
      },
    ];
    expect(await outlineOf(jsonLines(messages), { format: 'anthropic', tool: ['quote'] })).toEqual([
      '2 content[0]: "1"',
      '2 content[1]: ! an error result',
      `2 content[3]: ${JSON.stringify(lookalike)}`,
    ]);
  });

  it('follows a status, keeps toolsets apart, and reads documents', async () => {
    const text = jsonLines([
      [use('a', 'find'), use('b', 'find'), { ...use('c', 'find'), toolset_name: 'browser' }],
      result('a', 'started', { status: 'running' }),
      result('a', [{ type: 'document', source: { type: 'text', data: '1' } }], { status: 'completed' }),
      result('b', '2', { status: 'failed' }),
      result('c', '3', { toolset_name: 'browser' }),
    ]);
    expect(await outlineOf(text, { format: 'anthropic', tool: ['find'] })).toEqual(['3: "1"', '4: ! an error result']);
    expect(await outlineOf(text, { format: 'anthropic', tool: ['browser.find'] })).toEqual(['5: "3"']);
  });
});

describe('mcp', () => {
  const selection = { format: 'mcp', tool: ['quote'] };
  const call = (id, name) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name } });
  const reply = (id, result) => ({ jsonrpc: '2.0', id, result });
  const content = [{ type: 'text', text: '1' }];

  it('joins messages, whichever side asked', async () => {
    const messages = [
      reply(0, { capabilities: {} }),
      call(1, 'quote'),
      { jsonrpc: '2.0', id: 1, method: 'roots/list' },
      reply(1, { roots: [] }),
      reply(1, { content, structuredContent: { a: 1 } }),
      [call(2, 'quote'), call(3, 'quote'), call(4, 'quote'), call(5, 'other')],
      reply(4, { content, structuredContent: null }),
      reply(3, { content, isError: true }),
      { jsonrpc: '2.0', id: 2, error: { code: -32602, message: 'no' } },
      reply(5, { content }),
      reply(6, { content }),
    ];
    expect(await outlineOf(jsonLines(messages), selection)).toEqual([
      '5: {"a":1}',
      '7: "1"',
      '8: ! an error result',
      '9: ! an error result',
      `11: ${UNTOLD}`,
    ]);
  });

  it('pairs ids within a connection, and reports those that cannot be told apart', async () => {
    const messages = [call(1, 'quote'), call(1, 'other'), reply(1, { content }), reply(1, { content })];
    const again = [call(1, 'quote'), reply(1, { content })];
    expect(await outlineOf(jsonLines([...messages, ...again]), selection)).toEqual([
      `3: ${UNTOLD}`,
      `4: ${UNTOLD}`,
      '6: "1"',
    ]);
    const wrapped = messages.map((message, i) => ({ message, session_id: 'ab'[i % 2] }));
    expect(await outlineOf(jsonLines(wrapped), selection)).toEqual(['3 message: "1"']);
    const runs = [
      { log: [call(1, 'other')], connection: 1 },
      { log: again, connection: 2 },
    ];
    expect(await outlineOf(JSON.stringify(runs), selection)).toEqual(['1 [1].log[1]: "1"']);
    const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
    expect(await outlineOf(jsonLines([call(1, 'other'), cancel, ...again]), selection)).toEqual(['4: "1"']);
  });

  it('reads embedded resources', async () => {
    const embedded = (resource) => ({ type: 'resource', resource: { uri: 'quote://a', ...resource } });
    const contents = [
      [{ type: 'text', text: 'Here it is:' }, embedded({ text: '2' })],
      [...content, embedded({ text: '2' })],
      [embedded({ blob: btoa('3'), mimeType: 'application/json' })],
      [embedded({ blob: btoa('4'), mimeType: 'image/png' })],
    ];
    const text = jsonLines(contents.map((parts, id) => reply(id, { content: parts })));
    expect(await outlineOf(text, { format: 'mcp' })).toEqual([
      '1: "2"',
      '2: "1"',
      '3: "3"',
      '4: ! a result with no text',
    ]);
  });

  it('waits for the result of a task, or of a call that needs input', async () => {
    const ask = (id, method, taskId) => ({ jsonrpc: '2.0', id, method, params: { taskId } });
    const messages = [
      [call(1, 'quote'), reply(1, { resultType: 'input_required', requestState: 'x' })],
      [call(2, 'quote'), reply(2, { task: { taskId: 'a', status: 'working' } })],
      [call(3, 'other'), reply(3, { task: { taskId: 'b', status: 'working' } })],
      [ask(4, 'tasks/get', 'a'), reply(4, { taskId: 'a', status: 'completed' })],
      [ask(5, 'tasks/result', 'a'), ask(6, 'tasks/result', 'b'), reply(5, { content }), reply(6, { content })],
      [7, 8].flatMap((id) => [call(id, 'quote'), reply(id, { resultType: 'task', taskId: `t${id}` })]),
      [ask(9, 'tasks/get', 't7'), reply(9, { taskId: 't7', status: 'completed', result: { structuredContent: 2 } })],
      { jsonrpc: '2.0', method: 'notifications/tasks', params: { taskId: 't8', status: 'failed', error: { code: 1 } } },
      [ask(10, 'tasks/result', 'unseen'), reply(10, { content })],
    ];
    expect(await outlineOf(jsonLines(messages), selection)).toEqual([
      '5 [2]: "1"',
      '7 [1]: 2',
      '8: ! an error result',
      `9 [1]: ${UNTOLD}`,
    ]);
  });

  it('joins pairs written in either order', async () => {
    const [request, response] = [call(1, 'quote'), reply(1, { content })];
    const pairs = [
      { request, response },
      { response, request: call(1, 'other') },
      { response, request },
    ];
    expect(await outlineOf(JSON.stringify(pairs), selection)).toEqual(['1 [0].response: "1"', '1 [2].response: "1"']);
  });
});

describe('har', () => {
  it('reads the bodies of matching entries', async () => {
    const entry = (path, status, content) => ({
      request: { url: `https://shop.test${path}` },
      response: { status, content },
    });
    const entries = [
      entry('/api/a/b?x=1', 200, { text: '1' }),
      entry('/logo.png', 404, {}),
      entry('/api/a', 201, { text: btoa('2'), encoding: 'base64' }),
      entry('/api/a', 500, { text: '3' }),
      entry('/api/a', 204, { size: 0 }),
      entry('/api/a', 200, { text: '/w==', encoding: 'base64' }),
    ];
    expect(await outlineOf(JSON.stringify({ log: { entries } }), { format: 'har', url: ['/api/*'] })).toEqual([
      '1 log.entries[0]: "1"',
      '1 log.entries[2]: "2"',
      '1 log.entries[3]: ! an HTTP status outside 2xx',
      '1 log.entries[4]: ! a response with no body',
      '1 log.entries[5]: ! not UTF-8',
    ]);
  });

  it.each([
    ['https://shop.test/v1/quote', true],
    ['*/quote?id=*', true],
    ['/v1/quote', true],
    ['https://*.test/*', true],
    ['/quote', false],
    ['/v1/quot?', false],
    ['/v1/quote*quote', false],
  ])('matches %s: %s', (glob, expected) => {
    expect(makeUrlMatcher([glob])('https://shop.test/v1/quote?id=7')).toBe(expected);
  });
});

it('forgets only the oldest unanswered calls', () => {
  const pending = new PendingCalls();
  for (let id = 0; id <= 100_000; id++) pending.add(String(id), 'quote');
  expect(['0', '50000', '100000'].map((id) => pending.take(id))).toEqual([undefined, 'quote', 'quote']);
});
