import { expect, it } from 'vitest';
import { parsePath } from '../../src/base/json/path.js';
import { TEXT_FORMS } from '../../src/project/fields/embedded.js';
import { dropQuotedValues, keepOnlyPaths, redact, redactCredentialHeaders } from '../../src/traces/redact.js';

const R = '"[redacted]"';

it.each([
  ['keeps every other byte', ' {"a" : 1.50,\t"b":"\\u00e9"} ', ['b'], ` {"a" : 1.50,\t"b":${R}} `],
  ['takes repeated and escaped keys', '{"a":1.0,"\\u0061":null}', ['a'], `{"a":${R},"\\u0061":${R}}`],
  ['takes a container whole', '{"a":{"b":[1,"x"]}}', ['a', 'a.b[0]'], `{"a":${R}}`],
  ['follows wildcards', '[{"k":1},{"j":2},[3]]', ['[*].*'], `[{"k":${R}},{"j":${R}},[3]]`],
  ['leaves what no path names', '{"a":"text","b":[]}', ['a.b', 'b[0]', 'c'], '{"a":"text","b":[]}'],
  [
    'goes into JSON in a string',
    String.raw`{"c":"{\"n\":\"\u00e9\/\",\n\"card\": \"42\"}"}`,
    ['c.card'],
    String.raw`{"c":"{\"n\":\"\u00e9\/\",\n\"card\": \"[redacted]\"}"}`,
  ],
  ['takes all of a string whose JSON is cut short', '{"c":"{\\"card\\":42"}', ['c.card'], `{"c":${R}}`],
  ['goes into base64', `{"c":"${btoa('{"card":42}')}"}`, ['c.card'], `{"c":"${btoa(`{"card":${R}}`)}"}`],
])('%s', (_, text, paths, expected) => {
  expect(redact(text, paths.map(parsePath))).toBe(expected);
});

it('goes through two layers of strings', () => {
  const wrapped = (card) => JSON.stringify({ a: JSON.stringify({ b: JSON.stringify({ card, n: '"' }) }) });
  expect(redact(wrapped(7), [parsePath('a.b.card')])).toBe(wrapped('[redacted]'));
});

it('has no answer for text that is not JSON', () => {
  expect(redact('{"a":', [parsePath('a')])).toBeUndefined();
});

it.each([
  ['json', []],
  ['base64', []],
  ['base64', ['-_']],
  ['lines', []],
])('goes into what embedded reads as %s, like %j', (as, samples) => {
  const { read, write } = TEXT_FORMS[as];
  for (const length of [1, 2]) {
    const items = (card) => Array.from({ length }, () => ({ card, note: 'why??? >>>' }));
    const redacted = redact(JSON.stringify({ data: write(items(4222), samples) }), [parsePath('data[*].card')]);
    expect(read(JSON.parse(redacted).data, false)).toEqual(items('[redacted]'));
  }
});

it.each([
  ['a map', (v) => ({ request: { headers: { 'X-Api-Key': v, authorization: v, accept: 'a' } } })],
  [
    'pairs by name',
    (v) => ({
      headers: [
        { value: v, name: 'set-cookie' },
        { name: 'Host', value: 'a' },
      ],
    }),
  ],
  ['cookies', (v) => ({ cookies: [{ name: 'sid', value: v }] })],
  ['a flat list', (v) => ({ rawHeaders: ['Host', 'a', 'Cookie', v], headers: [['X-Auth-Token', v]] })],
  ['attributes', (v) => ({ attributes: { 'http.request.header.authorization': v, 'gen_ai.usage.input_tokens': 7 } })],
  ['a flat log', (v) => ({ authorization: v, http_cookie: v, token: 'kept', payment: { authorization: 'auth_1' } })],
  ['JSON in a string', (v) => ({ content: JSON.stringify({ headers: { cookie: v } }) })],
])('takes credential headers out of %s', (_, record) => {
  expect(redactCredentialHeaders(JSON.stringify(record('Bearer x'))).text).toBe(JSON.stringify(record('[redacted]')));
});

it('keeps a torn record only if it has no credential header', () => {
  expect(redactCredentialHeaders('{"headers":{"cookie":"a=b').text).toBeUndefined();
  expect(redactCredentialHeaders('{"headers":{"host":"a').text).toBe('{"headers":{"host":"a');
});

it('cuts a payload down to some paths', () => {
  const payload = { iban: 'x', refund: { amount: 1, to: 'y' }, items: [{ n: 1 }, { n: 2, m: 3 }, { n: 4 }] };
  expect(
    keepOnlyPaths(
      payload,
      ['refund.amount', 'items[1].n', 'iban.absent'].map((p) => parsePath(p)),
    ),
  ).toEqual({
    refund: { amount: 1 },
    items: [null, { n: 2 }],
  });
});

it('drops the values of an object that a message quotes, also one that is cut short', () => {
  const payload = { status: 'on_hold', iban: 'XX00MADEUP', mail: 'ann@example.test' };
  expect(dropQuotedValues('no status on_hold in {"iban":"XX00MADEUP","mail":"ann@ex…', payload)).toBe(
    'no status on_hold in {"iban":"…","mail":"…',
  );
});
