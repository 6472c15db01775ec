// The messages between a `Pool` and its child processes, and how they are framed on the pipes.

import { existsSync, mkdirSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { parseMessage, stringify } from '../json/text.js';
import type { ErrorCode } from '../problems/error.js';
import { SCRATCH } from './cleanup.js';
import type { Denial } from './sandbox.js';

/** The child's file descriptors for the protocol. stdout and stderr are left to users' code. */
export const REQUESTS_FD = 3;
export const REPLIES_FD = 4;

/** A call that hung or crashed in an earlier attempt, and must not be repeated. Calls count from 1 in each task. */
export interface SkippedCall {
  call: number;
  message: string;
}

export interface Attempt {
  skips: SkippedCall[];
  /** Report every call to the parent, and trace the work that it leaves running. That costs microseconds a call. */
  tracesEachCall: boolean;
}

export type ParentMessage =
  { type: 'open'; initData: unknown } | ({ type: 'task'; task: string; input: unknown } & Attempt);

/** What a child is doing, so that the parent can say who was at fault if the child dies. */
export interface ChildStatus {
  loading?: string | null;
  /** The number of the latest call. It is reported only with `tracesEachCall`. */
  call?: number;
}

export type ChildMessage =
  | { type: 'done'; output: unknown }
  | { type: 'progress'; count: number }
  | { type: 'failed'; code: ErrorCode; message: string; hint: string }
  | ({ type: 'status' } & ChildStatus)
  | { type: 'denied'; denial: Denial }
  /** The child must be stopped. `call` is 0 if it cannot tell which call is at fault. */
  | ({ type: 'abort' } & SkippedCall);

const HEADER_BYTES = 8;
const NO_BYTES = Buffer.alloc(0);

/** Encodes a frame: two 4-byte lengths, the message as JSON, and then the raw bytes. */
export function encodeFrame(message: ParentMessage | ChildMessage, bytes: Buffer = NO_BYTES): Buffer[] {
  const body = Buffer.from(stringify(message));
  const lengths = Buffer.alloc(HEADER_BYTES);
  lengths.writeUInt32BE(body.length, 0);
  lengths.writeUInt32BE(bytes.length, 4);
  return [Buffer.concat([lengths, body]), bytes].filter((part) => part.length > 0);
}

/** The child's writes are synchronous, so that what was sent is not lost if the next call hangs. */
export function sendToParent(message: ChildMessage, bytes?: Buffer): void {
  for (const part of encodeFrame(message, bytes)) {
    for (let at = 0; at < part.length; ) at += writeSync(REPLIES_FD, part, at);
  }
}

/** Decodes the frames of a stream, and calls `receive` for each. */
export function readFrames<T extends ParentMessage | ChildMessage>(
  stream: Readable,
  receive: (message: T, bytes: Buffer) => void,
): void {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = HEADER_BYTES;
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= needed) {
      const data = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      const messageEnd = HEADER_BYTES + data.readUInt32BE(0);
      const frameEnd = messageEnd + data.readUInt32BE(4);
      if (buffered < frameEnd) {
        chunks = [data];
        needed = frameEnd;
        return;
      }
      chunks = [data.subarray(frameEnd)];
      buffered -= frameEnd;
      needed = HEADER_BYTES;
      const message = parseMessage(data.toString('utf8', HEADER_BYTES, messageEnd)) as unknown as T;
      receive(message, data.subarray(messageEnd, frameEnd));
    }
  });
}

/**
 * The file in a child's scratch folder whose first line names the build or adapter that is running. The name changes
 * thousands of times a second, and a message would wake the parent each time, which costs `fuzz` a tenth of its time.
 */
const RUNNING_NAME_FILE = '.running';
let runningNameDescriptor: number | undefined;

export function writeRunningName(name: string): void {
  if (runningNameDescriptor === undefined) {
    mkdirSync(SCRATCH as string, { recursive: true, mode: 0o700 });
    runningNameDescriptor = openSync(join(SCRATCH as string, RUNNING_NAME_FILE), 'w');
  }
  writeSync(runningNameDescriptor, `${name}\n`, 0);
}

export function readRunningName(scratch: string): string {
  const file = join(scratch, RUNNING_NAME_FILE);
  return (existsSync(file) && readFileSync(file, 'utf8').split('\n')[0]) || "the user's code";
}
