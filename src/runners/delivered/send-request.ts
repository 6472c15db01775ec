// Sends a payload to a build's server as an HTTP request, signed like a webhook if the matrix file asks for that.

import { createHmac, randomBytes } from 'node:crypto';
import http, { type Agent } from 'node:http';
import type { Result } from '../../judge/result.js';
import { cleanMessage } from '../../process/last-words.js';
import type { Via } from '../../project/project.js';
import { MAX_OUTPUT_BYTES, toText } from '../runner.js';
import { JSON_HEADERS, LOOPBACK, parseBody } from './loopback.js';

export type ViaRequest = Extract<Via, { kind: 'request' }>;

/** Saved now, before `interceptCalls.ts` replaces it to catch a module's own calls. */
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

async function readBody(response: http.IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) throw new Error('its body is over 64 MiB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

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
  const body = parseBody(await readBody(response));
  if (status < 400 || takesAnyStatus) return { kind: 'reading', reading: { status, body } };
  const reason = ERROR_PAGE.exec(toText(body))?.[1] ?? toText(body);
  return { kind: 'rejected', message: cleanMessage(`status ${status}${reason && `: ${reason}`}`, dir) };
}
