import { writeSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { parseMessage } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import type { ErrorCode } from '../problems/error.js';
import type { Denial } from './sandbox.js';

/** The child's file descriptors. Users' code keeps stdout and stderr to itself. */
export const REQUESTS_FD = 3;
export const REPLIES_FD = 4;

/** A call of a user's module that must not be made again. Calls are numbered from 1 within a task. */
export interface Skip {
  call: number;
  message: string;
}

export interface Attempt {
  skips: Skip[];
  /** Announce every call and trace what it leaves running. That costs microseconds a call. */
  careful: boolean;
}

export type ParentMessage =
  { type: 'open'; opening: unknown } | ({ type: 'task'; task: string; input: unknown } & Attempt);

export type ChildMessage =
  | { type: 'done'; output: unknown }
  | { type: 'progress'; count: number }
  | { type: 'failed'; code: ErrorCode; message: string; hint: string }
  /** The build or adapter that is called from now on. */
  | { type: 'running'; name: string }
  | { type: 'denied'; denial: Denial }
  | { type: 'loading'; name: string | null }
  | { type: 'calling'; call: number }
  /** The child cannot go on. `call` is 0 if it cannot tell which call is at fault. */
  | ({ type: 'alarm' } & Skip);

const NO_BYTES = Buffer.alloc(0);

/** A message and its bytes, after their two lengths. */
export function frame(message: ParentMessage | ChildMessage, bytes: Buffer = NO_BYTES): Buffer[] {
  const body = Buffer.from(stringify(message));
  const lengths = Buffer.alloc(8);
  lengths.writeUInt32BE(body.length, 0);
  lengths.writeUInt32BE(bytes.length, 4);
  return [Buffer.concat([lengths, body]), bytes].filter((part) => part.length > 0);
}

/** The child's writes are synchronous, so that what was sent is not lost if the next call hangs. */
export function sendToParent(message: ChildMessage, bytes?: Buffer): void {
  for (const part of frame(message, bytes)) {
    for (let at = 0; at < part.length; ) at += writeSync(REPLIES_FD, part, at);
  }
}

export function onFrames<T extends ParentMessage | ChildMessage>(
  stream: Readable,
  receive: (message: T, bytes: Buffer) => void,
): void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = 8;
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    held += chunk.length;
    while (held >= needed) {
      const data = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      const split = 8 + data.readUInt32BE(0);
      const end = split + data.readUInt32BE(4);
      const whole = held >= end;
      [chunks, held, needed] = whole ? [[data.subarray(end)], held - end, 8] : [[data], held, end];
      if (whole) receive(parseMessage(data.toString('utf8', 8, split)) as unknown as T, data.subarray(split, end));
    }
  });
}
