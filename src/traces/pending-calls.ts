// A map from ids to unanswered calls, whose memory stays bounded however long the recording is.
import { sha256 } from '../files/sha256.js';

/** At least this many unanswered calls are remembered. */
const GENERATION_SIZE = 50_000;
const MAX_KEY_LENGTH = 128;

const shortenId = (id: string): string => (id.length > MAX_KEY_LENGTH ? sha256(id) : id);

/** Calls are kept in two generations. When the recent one is full, the older one is dropped as a whole. */
export class PendingCalls<Call> {
  private recent = new Map<string, Call[]>();
  private older = new Map<string, Call[]>();
  private recentCount = 0;

  add(id: string, call: Call): void {
    if (this.recentCount === GENERATION_SIZE) {
      this.older = this.recent;
      this.recent = new Map();
      this.recentCount = 0;
    }
    const key = shortenId(id);
    const calls = this.recent.get(key);
    if (calls) calls.push(call);
    else this.recent.set(key, [call]);
    this.recentCount++;
  }

  /** Returns the latest call with this id. */
  peek(id: string): Call | undefined {
    const key = shortenId(id);
    return (this.recent.get(key) ?? this.older.get(key))?.at(-1);
  }

  /** Removes and returns the latest call with this id. */
  take(id: string): Call | undefined {
    const key = shortenId(id);
    const generation = this.recent.has(key) ? this.recent : this.older;
    const calls = generation.get(key);
    if (calls === undefined) return undefined;
    if (calls.length === 1) generation.delete(key);
    if (generation === this.recent) this.recentCount--;
    return calls.pop();
  }
}
