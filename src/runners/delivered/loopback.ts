// Small helpers for HTTP on the loopback address.

import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import net, { type AddressInfo } from 'node:net';
import type { Json } from '../../json/value.js';
import { parseOutput } from '../../judge/reading.js';

export const LOOPBACK = '127.0.0.1';
export const JSON_HEADERS: Record<string, string> = { 'content-type': 'application/json' };

/** Starts a server on loopback. By default, the system chooses its port. */
export async function listen(listener: RequestListener, port = 0): Promise<{ port: number; close(): Promise<void> }> {
  const server: Server = createServer({ keepAliveTimeout: 0 }, listener);
  // Not `server.listen`: `takeOverListen` may have replaced that to catch a module's own server.
  await once(net.Server.prototype.listen.call(server, { port, host: LOOPBACK }), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export async function findFreePort(): Promise<number> {
  const { port, close } = await listen(() => {});
  // One connection shows the sandbox that the port is ours, so that we may poll it before the build listens there.
  const socket = net.connect(port, LOOPBACK);
  await once(socket, 'connect');
  socket.destroy();
  await close();
  return port;
}

/** Parses a body if it is JSON. Other text is returned as it is, and binary data in base64. */
export function parseBody(bytes: Buffer): Json {
  const text = bytes.toString(isUtf8(bytes) ? 'utf8' : 'base64');
  const parsed = parseOutput(text);
  return parsed === undefined ? text : parsed;
}
