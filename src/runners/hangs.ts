import type { Failed } from '../judge/result.js';

/** How many hung or crashed calls a task puts up with from one runner before it stops calling it. */
export interface HangLimits {
  /** While it has answered none. */
  fromStart: number;
  inARow: number;
  inAll: number;
}

/** Counts a runner's lost calls, each of which costs a time limit or a process. */
export class Hangs {
  private limits: HangLimits = { fromStart: 1, inARow: 1, inAll: 1 };
  private streak = 0;
  private losses = 0;
  private hasAnswered = false;
  /** The result of every further call, once a limit is reached. */
  abandoned: Failed | undefined;

  reset(limits: HangLimits): void {
    [this.limits, this.streak, this.losses, this.hasAnswered] = [limits, 0, 0, false];
    this.abandoned = undefined;
  }

  /** Goes on counting from a copy that was kept in another process. */
  resume(copy: Hangs): void {
    Object.assign(this, { abandoned: undefined }, copy);
  }

  answered(): void {
    this.hasAnswered = true;
    this.streak = 0;
  }

  lost(message: string): Failed {
    const { fromStart, inARow, inAll } = this.limits;
    this.losses++;
    if (++this.streak >= (this.hasAnswered ? inARow : fromStart) || this.losses >= inAll) {
      const reason = `it was not called again after ${this.losses} payloads on which ${message}`;
      this.abandoned = { kind: 'error', message: reason, cost: 'abandoned' };
    }
    return { kind: 'error', message, cost: 'lost' };
  }
}
