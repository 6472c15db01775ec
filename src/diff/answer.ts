import type { Json } from '../json/value.js';

/**
 * - `identical`: the schemas differ in annotations at most.
 * - `no-break-found`: they differ, and no payload of the writer's was found that the reader refuses.
 * - `breaks-on-undeclared-keys`: every witness needs a key that the writer's schema allows but never names.
 * - `breaks`: some witness needs no such key.
 */
export type DiffVerdict = 'identical' | 'no-break-found' | 'breaks-on-undeclared-keys' | 'breaks';

/** The proof of one break. */
export interface Witness {
  /** A small payload that the writer's schema accepts and the reader's refuses. */
  payload: Json;
  /** Where in the payload the reader objects. `$` is the whole payload. */
  path: string;
  /** The reader's objection, in plain words that name the place. */
  reason: string;
  /** Whether the break needs a key that the writer's schema allows but never names. */
  undeclared: boolean;
}

/** One schema as the reader of the other's payloads. */
export interface DiffSide {
  verdict: DiffVerdict;
  /** One for each distinct break, those that need no undeclared key first. */
  witnesses: Witness[];
  /** Paths where the schemas differ and a break could be neither shown nor ruled out. Absent if there are none. */
  undecided?: string[];
}

/** The answer of `fourcell diff`. */
export interface DiffAnswer {
  fourcell: 1;
  command: 'diff';
  /** False if either side `breaks`, or with `strict` if either has any witness. */
  ok: boolean;
  /** Old reader, new payload. */
  oldReadsNew: DiffSide;
  /** New reader, old payload. */
  newReadsOld: DiffSide;
}

export interface DiffOptions {
  /** Count `breaks-on-undeclared-keys` as a failure too. */
  strict?: boolean;
}
