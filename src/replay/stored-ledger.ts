import { nameOf, readJson } from '../files/read.js';
import { sha256 } from '../files/sha256.js';
import { canonical } from '../json/canonical.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { maskValue } from '../problems/secrets.js';
import type { Ledger } from './ledger.js';

const hashOf = (ledger: Json): string => sha256(stringify(canonical(ledger)));

/** A ledger as an answer stores it, with a checksum. That catches a slip or a cut-off file; it is no signature. */
export function storedLedger(ledger: Ledger): Json {
  // The answer is masked when it is written, and the checksum must still fit then.
  const stored = maskValue(JSON.parse(JSON.stringify(ledger))) as JsonObject;
  return { ...stored, sha256: hashOf(stored) };
}

/** The ledger in the JSON answer of `replay` or `merge`. */
function ledgerOf(answer: Json, name: string): Ledger {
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
  return stored as unknown as Ledger;
}

export function readLedger(file: string): Ledger {
  return ledgerOf(readJson(file), nameOf(file));
}
