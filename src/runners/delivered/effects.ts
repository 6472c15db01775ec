import type { JsonObject } from '../../json/value.js';
import { isRefusal } from '../../judge/result.js';
import { elapsedMs, setImmediate, setTimeout } from '../../process/clock.js';
import type { Runner, Setting } from '../runner.js';
import { around, readOne } from './around.js';
import type { Stub } from './stub.js';

export interface Observers {
  /** Undefined if calls are not recorded. */
  stub: Stub | undefined;
  state: Runner | undefined;
  reset: Runner | undefined;
  waitMs: number;
}

const pause = (ms: number): Promise<void> =>
  new Promise((resume) => (ms > 0 ? setTimeout(resume, ms) : setImmediate(resume)));

/** Waits until no call has begun for `waitMs`, nor in answer to the last reply. False if that takes too long. */
async function fallsQuiet({ stub, waitMs }: Observers, timeoutMs: number): Promise<boolean> {
  const answeredAt = elapsedMs();
  const left = (): number => Math.max(answeredAt, stub?.lastCallAt ?? 0) + waitMs - elapsedMs();
  for (let seen = -1; seen !== (stub?.calls.length ?? 0) || left() > 0 || (stub?.open ?? 0) > 0; ) {
    if (elapsedMs() - answeredAt > timeoutMs + waitMs) return false;
    seen = stub?.calls.length ?? 0;
    await pause(stub?.open ? 1 : left());
  }
  return true;
}

/** Makes a build's reading `{ result, calls, state }`: what it did as well as what it said. */
export function withEffects(build: Runner, observers: Observers, { hangs, timeoutMs }: Setting): Runner {
  const { stub, state, reset } = observers;
  const parts = [build, state, reset].filter((part) => part !== undefined);
  const { read } = around(build, async (input, readBuild) => {
    const unready = hangs.abandoned ?? (reset && (await readOne(reset)(input)));
    if (unready?.kind === 'error') return unready;
    if (stub) stub.calls = [];
    const result = await readBuild(input);
    if (result.kind === 'error' && result.cost) return result;
    if (!(await fallsQuiet(observers, timeoutMs)))
      return hangs.lost(`it was still making calls ${timeoutMs} ms after it had answered`);
    const calls = stub && (await Promise.all(stub.calls));
    if (isRefusal(result) && calls?.length) return { ...result, effects: { calls } };
    if (result.kind !== 'reading') return result;
    const reading: JsonObject = { result: result.reading, ...(calls && { calls }) };
    const found = state && (await readOne(state)(input));
    if (found?.kind === 'reading') reading.state = found.reading;
    else if (found) return found;
    return { kind: 'reading', reading, acted: true };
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
