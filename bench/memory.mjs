// The peak memory of `fourcell replay` at one million records and at ten. The traces take 2.75 GB of disk.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyExample, inScratch, peakMemory, ratio } from './timing.mjs';
import { replayWith, writeTrace } from './traces.mjs';

const [FEW, MANY] = [1_000_000, 10_000_000];
const MAX_MB = 300;

const CASES = {
  'all preserved': { code: 0 },
  'all wrong': { code: 1, change: (matrix) => Object.assign(matrix.adapters.upgrade, { module: 'tenfold.mjs' }) },
  'all labels differ': {
    code: 0,
    change: (matrix) => Object.assign(matrix.traces.quotes, { consumerPath: 'id', timePath: 'ts' }),
  },
};

export function measure() {
  return inScratch((dir) => {
    copyExample(dir);
    const tenfold = "({ price, ...rest }) => ({ ...rest, price_cents: Math.round(price * 1000), currency: 'USD' })";
    writeFileSync(join(dir, 'tenfold.mjs'), `export default ${tenfold};`);
    for (const records of [FEW, MANY]) writeTrace(join(dir, `${records}.jsonl`), records);
    return Object.entries(CASES).flatMap(([name, { code, change }]) => {
      const replay = replayWith(dir, 'matrix', change);
      const [few, many] = [FEW, MANY].map((records) => peakMemory({ ...replay(`${records}.jsonl`, records), code }));
      return [
        ratio(`replay's memory, ten million over one: ${name}`, many, few, 1.25, 'MB'),
        ratio(`replay's memory over its limit: ${name}`, Math.max(few, many), MAX_MB, 1, 'MB'),
      ];
    });
  });
}
