// Calls one build for `impact`, counts what that costs, and compares its results. Random ids and clock times are left
// out of a comparison.

import { groupBy, memoize } from '../../base/collections.js';
import { fingerprint } from '../../base/json/compare.js';
import { formatPath, indexesToWildcards } from '../../base/json/path.js';
import { tryParseJson } from '../../base/json/text.js';
import { isNumeric, type Json } from '../../base/json/value.js';
import { realNow } from '../../base/process/clock.js';
import { type Destination, makeUnstableError, runRoute, toOwnVersion } from '../../engine/checks/route.js';
import type { RecordPlace } from '../../engine/evidence/finding.js';
import { isWithinTolerance } from '../../engine/judge/agreement.js';
import { sameResult } from '../../engine/judge/judge.js';
import { isUnixTime } from '../../infer/changes.js';
import { applyEdits, findValues, type PathEdits, type Profile } from '../../infer/profile.js';
import type { Build } from '../../project/project.js';
import { type Difference, differences, sameReading } from '../../runners/compare.js';
import { getCapabilities } from '../../runners/kinds.js';
import { isRefusal, type Result, type Run } from '../../runners/result.js';
import type { Runners } from '../../runners/runners.js';

/** The two ways in which a reading may differ from run to run and still be compared. */
type Variation = 'random id' | 'clock';

/** A UUID, a ULID, or a long run of letters and digits, perhaps behind a prefix such as `ord_`. */
const RANDOM_ID =
  /^([a-z]{1,12}[_-])?(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{8,}|[\w-]{16,}|(?=.*[a-z])[\da-z]{9,})$/i;

function areRandomIds(a: Json | undefined, b: Json | undefined): boolean {
  if (typeof a !== 'string' || typeof b !== 'string' || Math.abs(a.length - b.length) > 2) return false;
  if (!RANDOM_ID.test(a) || !RANDOM_ID.test(b)) return false;
  // A counter, or an id that also holds some of the payload, keeps most of its characters.
  const start = RANDOM_ID.exec(a)?.[1]?.length ?? 0;
  const differing = [...a].filter((character, i) => character !== b[i]).length;
  const hasTimePrefix = /^([a-z]+[_-])?(?:[\da-f]{8}-[\da-f]{4}-7|[0-7][\dA-HJKMNP-TV-Z]{25}$|[\da-f]{24}$)/.test(a);
  return hasTimePrefix || differing >= 0.55 * (a.length - start);
}

export interface Moment {
  ms: number;
  /** How it is written: its unit, or the text with its digits blanked. Only moments of one format are compared. */
  format: string;
}

/** The moment that a Unix time or a date with a time of day stands for. */
export function readMoment(value: Json | undefined): Moment | undefined {
  if (isNumeric(value) || (typeof value === 'string' && /^\d{10,19}(\.\d+)?$/.test(value))) {
    const number = Number(value);
    if (!isUnixTime(number)) return undefined;
    const perSecond = 1000 ** Math.floor(Math.log10(number / 9e8) / 3);
    return { ms: (number / perSecond) * 1000, format: `${typeof value === 'string'} ${perSecond}` };
  }
  if (typeof value !== 'string' || value.length > 60 || !/\d{4}.*\d:\d\d/.test(value)) return undefined;
  const ms = Date.parse(value);
  return Number.isNaN(ms) ? undefined : { ms, format: value.replace(/\d+|[A-Z][a-z]{2}\b/g, '9') };
}

/** Why two values may differ though their payloads were the same, when `elapsedMs` passed from one call to the other. */
function explainVariation({ expected, actual }: Difference, elapsedMs: number): Variation | undefined {
  const first = readMoment(expected);
  const second = readMoment(actual);
  if (!first || !second) return areRandomIds(expected, actual) ? 'random id' : undefined;
  // A time that is cut to whole seconds can be a second further on than the clock.
  const slackMs = first.ms % 1000 === 0 && second.ms % 1000 === 0 ? 1000 : 2;
  return first.format === second.format && Math.abs(first.ms - second.ms) <= elapsedMs + slackMs ? 'clock' : undefined;
}

/** One call of the build. */
export interface Observation {
  payload: Json;
  context: Json;
  destination: Destination;
  run: Run;
  result: Result;
  startedAt: number;
  endedAt: number;
  /** The record of traffic that the payload is, or was made from. */
  location?: RecordPlace | undefined;
}

/** The difference between a reading and a refusal, or between either and an error. */
export const OUTCOME_DIFFERS: Difference = { location: ['\u0000outcome'], expected: undefined, actual: undefined };

/** How many calls a search may make: of a program that starts for each payload, and of any other build. */
const MAX_CALLS_IF_SLOW = 90;
const MAX_CALLS = 8000;
const MIN_CALLS = 120;
/** Large payloads get fewer calls, so that the values sent add up to no more than this. */
const MAX_VALUES_SENT = 250_000;
/** Budgets are counts, so that every machine gives the same answer. This limit is only for code that is slow. */
const MAX_MS = 30_000;
const MIN_PROBE_MS = 1000;

/** Makes every call of one build, and counts the calls against a budget. */
export class Prober {
  /** Whether each call is slow, as when it starts a program. Every search then tries fewer values. */
  readonly isSlow: boolean;
  /** The parts of the reading that change from run to run by themselves, by their paths. */
  readonly varyingParts = new Map<string, Variation>();
  /** Whether a search has had to stop before it was done. */
  wasCutShort = false;
  /** Whether an extreme value has made the build hang. Large numbers are not tried again then. */
  hasHung = false;
  /** The keys that only the new version has. A build may pass them through. */
  newKeys: readonly Profile[] = [];
  private readonly allowedCalls: number;
  private readonly deadline: number;
  private calls = 0;
  private limit = Number.POSITIVE_INFINITY;

  /** `payloadSize` counts the values in a typical payload. `effort` multiplies every budget. */
  constructor(
    private readonly runners: Runners,
    readonly build: Build,
    payloadSize: number,
    effort: number,
  ) {
    this.isSlow = getCapabilities(build.code).isSlow;
    const bySize = Math.min(MAX_CALLS, Math.max(MIN_CALLS, MAX_VALUES_SENT / payloadSize));
    this.allowedCalls = effort * (this.isSlow ? MAX_CALLS_IF_SLOW : bySize);
    this.deadline = realNow() + effort * MAX_MS;
  }

  /** Lets the work from now on go up to a share of the whole budget. What earlier work left unused is passed on. */
  allowUpTo(share: number): void {
    this.limit = Math.max(share * this.allowedCalls, this.calls + 0.15 * this.allowedCalls);
  }

  /** Ask this before each step of a search. If it is true, the answer will say that the search was cut short. */
  mustStop(): boolean {
    const isSpent = this.calls >= this.limit || realNow() > this.deadline;
    this.wasCutShort ||= isSpent;
    return isSpent;
  }

  /** Allows a step its own `share` of the budget, even if the rest is spent. The function tells when that is used up. */
  startAllowance(share: number): () => boolean {
    const end = this.calls + share * this.allowedCalls;
    return () => this.calls >= end;
  }

  /** Sends a payload along a route. By default it is of the build's own version, and goes straight there. */
  async read(
    payload: Json,
    context: Json,
    destination: Destination = toOwnVersion(this.build),
    timeoutMs?: number,
  ): Promise<Observation> {
    this.calls++;
    const startedAt = realNow();
    const [run] = (await runRoute(this.runners, destination, [{ payload, context, timeoutMs }])) as [Run];
    return { payload, context, destination, run, result: run.result, startedAt, endedAt: realNow() };
  }

  /** Sends a payload that was made from an earlier one, the way that one went. */
  async readLike(earlier: Observation, payload: Json, timeoutMs?: number): Promise<Observation> {
    const { context, destination, location } = earlier;
    return { ...(await this.read(payload, context, destination, timeoutMs)), location };
  }

  /**
   * `readLike` for a payload with extreme values in it. A loop up to such a number may never end, so the time limit is
   * short. Undefined if the build hung or died, which says nothing about any real payload.
   */
  async probe(earlier: Observation, payload: Json): Promise<Observation | undefined> {
    const timeoutMs = Math.min(
      this.build.timeoutMs,
      Math.max(MIN_PROBE_MS, 20 * (earlier.endedAt - earlier.startedAt)),
    );
    const observation = await this.readLike(earlier, payload, timeoutMs);
    if (observation.result.kind !== 'error' || !observation.result.callState) return observation;
    this.hasHung = true;
    return undefined;
  }

  /** `probe` with an edited copy of the earlier payload. */
  probeEdits(earlier: Observation, edits: PathEdits): Promise<Observation | undefined> {
    return this.probe(earlier, applyEdits(earlier.payload, edits));
  }

  /** Repeats a call. Random ids and the time of day are noted, to be left out. Any other difference stops the command. */
  async confirm(first: Observation): Promise<void> {
    // A timestamp shows only once the clock has moved.
    while (realNow() === first.endedAt);
    const second = await this.readLike(first, first.payload);
    if (first.result.kind === 'error' || second.result.kind === 'error') return;
    const unexplained: string[] = [];
    for (const difference of listDifferences(first.result, second.result)) {
      const variation = explainVariation(difference, second.endedAt - first.startedAt);
      if (variation) this.varyingParts.set(formatPath(indexesToWildcards(difference.location)), variation);
      else unexplained.push(difference === OUTCOME_DIFFERS ? '' : formatPath(difference.location));
    }
    if (unexplained.length > 0)
      throw makeUnstableError(this.build.id, 'payload', unexplained.filter(Boolean).slice(0, 5));
  }

  /** The differences between two results, without random ids, clock times and new keys that were passed through. */
  async compare(before: Observation, after: Observation): Promise<Difference[]> {
    const { tolerance } = this.runners.build(this.build.id).consumer;
    const isPassedThrough = this.makePassThroughTest(after);
    const found = listDifferences(before.result, after.result).filter(
      (difference) =>
        !isPassedThrough(difference) && !(tolerance !== undefined && isWithinTolerance(tolerance, difference)),
    );
    const elapsed = Math.max(before.endedAt, after.endedAt) - Math.min(before.startedAt, after.startedAt);
    const mayVary = found.filter((difference) => explainVariation(difference, elapsed));
    const isKnownToVary = ({ location }: Difference): boolean =>
      this.varyingParts.has(formatPath(indexesToWildcards(location)));
    if (!mayVary.every(isKnownToVary)) await this.confirm(before.startedAt <= after.startedAt ? before : after);
    const leftOut = new Set(mayVary.filter(isKnownToVary));
    return found.filter((difference) => !leftOut.has(difference));
  }

  async areSame(before: Observation, after: Observation): Promise<boolean> {
    return sameOutcome(before.result, after.result) || (await this.compare(before, after)).length === 0;
  }

  /** Returns a test for a harmless difference: the reading only has one of the payload's new keys, with its value. */
  private makePassThroughTest({ payload }: Observation): (difference: Difference) => boolean {
    let nodesByKey: Map<unknown, Profile[]> | undefined;
    const listNewValues = memoize((key: unknown): Set<string> => {
      nodesByKey ??= groupBy(this.newKeys, (node) => node.key);
      return new Set(nodesByKey.get(key)?.flatMap((node) => findValues(node, payload).map(fingerprint)));
    }, new Map());
    const isPassedThrough = ({ location, expected, actual }: Difference): boolean => {
      if (typeof expected === 'string' && typeof actual === 'string' && /^[[{]/.test(expected)) {
        const inside = [...differences(tryParseJson(expected), tryParseJson(actual))];
        return inside.length > 0 && inside.every(isPassedThrough);
      }
      return expected === undefined && actual !== undefined && listNewValues(location.at(-1)).has(fingerprint(actual));
    };
    return this.newKeys.length > 0 ? isPassedThrough : () => false;
  }
}

/** Two refusals are the same whatever they say, unless the build made other calls before it refused. */
function sameOutcome(a: Result, b: Result): boolean {
  return sameResult(a, b) && (!isRefusal(a) || !isRefusal(b) || sameReading(a.effects, b.effects));
}

function listDifferences(a: Result, b: Result): Difference[] {
  if (sameOutcome(a, b)) return [];
  if (a.kind === 'reading' && b.kind === 'reading') return [...differences(a.reading, b.reading)];
  return isRefusal(a) && isRefusal(b) ? [...differences(a.effects, b.effects)] : [OUTCOME_DIFFERS];
}
