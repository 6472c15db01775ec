// Pairs each result in a recording with the call that it answers, in bounded memory. `replay` and `verify` both use it.

import { sha256 } from '../base/files/read.js';
import type { StreamStage, Turn } from './formats/format.js';

/** At least this many unanswered calls are remembered. */
const GENERATION_SIZE = 50_000;
const MAX_KEY_LENGTH = 128;

const shortenId = (id: string): string => (id.length > MAX_KEY_LENGTH ? sha256(id) : id);

/**
 * A map from ids to unanswered calls, whose memory stays bounded however long the recording is. Calls are kept in two
 * generations. When the recent one is full, the older one is dropped as a whole.
 */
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

/** Stands for a request that called no tool, such as `tools/list`. */
const NO_TOOL = 'no tool';

/** Follows the turns of one recording in order. `Call` is whatever the user of this class needs to know of a call. */
export class CallPairing<Call> {
  /** If ids repeat, all calls that are open under one id share one list, since any result may answer any of them. */
  private readonly toolCalls = new PendingCalls<Call[]>();
  /** These are kept apart because the client and the server each count their own ids. */
  private readonly otherRequests = new PendingCalls<typeof NO_TOOL>();
  private readonly tasks = new PendingCalls<Call[]>();
  private readonly streamedItems = new PendingCalls<true>();

  constructor(
    private readonly idsRepeat: boolean = false,
    private readonly isSameTool: (a: Call, b: Call) => boolean = Object.is,
  ) {}

  /** A stream shows an item up to three times. Returns whether this is a time that must not be counted. */
  isRepeatInStream(stage: StreamStage | undefined, itemKey: string): boolean {
    if (stage === 'finished') this.streamedItems.add(itemKey, true);
    return stage === 'unfinished' || (stage === 'summary' && this.streamedItems.peek(itemKey) !== undefined);
  }

  /** Notes a request. `call` is undefined if the request names no tool. */
  addRequest({ id, names, task }: Turn, connection: string, call: Call | undefined): void {
    if (id === undefined) return;
    const key = `${connection} ${id}`;
    if (names === null) {
      this.otherRequests.add(key, NO_TOOL);
      return;
    }
    const shared = (this.idsRepeat && this.toolCalls.peek(key)) || [];
    for (const added of call === undefined ? this.findTaskCalls(task) : [call]) {
      const index = shared.findIndex((open) => this.isSameTool(open, added));
      shared[index < 0 ? shared.length : index] = added;
    }
    this.toolCalls.add(key, shared);
  }

  /**
   * Notes an answer, and returns the calls that it may be the result of: none if its call is not in the recording, and
   * several if calls of different tools share its id. Returns undefined if the answer is not a tool's result.
   */
  addAnswer({ kind, id, task }: Turn, connection: string): Call[] | undefined {
    const request = id === undefined ? undefined : this.takeRequest(`${connection} ${id}`, kind);
    if (kind === 'task-end') return this.findTaskCalls(task);
    if (kind === 'interim') {
      if (task !== undefined && request !== NO_TOOL) this.tasks.add(task, request ?? []);
      return undefined;
    }
    if (request === NO_TOOL) return undefined;
    return kind === 'reply' ? request : (request ?? []);
  }

  /** If both a tool call and another request are open under the key, the kind of the answer decides. */
  private takeRequest(key: string, kind: Turn['kind']): Call[] | typeof NO_TOOL | undefined {
    if (kind === 'task-end') return this.otherRequests.take(key);
    if (kind === 'result' || kind === 'interim') return this.toolCalls.take(key) ?? this.otherRequests.take(key);
    return this.otherRequests.take(key) ?? this.toolCalls.take(key);
  }

  /** A task outlives its connection, and its result may be collected more than once. */
  private findTaskCalls(task: string | undefined): Call[] {
    return (task !== undefined && this.tasks.peek(task)) || [];
  }
}
