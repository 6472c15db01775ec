// What the `coverage` condition adds to `fourcell gate` on the root example.
import { fourcell, race, ratio } from './timing.mjs';

/** The example is strict, so a skipped condition is a blind spot that blocks it. */
const gate = (coverage, code, ...flags) => ({
  argv: fourcell('gate', '--to', 'v2', '--as-of', '2026-12-01', ...flags),
  code,
  check(out) {
    const { conditions } = JSON.parse(out);
    return conditions.every(({ id, status }) => (id === 'coverage' ? status === coverage : status !== 'failed'));
  },
});

export function measure() {
  const { whole, without } = race({ whole: gate('passed', 0), without: gate('skipped', 1, '--skip', 'coverage') }, 5);
  return [ratio('gate over the same with --skip coverage', whole, without, 2)];
}
