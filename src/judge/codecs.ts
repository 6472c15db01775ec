import { roundTripFault } from '../fields/round-trip.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from './claims.js';
import { failing, type Judged } from './rule.js';

/** A codec that changes one of a payload's values fails its check, whatever the builds made of it. */
export function withCodecsJudged(
  { project, version }: RoutedCell,
  payload: Json,
  found: Judged | undefined,
): Judged | undefined {
  return found && roundTripFault(project, version, payload)
    ? { ...found, verdict: failing('wrong', 'round-trip') }
    : found;
}
