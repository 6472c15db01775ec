import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { diffBundles } from '../../src/schema/diff/compare-schemas.js';
import { diffSchemas } from '../../src/schema/diff/diff-schemas.js';
import { bundle, object, smallSchema, smallValue, stockValidator } from '../generate/support.js';

const [text, whole, number] = ['string', 'integer', 'number'].map((type) => ({ type }));
const optional = (properties, more = {}) => ({ type: 'object', properties, ...more });
const list = (items, more = {}) => ({ type: 'array', items, ...more });

/** The answer, once a stock Ajv has confirmed each witness both ways. */
async function confirmed(old, next) {
  const answer = await diffSchemas(old, next);
  const [before, after] = [old, next].map(stockValidator);
  for (const [side, writes, reads] of [
    [answer.oldReadsNew, after, before],
    [answer.newReadsOld, before, after],
  ]) {
    expect(side.witnesses.filter(({ payload }) => !writes(payload) || reads(payload))).toEqual([]);
  }
  return answer;
}

async function verdicts(old, next) {
  const { oldReadsNew, newReadsOld } = await confirmed(old, next);
  return [oldReadsNew.verdict, newReadsOld.verdict];
}

describe('a schema that was tightened', () => {
  const tagged = (kind, more) => object({ kind: { const: kind }, ...more });
  const tree = (maximum) => object({ n: { ...whole, maximum }, children: list({ $ref: '#' }) });
  const when = (maximum) =>
    object(
      { kind: { enum: ['a', 'b'] }, n: whole },
      { if: { properties: { kind: { const: 'b' } } }, then: { properties: { n: { maximum } } } },
    );
  const evaluating = (kinds) =>
    object(
      { kind: { enum: [1, 2] } },
      {
        if: { properties: { kind: { enum: kinds } } },
        then: { properties: { n: whole } },
        unevaluatedProperties: false,
      },
    );

  it.each([
    ['type', number, whole, { $: 1.1 }],
    ['null', { type: ['string', 'null'] }, text, { $: null }],
    ['open bound', { ...number, minimum: 5 }, { ...number, exclusiveMinimum: 5 }, { $: 5 }],
    ['step', { ...number, multipleOf: 0.01 }, { ...number, multipleOf: 0.05 }, { $: 1.01 }],
    ['32 bits', { ...whole, minimum: 0 }, { ...whole, format: 'int32' }, { $: 2 ** 31 }],
    ['length', { ...text, maxLength: 4096 }, { ...text, maxLength: 4095 }, { $: 'a'.repeat(4096) }],
    ['pattern', { ...text, pattern: '^a{1,64}$' }, { ...text, pattern: '^a{1,63}$' }, { $: 'a'.repeat(64) }],
    ['format', { ...text, format: 'uri-reference' }, { ...text, format: 'uri' }, { $: '/a' }],
    ['required key', optional({ a: text }), object({ a: text }), { a: {} }],
    [
      'dependency',
      optional({ a: text, b: text }),
      optional({ a: text, b: text }, { dependentRequired: { a: ['b'] } }),
      { b: { a: 'a' } },
    ],
    ['repeats', list(whole), list(whole, { uniqueItems: true }), { $: [1, 1] }],
    ['different items', list(whole, { uniqueItems: true }), list(whole, { maxItems: 2 }), { $: [1, 2, 3] }],
    ['contains', list(whole, { contains: { minimum: 5 } }), list(whole, { contains: { minimum: 6 } }), { $: [5] }],
    ['tuple', list(whole, { prefixItems: [text] }), list(false, { prefixItems: [text] }), { $: ['a', 1] }],
    [
      'map',
      optional({}, { additionalProperties: number }),
      optional({}, { additionalProperties: whole }),
      { extra: { extra: 1.1 } },
    ],
    ['negation', whole, { ...whole, not: { const: 404 } }, { $: 404 }],
    [
      'overlap',
      { ...whole, anyOf: [{ maximum: 9 }, { minimum: 9 }] },
      { ...whole, oneOf: [{ maximum: 9 }, { minimum: 9 }] },
      { $: 9 },
    ],
    ['condition', when(9), when(8), { n: { kind: 'b', n: 9 } }],
    ['unevaluated key', evaluating([1, 2]), evaluating([1]), { n: { kind: 2, n: 1 } }],
    ['recursion', tree(9), tree(8), { n: { n: 9, children: [] } }],
    [
      'alternatives',
      { oneOf: [tagged('a', { x: number, y: text }), tagged('b', {}), tagged('c', {})] },
      { oneOf: [tagged('a', { x: whole, y: { ...text, minLength: 1 } }), tagged('b', {})] },
      { kind: { kind: 'c' }, x: { kind: 'a', x: 1.1, y: 'a' }, y: { kind: 'a', x: 1, y: '' } },
    ],
  ])('%s: each break once, with its smallest witness', async (_, old, next, wanted) => {
    const { ok, newReadsOld } = await confirmed(old, next);
    expect([ok, newReadsOld.verdict, newReadsOld.undecided]).toEqual([false, 'breaks', undefined]);
    const found = newReadsOld.witnesses.map(({ path, payload }) => [path, payload]);
    expect(found.sort(([a], [b]) => (a < b ? -1 : 1))).toEqual(Object.entries(wanted));
  });

  it('names every value that an enum lost, as one break', async () => {
    const { oldReadsNew, newReadsOld } = await confirmed(
      object({ s: { enum: ['a', 'b', 'c'] } }),
      object({ s: { const: 'a' } }),
    );
    expect(oldReadsNew).toEqual({ verdict: 'no-break-found', witnesses: [] });
    expect(newReadsOld.witnesses).toEqual([
      {
        payload: { s: 'b' },
        path: 's',
        reason: 's: the reader expects "a", got "b"; it also refuses "c"',
        undeclared: false,
      },
    ]);
  });

  it('reports a break once among definitions that all lead to each other', async () => {
    const link = (i) => ({ anyOf: [text, { $ref: `#/$defs/${i % 20}` }] });
    const schema = (maximum) => {
      const resource = (_, i) =>
        optional({ n: { ...whole, maximum: i === 5 ? maximum : 9 }, a: link(i + 1), b: link(i + 4) });
      return { $ref: '#/$defs/0', $defs: { ...Array.from({ length: 20 }, resource) } };
    };
    const { oldReadsNew, newReadsOld } = await confirmed(schema(9), schema(8));
    expect(oldReadsNew).toEqual({ verdict: 'no-break-found', witnesses: [] });
    expect(newReadsOld.witnesses.map(({ payload }) => payload)).toEqual([{ a: { b: { n: 9 } } }]);
  });

  it('follows a ring of references that is longer than the stack is deep', { tags: 'slow' }, async () => {
    const schema = (maximum) => {
      const next = (i) => ({ anyOf: [text, { $ref: `#/$defs/${(i + 1) % 900}` }] });
      const resource = (_, i) => optional({ a: next(i), n: { ...whole, maximum: i === 2 ? maximum : 9 } });
      return bundle({ $ref: '#/$defs/0', $defs: { ...Array.from({ length: 900 }, resource) } });
    };
    expect(diffBundles(schema(9), schema(9)).newReadsOld.verdict).toBe('identical');
    const { witnesses, undecided } = diffBundles(schema(9), schema(8)).newReadsOld;
    expect([witnesses.map(({ payload }) => payload), undecided]).toEqual([[{ a: { a: { n: 9 } } }], undefined]);
  });

  it('keeps apart the answers for roots that share their definitions', () => {
    const [old, next] = [9, 8].map((maximum) => {
      const roots = [object({ net: { $ref: '#/$defs/n' } }), list({ $ref: '#/$defs/n' }), text];
      const { root, defs } = bundle({ anyOf: roots, $defs: { n: { ...whole, maximum } } });
      return root.anyOf.map((part) => ({ name: 'part', root: part, defs }));
    });
    const payloads = old.map((part, i) => diffBundles(part, next[i]).newReadsOld.witnesses.map((w) => w.payload));
    expect(payloads).toEqual([[{ net: 9 }], [[9]], []]);
  });

  it('reports a shared definition at each place that uses it', async () => {
    const schema = (maximum) =>
      object({ net: { $ref: '#/$defs/n' }, tax: { $ref: '#/$defs/n' } }, { $defs: { n: { ...whole, maximum } } });
    expect((await confirmed(schema(9), schema(8))).newReadsOld.witnesses.map(({ path }) => path)).toEqual([
      'net',
      'tax',
    ]);
  });
});

describe('verdicts', () => {
  const closed = { additionalProperties: false };
  const [NONE, UNDECLARED] = ['no-break-found', 'breaks-on-undeclared-keys'];
  const free = { type: 'object', minProperties: 1 };

  it.each([
    ['an optional key in an open object', optional({ a: text }), optional({ a: text, b: text }), [NONE, UNDECLARED]],
    [
      'an optional key in a closed object',
      optional({ a: text }, closed),
      optional({ a: text, b: text }, closed),
      ['breaks', NONE],
    ],
    ['closing an object', optional({ a: text }), optional({ a: text }, closed), [NONE, UNDECLARED]],
    ['a key that only required names', optional({}, { required: ['a'] }), object({ a: text }), [NONE, 'breaks']],
    [
      'a key under a pattern',
      optional({}, { patternProperties: { '^x': text } }),
      optional({ x1: whole }),
      ['breaks', 'breaks'],
    ],
    [
      'a key under an empty pattern',
      optional({}, { patternProperties: { '^x': {} } }),
      optional({ x1: whole }),
      [NONE, UNDECLARED],
    ],
    ['a key that a constant holds', { const: { a: 1 } }, optional({ a: text }), ['breaks', 'breaks']],
    ['a break beside a free-form object', object({ free, n: number }), object({ free, n: whole }), [NONE, 'breaks']],
    ['another way to say the same', { ...whole, minimum: 1 }, { ...whole, exclusiveMinimum: 0 }, [NONE, NONE]],
    [
      'a difference that no payload reaches',
      optional({ a: { ...whole, maxLength: 1 } }),
      optional({ a: whole }),
      [NONE, NONE],
    ],
  ])('%s', async (_, old, next, wanted) => expect(await verdicts(old, next)).toEqual(wanted));

  it('sees through annotations, order, references and dialects', async () => {
    const old = {
      $schema: 'http://json-schema.org/draft-04/schema#',
      ...object({ a: { enum: [1, 2] }, b: { minimum: 0, exclusiveMinimum: true } }),
    };
    const next = object(
      { b: { $ref: '#/$defs/b', title: 'B' }, a: { enum: [2, 1], default: 1 } },
      { $defs: { b: { exclusiveMinimum: 0 } } },
    );
    expect(await verdicts(old, next)).toEqual(['identical', 'identical']);
  });

  it('fails on undeclared keys only when strict', async () => {
    const pair = [optional({}), optional({ a: text })];
    expect([(await diffSchemas(...pair)).ok, (await diffSchemas(...pair, { strict: true })).ok]).toEqual([true, false]);
  });

  it.each([
    ['would be too large', '{"type":"string","maxLength":2147483647}', '{"type":"string","maxLength":2147483646}'],
    [
      'would not hold in doubles',
      '{"type":"integer","maximum":9223372036854775807}',
      '{"type":"integer","maximum":9223372036854775806}',
    ],
    ['needs a pattern that is too clever', { ...text, pattern: '^(?!.*[^q]).{20}$' }, { ...text, maxLength: 5 }],
  ])('owns up where a witness %s', (_, old, next) => {
    expect(diffBundles(bundle(old), bundle(next)).newReadsOld).toEqual({
      verdict: NONE,
      witnesses: [],
      undecided: ['$'],
    });
    expect(diffBundles(bundle(old), bundle(next)).ok).toBe(false);
  });

  it('is not undecided about a key that the writer never names, unless strict', async () => {
    const code = { ...text, pattern: '^(?!.*[^q]).{20}$' };
    const old = { type: 'object', properties: { code }, required: ['code'] };
    const next = { ...old, properties: { code, note: text } };
    expect([(await diffSchemas(old, next)).ok, (await diffSchemas(old, next, { strict: true })).ok]).toEqual([
      true,
      false,
    ]);
  });
});

it('has no false witness for random schemas, and misses no break that chance finds', { tags: 'slow' }, async () => {
  const values = fc.sample(smallValue, { seed: 1, numRuns: 300 });
  for (const [old, change] of fc.sample(fc.tuple(smallSchema, smallSchema), { seed: 1, numRuns: 200 })) {
    const next = { ...old, ...change };
    const { oldReadsNew, newReadsOld } = await confirmed(old, next);
    const [before, after] = [old, next].map(stockValidator);
    const missed = (side, writes, reads) => values.filter((v) => side.witnesses.length === 0 && writes(v) && !reads(v));
    const all = [...missed(oldReadsNew, after, before), ...missed(newReadsOld, before, after)];
    expect(all, JSON.stringify([old, next])).toEqual([]);
  }
});

it.each([
  [{ anyOf: [text, { $ref: '#' }] }, 'the old schema cannot be run: it refers to itself without end'],
  [{ maximum: 5n }, 'the old schema is not JSON'],
  [undefined, 'the old schema: a schema must be an object, true or false, not null'],
])('rejects a schema that cannot be used (%#)', async (schema, words) => {
  await expect(diffSchemas(schema, text)).rejects.toMatchObject({
    code: 'invalid-schema',
    message: expect.stringContaining(words),
  });
});
