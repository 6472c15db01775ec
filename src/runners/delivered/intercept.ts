import { subscribe } from 'node:diagnostics_channel';
import { writeFileSync } from 'node:fs';
import { ClientRequest } from 'node:http';
import http2 from 'node:http2';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import threads from 'node:worker_threads';
import { getRawRequest } from '@mswjs/interceptors';
import { ClientRequestInterceptor } from '@mswjs/interceptors/ClientRequest';
import { FetchInterceptor } from '@mswjs/interceptors/fetch';
import { temporaryFolder } from '../../process/scratch.js';
import { findForeignHost, JSON_TYPE, type Stub } from './stub.js';

const HAS_NO_BODY = new Set([204, 205, 304]);

const stopped = (client: string): string => `a call made with ${client} cannot be recorded, so it was stopped`;

/** A worker thread has clients of its own, and no way to the stub. It runs this first. */
const IN_WORKER = `
function stop() {
  require('node:fs').writeSync(2, 'Error: ${stopped('a worker thread')}\\n');
  process.kill(process.pid, 'SIGKILL');
}
for (const client of ['node:http', 'node:https']) Object.assign(require(client), { request: stop, get: stop });
require('node:http2').connect = stop;
require('node:diagnostics_channel').subscribe('undici:request:create', stop);`;

/** An uncaught error ends the process before a connection can open, and no `catch` can pass it off as a refusal. */
function forbid(client: string): Error {
  const error = new Error(stopped(client));
  process.nextTick(() => {
    throw error;
  });
  return error;
}

/** From now on, the stub answers every HTTP request of this process. `url` is where the stub itself listens. */
export function intercept(stub: Stub, url: string | undefined): void {
  const stubPort = url === undefined ? undefined : Number(new URL(url).port);
  for (const interceptor of [new ClientRequestInterceptor(), new FetchInterceptor()]) {
    interceptor.apply();
    interceptor.on('request', async ({ request, controller }) => {
      const target = new URL(request.url);
      const client = getRawRequest(request);
      // Such a client holds its body back until the server asks for it.
      if (client instanceof ClientRequest && /100-continue/i.test(String(client.getHeader('expect'))))
        process.nextTick(() => client.emit('continue'));
      const { status, text } = await stub.answer({
        method: request.method,
        host: findForeignHost(target, stubPort),
        path: target.pathname + target.search,
        contentEncoding: request.headers.get('content-encoding'),
        contentType: request.headers.get('content-type'),
        body: request.arrayBuffer().then((bytes) => Buffer.from(bytes)),
      });
      controller.respondWith(new Response(HAS_NO_BODY.has(status) ? null : text, { status, headers: JSON_TYPE }));
    });
  }
  // These two clients are built on neither `fetch` nor `node:http`.
  subscribe('undici:request:create', (message) => {
    if (String((message as { request: { origin: unknown } }).request.origin) !== url) forbid('undici');
  });
  http2.connect = () => {
    throw forbid('node:http2');
  };
  threads.Worker = class extends threads.Worker {
    constructor(file: string | URL, options: threads.WorkerOptions = {}) {
      const first = join(temporaryFolder(), 'worker.cjs');
      writeFileSync(first, IN_WORKER);
      super(file, { ...options, execArgv: ['--require', first, ...(options.execArgv ?? [])] });
    }
  };
  // For `import { request } from 'node:http'`.
  syncBuiltinESMExports();
}
