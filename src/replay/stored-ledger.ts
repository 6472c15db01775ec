// Stores a ledger in a JSON answer, with a checksum, and reads it back for `merge` and `gate --replayed`.

import { listCauses } from '../evidence/tally.js';
import { type CheckNames, matchWaivers } from '../evidence/waivers.js';
import { displayPath, readJson } from '../files/read.js';
import { sha256 } from '../files/sha256.js';
import { sortKeys } from '../json/canonical.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { maskValue } from '../problems/secrets.js';
import { type Ledger, listAllCauses } from './ledger.js';

const hashOf = (ledger: Json): string => sha256(stringify(sortKeys(ledger)));

/** The checksum catches an accidental edit or a cut-off file. It is not a signature. */
export function storeLedger(ledger: Ledger): Json {
  // The answer is masked when it is written, and the checksum must still fit then.
  const stored = maskValue(JSON.parse(JSON.stringify(ledger))) as JsonObject;
  return { ...stored, sha256: hashOf(stored) };
}

/** Takes the ledger out of the JSON answer of `replay` or `merge`, and checks it. */
function extractLedger(answer: Json, name: string): Ledger {
  const { command, ledger }: JsonObject = isObject(answer) ? answer : {};
  const refuse = (reason: string, hint: string): FourcellError =>
    new FourcellError('invalid-file', `${name} ${reason}`, hint);
  if ((command !== 'replay' && command !== 'merge') || !isObject(ledger)) {
    throw refuse('is not an answer of replay or merge', 'Write one with "fourcell replay --json > FILE".');
  }
  const { sha256: checksum, ...stored } = ledger;
  if (typeof stored.format === 'number' && stored.format !== 1)
    throw refuse('was written by a later Fourcell', 'Use the same release everywhere.');
  if (checksum !== hashOf(stored)) throw refuse('has been changed since it was written', 'Replay it again.');
  if ((stored as unknown as Ledger).terms.consumersLeftOut)
    throw refuse('is a replay of only some consumers', 'Replay it again without --consumer.');
  return upgradeCauses(stored as unknown as Ledger);
}

/** Earlier releases stored a list of paths in a cause's scope, and no groups of waivers. */
function upgradeCauses(ledger: Ledger): Ledger {
  const { waivers, cells } = ledger.terms;
  for (const [i, tally] of ledger.counts.cells.entries()) {
    const { build, version } = cells[i] as Ledger['terms']['cells'][number];
    const check: CheckNames = { build, version, fixture: 'valid', field: null, scenario: null, outcome: 'wrong' };
    // Where it was not stored which waivers match, only one for the whole cell can cover the failures.
    const wholeCell = matchWaivers(waivers, 'replay', check, [{ path: [''], code: undefined, message: '' }]);
    for (const cause of listCauses(tally)) {
      if (!cause.waivers || (cause === tally.causes.rest && !cause.waiverGroups)) Object.assign(cause, wholeCell);
    }
  }
  for (const cause of listAllCauses(ledger.counts)) {
    const whole = cause.waivers?.filter((index) => !waivers[index]?.path) ?? [];
    cause.waiverGroups ??= cause.waivers?.map((index) => [index, ...whole]);
    if (!cause.scope || !('path' in cause.scope)) continue;
    const { path, ...names } = cause.scope;
    cause.scope = { ...names, causes: ['*'], paths: (path as string[]).map((text) => [text, [text]]), guarded: [] };
  }
  return ledger;
}

export function readLedger(file: string): Ledger {
  return extractLedger(readJson(file), displayPath(file));
}
