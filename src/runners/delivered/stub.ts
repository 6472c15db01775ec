import type { RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { stringify } from '../../json/stringify.js';
import type { Json, JsonObject } from '../../json/value.js';
import { escapeRegExp } from '../../problems/secrets.js';
import { elapsedMs } from '../../process/clock.js';
import type { Effects, HttpRoute } from '../../project/project.js';
import { MAX_OUTPUT_BYTES } from '../runner.js';
import { bodyOf, LOOPBACK } from './loopback.js';

export interface OutgoingCall {
  method: string;
  /** With its port, if that is not the default. Undefined for the stub's own address. */
  host: string | undefined;
  /** With its query. */
  path: string;
  contentType: string | null | undefined;
  contentEncoding: string | null | undefined;
  body: Promise<Buffer>;
}

export const JSON_TYPE: Record<string, string> = { 'content-type': 'application/json' };

/** A route with no query matches whatever the query is. */
function matcherFor(route: HttpRoute): (call: OutgoingCall) => boolean {
  const pattern = new RegExp(`^${route.path.split('*').map(escapeRegExp).join('.*')}$`);
  return ({ method, path }) =>
    method === route.method && pattern.test(route.path.includes('?') ? path : path.replace(/\?.*/, ''));
}

/** A form's fields. One that comes twice is a list. */
async function fieldsOf(bytes: Buffer, contentType: string): Promise<Json> {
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

/** A URL's host as a call records it. `stubPort` is where the stub listens, if it does. */
export function findForeignHost({ host, hostname, port }: URL, stubPort: number | undefined): string | undefined {
  const isStub = [LOOPBACK, 'localhost'].includes(hostname) && port === String(stubPort);
  return isStub ? undefined : host;
}

async function recordedBody({ body, contentType, contentEncoding }: OutgoingCall): Promise<Json> {
  const bytes = unpackBody(await body, contentEncoding);
  if (bytes.length === 0) return null;
  // JSON comes first: curl and urllib call any body a form.
  const parsed = bodyOf(bytes);
  if (typeof parsed !== 'string' || !contentType || !/form-(urlencoded|data)/i.test(contentType)) return parsed;
  return fieldsOf(bytes, contentType).catch(() => parsed);
}

/** Stands for all the servers that a build talks to. It gives the payload to one route, and records other calls. */
export class Stub {
  private readonly asksForPayload: (call: OutgoingCall) => boolean;
  private readonly replies: { status: number; body: Json; matches(call: OutgoingCall): boolean }[] | undefined;
  /** The text for the payload's route. Calls made before there is any, as a module loads, do not get it. */
  private payload: string | undefined;
  asked = false;
  /** In the order in which they began. */
  calls: Promise<JsonObject>[] = [];
  lastCallAt = 0;
  /** How many calls have not yet sent all of their body. */
  open = 0;

  constructor(route: HttpRoute | undefined, replies: Effects['calls']) {
    this.asksForPayload = route ? matcherFor(route) : () => false;
    this.replies = replies?.map((reply) => ({ ...reply, matches: matcherFor(reply) }));
  }

  offer(payload: string): void {
    [this.payload, this.asked] = [payload, false];
  }

  async answer(call: OutgoingCall): Promise<{ status: number; text: string }> {
    const { payload, replies } = this;
    // A request that was cut off sent nothing that a server would act on.
    const whole = { ...call, body: call.body.catch(() => Buffer.alloc(0)) };
    if (payload !== undefined && this.asksForPayload(call)) {
      this.asked = true;
      return { status: 200, text: payload };
    }
    if (!replies) return { status: 404, text: stringify({ error: `nothing answers ${call.method} ${call.path}` }) };
    const { method, host, path } = call;
    const recorded = recordedBody(whole).then((body) => ({ method, ...(host && { host }), path, body }));
    this.calls.push(recorded);
    this.lastCallAt = elapsedMs();
    this.open++;
    await recorded;
    this.open--;
    const { status = 200, body = {} } = replies.find(({ matches }) => matches(call)) ?? {};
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
    response.writeHead(status, JSON_TYPE).end(text);
  };
}
