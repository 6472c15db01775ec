import { isAbsent } from '../fields/absence.js';
import { formatPath, generalise } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isWithin } from '../judge/alike.js';
import type { RoutedCell } from '../judge/claims.js';
import type { Judged } from '../judge/rule.js';

const NOISE = 1e-9;

/** The consumer's key that would cure a failure, where its differences look like those that the key is for. */
export function cureFor({ consumer }: RoutedCell, { verdict, rule }: Judged): string | undefined {
  const changes = verdict.differences ?? [];
  if (changes.length > 0 && changes.every((change) => isWithin(NOISE, change))) {
    return `If this is only the noise of binary floats, add "tolerance: ${NOISE}" beside the builds of ${consumer.name}.`;
  }
  const isNone = (value: Json | undefined): boolean => isAbsent(value) || (Array.isArray(value) && value.length === 0);
  const filled =
    rule.kind === 'absence' &&
    changes.find(({ expected, actual }) => isNone(expected) && (Array.isArray(actual) || typeof actual === 'string'));
  return filled
    ? `If that is where it reports what it refused, add "refusesIn: ${formatPath(generalise(filled.location))}" beside the builds of ${consumer.name}.`
    : undefined;
}
