// Runs a build that is a server, and sends it each payload as a request. It is a module that exports or starts the app
// of any common web framework, or a command that starts a server.

import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { arrayBuffer, buffer, json, text } from 'node:stream/consumers';
import { FourcellError, getErrorMessage } from '../../base/problems/error.js';
import { appendLastError } from '../../base/process/capture.js';
import { elapsedMs, sleep, withDeadline } from '../../base/process/clock.js';
import { type Program, startProgram } from '../../base/process/program.js';
import type { Entry } from '../../project/project.js';
import { createFunctionRunner, loadValue, whileLoading } from '../module.js';
import type { Result } from '../result.js';
import {
  getPayloadText,
  makeProgramOptions,
  type ReadOne,
  type Runner,
  type RunnerOptions,
  readEachWith,
} from '../runner.js';
import { isListening, LOOPBACK, listen, sendRequest, type ViaRequest } from './http.js';

type Listener = (request: IncomingMessage, response: ServerResponse) => unknown;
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
async function toListener(app: unknown, name: string | undefined): Promise<Listener | undefined> {
  if (app instanceof net.Server) return (request, response) => app.emit('request', request, response);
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

/** Makes every server that a module starts listen on a free loopback port. Resolves with the first such server. */
function takeOverListen(): Promise<net.Server> {
  return new Promise((resolve) => {
    function onLoopback(this: net.Server, ...args: unknown[]): net.Server {
      resolve(this);
      const callback = args.find((arg) => typeof arg === 'function') as (() => void) | undefined;
      return net.Server.prototype.listen.call(this, { port: 0, host: LOOPBACK }, callback);
    }
    for (const { Server } of [http, https]) Object.assign(Server.prototype, { listen: onLoopback });
  });
}

async function loadListener(entry: Entry, options: RunnerOptions): Promise<Listener> {
  const { name, timeoutMs } = options;
  const { file, member } = entry;
  const started = takeOverListen();
  const exported = await loadValue(entry, options);
  const find = async (): Promise<Listener | undefined> => {
    const listener = await toListener(exported, member.at(-1));
    if (listener || member.length > 0) return listener;
    // A main file exports nothing and starts its own server, perhaps only after it has connected to a database.
    return toListener(await withDeadline(started, timeoutMs), undefined);
  };
  const listener = await whileLoading(file, { ...options, timeoutMs: 2 * timeoutMs }, find);
  if (listener) return listener;
  const what =
    member.length > 0 ? `${file}#${member.join('.')} is no server` : `${file} exports no server and starts none`;
  const hint = `Name an app, an http.Server or a handler, as in ${file}#app. Or run it as a command. --verbose shows what it printed.`;
  throw new FourcellError('cannot-start', `${name}: ${what}`, hint);
}

/** The app is served over a real socket, so that its body parsers and middleware run. It stops only with the process. */
export async function startModuleServer(
  entry: Entry,
  via: ViaRequest,
  port: number,
  options: RunnerOptions,
): Promise<Runner> {
  let listener: Listener;
  await listen(async (request, response) => {
    options.guard.attachToCurrentCall();
    try {
      await listener(request, response);
    } catch (thrown) {
      if (!response.headersSent) response.writeHead(500).end(getErrorMessage(thrown));
      else if (!response.writableEnded) response.destroy();
    }
  }, port);
  listener = await loadListener(entry, options);
  const target = { port, agent: new http.Agent({ keepAlive: true }), dir: options.dir };
  const toError = (thrown: unknown): Result => ({
    kind: 'error',
    message: `it did not answer: ${getErrorMessage(thrown)}`,
  });
  const send = (text: unknown): Promise<Result> => sendRequest(via, text as string, target).catch(toError);
  return createFunctionRunner(send, options, { asText: true, resultFor: (result) => result as Result });
}

/** Added to the time limit for a server to start listening. */
const BOOT_MS = 5000;
/** After a dropped connection, how long to wait for the server to exit and print its error. */
const EXIT_WAIT_MS = 500;

const hasExited = ({ process }: Program): boolean => process.exitCode !== null || process.signalCode !== null;

/** The server is stopped by killing this process's group. An isolated runner does that after each lost call. */
export async function startCommandServer(
  argv: string[],
  via: ViaRequest,
  port: number,
  options: RunnerOptions,
): Promise<Runner> {
  const { name, dir, timeoutMs, lostCalls } = options;
  let server: Program;

  /** Says how the server exited, or gives `reasonIfAlive`. The last error in its stderr is appended. */
  const describeFailure = async (reasonIfAlive: string): Promise<string> => {
    const reason = hasExited(server) ? `its process ${(await server.ended).description}` : reasonIfAlive;
    return appendLastError(reason, server.stderr(), dir);
  };

  const start = async (): Promise<void> => {
    server = await startProgram(makeProgramOptions(argv, options));
    server.process.stdout.pipe(process.stderr, { end: false });
    const deadline = elapsedMs() + timeoutMs + BOOT_MS;
    while (!(await isListening(port))) {
      if (hasExited(server) || elapsedMs() > deadline) {
        const reason = await describeFailure(`it did not listen within ${timeoutMs + BOOT_MS} ms`);
        const hint = `It must listen on {port} at ${LOOPBACK}, and keep running. If it is only slow, raise timeoutMs.`;
        throw new FourcellError('cannot-start', `${name} cannot be started: ${reason}`, hint);
      }
      await sleep(20);
    }
  };

  const readOne: ReadOne = async (input) => {
    if (hasExited(server)) await start();
    try {
      // Each payload gets a new connection, because a server may close an idle one just as it is reused.
      const result = await withDeadline(
        sendRequest(via, getPayloadText(input), { port, agent: false, dir }),
        timeoutMs,
      );
      if (!result) return lostCalls.recordLostCall(await describeFailure(`it gave no answer within ${timeoutMs} ms`));
      lostCalls.recordAnswer();
      return result;
    } catch (thrown) {
      await withDeadline(server.ended, EXIT_WAIT_MS);
      return lostCalls.recordLostCall(await describeFailure(`it did not answer (${getErrorMessage(thrown)})`));
    }
  };

  await start();
  return { read: readEachWith(readOne) };
}
