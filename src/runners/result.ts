// The types that judging works with: a fixture goes in, a run comes back, and a rule turns it into a verdict.

import { walkValues } from '../base/json/access.js';
import { formatPath, indexesToWildcards, type Location, type Path } from '../base/json/path.js';
import type { Json } from '../base/json/value.js';
import type { ProblemCode } from '../base/problems/catalogue.js';
import type { Field } from '../project/fields/field.js';
import type { CheckKind } from '../project/project.js';
import type { Difference } from './compare.js';

export type Outcome = 'preserved' | 'unresolved' | 'rejected' | 'wrong' | 'lossy' | 'error' | 'unverified';

export interface ReadingResult {
  kind: 'reading';
  /** A build's reading, or an adapter's output. */
  reading: Json;
  /** What an adapter says that it lost. */
  losses?: string[];
  /** The reading is `{ result, calls, state }`, of a build whose effects are recorded. */
  hasEffects?: boolean;
  /** Its `calls` are not empty. */
  madeCall?: boolean;
}

export interface RefusalResult {
  kind: 'unresolved' | 'rejected';
  message: string;
  /** The message suggests that the program failed to start, and never saw the payload. */
  failedToStart?: boolean;
  /** If effects are recorded: `{ calls }`, with the calls that it made before it refused. */
  effects?: Json | undefined;
}

export interface ErrorResult {
  kind: 'error';
  message: string;
  /** `lost`: it ran out of time or its process ended. `abandoned`: it was not called, after too many lost calls. */
  callState?: 'lost' | 'abandoned';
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

/** What a run must show to pass. */
export interface Rule {
  /**
   * `preserve`: give the expected reading, or refuse if a refusal is expected. `refuse`: refuse. `absence`: refuse, or
   * give null for what is unknown. `conflict`: refuse, unless the build does not use the field.
   */
  kind: 'preserve' | 'refuse' | 'absence' | 'conflict';
  /** The reference, or the home build's result. Undefined if no reading is right. */
  expected: Result | undefined;
  mayRefuse?: boolean;
  /** The build does not use the values that cannot be converted, so any reading passes. */
  anyReadingPasses?: boolean;
  /** The build depends on the field that was changed. */
  usesField?: boolean;
  /** Keys that were added to the payload, which a build may pass through. */
  addedKeys?: readonly string[];
  /** Whether a difference is one that does not count. */
  isHarmless?: ((difference: Difference) => boolean) | undefined;
  /** No schema says that the payload is valid, so a user's adapter may refuse it. */
  mayBeInvalid?: boolean | undefined;
  /** Adapters' output must be valid under their target schemas. */
  needsValidOutput?: boolean;
  /** Set if a lossy adapter rounded this payload. It says whether that is allowed. */
  rounded?: 'passes' | 'fails' | undefined;
  /** For a model: the texts that it is shown for the unchanged scenario. The reference's text is first. */
  baseTexts?: readonly string[];
  /** For a model: every answer that it gave to the reference's text. */
  noise?: readonly Result[];
}

export interface Verdict {
  outcome: Outcome;
  ok: boolean;
  problem?: ProblemCode;
  /** Where the reading is wrong, if there was a reading to compare it with. */
  differences?: Difference[] | undefined;
  /** For a model: the sample that decided the verdict, and how many passed. */
  sample?: Result | undefined;
  agreed?: number;
}

export const PRESERVED: Verdict = { outcome: 'preserved', ok: true };

export function failing(outcome: Outcome, problem: ProblemCode, differences?: Difference[]): Verdict {
  return { outcome, ok: false, problem, differences };
}

/** A payload's run, the rule that it was judged by, and the verdict. */
export interface Judged {
  rule: Rule;
  run: Run;
  verdict: Verdict;
}

/** The parts of a rule that are the same for every fixture of a cell. */
export type Allowances = Omit<Rule, 'kind' | 'expected'>;

/** One payload to check, together with what was done to it. */
export interface Fixture {
  kind: CheckKind;
  field: Field | undefined;
  /** For a field with wildcards: which match was changed. Undefined if it may be any. */
  keys?: Location | undefined;
  /** Where a value was removed or set to null. */
  absentAt?: Location;
  /** For a witness of `impact`: the path that changed. */
  changed?: Path;
  variant: string | null;
  payload: Json;
  /** The payload with no legacy keys, for the build of its own version. */
  withoutLegacy: Json;
  /** Words for a message, such as ``when `price` is missing``. */
  description: string;
  /** For a conflict: which legacy key and new key disagree, and how. */
  conflict?: string | undefined;
  addedKeys?: string[];
  /** In this conflict the preferred side is not the scenario's value, so the home build must say how to read it. */
  prefersOtherValue?: boolean;
}

/** Makes a fixture that is about the whole payload, and no single field. */
export function makeWholeFixture(kind: CheckKind, payload: Json, withoutLegacy: Json, description: string): Fixture {
  return { kind, field: undefined, variant: null, payload, withoutLegacy, description };
}

/** A path in backticks, for a message. */
export const quotePath = (path: Path): string => `\`${formatPath(path)}\``;

/** The names of the keys that `payload` has in places where `base` has none. */
export function listAddedKeys(payload: Json, base: Json): string[] {
  const listLocations = (root: Json): Location[] => [...walkValues(root)].map(([location]) => location);
  const known = new Set(listLocations(base).map((location) => formatPath(indexesToWildcards(location))));
  const isKnown = (location: Location): boolean => known.has(formatPath(indexesToWildcards(location)));
  const added = listLocations(payload).filter((location) => !isKnown(location) && isKnown(location.slice(0, -1)));
  return [...new Set(added.map((location) => location.at(-1)).filter((key) => typeof key === 'string'))];
}
