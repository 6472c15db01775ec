// Quotes what a build should have read beside what it did read. If the readings hold outgoing HTTP calls, each wrong
// call is put beside the call that was expected.

import { equal } from '../../../base/json/compare.js';
import { getOwn, isObject, type Json } from '../../../base/json/value.js';
import { formatCount, shorten } from '../../../base/problems/words.js';
import type { Evidence } from '../../../engine/evidence/explain.js';
import { type Block, type Exhibit, quote, text } from './blocks.js';

type Readings = Pick<Evidence, 'outcome' | 'expected' | 'wanted' | 'actual' | 'message'>;

/** What a check expects when no reading would be right. */
const EXPECTED_REFUSALS: Readonly<Record<NonNullable<Evidence['wanted']>, string>> = {
  refusal: 'a refusal',
  'refusal-or-nulls': 'a refusal, or null for what it cannot know',
};

/** Both readings, whole. Where there is none, a note says why. */
export function quoteReadings({ outcome, expected, wanted, actual, message }: Readings): Block {
  // Readings that count as the same can still differ as text, so only those of a wrong outcome are compared.
  const isCompared = (outcome === 'wrong' || outcome === 'lossy') && expected !== undefined && actual !== undefined;
  let left: Exhibit = { label: 'Expected', json: expected, other: isCompared ? actual : undefined };
  if (wanted && isCompared) left.note = `${EXPECTED_REFUSALS[wanted]}. Intact, the payload reads`;
  else if (wanted) left = { label: 'Expected', note: EXPECTED_REFUSALS[wanted] };
  else if (expected === undefined) left.note = 'no reading is known to be right';
  const whyNone = outcome === 'unverified' ? 'no recorded answer' : outcome;
  if (actual === undefined) return quote(left, { label: 'Actual', note: whyNone, json: message });
  return quote(left, { label: 'Actual', json: actual, other: isCompared ? expected : undefined });
}

const MOST_CALLS_SHOWN = 3;

type RecordedCall = { method: string; host?: string; path: string; body?: Json };

const isCall = (call: Json): boolean =>
  isObject(call) && typeof call.method === 'string' && typeof call.path === 'string';

function findCalls(reading: Json | undefined): RecordedCall[] | undefined {
  const calls = isObject(reading) ? getOwn(reading, 'calls') : undefined;
  return Array.isArray(calls) && calls.every(isCall) ? (calls as RecordedCall[]) : undefined;
}

function splitUrl({ host = '', path }: RecordedCall): { address: string; parameters: string[] } {
  const [address = '', ...query] = `${host}${path}`.split('?');
  return { address, parameters: query.length > 0 ? query.join('?').split('&') : [] };
}

const hasSameUrl = (a: RecordedCall, b: RecordedCall): boolean =>
  a.method === b.method && a.host === b.host && a.path === b.path;

/** A segment of a path that holds data, such as an id, or what code makes of a missing id. */
const DATA_SEGMENT = /^(undefined|null|None|NaN|)$|^(?!v\d+$).*[\d%]/;

/** `POST /users/7/mail` and `POST /users/undefined/mail?to=x` have the same endpoint. `/mail` and `/ledger` do not. */
function hasSameEndpoint(a: RecordedCall, b: RecordedCall): boolean {
  const segments = splitUrl(a).address.split('/');
  const otherSegments = splitUrl(b).address.split('/');
  if (a.method !== b.method || segments.length !== otherSegments.length) return false;
  return segments.every((segment, i) => {
    const other = otherSegments[i] as string;
    return segment === other || DATA_SEGMENT.test(segment) || DATA_SEGMENT.test(other);
  });
}

/** For each expected call, the actual call that is most like it. The actual calls that are left over are `extra`. */
function matchCalls(
  expected: readonly RecordedCall[],
  actual: readonly RecordedCall[],
): { matches: (RecordedCall | undefined)[]; extra: RecordedCall[] } {
  const matches: (RecordedCall | undefined)[] = expected.map(() => undefined);
  const extra = [...actual];
  for (const isAlike of [equal, hasSameUrl, hasSameEndpoint]) {
    for (const [i, call] of expected.entries()) {
      if (matches[i]) continue;
      const index = extra.findIndex((other) => isAlike(call, other));
      if (index >= 0) matches[i] = extra.splice(index, 1)[0];
    }
  }
  return { matches, extra };
}

/** A query may hold any part of the payload, so only the parameters that differ from the other call's are shown. */
function describeUrl(call: RecordedCall, other: RecordedCall | undefined): string {
  const { address, parameters } = splitUrl(call);
  const shared = other ? splitUrl(other).parameters : parameters;
  const differing = parameters.filter((parameter) => !shared.includes(parameter));
  const query = differing.length < parameters.length ? [...differing, '…'] : differing;
  return shorten(`${call.method} ${address}${query.length > 0 ? `?${query.join('&')}` : ''}`, 200);
}

function makeCallExhibit(label: string, call: RecordedCall | undefined, other: RecordedCall | undefined): Exhibit {
  if (!call) return { label, note: 'none' };
  const otherBody = other && (other.body ?? null);
  return { label: `${label}, ${describeUrl(call, other)}`, json: call.body ?? null, other: otherBody };
}

/** The outgoing calls that differ, are missing or are one too many, and then the readings, folded. Empty if none does. */
export function quoteDifferingCalls(readings: Readings): Block[] {
  const { outcome, wanted } = readings;
  if (outcome !== 'wrong') return [];
  const expectedCalls = findCalls(readings.expected);
  const actualCalls = findCalls(readings.actual);
  if (!expectedCalls || !actualCalls) return [];
  // Where a refusal is wanted, no call is expected: the calls of the intact payload only show what is wrong with these.
  const expectedLabel = wanted ? 'Call on the intact payload' : 'Expected call';
  const quotePair = (right: RecordedCall | undefined, wrong: RecordedCall | undefined): Block => {
    const actualLabel = right && wrong && !hasSameUrl(right, wrong) ? 'Actual call, to another URL' : 'Actual call';
    return quote(makeCallExhibit(expectedLabel, right, wrong), makeCallExhibit(actualLabel, wrong, right));
  };
  const { matches, extra } = matchCalls(expectedCalls, actualCalls);
  const pairs = expectedCalls.flatMap((call, i) => {
    const match = matches[i];
    const isFault = match ? !equal(call, match) : !wanted;
    return isFault ? [quotePair(call, match)] : [];
  });
  for (const call of extra) pairs.push(quotePair(undefined, call));
  if (pairs.length === 0) return [];
  const hidden = pairs.length - MOST_CALLS_SHOWN;
  return [
    text(wanted && `Expected: ${EXPECTED_REFUSALS[wanted]}.`),
    ...pairs.slice(0, MOST_CALLS_SHOWN),
    text(hidden > 0 && `${formatCount(hidden, 'more call differs', 'more calls differ')}.`),
    { ...quoteReadings(readings), foldLabel: 'The whole readings', only: 'pages' },
  ];
}

/** The outgoing calls that differ, or if none does, the readings. */
export function compareReadings(readings: Readings): Block[] {
  const calls = quoteDifferingCalls(readings);
  return calls.length > 0 ? calls : [quoteReadings(readings)];
}
