// What comes back from calling a build or an adapter, and from sending a payload along a whole route.

import type { Json } from '../json/value.js';

export type Outcome = 'preserved' | 'unresolved' | 'rejected' | 'wrong' | 'lossy' | 'error' | 'unverified';

export interface ReadingResult {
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

export interface RefusalResult {
  kind: 'unresolved' | 'rejected';
  message: string;
  /** The message suggests that the program failed to start, and never saw the payload. */
  unstarted?: boolean;
  /** If effects are recorded: `{ calls }`, with the calls that it made before it refused. */
  effects?: Json | undefined;
}

export interface ErrorResult {
  kind: 'error';
  message: string;
  /** `lost`: it ran out of time or its process ended. `abandoned`: it was not called, after too many lost calls. */
  cost?: 'lost' | 'abandoned';
}

/** What a model was shown, and its recorded answers. */
export interface ModelResult {
  kind: 'model';
  text: string;
  samples: (ReadingResult | RefusalResult | ErrorResult)[];
  /** Fewer answers are recorded than the matrix file asks for. */
  incomplete: boolean;
}

/** The result of one call. */
export type Result = ReadingResult | RefusalResult | ErrorResult | ModelResult;

/** One use of an adapter. */
export interface Receipt {
  name: string;
  from: string;
  to: string;
  /** What it recorded as lost. */
  lossy: string[];
}

/** What happened to one payload on its way through the adapters and the build. */
export interface Run {
  result: Result;
  receipts: readonly Receipt[];
  /** The payload as the build got it. Undefined if an adapter stopped it; that adapter has the last receipt. */
  delivered: Json | undefined;
  /** In a chain of adapters: the payloads that each handed to the next. */
  between?: Json[];
  /** The first adapter output that its target's schema refuses. */
  invalid: { receipt: Receipt; output: Json } | undefined;
}

export function isRefusal(result: Result | undefined): result is RefusalResult {
  return result?.kind === 'unresolved' || result?.kind === 'rejected';
}

const WORST_FIRST: readonly Outcome[] = [
  'wrong',
  'error',
  'lossy',
  'rejected',
  'unresolved',
  'unverified',
  'preserved',
];

export function pickWorstOutcome(outcomes: readonly Outcome[]): Outcome | undefined {
  return WORST_FIRST.find((outcome) => outcomes.includes(outcome));
}
