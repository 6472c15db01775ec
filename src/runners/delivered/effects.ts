import { equal } from '../../json/equal.js';
import type { Json, JsonObject } from '../../json/value.js';
import { ignoring } from '../../judge/interpret.js';
import { isRefusal, type Result } from '../../judge/result.js';
import { FourcellError } from '../../problems/error.js';
import { elapsedMs, setImmediate, setTimeout } from '../../process/clock.js';
import type { Input, Runner, Setting } from '../runner.js';
import { around, readOne } from './around.js';
import type { Stub } from './stub.js';
import { SOON_MS, type Unfinished } from './unfinished.js';

export interface Observers {
  /** Undefined if calls are not recorded. */
  stub: Stub | undefined;
  state: Runner | undefined;
  reset: Runner | undefined;
  /** Undefined unless the build is a module, whose timers can be seen. */
  work: Unfinished | undefined;
  waitMs: number;
}

const pause = (ms: number): Promise<void> => new Promise((resume) => setTimeout(resume, ms));

/** How long a build that seems done is watched, beyond any timer that it has, to see that it is. */
const WATCH_MS = 200;

/**
 * Waits until no call has begun for `waitMs`, nor in answer to the last reply, and a module has finished what it put
 * off or has had a second for it. False if it goes on calling for too long.
 */
async function fallsQuiet({ stub, work, waitMs }: Observers, timeoutMs: number): Promise<boolean> {
  const answeredAt = elapsedMs();
  const quietFor = (): number => elapsedMs() - Math.max(answeredAt, stub?.lastCallAt ?? 0);
  for (;;) {
    const seen = stub?.calls.length;
    await new Promise((resume) => setImmediate(resume));
    const isQuiet = seen === stub?.calls.length && !stub?.open && quietFor() >= waitMs;
    if (isQuiet && (quietFor() > SOON_MS || !work?.isBusy)) return true;
    if (elapsedMs() - answeredAt > timeoutMs + waitMs) return isQuiet;
    if (seen === stub?.calls.length) await pause(Math.max(1, waitMs - quietFor()));
  }
}

/** Makes a build's reading `{ result, calls, state }`: what it did as well as what it said. */
export function withEffects(build: Runner, observers: Observers, { name, project, hangs, timeoutMs }: Setting): Runner {
  const { stub, state, reset, work, waitMs } = observers;
  const parts = [build, state, reset].filter((part) => part !== undefined);
  /** The lengths of watch after which it had done nothing more. */
  const watched = new Set<number>();
  /** The state before any payload. */
  let blank: { state: Json | undefined } | undefined;
  /** How many calls there were when the last payload was over. */
  let counted = Infinity;

  const { ignore = [] } = project.consumers.find(({ builds }) => builds.some(({ id }) => id === name)) ?? {};
  const comparedIn = (found: Result | undefined): Json | undefined =>
    found?.kind === 'reading' ? ignoring({ state: found.reading }, ignore) : undefined;
  const stateNow = async (input: Input): Promise<Json | undefined> =>
    comparedIn(state && (await readOne(state)(input)));

  /** Nobody can say which payload such an effect belongs to, so no reading of the build can be trusted. */
  const tooLate = (what: string, ms: number): FourcellError =>
    new FourcellError(
      'cannot-start',
      `${name} ${what} after it had answered and seemed done`,
      `In the matrix file, set effects.waitMs to ${waitMs + ms} or more. If no payload causes it, switch it off in env.`,
    );

  /** Watches once at the start, and once more for each new length of timer. */
  const confirmDone = async (input: Input, before: Json | undefined, isTypical: boolean): Promise<void> => {
    const lengths = [0, ...(work?.delays() ?? [])].map((ms) => WATCH_MS * (1 + Math.ceil(ms / WATCH_MS)));
    const ms = Math.max(0, ...lengths.filter((length) => !watched.has(length)));
    if (ms === 0) return;
    const seen = stub?.calls.length;
    await pause(ms);
    if (stub?.calls.length !== seen) throw tooLate('made a call', ms);
    const after = await stateNow(input);
    // A state that is emptied by being asked for, or that is another each time, has not been written to.
    if (!equal(after, before) && !equal(after, blank?.state)) {
      const again = await stateNow(input);
      if (equal(again, after) || equal(again, blank?.state)) throw tooLate('changed its state', ms);
    }
    counted = stub?.calls.length ?? Infinity;
    for (const length of lengths.filter((length) => isTypical || length > SOON_MS)) watched.add(length);
  };

  const { read } = around(build, async (input, readBuild) => {
    if (stub && stub.calls.length > counted) throw tooLate('made a call', Math.max(waitMs, WATCH_MS));
    counted = Infinity;
    const unready = hangs.abandoned ?? (reset && (await readOne(reset)(input)));
    if (unready?.kind === 'error') return unready;
    blank ??= { state: await stateNow(input) };
    if (stub) stub.calls = [];
    work?.begin();
    const began = elapsedMs();
    const result = await readBuild(input);
    if (result.kind === 'error' && result.cost) return result;
    if (!(await fallsQuiet(observers, timeoutMs)))
      return hangs.lost(`it was still making calls ${timeoutMs} ms after it had answered`);
    // A payload that starts a worker is waited for in vain. Only the next one shows whether that worker is late.
    const isTypical = elapsedMs() - began - waitMs < SOON_MS;
    const calls = stub && (await Promise.all(stub.calls));
    counted = calls?.length ?? Infinity;
    if (isRefusal(result) && calls?.length) return { ...result, effects: { calls } };
    if (result.kind !== 'reading') return result;
    const reading: JsonObject = { result: result.reading, ...(calls && { calls }) };
    const found = state && (await readOne(state)(input));
    // The hook's own calls are nobody's.
    counted = stub?.calls.length ?? Infinity;
    if (found?.kind === 'reading') reading.state = found.reading;
    else if (found) return found;
    if (stub || state) await confirmDone(input, comparedIn(found), isTypical);
    return { kind: 'reading', reading, acted: true, madeCall: Boolean(calls?.length) };
  });
  return {
    read,
    async start() {
      for (const part of parts) await part.start();
    },
    async dispose() {
      for (const part of parts) await part.dispose();
    },
  };
}
