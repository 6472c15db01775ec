import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { judge, judgeZeroAgainstMissing } from '../../src/engine/judge/judge.js';
import { sameReading } from '../../src/runners/compare.js';
import { toReading } from '../../src/runners/reading.js';
import { pickWorstOutcome } from '../../src/runners/result.js';

const SEEDED = { seed: 32, numRuns: 500 };
const read = (value) => ({ kind: 'reading', reading: toReading(value) });
const THROWN = { kind: 'rejected', message: 'no' };
const RIGHT = { due: 4, stops: [1, 2], line: 'A' };

function verdict(rule, result, invalid) {
  const { ok, outcome, problem } = judge({ expected: read(RIGHT), ...rule }, { result, receipts: [], invalid });
  return ok ? outcome : `${outcome}: ${problem}`;
}

describe('the judge', () => {
  it.each([
    [{ kind: 'preserve' }, read(RIGHT), 'preserved'],
    [{ kind: 'preserve' }, read({ ...RIGHT, more: null }), 'wrong: wrong-reading'],
    [{ kind: 'preserve' }, THROWN, 'rejected: refused'],
    [{ kind: 'preserve', mayRefuse: true }, THROWN, 'rejected'],
    [{ kind: 'preserve', expected: THROWN }, { kind: 'unresolved', message: 'other' }, 'unresolved'],
    [{ kind: 'preserve', expected: THROWN }, read(RIGHT), 'wrong: home-refuses'],
    [{ kind: 'preserve', expected: undefined }, read(RIGHT), 'wrong: no-reference'],
    [{ kind: 'preserve', addedKeys: ['x'] }, read({ ...RIGHT, x: 1 }), 'preserved'],
    [{ kind: 'preserve', addedKeys: ['due'] }, read({ ...RIGHT, due: 5 }), 'wrong: wrong-reading'],
    [{ kind: 'preserve', rounded: 'passes' }, read(5), 'lossy'],
    [{ kind: 'preserve', rounded: 'fails' }, read(5), 'lossy: lossy'],
    [{ kind: 'refuse' }, read(RIGHT), 'preserved: not-refused'],
    [{ kind: 'refuse' }, THROWN, 'rejected'],
    [{ kind: 'conflict', usesField: true }, read(RIGHT), 'wrong: conflict-read'],
    [{ kind: 'conflict', usesField: false }, read(RIGHT), 'preserved'],
    [{ kind: 'absence', usesField: true }, read(RIGHT), 'wrong: guessed'],
    [{ kind: 'absence', usesField: false }, read(RIGHT), 'preserved'],
    [{ kind: 'absence', usesField: true }, read({ due: null, stops: [1, null] }), 'unresolved'],
    [{ kind: 'absence', usesField: true }, read({ ...RIGHT, due: null, line: '' }), 'wrong: invented'],
    [{ kind: 'absence', usesField: true }, read({ ...RIGHT, due: Number.NaN }), 'wrong: invented'],
    [{ kind: 'absence', usesField: true }, read({ ...RIGHT, stops: [1] }), 'wrong: list-changed'],
    [{ kind: 'absence', usesField: true }, read(null), 'wrong: null-reading'],
  ])('under %j takes %j as %s', (rule, result, expected) => expect(verdict(rule, result)).toBe(expected));

  it("fails a right reading of an adapter's invalid output", () => {
    expect(verdict({ kind: 'preserve', needsValidOutput: true }, read(RIGHT), {})).toBe('preserved: invalid-output');
  });

  const kinds = fc.constantFrom('preserve', 'refuse', 'absence', 'conflict');

  it('never passes an error', () => {
    const rules = fc.record({
      kind: kinds,
      mayRefuse: fc.boolean(),
      anyReadingPasses: fc.boolean(),
      usesField: fc.boolean(),
    });
    fc.assert(
      fc.property(rules, (rule) => verdict(rule, { kind: 'error', message: 'hung' }) === 'error: error'),
      SEEDED,
    );
  });

  it('never passes a reading that states something else', () => {
    const rules = fc.record({ kind: kinds, mayRefuse: fc.boolean(), usesField: fc.boolean() });
    const stated = fc.oneof(fc.double(), fc.string(), fc.boolean());
    fc.assert(
      fc.property(rules, fc.jsonValue(), stated, (rule, right, other) => {
        fc.pre(!sameReading(right, other));
        return verdict({ ...rule, expected: read({ a: [right] }) }, read({ a: [other] })).startsWith('wrong: ');
      }),
      SEEDED,
    );
  });

  it('tells zero from missing by the reading, or by the message', () => {
    expect(judgeZeroAgainstMissing(read({ a: null }), read({ a: null })).outcome).toBe('wrong');
    expect(judgeZeroAgainstMissing(THROWN, THROWN)).toEqual({
      outcome: 'rejected',
      ok: false,
      problem: 'zero-as-missing',
    });
    expect(judgeZeroAgainstMissing({ ...THROWN, message: 'zero' }, THROWN)).toBeUndefined();
    expect(judgeZeroAgainstMissing(read({ a: 0 }), read({ a: null }))).toBeUndefined();
  });

  it('ranks outcomes', () => {
    const order = ['wrong', 'error', 'rejected', 'unresolved', 'preserved'];
    expect(order.map((_, i) => pickWorstOutcome(order.slice(i).reverse()))).toEqual(order);
  });
});
