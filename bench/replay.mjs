// `fourcell replay` on a million records, against the obvious script, jq, and reading and parsing alone.
import { spawnSync } from 'node:child_process';

import { join } from 'node:path';
import { copyExample, inScratch, node, race, ratio } from './timing.mjs';
import { replayWith, writeTrace } from './traces.mjs';

const RECORDS = 1_000_000;

export function measure() {
  if (spawnSync('jq', ['--version']).error) throw new Error('This part compares with jq, which is not installed.');
  return inScratch((dir) => {
    const file = join(dir, 'trace.jsonl');
    copyExample(dir);
    writeTrace(file, RECORDS);
    const replay = replayWith(dir, 'plain');
    const countsAll = (out) => Number(out) === RECORDS;
    const { ours, alone, script, floor, jq } = race(
      {
        ours: replay(file, RECORDS),
        alone: replay(file, RECORDS, '--jobs', '1'),

        script: { argv: node('bench/baselines/replay.mjs', file), check: countsAll },
        floor: { argv: node('bench/baselines/floor.mjs', file), check: countsAll },
        jq: { argv: ['jq', '-c', 'select(.quote.price < 0)', file] },
      },
      5,
    );
    return [
      ratio('replay over a readline and Ajv script, a million records', ours, script, 0.6),
      ratio('replay over jq comparing one field', ours, jq, 1),
      ratio('replay over reading and parsing alone', ours, floor),
      ratio('replay --jobs 1 over the script', alone, script),
    ];
  });
}
