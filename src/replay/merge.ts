import { nameOf } from '../files/read.js';
import { FourcellError } from '../problems/error.js';
import { list } from '../problems/words.js';
import type { ReplayAnswer } from './answer.js';
import { replayAnswer } from './conclude.js';
import { addCounts, emptyCounts, type Ledger } from './ledger.js';
import { readLedger } from './stored-ledger.js';

interface Shard {
  name: string;
  ledger: Ledger;
  index: number;
  count: number;
}

function checkWhole(parts: Shard[], first: Shard): void {
  const refuse = (message: string, hint: string): FourcellError => new FourcellError('invalid-file', message, hint);
  for (const [i, { name, ledger, index, count }] of parts.entries()) {
    if (
      ledger.terms.matrix !== first.ledger.terms.matrix ||
      ledger.terms.scenariosAndRefs !== first.ledger.terms.scenariosAndRefs
    ) {
      throw refuse(
        `${name} is from another matrix than ${first.name}`,
        'Run every shard with the same matrix file, schemas and code.',
      );
    }
    if (count !== first.count)
      throw refuse(
        `${name} is one of ${count} shards, and ${first.name} one of ${first.count}`,
        'Merge the shards of one run.',
      );
    if (ledger.terms.inputs !== first.ledger.terms.inputs) {
      throw refuse(
        `${name} divided other inputs than ${first.name}`,
        'Give every shard the same files, and let none grow meanwhile.',
      );
    }
    if (parts[i - 1]?.index === index)
      throw refuse(`shard ${index}/${count} is repeated: ${parts[i - 1]?.name} and ${name}`, 'Give each shard once.');
  }
  const have = new Set(parts.map(({ index }) => index));
  const missing = Array.from({ length: first.count }, (_, i) => i + 1).filter((index) => !have.has(index));
  if (missing.length === 0) return;
  const names = missing.map((index) => `${index}/${first.count}`);
  throw refuse(
    `missing shard${missing.length > 1 ? 's' : ''}: ${list(names)}`,
    'A replay with a shard missing proves nothing. Run it, and merge again.',
  );
}

/** Adds up the answers of all of a replay's shards into the answer of one run. It needs no matrix file. */
export function mergeShards(files: readonly string[], now: number): ReplayAnswer {
  const parts = files
    .map((file): Shard => {
      const ledger = readLedger(file);
      return { name: nameOf(file), ledger, ...(ledger.shard ?? { index: 1, count: 1 }) };
    })
    .sort((a, b) => a.index - b.index);
  const first = parts[0] as Shard;
  checkWhole(parts, first);
  const { terms } = first.ledger;
  const counts = emptyCounts(terms.sources.length, terms.cells.length, terms.builds.length);
  for (const { ledger } of parts) addCounts(counts, ledger.counts);
  return replayAnswer({ format: 1, terms, counts, shard: null }, 'merge', now);
}
