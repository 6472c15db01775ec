import { sha256 } from '../files/sha256.js';

/** How many unanswered calls are sure to be remembered. */
const MOST_CALLS = 50_000;
const MOST_CHARACTERS = 128;

const keyOf = (id: string): string => (id.length > MOST_CHARACTERS ? sha256(id) : id);

/** The calls that await a result. They are kept in two generations, so that the oldest are forgotten at no cost. */
export class PendingCalls<Name> {
  private recent = new Map<string, Name[]>();
  private older = new Map<string, Name[]>();
  private count = 0;

  add(id: string, name: Name): void {
    if (this.count === MOST_CALLS) [this.older, this.recent, this.count] = [this.recent, new Map(), 0];
    const key = keyOf(id);
    const names = this.recent.get(key);
    if (names) names.push(name);
    else this.recent.set(key, [name]);
    this.count++;
  }

  /** The latest call with this id. */
  peek(id: string): { name: Name } | undefined {
    const key = keyOf(id);
    const names = this.recent.get(key) ?? this.older.get(key);
    return names && { name: names.at(-1) as Name };
  }

  /** Answers the latest call with this id. */
  take(id: string): { name: Name } | undefined {
    const key = keyOf(id);
    const calls = this.recent.has(key) ? this.recent : this.older;
    const names = calls.get(key);
    if (names === undefined) return undefined;
    if (names.length === 1) calls.delete(key);
    if (calls === this.recent) this.count--;
    return { name: names.pop() as Name };
  }
}
