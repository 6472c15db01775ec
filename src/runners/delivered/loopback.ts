import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import net from 'node:net';
import type { Json } from '../../json/value.js';
import { parseOutput } from '../../judge/reading.js';

export const LOOPBACK = '127.0.0.1';

export interface Listening {
  port: number;
  close(): Promise<void>;
}

/** Starts a server on loopback. By default, the system chooses its port. */
export async function listen(listener: RequestListener, port: number = 0): Promise<Listening> {
  const server: Server = createServer({ keepAliveTimeout: 0 }, listener);
  // Not its own `listen`, which is taken over where a module may call that.
  await once(net.Server.prototype.listen.call(server, { port, host: LOOPBACK }), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export async function freePort(): Promise<number> {
  const { port, close } = await listen(() => {});
  // One connection shows the sandbox that the port is ours, so that it may be tried before the build listens there.
  const socket = net.connect(port, LOOPBACK);
  await once(socket, 'connect');
  socket.destroy();
  await close();
  return port;
}

/** A body as a reading: JSON parsed, other text as it is, and other bytes in base64. */
export function bodyOf(bytes: Buffer): Json {
  const text = bytes.toString(isUtf8(bytes) ? 'utf8' : 'base64');
  const parsed = parseOutput(text);
  return parsed === undefined ? text : parsed;
}
