// Compares a field's `removeIn` with the release or the date that the gate is asked about.

import { parseTime } from './time.js';

const RELEASE = /^v?(\d+(?:\.\d+){0,3})(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;

/** The numbers of a release such as `3.0.0`, `v3` or `3.1.0-rc.1`. Undefined for a date. */
export function parseRelease(text: string): number[] | undefined {
  return /^\d{4}-\d/.test(text) ? undefined : RELEASE.exec(text)?.[1]?.split('.').map(Number);
}

/** Whether a field's `removeIn` has come. A pre-release of that release counts, since it already ships its code. */
export function hasReached(removeIn: string, release: string | undefined, now: number): boolean {
  const date = parseTime(removeIn);
  if (date !== undefined) return now >= date;
  const due = parseRelease(removeIn) ?? [];
  const current = parseRelease(release ?? '');
  if (!current) return false;
  const differences = [0, 1, 2, 3].map((i) => (current[i] ?? 0) - (due[i] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}
