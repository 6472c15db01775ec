import { createHmac, randomBytes } from 'node:crypto';
import http, { type Agent } from 'node:http';
import type { Result } from '../../judge/result.js';
import { tidy } from '../../process/last-words.js';
import type { Via } from '../../project/project.js';
import { MAX_OUTPUT_BYTES, wordOf } from '../runner.js';
import { bodyOf, LOOPBACK } from './loopback.js';
import { JSON_TYPE } from './stub.js';

export type ViaRequest = Extract<Via, { kind: 'request' }>;

/** Taken before a module's calls are intercepted. */
const { request } = http;

/** Handlers skip a delivery whose id they have seen, so each is new. The fixed start lets us find one in a reading. */
const DELIVERY_ID_START = 'f04ce110-0000-4000-8000-';
export const DELIVERY_ID: RegExp = new RegExp(`${DELIVERY_ID_START}[\\da-f]{12}`, 'g');

/** What GitHub sends besides the signature, and its middleware requires. `via.headers` may replace them. */
function makeGithubHeaders(): Record<string, string> {
  return { 'x-github-event': 'push', 'x-github-delivery': DELIVERY_ID_START + randomBytes(6).toString('hex') };
}

function signatureOf(sign: ViaRequest['sign'], body: string): Record<string, string> {
  if (!sign) return {};
  const mac = (text: string): string => createHmac('sha256', sign.secret).update(text).digest('hex');
  if (sign.as === 'github') return { 'x-hub-signature-256': `sha256=${mac(body)}` };
  // A module that pins the clock checks the signature's age by that clock.
  const time = Math.floor(Date.now() / 1000);
  return { 'stripe-signature': `t=${time},v1=${mac(`${time}.${body}`)}` };
}

/** The page that Express sends for an error, whose first line is the message and whose others are a stack trace. */
const ERROR_PAGE = /^<!DOCTYPE html>.*?<pre>(.*?)(?:<br> &nbsp;|<\/pre>)/s;

async function bytesOf(response: http.IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) throw new Error('its body is over 64 MiB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Sends a payload to a server on loopback. It rejects if the connection fails. */
export async function sendRequest(
  { method, path, headers, sign, takesAnyStatus }: ViaRequest,
  text: string,
  { port, agent, dir }: { port: number; agent: Agent | false; dir: string },
): Promise<Result> {
  const all = {
    ...(text !== '' && JSON_TYPE),
    ...(sign?.as === 'github' && makeGithubHeaders()),
    ...headers,
    ...signatureOf(sign, text),
    'content-length': Buffer.byteLength(text),
  };
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    request({ host: LOOPBACK, port, agent, method, path, headers: all }, resolve).on('error', reject).end(text);
  });
  const [status, body] = [response.statusCode ?? 0, bodyOf(await bytesOf(response))];
  if (status < 400 || takesAnyStatus) return { kind: 'reading', reading: { status, body } };
  const said = ERROR_PAGE.exec(wordOf(body))?.[1] ?? wordOf(body);
  return { kind: 'rejected', message: tidy(`status ${status}${said && `: ${said}`}`, dir) };
}
