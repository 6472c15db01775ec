import fc from 'fast-check';
import { expect, it } from 'vitest';
import { walkValues } from '../../src/base/json/access.js';
import { formatPath, parsePath } from '../../src/base/json/path.js';
import { JsonSyntaxError, parseJson, stringify, walkText } from '../../src/base/json/text.js';
import { copyAsDoubles } from '../../src/base/json/value.js';

const check = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 1500 });
const madeOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });

const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,3})?$/, { size: 'max' });
const string = madeOf(
  'a',
  '1',
  '"',
  '\\',
  ',',
  ':',
  '[',
  '{',
  ' ',
  '\ud800',
  '__proto__',
  '12345678901234567890',
  '\0\x01exact:',
).map((text) => JSON.stringify(text));
const space = fc.constantFrom('', '', ' ', '\n', '\r\n\t');
const { json } = fc.letrec((tie) => ({
  json: fc
    .tuple(
      space,
      fc.oneof({ maxDepth: 3 }, number, string, fc.constantFrom('null', 'true'), tie('list'), tie('object')),
      space,
    )
    .map((parts) => parts.join('')),
  list: fc.array(tie('json'), { maxLength: 3 }).map((items) => `[${items}]`),
  object: fc
    .array(fc.tuple(string, tie('json')), { maxLength: 3 })
    .map((members) => `{${members.map((member) => member.join(':'))}}`),
}));

/** A number's value as digits and an exponent, by text alone. */
function exactly(text) {
  const [, sign, whole, fraction = '', exponent = '0'] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(text);
  const digits = (whole + fraction).replace(/0+$/, '');
  return digits === '' ? '0' : `${sign}${BigInt(digits)}e${Number(exponent) + whole.length - digits.length}`;
}

it('keeps the value of any number, and its spelling on request', () => {
  check(number, space, (text, gap) => {
    expect(exactly(stringify(parseJson(text)))).toBe(exactly(text));
    expect(exactly(stringify(parseJson(`{"a":${gap}${text}}`).a))).toBe(exactly(text));
    expect(stringify(parseJson(`[${gap}${text}]`, true))).toBe(`[${text}]`);
  });
});

it('accepts what JSON.parse accepts, with the same values, and says where anything else goes wrong', () => {
  const damage = fc.constantFrom('', '', '', ',', '"', '\\', '-', '.', 'e', '0', ']', '\0');
  check(json, fc.nat(), damage, fc.boolean(), (whole, at, inserted, keepNumberText) => {
    const text = whole.slice(0, at % whole.length) + inserted + whole.slice(at % whole.length);
    let expected = '';
    try {
      expected = JSON.stringify(JSON.parse(text));
    } catch {
      expect(() => parseJson(text)).toThrow(JsonSyntaxError);
      return;
    }
    const value = parseJson(text, keepNumberText);
    expect([JSON.stringify(copyAsDoubles(value)), JSON.stringify(JSON.parse(stringify(value)))]).toEqual([
      expected,
      expected,
    ]);
  });
});

it('walks to every value of a text, on its line', () => {
  check(json, (written) => {
    const value = JSON.parse(written);
    const text = JSON.stringify(value, null, 1);
    const starts = text.split('\n').flatMap((line, i) => (/^ *[\]}]/.test(line) ? [] : [i + 1]));
    const seen = [];
    walkText(text, [], (parent, key, line) => {
      seen.push([[...parent, key].slice(1), line]);
      return [...parent, key];
    });
    expect(seen).toEqual([...walkValues(value)].map(([location], i) => [location, starts[i]]));
  });
});

it('refuses any text as a path, or reads it as it reads its own spelling of it', () => {
  check(
    madeOf('a', '.', '[', ']', '*', '$', '"', "'", '\\', '0', '["', '"]', '\\u00e9', '\n', '\x7f', '\ud800'),
    (text) => {
      const path = parsePath(text);
      expect(path && parsePath(formatPath(path))).toEqual(path);
    },
  );
});
