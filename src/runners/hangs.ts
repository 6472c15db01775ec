// Counts a runner's lost calls: those that hang or crash. Each is slow, so after too many the runner is abandoned.

import type { Failed } from '../judge/result.js';

/** How many lost calls a task allows one runner. */
export interface HangLimits {
  /** The limit while the runner has not answered any call. */
  fromStart: number;
  inARow: number;
  inAll: number;
}

export class Hangs {
  private limits: HangLimits = { fromStart: 1, inARow: 1, inAll: 1 };
  private streak = 0;
  private losses = 0;
  private hasAnswered = false;
  /** Set once a limit is reached. Callers then use it as the result, and do not call the runner. */
  abandoned: Failed | undefined;

  reset(limits: HangLimits): void {
    this.limits = limits;
    this.streak = 0;
    this.losses = 0;
    this.hasAnswered = false;
    this.abandoned = undefined;
  }

  /** Continues counting from a copy that another process sent. */
  resume(copy: Hangs): void {
    Object.assign(this, { abandoned: undefined }, copy);
  }

  answered(): void {
    this.hasAnswered = true;
    this.streak = 0;
  }

  /** Counts a lost call, and returns its result. */
  lost(message: string): Failed {
    const { fromStart, inARow, inAll } = this.limits;
    this.losses++;
    this.streak++;
    if (this.streak >= (this.hasAnswered ? inARow : fromStart) || this.losses >= inAll) {
      const reason = `it was not called again after ${this.losses} payloads on which ${message}`;
      this.abandoned = { kind: 'error', message: reason, cost: 'abandoned' };
    }
    return { kind: 'error', message, cost: 'lost' };
  }
}
