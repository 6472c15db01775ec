import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyPatch, createPatch } from '../../src/base/json/access.js';

// Few keys and few values, so that two trees often have parts in common.
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 1, 'a'),
    fc.array(tie('tree'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'c', '1', '__proto__'), tie('tree')),
  ),
}));
const sent = (value) => JSON.parse(JSON.stringify(value));

it('gives a value back from its base, keys in order, and leaves the base alone', () => {
  const holds = fc.property(tree.map(sent), tree.map(sent), (base, value) => {
    const before = JSON.stringify(base);
    expect(JSON.stringify(applyPatch(base, sent(createPatch(base, value))))).toBe(JSON.stringify(value));
    expect(JSON.stringify(base)).toBe(before);
  });
  fc.assert(holds, { seed: 7, numRuns: 3000 });
});

it('is as small as the change', () => {
  const rows = Array.from({ length: 1000 }, (_, n) => ({ n }));
  expect(JSON.stringify(createPatch({ rows }, { rows: rows.with(500, { n: -1 }) })).length).toBeLessThan(80);
});
