// Adapts the app of any common web framework to Node's own `(request, response)` listener.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { Server } from 'node:net';
import { arrayBuffer, buffer, json, text } from 'node:stream/consumers';

export type Listener = (request: IncomingMessage, response: ServerResponse) => unknown;
type FetchHandler = (request: Request, context: unknown, execution: unknown) => unknown;

/** The members by which each framework is recognized. */
interface Framework {
  /** Fastify. */
  ready?(): Promise<unknown>;
  routing?: Listener;
  /** Koa. */
  callback?(): Listener;
  /** Hono, and the default export of a Bun server or a worker. */
  fetch?: FetchHandler;
}

async function sendResponse(answer: Response, response: ServerResponse): Promise<void> {
  const bytes = Buffer.from(await answer.arrayBuffer());
  response.writeHead(answer.status).end(bytes);
}

/** The third argument of a worker's `fetch`. Promises given to `waitUntil` already run, so it need do nothing. */
const EXECUTION_CONTEXT = { waitUntil(): void {}, passThroughOnException(): void {} };

const adaptFetchHandler =
  (handler: FetchHandler, context: unknown): Listener =>
  async (request, response) => {
    const { method, url, headers } = request;
    const body = method === 'GET' || method === 'HEAD' ? undefined : await buffer(request);
    const init = { method, headers, body } as RequestInit;
    const answer = await handler(new Request(`http://${headers.host}${url}`, init), context, EXECUTION_CONTEXT);
    if (typeof (answer as Response | undefined)?.arrayBuffer !== 'function') throw new Error('it returned no Response');
    await sendResponse(answer as Response, response);
  };

/** It may be Node's `(req, res)` or Fetch's `(request, context)`, so the request gets the methods of both. */
const adaptTwoArgumentHandler =
  (handler: Listener): Listener =>
  async (request, response) => {
    const get = (name: string): unknown => request.headers[name.toLowerCase()] ?? null;
    Object.defineProperty(request.headers, 'get', { value: get });
    Object.assign(request, {
      text: () => text(request),
      json: () => json(request),
      arrayBuffer: () => arrayBuffer(request),
    });
    const answer = await handler(request, response);
    if (answer instanceof Response) await sendResponse(answer, response);
  };

/** Returns undefined if `app` is not a server. `name` is the name of its export. */
export async function toListener(app: unknown, name: string | undefined): Promise<Listener | undefined> {
  if (app instanceof Server) return (request, response) => app.emit('request', request, response);
  if (typeof app === 'function') {
    // Express and Connect take `next` as well. Next.js names a handler for its method.
    if (app.length > 2) return app as Listener;
    const takesRequest = app.length === 1 || /^(GET|POST|PUT|PATCH|DELETE)$/.test(name ?? '');
    return takesRequest
      ? adaptFetchHandler(app as FetchHandler, { params: {} })
      : adaptTwoArgumentHandler(app as Listener);
  }
  const { ready, routing, callback, fetch } = (app ?? {}) as Framework;
  if (typeof ready === 'function' && routing) return ready.call(app).then(() => routing);
  if (typeof callback === 'function') return callback.call(app);
  return typeof fetch === 'function' ? adaptFetchHandler(fetch.bind(app), process.env) : undefined;
}
