// Notices work that a module has started and not finished: timers, file operations and host lookups.

import { createHook } from 'node:async_hooks';

/** The internal fields of a Node timer. */
interface Timer {
  _idleTimeout: number;
  _repeat: number | null;
  _destroyed: boolean;
  hasRef(): boolean;
}

/** A timer longer than this is usually a time limit or an expiry, not delayed work. */
export const MAX_DELAYED_WORK_MS = 1000;
/** A timer longer than this is not tracked at all. */
const MAX_TRACKED_MS = 5000;
const BUSY_RESOURCE = /^(FSReq|CloseReq|GetAddrInfo|Immediate)/;

/** It sees only the timers that are set after it was created. */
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
