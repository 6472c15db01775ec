// Makes a build's reading `{ result, calls, state }`, so that what it did is compared as well as what it returned. It
// runs the `state` and `reset` hooks, waits for work that the build has not finished when it answers, and fails if an
// effect comes later than that.

import { createHook } from 'node:async_hooks';
import { equal } from '../../base/json/compare.js';
import type { Json, JsonObject } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { elapsedMs, setImmediate, sleep } from '../../base/process/clock.js';
import type { Hook } from '../../project/project.js';
import { DEFAULT_INTERPRETER } from '../../project/read-code.js';
import { createCommandRunner, startPythonRunner } from '../command.js';
import { startModuleRunner } from '../module.js';
import { removeIgnored } from '../reading.js';
import { isRefusal, type Result } from '../result.js';
import {
  findConsumer,
  isPythonHook,
  LostCallCounter,
  type ReadOne,
  type Runner,
  type RunnerOptions,
  toReadOne,
} from '../runner.js';
import type { Stub } from './stub.js';

/** The internal fields of a Node timer. */
interface Timer {
  _idleTimeout: number;
  _repeat: number | null;
  _destroyed: boolean;
  hasRef(): boolean;
}

/** A timer longer than this is usually a time limit or an expiry, not delayed work. */
const MAX_DELAYED_WORK_MS = 1000;
/** A timer longer than this is not tracked at all. */
const MAX_TRACKED_MS = 5000;
const BUSY_RESOURCE = /^(FSReq|CloseReq|GetAddrInfo|Immediate)/;

/**
 * Notices work that a module has started and not finished: timers, file operations and host lookups. It sees only the
 * timers that are set after it was created.
 */
export class PendingWork {
  private readonly timers = new Set<Timer>();
  /** The delays of the timers that were pending before the payload came, such as that of a polling loop. */
  private backgroundDelays = new Set<number>();

  constructor() {
    const init = (_id: number, type: string, _trigger: number, resource: object): void => {
      if (type === 'Timeout') this.timers.add(resource as Timer);
    };
    createHook({ init }).enable();
  }

  /** The delays of the timers that are yet to fire. */
  listDelays(): number[] {
    return this.listPending().map((timer) => timer._idleTimeout);
  }

  /** Call this just before each payload. */
  begin(): void {
    this.backgroundDelays = new Set(this.listDelays());
  }

  /** Whether work that the payload caused is still to run. */
  get isBusy(): boolean {
    const isDelayedWork = ({ _repeat, _idleTimeout: ms }: Timer): boolean =>
      !_repeat && ms < MAX_DELAYED_WORK_MS && !this.backgroundDelays.has(ms);
    return (
      this.listPending().some(isDelayedWork) ||
      process.getActiveResourcesInfo().some((type) => BUSY_RESOURCE.test(type))
    );
  }

  /** Leaves out Node's own timers, which neither repeat nor keep the process alive. */
  private listPending(): Timer[] {
    for (const timer of this.timers)
      if (timer._destroyed || timer._idleTimeout > MAX_TRACKED_MS) this.timers.delete(timer);
    return [...this.timers].filter((timer) => timer._repeat || timer.hasRef());
  }
}

/** A `state` or `reset` hook that has started. If it fails, that is an error and never a refusal of the payload. */
interface StartedHook extends Pick<Runner, 'dispose'> {
  run(): Promise<Result>;
}

async function startHookRunner(key: 'state' | 'reset', hook: Hook, options: RunnerOptions): Promise<Runner> {
  if ('argv' in hook) return createCommandRunner(hook.argv, options);
  const { entry } = hook;
  if (isPythonHook(hook)) return startPythonRunner({ entry, interpreter: DEFAULT_INTERPRETER }, options);
  const ignoreReturned = (): Result => ({ kind: 'reading', reading: null });
  return startModuleRunner({ entry, resultFor: key === 'reset' ? ignoreReturned : undefined }, options);
}

/**
 * Starts a hook: a command, a module's export or a Python function. It gets no arguments. `python` is the build's
 * runner, if the build is in Python. A Python hook then runs in the same process.
 */
export async function startHook(
  key: 'state' | 'reset',
  hook: Hook,
  python: Runner | undefined,
  options: RunnerOptions,
): Promise<StartedHook> {
  // The hook counts separately, so that its answers do not reset the build's streak of lost calls.
  const lostCalls = new LostCallCounter();
  lostCalls.reset({ beforeFirstAnswer: Infinity, inARow: Infinity, total: Infinity });
  const entry = python && isPythonHook(hook) ? hook.entry : undefined;
  const runner = python && entry ? python : await startHookRunner(key, hook, { ...options, lostCalls });
  const run = async (): Promise<Result> => {
    const result = await toReadOne(runner)({ payload: null, context: {}, text: '', args: [], entry });
    if (!('message' in result)) return result;
    const message = `its ${key} failed: ${result.message}`;
    return result.kind === 'error' && result.callState && !entry
      ? options.lostCalls.recordLostCall(message)
      : { kind: 'error', message };
  };
  return { run, dispose: runner.dispose };
}

interface Observers {
  /** Undefined if calls are not recorded. */
  stub: Stub | undefined;
  state: StartedHook | undefined;
  reset: StartedHook | undefined;
  /** Undefined unless the build is a module, whose timers can be seen. */
  work: PendingWork | undefined;
  waitMs: number;
}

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
    if (callsBefore === stub?.calls.length) await sleep(Math.max(1, waitMs - quietFor()));
  }
}

export function withEffects(readBuild: ReadOne, observers: Observers, options: RunnerOptions): ReadOne {
  const { name, lostCalls, timeoutMs } = options;
  const { stub, state, reset, work, waitMs } = observers;
  /** The waiting times, in ms, that have been tried and showed no late effect. */
  const provenWaits = new Set<number>();
  /** The state before any payload. */
  let initial: { state: Json | undefined } | undefined;
  /** The number of calls when the last payload was done. Any call beyond it came late. */
  let expectedCallCount = Infinity;

  const ignore = findConsumer(options)?.ignore ?? [];
  const toComparableState = (stateResult: Result | undefined): Json | undefined =>
    stateResult?.kind === 'reading' ? removeIgnored({ state: stateResult.reading }, ignore) : undefined;
  const readState = async (): Promise<Json | undefined> => toComparableState(await state?.run());

  /** A late effect cannot be matched to its payload, so none of the build's readings can be trusted. */
  const lateEffectError = (what: string, ms: number): FourcellError => {
    const hint = `In the matrix file, set effects.waitMs to ${waitMs + ms} or more. If no payload causes it, switch it off in env.`;
    return new FourcellError('cannot-start', `${name} ${what} after it had answered and seemed done`, hint);
  };

  /** Waits a little longer to see that nothing more happens. It does so once, and again for each new timer length. */
  const assertNoLateEffects = async (before: Json | undefined, finishedPromptly: boolean): Promise<void> => {
    const waits = [0, ...(work?.listDelays() ?? [])].map((ms) => WATCH_MS * (1 + Math.ceil(ms / WATCH_MS)));
    const ms = Math.max(0, ...waits.filter((wait) => !provenWaits.has(wait)));
    if (ms === 0) return;
    const callsBefore = stub?.calls.length;
    await sleep(ms);
    if (stub?.calls.length !== callsBefore) throw lateEffectError('made a call', ms);
    const after = await readState();
    // It is not a late write if reading the state empties it, or if the state differs on every read.
    if (!equal(after, before) && !equal(after, initial?.state)) {
      const again = await readState();
      if (equal(again, after) || equal(again, initial?.state)) throw lateEffectError('changed its state', ms);
    }
    expectedCallCount = stub?.calls.length ?? Infinity;
    for (const wait of waits) if (finishedPromptly || wait > MAX_DELAYED_WORK_MS) provenWaits.add(wait);
  };

  return async (input) => {
    if (stub && stub.calls.length > expectedCallCount) throw lateEffectError('made a call', Math.max(waitMs, WATCH_MS));
    expectedCallCount = Infinity;
    const preparation = lostCalls.abandoned ?? (await reset?.run());
    if (preparation?.kind === 'error') return preparation;
    initial ??= { state: await readState() };
    if (stub) stub.calls = [];
    work?.begin();
    const began = elapsedMs();
    const result = await readBuild(input);
    if (result.kind === 'error' && result.callState) return result;
    if (!(await waitUntilQuiet(observers, timeoutMs)))
      return lostCalls.recordLostCall(`it was still making calls ${timeoutMs} ms after it had answered`);
    // A payload that starts a background loop uses up the whole wait, so short waits are tried again on the next one.
    const finishedPromptly = elapsedMs() - began - waitMs < MAX_DELAYED_WORK_MS;
    const calls = stub && (await Promise.all(stub.calls));
    expectedCallCount = calls?.length ?? Infinity;
    if (isRefusal(result) && calls?.length) return { ...result, effects: { calls } };
    if (result.kind !== 'reading') return result;
    const reading: JsonObject = { result: result.reading, ...(calls && { calls }) };
    const stateResult = await state?.run();
    // Calls that the hook itself made belong to no payload.
    expectedCallCount = stub?.calls.length ?? Infinity;
    if (stateResult?.kind === 'reading') reading.state = stateResult.reading;
    else if (stateResult) return stateResult;
    if (stub || state) await assertNoLateEffects(toComparableState(stateResult), finishedPromptly);
    return { kind: 'reading', reading, hasEffects: true, madeCall: Boolean(calls?.length) };
  };
}
