import { formatPath } from '../json/path.js';
import type { Json } from '../json/value.js';
import { differences } from '../judge/compare.js';
import { sameResult } from '../judge/judge.js';
import type { Result, Run } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import type { Runners } from '../runners/runners.js';
import type { Destination } from './route.js';
import { atHome, runOne } from './route.js';

export function unstable(build: string, payload: string, paths: readonly string[] = []): FourcellError {
  const start = `${build} gave two different results for the same ${payload}`;
  if (paths.length === 0)
    return new FourcellError('unstable-reading', start, 'It must depend only on its payload and its context.');
  const hint = paths.includes('$')
    ? 'Return an object, and list the part that varies under ignore; or pass the clock in as context.'
    : `If that part does not matter, add "ignore: ${JSON.stringify(paths)}" beside the consumer's builds.`;
  return new FourcellError('unstable-reading', `${start}: they differ at ${paths.join(', ')}`, hint);
}

/** A build that reads one payload in two ways would make every comparison a matter of luck. */
export function assertStable(build: string, payload: string, first: Result, second: Result): void {
  if (first.kind === 'error' || second.kind === 'error' || sameResult(first, second)) return;
  const changes =
    first.kind === 'reading' && second.kind === 'reading' ? [...differences(first.reading, second.reading)] : [];
  throw unstable(
    build,
    payload,
    changes.slice(0, 5).map(({ location }) => formatPath(location)),
  );
}

/** Gives a build the payload that reached it once more, so that no adapter is blamed for a build's own whim. */
export async function confirmRun(
  runners: Runners,
  to: Destination,
  { delivered, result }: Run,
  context: Json,
): Promise<void> {
  if (delivered === undefined || result.kind === 'error') return;
  const again = await runOne(runners, to.route.length > 0 ? atHome(to.build) : to, delivered, context);
  assertStable(to.build.id, 'payload', result, again.result);
}
