// Makes a build's reading `{ result, calls, state }`, so that what it did is compared as well as what it returned.
// It also waits for work that the build does after answering, and fails if an effect comes later than that.

import { equal } from '../../json/equal.js';
import type { Json, JsonObject } from '../../json/value.js';
import { ignoring } from '../../judge/interpret.js';
import { isRefusal, type Result } from '../../judge/result.js';
import { FourcellError } from '../../problems/error.js';
import { elapsedMs, setImmediate, setTimeout } from '../../process/clock.js';
import { findConsumer, type Input, type Runner, type Setting } from '../runner.js';
import { readOne, wrapEachInput } from './around.js';
import type { Stub } from './stub.js';
import { MAX_DELAYED_WORK_MS, type PendingWork } from './unfinished.js';

export interface Observers {
  /** Undefined if calls are not recorded. */
  stub: Stub | undefined;
  state: Runner | undefined;
  reset: Runner | undefined;
  /** Undefined unless the build is a module, whose timers can be callsBefore. */
  work: PendingWork | undefined;
  waitMs: number;
}

const pause = (ms: number): Promise<void> => new Promise((resume) => setTimeout(resume, ms));

/** How long to keep watching a build that seems done, beyond its pending timers. */
const WATCH_MS = 200;

/**
 * Waits until the build has made no call for `waitMs`, and a module has finished its delayed work or has had a second
 * for it. Returns false if the build keeps calling past the time limit.
 */
async function waitUntilQuiet({ stub, work, waitMs }: Observers, timeoutMs: number): Promise<boolean> {
  const answeredAt = elapsedMs();
  const quietFor = (): number => elapsedMs() - Math.max(answeredAt, stub?.lastCallAt ?? 0);
  for (;;) {
    const callsBefore = stub?.calls.length;
    await new Promise((resume) => setImmediate(resume));
    const isQuiet = callsBefore === stub?.calls.length && !stub?.openCalls && quietFor() >= waitMs;
    if (isQuiet && (quietFor() > MAX_DELAYED_WORK_MS || !work?.isBusy)) return true;
    if (elapsedMs() - answeredAt > timeoutMs + waitMs) return isQuiet;
    if (callsBefore === stub?.calls.length) await pause(Math.max(1, waitMs - quietFor()));
  }
}

export function withEffects(build: Runner, observers: Observers, setting: Setting): Runner {
  const { name, hangs, timeoutMs } = setting;
  const { stub, state, reset, work, waitMs } = observers;
  const parts = [build, state, reset].filter((part) => part !== undefined);
  /** The waiting times, in ms, that have been tried and showed no late effect. */
  const provenWaits = new Set<number>();
  /** The state before any payload. */
  let initial: { state: Json | undefined } | undefined;
  /** The number of calls when the last payload was done. Any call beyond it came late. */
  let callsAccountedFor = Infinity;

  const ignore = findConsumer(setting)?.ignore ?? [];
  const toComparableState = (stateResult: Result | undefined): Json | undefined =>
    stateResult?.kind === 'reading' ? ignoring({ state: stateResult.reading }, ignore) : undefined;
  const readState = async (input: Input): Promise<Json | undefined> =>
    toComparableState(state && (await readOne(state, input)));

  /** A late effect cannot be matched to its payload, so none of the build's readings can be trusted. */
  const lateEffectError = (what: string, ms: number): FourcellError =>
    new FourcellError(
      'cannot-start',
      `${name} ${what} after it had answered and seemed done`,
      `In the matrix file, set effects.waitMs to ${waitMs + ms} or more. If no payload causes it, switch it off in env.`,
    );

  /** Waits a little longer to see that nothing more happens. It does so once, and again for each new timer length. */
  const assertNoLateEffects = async (
    input: Input,
    before: Json | undefined,
    finishedPromptly: boolean,
  ): Promise<void> => {
    const waits = [0, ...(work?.listDelays() ?? [])].map((ms) => WATCH_MS * (1 + Math.ceil(ms / WATCH_MS)));
    const ms = Math.max(0, ...waits.filter((wait) => !provenWaits.has(wait)));
    if (ms === 0) return;
    const callsBefore = stub?.calls.length;
    await pause(ms);
    if (stub?.calls.length !== callsBefore) throw lateEffectError('made a call', ms);
    const after = await readState(input);
    // It is not a late write if reading the state empties it, or if the state differs on every read.
    if (!equal(after, before) && !equal(after, initial?.state)) {
      const again = await readState(input);
      if (equal(again, after) || equal(again, initial?.state)) throw lateEffectError('changed its state', ms);
    }
    callsAccountedFor = stub?.calls.length ?? Infinity;
    for (const wait of waits) if (finishedPromptly || wait > MAX_DELAYED_WORK_MS) provenWaits.add(wait);
  };

  const { read } = wrapEachInput(build, async (input, readBuild) => {
    if (stub && stub.calls.length > callsAccountedFor) throw lateEffectError('made a call', Math.max(waitMs, WATCH_MS));
    callsAccountedFor = Infinity;
    const preparation = hangs.abandoned ?? (reset && (await readOne(reset, input)));
    if (preparation?.kind === 'error') return preparation;
    initial ??= { state: await readState(input) };
    if (stub) stub.calls = [];
    work?.begin();
    const began = elapsedMs();
    const result = await readBuild(input);
    if (result.kind === 'error' && result.cost) return result;
    if (!(await waitUntilQuiet(observers, timeoutMs)))
      return hangs.lost(`it was still making calls ${timeoutMs} ms after it had answered`);
    // A payload that starts a background loop uses up the whole wait, so short waits are tried again on the next one.
    const finishedPromptly = elapsedMs() - began - waitMs < MAX_DELAYED_WORK_MS;
    const calls = stub && (await Promise.all(stub.calls));
    callsAccountedFor = calls?.length ?? Infinity;
    if (isRefusal(result) && calls?.length) return { ...result, effects: { calls } };
    if (result.kind !== 'reading') return result;
    const reading: JsonObject = { result: result.reading, ...(calls && { calls }) };
    const stateResult = state && (await readOne(state, input));
    // Calls that the hook itself made belong to no payload.
    callsAccountedFor = stub?.calls.length ?? Infinity;
    if (stateResult?.kind === 'reading') reading.state = stateResult.reading;
    else if (stateResult) return stateResult;
    if (stub || state) await assertNoLateEffects(input, toComparableState(stateResult), finishedPromptly);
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
