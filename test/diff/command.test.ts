import { expect, it } from 'vitest';
import { diffSchemas } from '../../src/schema/diff/diff-schemas.js';
import { object } from '../generate/support.js';
import { folder } from '../support/folder.js';

const price = { type: 'number' };
const files = {
  'v1.json': object({ price }),
  'v2.json': { ...object({ cents: price }), properties: { cents: price, note: { type: 'string' } } },
  'noted.yaml':
    'components:\n  schemas:\n    Quote:\n      allOf: [$ref: v1.json]\n      properties: { note: { type: string } }\n',
};

it('says who reads whom, and shows each witness', async () => {
  expect(await folder(files).exec(['diff', 'v1.json', 'v2.json'])).toEqual({
    code: 1,
    stderr: '',
    stdout: `Old reader, new payload: breaks
  - price: the reader requires this key, and the payload may lack it
    as in {"cents":1}

New reader, old payload: breaks
  - cents: the reader requires this key, and the payload may lack it
    as in {"price":1}
  With a key that the old schema allows but never names:
  - note: the reader expects string, got number
    as in {"price":1,"note":1}
`,
  });
});

it('answers as the library does', async () => {
  const f = folder(files);
  expect(await f.answer(1, ['diff', 'v1.json', 'v2.json'])).toEqual(
    await diffSchemas(f.path('v1.json'), files['v2.json']),
  );
});

it('fails on undeclared keys only with --strict', async () => {
  const [f, args] = [folder(files), ['diff', 'v1.json', 'noted.yaml#/components/schemas/Quote']];
  const lenient = await f.answer(0, args);
  expect(lenient.newReadsOld.verdict).toBe('breaks-on-undeclared-keys');
  expect(await f.answer(1, [...args, '--strict'])).toEqual({ ...lenient, ok: false });
});

it('warns of a misspelt keyword, since it hides a difference', async () => {
  const result = await folder({ 'a.json': { maxLenght: 3 }, 'b.json': {} }).exec(['diff', 'a.json', 'b.json']);
  expect([result.code, result.stderr]).toEqual([
    0,
    'warning: a.json: the unknown keyword maxLenght is ignored. Did you mean maxLength?\n',
  ]);
});

it('keeps control characters in a schema from the terminal', async () => {
  const { stdout } = await folder({ 'a.json': { const: '\u001b[2J\u009b' }, 'b.json': { const: 1 } }).exec([
    'diff',
    'a.json',
    'b.json',
  ]);
  expect(stdout).toContain('"\\u001b[2J\\u009b"');
  expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

it('refuses what it cannot compare', async () => {
  const f = folder({ ...files, 'loop.json': { $ref: '#' } });
  expect((await f.failure(4, ['diff', 'v1.json', 'v3.json'])).error).toBe('v3.json does not exist');
  expect((await f.failure(2, ['diff', 'v1.json'])).code).toBe('usage');
  expect((await f.failure(2, ['diff', 'loop.json', 'loop.json'])).code).toBe('invalid-schema');
});
