// Asks a model's server for answers, with retries and a cap on the number of requests.

import { setTimeout as sleep } from 'node:timers/promises';
import { shorten } from '../problems/words.js';
import { type Endpoint, sendRequest } from './attempt.js';

/** Why recording stopped, and what to do about it. */
export interface StopReason {
  reason: string;
  hint: string;
}

const MAX_ATTEMPTS = 3;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 30_000;
/** A shorter key is a dummy for a server that needs none. Hiding it could damage an answer that has the same word. */
const MIN_SECRET_LENGTH = 8;

const TRY_LATER_HINT = 'Run it again later; what was recorded is kept.';

/** Sends one request at a time. */
export class ModelClient {
  requests: number = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly maxRequests: number,
  ) {}

  async ask(body: string): Promise<string | StopReason> {
    for (let tries = 1; this.requests < this.maxRequests; tries++) {
      this.requests++;
      const result = await sendRequest(this.endpoint, body);
      if ('answer' in result) return this.hideKey(result.answer);
      const { retry, waitMs = FIRST_WAIT_MS * tries } = result;
      const fault = shorten(this.hideKey(result.fault), 300);
      if (!retry) return { reason: fault, hint: "Check the URL, the key, and the model's name and settings." };
      if (tries === MAX_ATTEMPTS)
        return { reason: `a request failed three times; the last time, ${fault}`, hint: TRY_LATER_HINT };
      // Asking sooner than the server allows would only fail again.
      if (waitMs > MAX_WAIT_MS) return { reason: `${fault}, and asked for a wait of over 30 s`, hint: TRY_LATER_HINT };
      await sleep(waitMs);
    }
    const hint = 'Run it again to go on, or raise --max-requests.';
    return { reason: `the cap of ${this.maxRequests} on requests was reached`, hint };
  }

  /** Servers quote a refused key in their errors, and a proxy can echo it into an answer. */
  private hideKey(text: string): string {
    const { key = '' } = this.endpoint;
    return key.length < MIN_SECRET_LENGTH ? text : text.replaceAll(key, '[key]');
  }
}
