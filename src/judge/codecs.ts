// Judges a user's codec: decoding what it encoded must give the value back.

import { findRoundTripFault } from '../fields/round-trip.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from './claims.js';
import { failing, type Judged } from './rule.js';

/** Fails a check if a codec changes one of the payload's values, whatever the builds read. */
export function failIfCodecChangesValue(
  { project, version }: RoutedCell,
  payload: Json,
  found: Judged | undefined,
): Judged | undefined {
  return found && findRoundTripFault(project, version, payload)
    ? { ...found, verdict: failing('wrong', 'round-trip') }
    : found;
}
