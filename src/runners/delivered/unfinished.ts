import { createHook } from 'node:async_hooks';

/** What Node keeps on a timer. */
interface Timer {
  _idleTimeout: number;
  _repeat: number | null;
  _destroyed: boolean;
  hasRef(): boolean;
}

/** A longer timer is more often a time limit or an expiry than work that was put off. */
export const SOON_MS = 1000;
/** A longer timer is not followed at all. */
const LATEST_MS = 5000;
const REQUEST = /^(FSReq|CloseReq|GetAddrInfo|Immediate)/;

/** The work that a module in this process has begun and not ended. It sees timers that are set after it is made. */
export class Unfinished {
  private readonly timers = new Set<Timer>();
  /** The delays that were running before the payload came. A loop that polls always has one. */
  private background = new Set<number>();

  constructor() {
    const init = (_id: number, type: string, _trigger: number, resource: object): void => {
      if (type === 'Timeout') this.timers.add(resource as Timer);
    };
    createHook({ init }).enable();
  }

  /** The delays of the timers that are yet to fire. */
  delays(): number[] {
    return this.pending().map((timer) => timer._idleTimeout);
  }

  /** A payload is about to come. */
  begin(): void {
    this.background = new Set(this.delays());
  }

  /** Whether something that began with the payload is about to go on. */
  get isBusy(): boolean {
    const isDue = ({ _repeat, _idleTimeout: ms }: Timer): boolean =>
      !_repeat && ms < SOON_MS && !this.background.has(ms);
    return this.pending().some(isDue) || process.getActiveResourcesInfo().some((type) => REQUEST.test(type));
  }

  /** Node's own time limits neither repeat nor keep a process alive. */
  private pending(): Timer[] {
    for (const timer of this.timers) if (timer._destroyed || timer._idleTimeout > LATEST_MS) this.timers.delete(timer);
    return [...this.timers].filter((timer) => timer._repeat || timer.hasRef());
  }
}
