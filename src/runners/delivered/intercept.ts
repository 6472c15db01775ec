// Sends a module's outgoing HTTP calls to the stub. A call that cannot be intercepted ends the process instead.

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
import { createTemporaryFolder } from '../../base/process/cleanup.js';
import { JSON_HEADERS } from './http.js';
import type { Stub } from './stub.js';

const STATUSES_WITHOUT_BODY = new Set([204, 205, 304]);

const describeStoppedCall = (client: string): string =>
  `a call made with ${client} cannot be recorded, so it was stopped`;

/** A worker thread has its own HTTP clients, which cannot reach the stub. This script runs first and blocks them. */
const WORKER_PRELOAD = `
function stop() {
  require('node:fs').writeSync(2, 'Error: ${describeStoppedCall('a worker thread')}\\n');
  process.kill(process.pid, 'SIGKILL');
}
for (const client of ['node:http', 'node:https']) Object.assign(require(client), { request: stop, get: stop });
require('node:http2').connect = stop;
require('node:diagnostics_channel').subscribe('undici:request:create', stop);`;

/** Throws outside the caller's stack, so that the process ends before a connection opens and no `catch` can hide it. */
function forbid(client: string): Error {
  const error = new Error(describeStoppedCall(client));
  process.nextTick(() => {
    throw error;
  });
  return error;
}

/** From now on, the stub answers every HTTP request of this process. `url` is where the stub itself listens. */
export function interceptCalls(stub: Stub, url: string | undefined): void {
  for (const interceptor of [new ClientRequestInterceptor(), new FetchInterceptor()]) {
    interceptor.apply();
    interceptor.on('request', async ({ request, controller }) => {
      const client = getRawRequest(request);
      // Such a client holds its body back until the server asks for it.
      if (client instanceof ClientRequest && /100-continue/i.test(String(client.getHeader('expect'))))
        process.nextTick(() => client.emit('continue'));
      const { status, text } = await stub.answer({
        method: request.method,
        url: request.url,
        headers: Object.fromEntries(request.headers),
        body: request.arrayBuffer().then((bytes) => Buffer.from(bytes)),
      });
      const body = STATUSES_WITHOUT_BODY.has(status) ? null : text;
      controller.respondWith(new Response(body, { status, headers: JSON_HEADERS }));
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
      const preload = join(createTemporaryFolder(), 'worker.cjs');
      writeFileSync(preload, WORKER_PRELOAD);
      super(file, { ...options, execArgv: ['--require', preload, ...(options.execArgv ?? [])] });
    }
  };
  // Makes `import { request } from 'node:http'` see the replacements too.
  syncBuiltinESMExports();
}
