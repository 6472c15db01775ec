import { expect, it } from 'vitest';
import { loadSchemaFromValue } from '../../src/schema/load.js';
import { compilePattern, findSafeLength } from '../../src/schema/pattern.js';
import { getValidator } from '../../src/schema/validator.js';

it.each([
  /^(a+)+$/,
  /^(a|a)*$/,
  /^(\w+\s?)*$/,
  /^(a*)*\1$/,
  /^(?=(a+)+$)/,
  /(?<=^(a|aa)+)b/,
  /^(a?){30}a{30}$/,
  /^(é|[^a])+$/,
  /^(ab|a|b)+$/,
  /^((a|a)b)+$/,
  /a*a*a*a*a*a*a*b/,
])('times %s on all but the shortest text', (pattern) => {
  expect(findSafeLength(pattern)).toBeLessThanOrEqual(16);
});

it.each([
  /^[a-z]+(-[a-z]+)*$/,
  /^[^@]+@[^@]+\.[^@]+$/,
  /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{8,}$/,
  /^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]{2,}$/,
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  /^\d+\.\d+\.\d+(-(0|[1-9]\d*|\d*[a-z-][\da-z-]*)(\.(0|[1-9]\d*|\d*[a-z-][\da-z-]*))*)?$/,
  /\d+/,
])('runs %s directly on text of an ordinary length', (pattern) => {
  expect(findSafeLength(pattern)).toBeGreaterThanOrEqual(128);
});

it('gives the right answer where a timed match ends', () => {
  expect(['a'.repeat(60), `!${'a'.repeat(60)}`].map((text) => compilePattern('^(a+)+$').test(text))).toEqual([
    true,
    false,
  ]);
});

it('stops a match that does not end, and keeps the text out of the message', { tags: 'slow', timeout: 20_000 }, () => {
  const { bundle } = loadSchemaFromValue({ pattern: '^(?=a)(a+)+\\1$' }, 's.json');
  expect(() => getValidator(bundle).accepts(`${'a'.repeat(60)}!`)).toThrow(
    /^s\.json: the pattern \S+ takes too long on a text of 61 characters$/,
  );
});
