import { diffArrays } from 'diff';
import { equal } from '../../json/equal.js';
import { isObject, type Json, own } from '../../json/value.js';
import { shorten } from '../../problems/words.js';
import type { Exhibit, Readings } from './blocks.js';

const MOST_EDITS = 100;
const MOST_CALLS = 3;

type RecordedCall = { method: string; path: string; body?: Json };

/** One outgoing request as it should have been, and as it was. Each has the request's body, or says that there is none. */
type CallPair = [right: Exhibit, wrong: Exhibit];

const isCall = (call: Json): boolean =>
  isObject(call) && typeof call.method === 'string' && typeof call.path === 'string';

function callsIn(reading: Json | undefined): RecordedCall[] | undefined {
  const calls = isObject(reading) ? own(reading, 'calls') : undefined;
  return Array.isArray(calls) && calls.every(isCall) ? (calls as RecordedCall[]) : undefined;
}

function side(lead: string, call: RecordedCall | undefined, other: RecordedCall | undefined): Exhibit {
  if (!call) return { label: lead, text: 'None', language: 'text' };
  return {
    label: `${lead}, ${shorten(`${call.method} ${call.path}`, 200)}`,
    json: call.body ?? null,
    other: other?.body,
  };
}

/** The first few outgoing calls that differ. Those that agree are aligned, so that one extra call is one difference. */
export function callPairs({ outcome, wanted, expected, actual }: Readings): CallPair[] {
  if (outcome !== 'wrong') return [];
  const [should, did] = [callsIn(expected), callsIn(actual)];
  if (!should || !did) return [];
  // Where a refusal is wanted, no call is expected: the calls of the intact payload only show what is wrong with these.
  const lead = wanted ? 'Call on the intact payload' : 'Expected call';
  const parts = diffArrays(should, did, { comparator: (a, b) => equal(a, b), maxEditLength: MOST_EDITS }) ?? [];
  const pairs = parts.flatMap(({ added, removed, value }, at) => {
    if (!removed && !(added && !parts[at - 1]?.removed)) return [];
    const next = parts[at + 1];
    const [right, wrong] = removed ? [value, next?.added ? next.value : []] : [[], value];
    return Array.from(
      { length: Math.max(wanted ? 0 : right.length, wrong.length) },
      (_, i): CallPair => [side(lead, right[i], wrong[i]), side('Actual call', wrong[i], right[i])],
    );
  });
  return pairs.slice(0, MOST_CALLS);
}
