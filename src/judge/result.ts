import type { Json } from '../json/value.js';

export type Outcome = 'preserved' | 'unresolved' | 'rejected' | 'wrong' | 'lossy' | 'error' | 'unverified';

export interface Read {
  kind: 'reading';
  /** A build's reading, or an adapter's output. */
  reading: Json;
  /** What an adapter says that it lost. */
  losses?: string[];
  /** The reading is `{ result, calls, state }`, of a build whose effects are recorded. */
  acted?: boolean;
  /** Its `calls` are not empty. */
  madeCall?: boolean;
}

export interface Refused {
  kind: 'unresolved' | 'rejected';
  message: string;
  /** The message reads as if the program never got as far as the payload. */
  unstarted?: boolean;
  /** Where effects are recorded: `{ calls }`, those that went out before it refused. */
  effects?: Json | undefined;
}

export interface Failed {
  kind: 'error';
  message: string;
  /** `lost`: it cost a time limit or a process. `abandoned`: it was not called, after too many of those. */
  cost?: 'lost' | 'abandoned';
}

/** What a model was shown, and its recorded answers. */
export interface Shown {
  kind: 'model';
  text: string;
  samples: (Read | Refused | Failed)[];
  /** Fewer answers are recorded than the matrix file asks for. */
  incomplete: boolean;
}

/** What came of one call. */
export type Result = Read | Refused | Failed | Shown;

/** One use of an adapter. */
export interface Receipt {
  name: string;
  from: string;
  to: string;
  /** What it recorded as lost. */
  lossy: string[];
}

/** What came of one payload on its way through adapters to a build. */
export interface Run {
  result: Result;
  receipts: readonly Receipt[];
  /** The payload as the build got it. Undefined if an adapter stopped it; that adapter has the last receipt. */
  delivered: Json | undefined;
  /** The first adapter output that its target's schema refuses. */
  invalid: { receipt: Receipt; output: Json } | undefined;
}

export function isRefusal(result: Result | undefined): result is Refused {
  return result?.kind === 'unresolved' || result?.kind === 'rejected';
}

const BADNESS: readonly Outcome[] = ['wrong', 'error', 'lossy', 'rejected', 'unresolved', 'unverified', 'preserved'];

export function worstOf(outcomes: readonly Outcome[]): Outcome | undefined {
  return BADNESS.find((outcome) => outcomes.includes(outcome));
}
