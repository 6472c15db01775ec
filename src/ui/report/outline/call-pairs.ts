// Compares the outgoing HTTP calls of two readings, and pairs each wrong call with the call that was expected.
import { equal } from '../../../base/json/compare.js';
import { getOwn, isObject, type Json } from '../../../base/json/value.js';
import { formatCount, shorten } from '../../../base/problems/words.js';
import type { Exhibit, Readings } from './blocks.js';

const MAX_PAIRS_SHOWN = 3;

type RecordedCall = { method: string; host?: string; path: string; body?: Json };

/** One request as it should have been, and as it was. Each exhibit has the body, or says that there was no such call. */
export interface CallPair {
  expected: Exhibit;
  actual: Exhibit;
  urlDiffers: boolean;
}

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

function exhibitCall(label: string, call: RecordedCall | undefined, other: RecordedCall | undefined): Exhibit {
  if (!call) return { label, text: 'None', language: 'text' };
  return {
    label: `${label}, ${describeUrl(call, other)}`,
    json: call.body ?? null,
    other: other && (other.body ?? null),
  };
}

/** Every outgoing call that differs from the expected one, is missing, or is one too many. */
export function pairDifferingCalls({ outcome, wanted, expected, actual }: Readings): CallPair[] {
  const expectedCalls = findCalls(expected);
  const actualCalls = findCalls(actual);
  if (outcome !== 'wrong' || !expectedCalls || !actualCalls) return [];
  // Where a refusal is wanted, no call is expected: the calls of the intact payload only show what is wrong with these.
  const expectedLabel = wanted ? 'Call on the intact payload' : 'Expected call';
  const makePair = (right: RecordedCall | undefined, wrong: RecordedCall | undefined): CallPair => {
    const urlDiffers = right !== undefined && wrong !== undefined && !hasSameUrl(right, wrong);
    return {
      expected: exhibitCall(expectedLabel, right, wrong),
      actual: exhibitCall(urlDiffers ? 'Actual call, to another URL' : 'Actual call', wrong, right),
      urlDiffers,
    };
  };
  const { matches, extra } = matchCalls(expectedCalls, actualCalls);
  const pairs = expectedCalls.flatMap((call, i) => {
    const match = matches[i];
    const isFault = match ? !equal(call, match) : !wanted;
    return isFault ? [makePair(call, match)] : [];
  });
  return [...pairs, ...extra.map((call) => makePair(undefined, call))];
}

/** The pairs that a report shows, and a sentence that counts the others. It is empty if there are none. */
export function selectCallPairs(readings: Readings | undefined): { pairs: CallPair[]; rest: string } {
  const all = readings ? pairDifferingCalls(readings) : [];
  const hidden = all.length - MAX_PAIRS_SHOWN;
  const rest = hidden > 0 ? `${formatCount(hidden, 'more call differs', 'more calls differ')}.` : '';
  return { pairs: all.slice(0, MAX_PAIRS_SHOWN), rest };
}
