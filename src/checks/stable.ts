// A build must give the same result each time it gets the same payload, or no comparison means anything.

import { formatPath } from '../json/path.js';
import type { Json } from '../json/value.js';
import { differences } from '../judge/compare.js';
import { sameResult } from '../judge/judge.js';
import type { Result, Run } from '../judge/result.js';
import { FourcellError } from '../problems/error.js';
import type { Runners } from '../runners/runners.js';
import { type Destination, runOne, toOwnVersion } from './route.js';

const MAX_PATHS_NAMED = 5;

/** The error for a build whose two results differ at `paths`. `payload` names the payload in the message. */
export function makeUnstableError(build: string, payload: string, paths: readonly string[] = []): FourcellError {
  const message = `${build} gave two different results for the same ${payload}`;
  if (paths.length === 0)
    return new FourcellError('unstable-reading', message, 'It must depend only on its payload and its context.');
  const hint = paths.includes('$')
    ? 'Return an object, and list the part that varies under ignore; or pass the clock in as context.'
    : `If that part does not matter, add "ignore: ${JSON.stringify(paths)}" beside the consumer's builds.`;
  return new FourcellError('unstable-reading', `${message}: they differ at ${paths.join(', ')}`, hint);
}

export function assertStable(build: string, payload: string, first: Result, second: Result): void {
  if (first.kind === 'error' || second.kind === 'error' || sameResult(first, second)) return;
  if (first.kind !== 'reading' || second.kind !== 'reading') throw makeUnstableError(build, payload);
  const paths = [...differences(first.reading, second.reading)].map(({ location }) => formatPath(location));
  throw makeUnstableError(build, payload, paths.slice(0, MAX_PATHS_NAMED));
}

/** Gives a build the payload that reached it once more, so that an adapter is not blamed for an unstable build. */
export async function confirmRun(runners: Runners, to: Destination, run: Run, context: Json): Promise<void> {
  if (run.delivered === undefined || run.result.kind === 'error') return;
  // `delivered` has its embedded JSON opened as the build's own version declares it, whichever version was sent.
  const again = await runOne(runners, toOwnVersion(to.build), run.delivered, context);
  assertStable(to.build.id, 'payload', run.result, again.result);
}
