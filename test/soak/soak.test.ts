import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ModelClient, readModelAnswer } from '../../src/commands/soak/client.js';
import { folder } from '../support/folder.js';
import { stopped } from '../support/run.js';
import { advised, completion, NAMES_COST, saying, sensible, server, soakIn } from './support.js';

const KEY = 'not-a-real-key-0123';
const stored = (place) => readdirSync(place.path('recordings')).map((name) => place.read(`recordings/${name}`));

it('sends each text as a chat completion, once for each sample, and never again', async () => {
  const place = folder(
    advised(NAMES_COST, ({ model }) => Object.assign(model, { system: 'Pay.', settings: { seed: 1 } })),
  );
  const { url, requests } = await server();
  const env = { FOURCELL_MODEL_URL: `${url}/?api-version=1`, FOURCELL_MODEL_KEY: KEY };
  const counts = { texts: 4, calls: 8, requests: 8, recorded: 8 };
  expect(await place.answer(0, ['soak'], { env })).toMatchObject({ status: 'recorded', ...counts });
  expect(requests[0]).toEqual({
    url: '/v1/chat/completions?api-version=1',
    headers: expect.objectContaining({ authorization: `Bearer ${KEY}`, 'content-type': 'application/json' }),
    body: {
      model: 'scripted',
      seed: 1,
      messages: [
        { role: 'system', content: 'Pay.' },
        { role: 'user', content: 'cost 12' },
      ],
    },
  });
  expect(stored(place).map((text) => JSON.parse(text))).toContainEqual({
    fourcell: 1,
    model: 'scripted',
    settings: { seed: 1 },
    system: 'Pay.',
    text: ['cost 12'],
    answers: ['{"pay":12}', '{"pay":12}'],
  });
  expect(await soakIn(place, { url })).toMatchObject({ status: 'recorded', calls: 0, requests: 0, written: [] });
});

it('calls nothing and writes nothing in a dry run, or with no URL', async () => {
  const place = folder(advised(NAMES_COST));
  const { url, requests } = await server();
  const dry = await place.exec(['soak', '--dry-run'], { env: { FOURCELL_MODEL_URL: url } });
  expect([dry.code, dry.stdout]).toEqual([0, expect.stringContaining('Would make 8 calls, and write 4 recordings.')]);
  expect(await place.answer(0, ['soak'])).toMatchObject({ status: 'skipped', reason: 'FOURCELL_MODEL_URL is not set' });
  expect(await soakIn(place, { url: url.replace('//', '//user:secret@') })).toMatchObject({ status: 'skipped' });
  expect([requests, place.has('recordings')]).toEqual([[], false]);
});

it('keeps what it recorded when it stops, and goes on from there', async () => {
  const place = folder(advised(NAMES_COST));
  const failing = await server((prompt, n) => (n > 3 ? { status: 503 } : saying(sensible(prompt))));
  expect(await soakIn(place, failing)).toMatchObject({ status: 'skipped', recorded: 3, requests: 6 });
  const working = await server();
  expect(await soakIn(place, { ...working, maxRequests: 2 })).toMatchObject({
    status: 'skipped',
    calls: 5,
    recorded: 2,
  });
  expect(await soakIn(place, working)).toMatchObject({ status: 'recorded', calls: 3, recorded: 3 });
});

it('needs --yes to replace a recording that was edited', async () => {
  const [place, working] = [folder(advised(NAMES_COST)), await server()];
  const [file] = (await soakIn(place, working)).written.map((name) => `recordings/${name.split('/').at(-1)}`);
  const edited = place.read(file).replace('cost 12', 'cost twelve');
  expect(await stopped(soakIn(place.write({ [file]: edited }), working))).toMatchObject({ exit: 5 });
  expect(await soakIn(place, { ...working, yes: true })).toMatchObject({ status: 'recorded', recorded: 2 });
  expect(place.read(`${file}.bak`)).toBe(edited);
});

describe('a request', () => {
  async function ask(script, timeoutMs = 60_000) {
    const { url, requests } = await server(script);
    const client = new ModelClient({ url: new URL(url), key: KEY, timeoutMs }, 100);
    const result = await client.ask(JSON.stringify({ messages: [{ content: 'hello' }] }));
    return [result.reason ?? result, requests.length];
  }
  const refused = (status, message, headers) => ({
    status,
    headers,
    body: { error: { message, type: 'error', param: null, code: null } },
  });

  it.each([
    ['is tried again while the server is busy', (_, n) => (n < 3 ? refused(429, 'slow down') : saying(1)), '1', 3],
    [
      'is tried three times at most',
      () => refused(500, 'oops'),
      'a request failed three times; the last time, the server answered 500: oops',
      3,
    ],
    [
      'is not repeated once refused, and its key is not quoted',
      () => refused(401, `bad key ${KEY}`),
      'the server answered 401: bad key [key]',
      1,
    ],
    [
      'obeys x-should-retry: false',
      () => refused(503, 'down', { 'x-should-retry': 'false' }),
      'the server answered 503: down',
      1,
    ],
    [
      'obeys x-should-retry: true',
      (_, n) => (n < 2 ? refused(400, '', { 'x-should-retry': 'true' }) : saying(1)),
      '1',
      2,
    ],
    ['has its key kept out of the answer', () => saying(KEY), '"[key]"', 1],
    ['follows no redirect', () => ({ status: 307, headers: { location: '/elsewhere' } }), 'the server answered 307', 1],
    ...['3600', new Date(Date.now() + 7_200_000).toUTCString()].map((after, i) => [
      `is not repeated sooner than a long Retry-After allows (${['seconds', 'date'][i]})`,
      () => refused(429, 'quota', { 'retry-after': after }),
      'the server answered 429: quota, and asked for a wait of over 30 s',
      1,
    ]),
    [
      'prefers retry-after-ms',
      (_, n) => (n < 2 ? refused(429, '', { 'retry-after': '99', 'retry-after-ms': '1' }) : saying(1)),
      '1',
      2,
    ],
  ])('%s', async (_, script, result, requests) => {
    expect(await ask(script)).toEqual([result, requests]);
  });

  it('has a time limit', { tags: 'slow' }, async () => {
    expect((await ask(() => undefined, 50))[0]).toBe(
      'a request failed three times; the last time, no answer came within 0.05 s',
    );
  });
});

describe('a reply', () => {
  const call = (name, args) => ({ id: 'call_1', type: 'function', function: { name, arguments: args } });

  it.each([
    [completion({ content: 'yes' }), { answer: 'yes' }],
    [
      completion({
        content: [
          { type: 'text', text: 'y' },
          { type: 'text', text: 'es' },
        ],
      }),
      { answer: 'yes' },
    ],
    [
      completion({ tool_calls: [call('pay', '{"id": 9007199254740993}')] }, 'tool_calls'),
      { answer: '{"name":"pay","arguments":{"id":9007199254740993}}' },
    ],
    [
      completion({ content: 'so', tool_calls: [call('a', '{'), call('b', '{}')] }),
      { answer: '[{"name":"a","arguments":"{"},{"name":"b","arguments":{}}]' },
    ],
    [
      completion({ tool_calls: [{ id: 'c', type: 'custom', custom: { name: 'sql', input: 'go' } }] }),
      { answer: '{"name":"sql","arguments":"go"}' },
    ],
    [completion({ refusal: 'I cannot' }), { answer: '{"unresolved":"I cannot"}' }],
    [completion({ content: '{"pay":1' }, 'length'), { fault: 'the answer was cut off at its token limit' }],
    [completion({ content: '' }, 'content_filter'), { fault: 'a content filter withheld the answer' }],
    ...['error', 'abort', 'insufficient_system_resource', 'model_length', null].map((reason) => [
      completion({ content: 'I would' }, reason),
      { fault: `the answer broke off, with the finish_reason ${JSON.stringify(reason)}` },
    ]),
    [
      { body: { choices: [{ message: { content: 'I would' }, error: { message: 'gone' } }] } },
      { fault: 'the answer broke off: gone' },
    ],
    [completion({ content: 'yes' }, 'eos'), { answer: 'yes' }],
    [{ body: { choices: [{ message: { content: 'yes' } }] } }, { answer: 'yes' }],
    [completion({ content: ' \n' }), { fault: 'the reply has neither text nor a tool call' }],
    [completion({}), { fault: 'the reply has neither text nor a tool call' }],
    [{ body: { error: { message: 'overloaded' } } }, { fault: 'overloaded' }],
    [{ body: '<html>' }, { fault: 'the reply is not a chat completion' }],
  ])('is read as its answer or its fault (%#)', ({ body }, read) => {
    expect(readModelAnswer(JSON.stringify(body))).toEqual(read);
  });
});
