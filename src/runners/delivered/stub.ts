// A fake server for everything that a build calls. It serves the payload on one route, and records all other calls.

import type { IncomingHttpHeaders } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { stringify } from '../../base/json/text.js';
import type { Json, JsonObject } from '../../base/json/value.js';
import { matchesPattern } from '../../base/problems/words.js';
import { elapsedMs } from '../../base/process/clock.js';
import type { Effects, HttpRoute } from '../../project/project.js';
import { MAX_OUTPUT_BYTES } from '../runner.js';
import { JSON_HEADERS, LOOPBACK, listen, parseBody } from './http.js';

interface OutgoingCall {
  method: string;
  /** A path with its query. It is a whole URL if the call was intercepted, or if the client uses the stub as its proxy. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Promise<Buffer>;
}

/** A route with no query matches whatever the query is. */
function matchesRoute(route: HttpRoute, method: string, path: string): boolean {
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
function unpackBody(bytes: Buffer, encoding: string = ''): Buffer {
  const isBrotli = /^br$/i.test(encoding);
  const isZipped = /gzip|deflate/i.test(encoding) || (bytes[0] === 0x1f && bytes[1] === 0x8b);
  if (!isBrotli && !isZipped) return bytes;
  try {
    return (isBrotli ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength: MAX_OUTPUT_BYTES });
  } catch {
    return bytes;
  }
}

async function readCallBody({ body, headers }: OutgoingCall): Promise<Json> {
  // A request that was cut off is recorded with no body, since a server would not act on part of one.
  const bytes = unpackBody(await body.catch(() => Buffer.alloc(0)), headers['content-encoding']);
  if (bytes.length === 0) return null;
  // Try JSON first, because curl and urllib label every body as a form by default.
  const parsed = parseBody(bytes);
  const contentType = headers['content-type'] ?? '';
  if (typeof parsed !== 'string' || !/form-(urlencoded|data)/i.test(contentType)) return parsed;
  return parseForm(bytes, contentType).catch(() => parsed);
}

export class Stub {
  private port: number | undefined;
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
    const { method } = call;
    const target = this.splitUrl(call.url);
    const isRoute = (route: HttpRoute): boolean => matchesRoute(route, method, target.path);
    // Only the body of a recorded call is read.
    call.body.catch(() => {});
    if (payload !== undefined && payloadRoute && isRoute(payloadRoute)) {
      this.isFetched = true;
      return { status: 200, text: payload };
    }
    if (!replies) return { status: 404, text: stringify({ error: `nothing answers ${method} ${target.path}` }) };
    const recorded = readCallBody(call).then((body) => ({ method, ...target, body }));
    this.calls.push(recorded);
    this.lastCallAt = elapsedMs();
    this.openCalls++;
    await recorded;
    this.openCalls--;
    const { status = 200, body = {} } = replies.find(isRoute) ?? {};
    return { status, text: stringify(body) };
  }

  /** Starts to answer on a free loopback port. */
  async listen(): ReturnType<typeof listen> {
    const server = await listen(async (request, response) => {
      const { method = '', url = '', headers } = request;
      const body = buffer(request);
      const { status, text } = await this.answer({ method, url, headers, body });
      await body.catch(() => {});
      response.writeHead(status, JSON_HEADERS).end(text);
    });
    this.port = server.port;
    return server;
  }

  /** The host is left out if it is the stub itself. The path has its query. */
  private splitUrl(url: string): { host?: string; path: string } {
    if (!/^https?:/.test(url) || !URL.canParse(url)) return { path: url };
    const { host, hostname, port, pathname, search } = new URL(url);
    const isStub = [LOOPBACK, 'localhost'].includes(hostname) && port === String(this.port);
    return isStub ? { path: pathname + search } : { host, path: pathname + search };
  }
}
