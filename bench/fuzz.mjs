// `fourcell fuzz` against a hand-written fast-check property over the same modules.
import { fourcell, node, race, ratio } from './timing.mjs';

const RUNS = 100_000;

export function measure() {
  const { ours, property } = race(
    {
      ours: {
        argv: fourcell('fuzz', '--runs', String(RUNS)),
        check: (out) => JSON.parse(out).cells.every(({ runs }) => runs === RUNS),
      },
      property: { argv: node('bench/baselines/property.mjs', String(RUNS)) },
    },
    5,
  );
  return [ratio('fuzz over fast-check, 100,000 payloads of each version', ours, property, 1.2)];
}
