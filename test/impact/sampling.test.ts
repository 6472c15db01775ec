import { expect, it } from 'vitest';
import { Samples } from '../../src/traces/sample-spread.js';

function kept(most, count, make) {
  const samples = new Samples(most);
  for (let i = 0; i < count; i++) samples.add({ payload: make(i) });
  return samples.all().map(({ payload }) => payload);
}

it('keeps a short stream whole', () => {
  expect(kept(10, 4, (i) => i)).toEqual([0, 1, 2, 3]);
});

it('spreads over a long stream', () => {
  expect(kept(10, 1000, (i) => i)).toEqual([0, 128, 256, 384, 512, 640, 768, 896]);
});

it('keeps the first record with a key, a type or a member, however rare', () => {
  const rare = { 1: { extra: true }, 333: { state: null }, 777: { state: 'void' } };
  const all = kept(10, 1000, (i) => ({ i, state: 'open', ...rare[i] }));
  expect(all.map(({ i }) => i).filter((i) => i % 128 !== 0)).toEqual([1, 333, 777]);
});

it('stays bounded when every record has a new key', () => {
  expect(kept(10, 6000, (i) => ({ [`k${i}`]: 1 })).length).toBeLessThanOrEqual(210);
});

it('keeps fewer of large records', () => {
  const large = Array(30_000).fill(1);
  expect(kept(1000, 24, () => large)).toHaveLength(6);
});

it('keeps a rare key that comes after many records with keys of their own', () => {
  const all = kept(10, 1000, (i) => ({ byId: { [`u${i}`]: 1 }, ...(i === 777 && { refund: 1 }) }));
  expect(all.filter(({ refund }) => refund)).toHaveLength(1);
});
