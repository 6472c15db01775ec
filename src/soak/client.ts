import { setTimeout as sleep } from 'node:timers/promises';
import { shorten } from '../problems/words.js';
import { attempt, type Endpoint } from './attempt.js';

/** Why no more is asked, and what to do about it. */
export interface Halt {
  reason: string;
  hint: string;
}

const ATTEMPTS = 3;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** A shorter key is a stand-in for a server that wants none, and could well be a word of an honest answer. */
const SHORTEST_SECRET = 8;

const AGAIN = 'Run it again later; what was recorded is kept.';

/** Asks one server, one request at a time, within the limits on attempts and on requests. */
export class Client {
  requests: number = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly mostRequests: number,
  ) {}

  async ask(body: string): Promise<string | Halt> {
    for (let tries = 1; this.requests < this.mostRequests; tries++) {
      this.requests++;
      const result = await attempt(this.endpoint, body);
      if ('answer' in result) return this.withoutKey(result.answer);
      const { retry, waitMs = FIRST_WAIT_MS * tries } = result;
      const fault = shorten(this.withoutKey(result.fault), 300);
      if (!retry) return { reason: fault, hint: "Check the URL, the key, and the model's name and settings." };
      if (tries === ATTEMPTS) return { reason: `a request failed three times; the last time, ${fault}`, hint: AGAIN };
      // To ask sooner than the server allows would only be refused again.
      if (waitMs > LONGEST_WAIT_MS) return { reason: `${fault}, and asked for a wait of over 30 s`, hint: AGAIN };
      await sleep(waitMs);
    }
    const hint = 'Run it again to go on, or raise --max-requests.';
    return { reason: `the cap of ${this.mostRequests} on requests was reached`, hint };
  }

  /** Servers quote a refused key in their errors, and a proxy can echo it into an answer. */
  private withoutKey(text: string): string {
    const { key = '' } = this.endpoint;
    return key.length < SHORTEST_SECRET ? text : text.replaceAll(key, '[key]');
  }
}
