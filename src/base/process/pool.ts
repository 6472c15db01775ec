import { createInterface } from 'node:readline';
import { FourcellError } from '../problems/error.js';
import { maskText } from '../problems/secrets.js';
import { type RunningChild, startChild } from './child-process.js';
import { setImmediate } from './clock.js';
import {
  type Attempt,
  type ChildMessage,
  encodeFrame,
  type ParentMessage,
  readFrames,
  type SkippedCall,
} from './protocol.js';
import { DEFAULT_POLICY, type Denial, describeDenial, type SandboxPolicy } from './sandbox.js';

export interface TaskOptions {
  bytes?: Buffer | undefined;
  careful?: boolean;
  /** How much the task has done so far. It starts again from nothing if the task must be run again. */
  onProgress?: (count: number) => void;
}

export interface Done<Output> {
  output: Output;
  bytes: Buffer;
}

export interface PoolOptions {
  /** Never more than one task at a time, whatever `resize` asks for. */
  alone?: boolean;
  /** How its children are held. By default they may write only to temporary files and the cache. */
  sandbox?: SandboxPolicy;
  /** What to add to the reason for a child's death, from the end of its stderr. It needs `onOutput`. */
  lastWords?: (stderr: string) => string;
}

/** How a child's death looked from outside. */
interface Death {
  loading: string | null;
  blamed: SkippedCall;
  stderr: string;
}

type TaskEnd = Done<unknown> | FourcellError | Death;

/** One child, and the task that it is on. */
class Lane {
  private waiting: { settle(end: TaskEnd): void; options: TaskOptions } | undefined;
  private loading: string | null = null;
  private running = "the user's code";
  private calling = 0;
  private alarm: SkippedCall | undefined;
  /** The error for what the sandbox has stopped, if it has. */
  denial: FourcellError | undefined;
  alive = true;

  constructor(
    private readonly child: RunningChild,
    opening: unknown,
    onOutput: ((line: string) => void) | undefined,
  ) {
    if (onOutput)
      for (const input of child.output) createInterface({ input }).on('line', (line) => onOutput(maskText(line)));
    readFrames<ChildMessage>(child.replies, (message, bytes) => this.hear(message, bytes));
    // The child's last word on whose code it runs may still be on its way.
    child.denied.then((denial) => setImmediate(() => this.stopFor(denial)));
    child.ended.then((how) => {
      this.alive = false;
      const blamed = this.alarm ?? { call: this.calling, message: `its process ${how}` };
      this.waiting?.settle(this.denial ?? { loading: this.loading, blamed, stderr: child.stderr() });
    });
    this.send({ type: 'open', opening });
  }

  perform(request: ParentMessage, options: TaskOptions): Promise<TaskEnd> {
    return new Promise((settle) => {
      this.waiting = { settle, options };
      this.calling = 0;
      this.send(request, options.bytes);
    });
  }

  async close(): Promise<void> {
    this.child.kill();
    await this.child.ended;
  }

  private hear(message: ChildMessage, bytes: Buffer): void {
    switch (message.type) {
      case 'done':
        if (this.alive) this.waiting?.settle({ output: message.output, bytes });
        return;
      case 'failed':
        this.waiting?.settle(this.denial ?? new FourcellError(message.code, message.message, message.hint));
        return;
      case 'progress':
        this.waiting?.options.onProgress?.(message.count);
        return;
      case 'loading':
        this.loading = message.name;
        return;
      case 'running':
        this.running = message.name;
        return;
      case 'calling':
        this.calling = message.call;
        return;
      case 'denied':
        this.stopFor(message.denial);
        return;
      case 'alarm':
        this.alarm ??= message;
        this.stop();
    }
  }

  private stopFor(denial: Denial): void {
    this.denial ??= describeDenial(this.running, denial);
    this.stop();
  }

  private stop(): void {
    this.alive = false;
    this.child.kill();
  }

  private send(request: ParentMessage, bytes?: Buffer): void {
    for (const part of encodeFrame(request, bytes)) this.child.requests.write(part);
  }
}

/** How many times a task may lose its process with no call to blame. */
const MOST_UNEXPLAINED = 3;

/**
 * Runs tasks in child processes. When a call hangs or kills its process, the task is run again in a fresh one, where
 * that call is not made and counts as an error.
 */
export class Pool {
  private readonly opening: unknown;
  private readonly onOutput: ((line: string) => void) | undefined;
  private readonly options: PoolOptions;
  private readonly lanes = new Set<Promise<Lane>>();
  private readonly idle: Promise<Lane>[] = [];
  private readonly queue: (() => void)[] = [];
  private size = 1;
  private busy = 0;
  private closed = false;

  /** Every child gets `opening` before its first task. `onOutput` hears what users' code prints. */
  constructor(opening: unknown, onOutput?: (line: string) => void, options: PoolOptions = {}) {
    this.opening = opening;
    this.options = options;
    this.onOutput = onOutput;
  }

  async run<Output>(task: string, input: unknown, options: TaskOptions = {}): Promise<Done<Output>> {
    if (this.busy < this.size) this.busy++;
    else await new Promise<void>((resume) => this.queue.push(resume));
    try {
      return (await this.persist(task, input, options)) as Done<Output>;
    } finally {
      const next = this.queue.shift();
      if (next) next();
      else this.busy--;
    }
  }

  /** How many tasks may run at once from now on. Children start when a task needs them, or with `warm` at once. */
  resize(size: number, warm: boolean): void {
    this.size = this.options.alone ? 1 : size;
    while (warm && this.lanes.size < this.size) this.idle.unshift(this.startLane());
  }

  /** Throws if the sandbox has stopped something that a build left running after its last task. */
  async assertNothingDenied(): Promise<void> {
    for (const lane of await Promise.allSettled(this.lanes))
      if (lane.status === 'fulfilled' && lane.value.denial) throw lane.value.denial;
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([...this.lanes].map((lane) => lane.then((started) => started.close())));
  }

  private async persist(task: string, input: unknown, options: TaskOptions): Promise<Done<unknown>> {
    const attempt: Attempt = { skips: [], careful: options.careful ?? false };
    for (let unexplained = 0; !this.closed; ) {
      const starting = this.idle.pop() ?? this.startLane();
      const lane = await starting;
      if (lane.denial) throw lane.denial;
      if (!lane.alive) {
        this.lanes.delete(starting);
        continue;
      }
      const end = await lane.perform({ type: 'task', task, input, ...attempt }, options);
      if (end instanceof FourcellError) {
        this.idle.push(starting);
        throw end;
      }
      if ('output' in end) {
        this.idle.push(starting);
        return end;
      }
      this.lanes.delete(starting);
      const { loading, stderr } = end;
      const message = [end.blamed.message, this.options.lastWords?.(stderr)].filter(Boolean).join(': ');
      const blamed = { call: end.blamed.call, message };
      if (loading !== null) {
        const hint = 'A module must only define its export when it is loaded. --verbose shows what it printed.';
        throw new FourcellError('cannot-start', `${loading} cannot be loaded: ${blamed.message}`, hint);
      }
      if (blamed.call > 0 && !attempt.skips.some(({ call }) => call === blamed.call)) attempt.skips.push(blamed);
      else if (++unexplained >= MOST_UNEXPLAINED) {
        const hint =
          'Look for a timer or connection that a module starts when loaded. --verbose shows what it printed.';
        throw new FourcellError('cannot-start', `the builds keep failing outside any call: ${blamed.message}`, hint);
      } else attempt.careful = true;
    }
    throw new FourcellError('internal', 'the run was stopped', 'Run it again.');
  }

  private startLane(): Promise<Lane> {
    const lane = startChild(this.onOutput !== undefined, this.options.sandbox ?? DEFAULT_POLICY).then(
      (child) => new Lane(child, this.opening, this.onOutput),
    );
    lane.catch(() => {});
    this.lanes.add(lane);
    return lane;
  }
}
