// Suggests a consumer's setting when a failure looks like a false alarm that the setting would stop.

import { isAbsent } from '../fields/absence.js';
import { formatPath, indexesToWildcards } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isWithinTolerance } from '../judge/alike.js';
import type { RoutedCell } from '../judge/claims.js';
import type { Judged } from '../judge/rule.js';

const FLOAT_NOISE = 1e-9;

/**
 * Suggests `tolerance` for tiny differences in numbers, and `refusesIn` for a list or text that appears in place of
 * nothing.
 */
export function suggestSetting({ consumer }: RoutedCell, { verdict, rule }: Judged): string | undefined {
  const changes = verdict.differences ?? [];
  if (changes.length > 0 && changes.every((change) => isWithinTolerance(FLOAT_NOISE, change))) {
    return `If this is only the noise of binary floats, add "tolerance: ${FLOAT_NOISE}" beside the builds of ${consumer.name}.`;
  }
  const isEmpty = (value: Json | undefined): boolean => isAbsent(value) || (Array.isArray(value) && value.length === 0);
  const filled =
    rule.kind === 'absence' &&
    changes.find(({ expected, actual }) => isEmpty(expected) && (Array.isArray(actual) || typeof actual === 'string'));
  return filled
    ? `If that is where it reports what it refused, add "refusesIn: ${formatPath(indexesToWildcards(filled.location))}" beside the builds of ${consumer.name}.`
    : undefined;
}
