// HTTP on the loopback address: starts a server, and sends a payload to a build's server as a request, signed like a
// webhook if the matrix file asks for that.

import { isUtf8 } from 'node:buffer';
import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http, { type Agent, createServer, type RequestListener, type Server } from 'node:http';
import net, { type AddressInfo } from 'node:net';
import { readStream } from '../../base/files/read.js';
import type { Json } from '../../base/json/value.js';
import { cleanMessage } from '../../base/process/capture.js';
import type { Via } from '../../project/project.js';
import { parseOutput } from '../reading.js';
import type { Result } from '../result.js';
import { MAX_OUTPUT_BYTES, toText } from '../runner.js';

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

export async function isListening(port: number): Promise<boolean> {
  const socket = net.connect(port, LOOPBACK);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

export async function findFreePort(): Promise<number> {
  const { port, close } = await listen(() => {});
  // One connection shows the sandbox that the port is ours, so that we may poll it before the build listens there.
  await isListening(port);
  await close();
  return port;
}

/** Parses a body if it is JSON. Other text is returned as it is, and binary data in base64. */
export function parseBody(bytes: Buffer): Json {
  const text = bytes.toString(isUtf8(bytes) ? 'utf8' : 'base64');
  const parsed = parseOutput(text);
  return parsed === undefined ? text : parsed;
}

export type ViaRequest = Extract<Via, { kind: 'request' }>;

/** Saved now, before `intercept.ts` replaces it to catch a module's own calls. */
const { request } = http;

/** Handlers skip a delivery whose id they have seen, so each is new. The fixed start lets us find one in a reading. */
const DELIVERY_ID_START = 'f04ce110-0000-4000-8000-';
export const DELIVERY_ID: RegExp = new RegExp(`${DELIVERY_ID_START}[\\da-f]{12}`, 'g');

/** What GitHub sends besides the signature, and its middleware requires. `via.headers` may replace them. */
function makeGithubHeaders(): Record<string, string> {
  return { 'x-github-event': 'push', 'x-github-delivery': DELIVERY_ID_START + randomBytes(6).toString('hex') };
}

function makeSignatureHeaders(sign: ViaRequest['sign'], body: string): Record<string, string> {
  if (!sign) return {};
  const mac = (text: string): string => createHmac('sha256', sign.secret).update(text).digest('hex');
  if (sign.as === 'github') return { 'x-hub-signature-256': `sha256=${mac(body)}` };
  // Not the real clock: if a module fakes the time, it checks the signature's age by that time.
  const time = Math.floor(Date.now() / 1000);
  return { 'stripe-signature': `t=${time},v1=${mac(`${time}.${body}`)}` };
}

/** Matches Express's error page, and captures the message without the stack trace. */
const ERROR_PAGE = /^<!DOCTYPE html>.*?<pre>(.*?)(?:<br> &nbsp;|<\/pre>)/s;

/** A status of 400 or more is a refusal, unless `takesAnyStatus` is set. Throws if the connection fails. */
export async function sendRequest(
  { method, path, headers, sign, takesAnyStatus }: ViaRequest,
  text: string,
  { port, agent, dir }: { port: number; agent: Agent | false; dir: string },
): Promise<Result> {
  const allHeaders = {
    ...(text !== '' && JSON_HEADERS),
    ...(sign?.as === 'github' && makeGithubHeaders()),
    ...headers,
    ...makeSignatureHeaders(sign, text),
    'content-length': Buffer.byteLength(text),
  };
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    request({ host: LOOPBACK, port, agent, method, path, headers: allHeaders }, resolve).on('error', reject).end(text);
  });
  const status = response.statusCode ?? 0;
  const bytes = await readStream(response, MAX_OUTPUT_BYTES);
  if (!bytes) throw new Error('its body is over 64 MiB');
  const body = parseBody(bytes);
  if (status < 400 || takesAnyStatus) return { kind: 'reading', reading: { status, body } };
  const reason = ERROR_PAGE.exec(toText(body))?.[1] ?? toText(body);
  return { kind: 'rejected', message: cleanMessage(`status ${status}${reason && `: ${reason}`}`, dir) };
}
