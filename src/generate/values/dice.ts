/** Each call gives a number from 0 up to 1. */
export type Dice = () => number;

/** Dice that always fall on the first, and so the plainest, choice. */
export const PLAINEST: Dice = () => 0;

export function diceOf(seed: number): Dice {
  let state = (seed | 0) ^ Math.imul(Math.floor(seed / 2 ** 32), 0x2c1b3c6d);
  // A counter through MurmurHash3's finaliser: neighbouring seeds give unrelated streams, and seeding costs nothing.
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** A whole number from `least` to `most`, both included. */
export function between(dice: Dice, least: number, most: number): number {
  return least + Math.floor(dice() * (most - least + 1));
}

export function pick<T>(dice: Dice, choices: ArrayLike<T>): T {
  return choices[Math.floor(dice() * choices.length)] as T;
}
