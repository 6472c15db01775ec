// The parent's side of the child processes: it hands out tasks, and runs a task again if a call hangs or crashes.

import { FourcellError } from '../problems/error.js';
import { type RunningChild, startChild } from './child-process.js';
import { forwardLines } from './program.js';
import {
  type Attempt,
  type ChildMessage,
  type ChildStatus,
  encodeFrame,
  type ParentMessage,
  readFrames,
  readRunningName,
  type SkippedCall,
} from './protocol.js';
import { DEFAULT_POLICY, type Denial, describeDenial, type SandboxPolicy } from './sandbox.js';

interface TaskOptions {
  bytes?: Buffer | undefined;
  tracesEachCall?: boolean;
  /** How much the task has done so far. It starts again from nothing if the task must be run again. */
  onProgress?: (count: number) => void;
}

export interface TaskResult<Output> {
  output: Output;
  bytes: Buffer;
}

interface PoolOptions {
  /** Never more than one task at a time, whatever `resize` asks for. */
  hasSingleChild?: boolean;
  /** The sandbox policy of its children. By default they may write only to temporary files and the cache. */
  sandbox?: SandboxPolicy;
  /** What to add to the reason for a child's death, from the end of its stderr. It needs `onOutput`. */
  findDeathReason?: (stderr: string) => string;
}

/** A task ends with its output, an error, or the death of its child. */
type TaskEnd = TaskResult<unknown> | FourcellError | SkippedCall;

/** One child, and the task that it is on. */
class PooledChild {
  private task: { settle(end: TaskEnd): void; options: TaskOptions } | undefined;
  readonly status: Required<ChildStatus> = { loading: null, call: 0 };
  /** Why the child has died or is being killed, and the call that is to blame. That is 0 if none is known. */
  death: SkippedCall | undefined;
  /** The error for what the sandbox has stopped, if it has. */
  denial: FourcellError | undefined;

  constructor(
    readonly child: RunningChild,
    initData: unknown,
    onOutput: ((line: string) => void) | undefined,
  ) {
    if (onOutput) for (const output of child.output) forwardLines(output, onOutput);
    readFrames<ChildMessage>(child.replies, (message, bytes) => this.receive(message, bytes));
    child.denied.then((denial) => this.stopFor(denial));
    child.ended.then((how) => {
      this.death ??= { call: this.status.call, message: `its process ${how}` };
      this.task?.settle(this.denial ?? this.death);
    });
    this.send({ type: 'open', initData });
  }

  perform(request: ParentMessage, options: TaskOptions): Promise<TaskEnd> {
    return new Promise((settle) => {
      this.task = { settle, options };
      this.status.call = 0;
      this.send(request, options.bytes);
    });
  }

  async close(): Promise<void> {
    this.child.kill();
    await this.child.ended;
  }

  private receive(message: ChildMessage, bytes: Buffer): void {
    switch (message.type) {
      case 'done':
        if (!this.death && !this.denial) this.task?.settle({ output: message.output, bytes });
        return;
      case 'failed':
        this.task?.settle(this.denial ?? new FourcellError(message.code, message.message, message.hint));
        return;
      case 'progress':
        this.task?.options.onProgress?.(message.count);
        return;
      case 'status':
        Object.assign(this.status, message);
        return;
      case 'denied':
        this.stopFor(message.denial);
        return;
      case 'abort':
        this.death ??= message;
        this.child.kill();
    }
  }

  private stopFor(denial: Denial): void {
    this.denial ??= describeDenial(readRunningName(this.child.scratch), denial);
    this.child.kill();
  }

  private send(request: ParentMessage, bytes?: Buffer): void {
    for (const part of encodeFrame(request, bytes)) this.child.requests.write(part);
  }
}

/** How many times a task may lose its process with no call to blame. */
const MAX_UNEXPLAINED_DEATHS = 3;

/**
 * Runs tasks in child processes. When a call hangs or kills its process, the task is run again in a fresh one, where
 * that call is not made and counts as an error.
 */
export class Pool {
  private readonly children = new Set<Promise<PooledChild>>();
  private readonly idle: Promise<PooledChild>[] = [];
  private readonly queue: (() => void)[] = [];
  private size = 1;
  private busy = 0;
  private closed = false;

  /** Every child gets `initData` before its first task. `onOutput` gets what users' code prints. */
  constructor(
    private readonly initData: unknown,
    private readonly onOutput?: ((line: string) => void) | undefined,
    private readonly options: PoolOptions = {},
  ) {}

  async run<Output>(task: string, input: unknown, options: TaskOptions = {}): Promise<TaskResult<Output>> {
    if (this.busy < this.size) this.busy++;
    else await new Promise<void>((resume) => this.queue.push(resume));
    try {
      return (await this.runUntilDone(task, input, options)) as TaskResult<Output>;
    } finally {
      const next = this.queue.shift();
      if (next) next();
      else this.busy--;
    }
  }

  /** How many tasks may run at once from now on. Children start when a task needs them, or at once with `startNow`. */
  resize(size: number, startNow: boolean): void {
    this.size = this.options.hasSingleChild ? 1 : size;
    while (startNow && this.children.size < this.size) this.idle.unshift(this.startPooledChild());
  }

  /** Throws if the sandbox has stopped something that a build left running after its last task. */
  async assertNothingDenied(): Promise<void> {
    for (const pooled of await Promise.allSettled(this.children))
      if (pooled.status === 'fulfilled' && pooled.value.denial) throw pooled.value.denial;
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([...this.children].map((pooled) => pooled.then((started) => started.close())));
  }

  private async runUntilDone(task: string, input: unknown, options: TaskOptions): Promise<TaskResult<unknown>> {
    const attempt: Attempt = { skips: [], tracesEachCall: options.tracesEachCall ?? false };
    for (let unexplained = 0; !this.closed; ) {
      const starting = this.idle.pop() ?? this.startPooledChild();
      const pooled = await starting;
      if (pooled.denial) throw pooled.denial;
      if (pooled.death) {
        this.children.delete(starting);
        continue;
      }
      const end = await pooled.perform({ type: 'task', task, input, ...attempt }, options);
      this.idle.push(starting);
      if (end instanceof FourcellError) throw end;
      if ('output' in end) return end;

      const { call, message: cause } = end;
      const message = [cause, this.options.findDeathReason?.(pooled.child.stderr())].filter(Boolean).join(': ');
      if (pooled.status.loading !== null) {
        const hint = 'A module must only define its export when it is loaded. --verbose shows what it printed.';
        throw new FourcellError('cannot-start', `${pooled.status.loading} cannot be loaded: ${message}`, hint);
      }
      if (call > 0 && !attempt.skips.some((skipped) => skipped.call === call)) attempt.skips.push({ call, message });
      else if (++unexplained >= MAX_UNEXPLAINED_DEATHS) {
        const hint =
          'Look for a timer or connection that a module starts when loaded. --verbose shows what it printed.';
        throw new FourcellError('cannot-start', `the builds keep failing outside any call: ${message}`, hint);
      } else attempt.tracesEachCall = true;
    }
    throw new FourcellError('internal', 'the run was stopped', 'Run it again.');
  }

  private startPooledChild(): Promise<PooledChild> {
    const pooled = startChild(this.onOutput !== undefined, this.options.sandbox ?? DEFAULT_POLICY).then(
      (child) => new PooledChild(child, this.initData, this.onOutput),
    );
    pooled.catch(() => {});
    this.children.add(pooled);
    return pooled;
  }
}
