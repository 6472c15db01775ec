// A fake server for everything that a build calls. It serves the payload on one route, and records all other calls.

import type { RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { stringify } from '../../base/json/text.js';
import type { Json, JsonObject } from '../../base/json/value.js';
import { matchesPattern } from '../../base/problems/words.js';
import { elapsedMs } from '../../base/process/clock.js';
import type { Effects, HttpRoute } from '../../project/project.js';
import { MAX_OUTPUT_BYTES } from '../runner.js';
import { JSON_HEADERS, LOOPBACK, parseBody } from './http.js';

interface OutgoingCall {
  method: string;
  /** With its port, if that is not the default. Undefined for the stub's own address. */
  host: string | undefined;
  /** With its query. */
  path: string;
  contentType: string | null | undefined;
  contentEncoding: string | null | undefined;
  body: Promise<Buffer>;
}

/** A route with no query matches whatever the query is. */
function matchesRoute(route: HttpRoute, { method, path }: OutgoingCall): boolean {
  const compared = route.path.includes('?') ? path : path.replace(/\?.*/, '');
  return method === route.method && matchesPattern(route.path, compared);
}

/** Parses a form. A field that appears twice becomes a list. */
async function parseForm(bytes: Buffer, contentType: string): Promise<Json> {
  const form = await new Response(bytes, { headers: { 'content-type': contentType } }).formData();
  const fields = [...new Set(form.keys())].map(async (name) => {
    const values = await Promise.all(form.getAll(name).map((part) => (typeof part === 'string' ? part : part.text())));
    return [name, values.length === 1 ? values[0] : values];
  });
  return Object.fromEntries(await Promise.all(fields));
}

/** Unpacks gzip, deflate or Brotli. A file that is uploaded in gzip says so only by its first two bytes. */
function unpackBody(bytes: Buffer, encoding: OutgoingCall['contentEncoding']): Buffer {
  const isBrotli = /^br$/i.test(encoding ?? '');
  const isZipped = /gzip|deflate/i.test(encoding ?? '') || (bytes[0] === 0x1f && bytes[1] === 0x8b);
  if (!isBrotli && !isZipped) return bytes;
  try {
    return (isBrotli ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength: MAX_OUTPUT_BYTES });
  } catch {
    return bytes;
  }
}

/** Returns the URL's host, or undefined if that is the stub itself. */
export function findForeignHost({ host, hostname, port }: URL, stubPort: number | undefined): string | undefined {
  const isStub = [LOOPBACK, 'localhost'].includes(hostname) && port === String(stubPort);
  return isStub ? undefined : host;
}

async function readCallBody({ body, contentType, contentEncoding }: OutgoingCall): Promise<Json> {
  const bytes = unpackBody(await body, contentEncoding);
  if (bytes.length === 0) return null;
  // Try JSON first, because curl and urllib label every body as a form by default.
  const parsed = parseBody(bytes);
  if (typeof parsed !== 'string' || !contentType || !/form-(urlencoded|data)/i.test(contentType)) return parsed;
  return parseForm(bytes, contentType).catch(() => parsed);
}

export class Stub {
  /** What the payload's route returns. It is undefined while the module loads, and the route is then like any other. */
  private payload: string | undefined;
  private isFetched = false;
  /** The recorded calls, in the order in which they began. */
  calls: Promise<JsonObject>[] = [];
  lastCallAt = 0;
  /** How many calls have not yet sent all of their body. */
  openCalls = 0;

  constructor(
    private readonly payloadRoute: HttpRoute | undefined,
    private readonly replies: Effects['calls'],
  ) {}

  offer(payload: string): void {
    this.payload = payload;
    this.isFetched = false;
  }

  wasAsked(): boolean {
    return this.isFetched;
  }

  async answer(call: OutgoingCall): Promise<{ status: number; text: string }> {
    const { payload, payloadRoute, replies } = this;
    // A request that was cut off is recorded with no body, since a server would not act on part of one.
    const settled = { ...call, body: call.body.catch(() => Buffer.alloc(0)) };
    if (payload !== undefined && payloadRoute && matchesRoute(payloadRoute, call)) {
      this.isFetched = true;
      return { status: 200, text: payload };
    }
    if (!replies) return { status: 404, text: stringify({ error: `nothing answers ${call.method} ${call.path}` }) };
    const { method, host, path } = call;
    const recorded = readCallBody(settled).then((body) => ({ method, ...(host && { host }), path, body }));
    this.calls.push(recorded);
    this.lastCallAt = elapsedMs();
    this.openCalls++;
    await recorded;
    this.openCalls--;
    const { status = 200, body = {} } = replies.find((reply) => matchesRoute(reply, call)) ?? {};
    return { status, text: stringify(body) };
  }

  readonly listener: RequestListener = async (request, response) => {
    const { method = '', url = '', headers } = request;
    // A client that uses the stub as its proxy sends the whole URL.
    const target = /^https?:/.test(url) && URL.canParse(url) ? new URL(url) : undefined;
    const call: OutgoingCall = {
      method,
      host: target && findForeignHost(target, request.socket.localPort),
      path: target ? target.pathname + target.search : url,
      contentType: headers['content-type'],
      contentEncoding: headers['content-encoding'],
      body: buffer(request),
    };
    const { status, text } = await this.answer(call);
    await call.body.catch(() => {});
    response.writeHead(status, JSON_HEADERS).end(text);
  };
}
