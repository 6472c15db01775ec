import { AsyncLocalStorage } from 'node:async_hooks';
import { writeSync } from 'node:fs';
import { messageOf } from '../problems/error.js';
import { setImmediate, setTimeout } from './clock.js';
import { type Attempt, SIGNALS_FD, type Signal } from './protocol.js';
import { CALL, startWatchdog, TASK, TIMEOUT_MS } from './watchdog.js';

const signal = (message: Signal): number => writeSync(SIGNALS_FD, `${JSON.stringify(message)}\n`);

/** Stands between the child process and users' modules: it numbers each call, times it, and notices an exit. */
export class Guard {
  private readonly shared = startWatchdog();
  private readonly origin = new AsyncLocalStorage<{ task: number; call: number }>();
  private skips = new Map<number, string>();
  private careful = false;
  private task = 0;
  private calls = 0;
  private current = 0;
  private exited: string | undefined;

  constructor() {
    process.exit = (code): never => {
      const message = `it called process.exit(${code ?? ''})`;
      const origin = this.origin.getStore();
      const own = this.current !== 0 && (!origin || (origin.task === this.task && origin.call === this.current));
      if (own) this.exited ??= message;
      else this.stray(message);
      throw new Error(message);
    };
    const uncaught = (thrown: unknown): void =>
      this.stray(this.exited ?? `it left an uncaught error: ${messageOf(thrown)}`);
    process.on('uncaughtException', uncaught).on('unhandledRejection', uncaught);
  }

  begin({ skips, careful }: Attempt): void {
    this.skips = new Map(skips.map(({ call, message }) => [call, message]));
    this.careful = careful;
    this.calls = 0;
    Atomics.store(this.shared, TASK, ++this.task);
    if (!careful) this.origin.disable();
  }

  /** Gives what the task's calls left behind a moment to fail, while it can still be held against them. */
  async settle(): Promise<void> {
    await new Promise((resume) => (this.careful && this.calls > 0 ? setTimeout(resume, 0) : setImmediate(resume)));
    this.task++;
  }

  async load<T>(name: string, timeoutMs: number, work: () => Promise<T>): Promise<T> {
    signal({ type: 'loading', name });
    Atomics.add(this.shared, TASK, 1);
    this.watch(-1, timeoutMs);
    try {
      return await work();
    } finally {
      const exited = this.leave();
      if (exited) this.alarm(0, exited);
      signal({ type: 'loading', name: null });
    }
  }

  /** Starts a call. If an earlier attempt died in it, returns why instead, and the call must not be made. */
  enter(timeoutMs: number): string | undefined {
    const call = ++this.calls;
    if (this.skips.size > 0 && this.skips.has(call)) return this.skips.get(call);
    if (this.careful) signal({ type: 'calling', call });
    this.watch(call, timeoutMs);
    return undefined;
  }

  call<A, B>(work: (first: A, second: B) => unknown, first: A, second: B): unknown {
    return this.careful
      ? this.origin.run({ task: this.task, call: this.current }, work, first, second)
      : work(first, second);
  }

  /** Ends a call. Returns how it tried to end the process, if it did. */
  leave(): string | undefined {
    const { exited } = this;
    this.exited = undefined;
    this.current = 0;
    this.shared[CALL] = 0;
    return exited;
  }

  private watch(call: number, timeoutMs: number): void {
    this.current = call;
    // Plain stores: these are whole words, the watchdog looks only now and then, and atomic ones show in a profile.
    this.shared[TIMEOUT_MS] = timeoutMs;
    this.shared[CALL] = call;
  }

  /** Something that a module left running has failed. It counts against the call that started it, and no other. */
  private stray(message: string): void {
    const origin = this.origin.getStore();
    if (origin && origin.task !== this.task) console.error(`after its check was over, ${message}`);
    else this.alarm(origin?.call ?? 0, message);
  }

  private alarm(call: number, message: string): void {
    signal({ type: 'alarm', call, message });
    process.kill(process.pid, 'SIGKILL');
  }
}
