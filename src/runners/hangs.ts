// Counts a runner's lost calls: those that hang or crash. Each is slow, so after too many the runner is abandoned.

import type { ErrorResult } from '../judge/result.js';

/** How many lost calls a task allows one runner. */
export interface LostCallLimits {
  /** The limit while the runner has not answered any call. */
  beforeFirstAnswer: number;
  inARow: number;
  total: number;
}

export class LostCallCounter {
  private limits: LostCallLimits = { beforeFirstAnswer: 1, inARow: 1, total: 1 };
  private streak = 0;
  private losses = 0;
  private hasAnswered = false;
  /** Set once a limit is reached. Callers then use it as the result, and do not call the runner. */
  abandoned: ErrorResult | undefined;

  reset(limits: LostCallLimits): void {
    this.limits = limits;
    this.streak = 0;
    this.losses = 0;
    this.hasAnswered = false;
    this.abandoned = undefined;
  }

  /** Continues counting from a copy that another process sent. */
  resume(copy: LostCallCounter): void {
    Object.assign(this, { abandoned: undefined }, copy);
  }

  answered(): void {
    this.hasAnswered = true;
    this.streak = 0;
  }

  /** Counts a lost call, and returns its result. */
  lost(message: string): ErrorResult {
    const { beforeFirstAnswer, inARow, total } = this.limits;
    this.losses++;
    this.streak++;
    if (this.streak >= (this.hasAnswered ? inARow : beforeFirstAnswer) || this.losses >= total) {
      const reason = `it was not called again after ${this.losses} payloads on which ${message}`;
      this.abandoned = { kind: 'error', message: reason, cost: 'abandoned' };
    }
    return { kind: 'error', message, cost: 'lost' };
  }
}
