// The `merge` command: adds up the answers of a replay's shards into the answer of one run. It needs no matrix file.

import { displayPath } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { formatList } from '../problems/words.js';
import type { ReplayAnswer } from './answer.js';
import { concludeReplay } from './conclude.js';
import { addCounts, emptyCounts, type Ledger } from './ledger.js';
import { readLedger } from './stored-ledger.js';

interface Shard {
  name: string;
  ledger: Ledger;
  index: number;
  count: number;
}

/** Throws unless the sorted shards are exactly those of one replay. */
function checkShardsBelongTogether(shards: Shard[], first: Shard): void {
  const invalid = (message: string, hint: string): FourcellError => new FourcellError('invalid-file', message, hint);
  const expected = first.ledger.terms;
  for (const [i, { name, ledger, index, count }] of shards.entries()) {
    const { matrix, scenariosAndRefs, inputs } = ledger.terms;
    if (matrix !== expected.matrix || scenariosAndRefs !== expected.scenariosAndRefs) {
      const hint = 'Run every shard with the same matrix file, schemas, scenarios and code.';
      throw invalid(`${name} is from another matrix than ${first.name}`, hint);
    }
    if (count !== first.count) {
      const message = `${name} is one of ${count} shards, and ${first.name} one of ${first.count}`;
      throw invalid(message, 'Merge the shards of one run.');
    }
    if (inputs !== expected.inputs) {
      const hint = 'Give every shard the same files, and let none grow meanwhile.';
      throw invalid(`${name} divided other inputs than ${first.name}`, hint);
    }
    const previous = shards[i - 1];
    if (previous?.index === index) {
      throw invalid(`shard ${index}/${count} is repeated: ${previous.name} and ${name}`, 'Give each shard once.');
    }
  }
  const present = new Set(shards.map(({ index }) => index));
  const missing = Array.from({ length: first.count }, (_, i) => i + 1).filter((index) => !present.has(index));
  if (missing.length === 0) return;
  const names = missing.map((index) => `${index}/${first.count}`);
  const hint = 'A replay with a shard missing proves nothing. Run it, and merge again.';
  throw invalid(`missing shard${missing.length > 1 ? 's' : ''}: ${formatList(names)}`, hint);
}

export function mergeShards(files: readonly string[], now: number): ReplayAnswer {
  const shards = files
    .map((file): Shard => {
      const ledger = readLedger(file);
      return { name: displayPath(file), ledger, ...(ledger.shard ?? { index: 1, count: 1 }) };
    })
    .sort((a, b) => a.index - b.index);
  const first = shards[0] as Shard;
  checkShardsBelongTogether(shards, first);
  const { terms } = first.ledger;
  const counts = emptyCounts(terms.sources.length, terms.cells.length, terms.builds.length);
  for (const { ledger } of shards) addCounts(counts, ledger.counts);
  return concludeReplay({ format: 1, terms, counts, shard: null }, 'merge', now);
}
