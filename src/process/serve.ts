import { createRequire } from 'node:module';
import { Socket } from 'node:net';
import { FourcellError, messageOf } from '../problems/error.js';
import type { Guard } from './guard.js';
import { type ChildMessage, onFrames, type ParentMessage, REQUESTS_FD, sendToParent } from './protocol.js';
import { endAsOrphan } from './watchdog.js';

/** What a task has besides its input. */
export interface Channel {
  /** The bytes that came with the task. It may set `reply` to send some back. */
  bytes: Buffer;
  reply?: Buffer;
  progress(count: number): void;
}

export type Perform = (task: string, input: unknown, channel: Channel) => Promise<unknown>;

function failure(thrown: unknown): ChildMessage {
  if (thrown instanceof FourcellError)
    return { type: 'failed', code: thrown.code, message: thrown.message, hint: thrown.hint };
  console.error(thrown);
  const hint = 'This is a bug in Fourcell. --verbose shows where it happened.';
  return { type: 'failed', code: 'internal', message: messageOf(thrown), hint };
}

const LARGE_OPENING_BYTES = 4e6;

/**
 * Each call gets a copy of its payload, and V8 would let dead copies of large ones fill four times what is alive. It is
 * not done for every run, since after a change of flags Node compiles its own modules afresh.
 */
function growHeapSlowly(): void {
  const { setFlagsFromString }: typeof import('node:v8') = createRequire(import.meta.url)('node:v8');
  setFlagsFromString('--heap-growing-percent=60');
}

/** The child's side of a `Pool`. `open` gets the pool's opening and returns what performs the tasks. */
export function serve(guard: Guard, open: (opening: unknown) => Promise<Perform>): void {
  const requests = new Socket({ fd: REQUESTS_FD, readable: true, writable: false });
  requests.on('error', () => {}).on('close', endAsOrphan);
  let opening: unknown;
  requests.on('data', function watchSize(): void {
    if (opening === undefined && requests.bytesRead < LARGE_OPENING_BYTES) return;
    requests.off('data', watchSize);
    if (opening === undefined) growHeapSlowly();
  });
  let opened: Promise<Perform> | undefined;
  onFrames<ParentMessage>(requests, async (request, bytes) => {
    if (request.type === 'open') {
      opening = request.opening;
      return;
    }
    try {
      opened ??= open(opening);
      const perform = await opened;
      const channel: Channel = { bytes, progress: (count) => sendToParent({ type: 'progress', count }) };
      guard.begin(request);
      const output = await perform(request.task, request.input, channel);
      await guard.settle();
      sendToParent({ type: 'done', output }, channel.reply);
    } catch (thrown) {
      sendToParent(failure(thrown));
    }
    guard.wait(true);
  });
}
