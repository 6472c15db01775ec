import { expect, it } from 'vitest';
import { parsePath } from '../../src/json/path.js';
import { redact } from '../../src/traces/redact.js';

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
