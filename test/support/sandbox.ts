import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { ROOT } from './cli.js';

/** Whether tests that need the system's sandbox should be skipped. `.ci/run` sets the variable, so there they fail. */
export const lacksSandbox = !process.env.REQUIRE_SANDBOX && !inject('hasSandbox');

/** Variables with which a command finds no sandbox on this machine. */
export const AS_IF_NO_SANDBOX = {
  NODE_OPTIONS: `--v8-pool-size=1 --require ${JSON.stringify(join(ROOT, 'test/support/no-sandbox.cjs'))}`,
};

/** A server that stands for production. It lasts as long as the test, and counts the connections to it. */
export async function startProduction() {
  const server = createServer((_, reply) => reply.end('{}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const production = { port: server.address().port, connections: 0 };
  server.on('connection', () => production.connections++);
  return production;
}
