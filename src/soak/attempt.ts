// Sends one HTTP request to a model's server, and says whether a failure is worth another try.

import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { readStream } from '../files/stream.js';
import { getErrorMessage } from '../problems/error.js';
import { readErrorMessage, readModelAnswer } from './completion.js';

export interface Endpoint {
  url: URL;
  key: string | undefined;
  timeoutMs: number;
}

/** Either an answer or a fault. `retry`: the same request may still succeed. `waitMs`: what the server asked for. */
type AttemptResult = { answer: string } | { fault: string; retry: boolean; waitMs?: number | undefined };

const MAX_REPLY_BYTES = 16 * 1024 * 1024;

/** Adds `/chat/completions` to a base URL. Undefined if that is not an HTTP URL, or holds a password. */
export function buildCompletionsUrl(base: string): URL | undefined {
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined;
  url.pathname = `${url.pathname.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  return url;
}

/** The header `x-should-retry` overrules the status, as it does in OpenAI's own client. */
function isWorthRetrying(status: number, headers: IncomingHttpHeaders): boolean {
  const advice = headers['x-should-retry'];
  if (advice === 'true' || advice === 'false') return advice === 'true';
  return status >= 500 || [408, 409, 429].includes(status);
}

function readRetryAfterMs(headers: IncomingHttpHeaders): number | undefined {
  const milliseconds = String(headers['retry-after-ms']);
  const secondsOrDate = headers['retry-after'] ?? '';
  const isNumber = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);
  if (isNumber(milliseconds)) return Number(milliseconds);
  const wait = isNumber(secondsOrDate) ? Number(secondsOrDate) * 1000 : Date.parse(secondsOrDate) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** This avoids `fetch`, which always gives up after 300 s. It follows no redirect, so the key goes only where it was meant to. */
function post({ url, key }: Endpoint, body: string, signal: AbortSignal): Promise<IncomingMessage> {
  const headers = {
    'content-type': 'application/json',
    'accept-encoding': 'identity',
    'user-agent': 'fourcell',
    ...(key && { authorization: `Bearer ${key}` }),
  };
  const { request } = url.protocol === 'https:' ? https : http;
  return new Promise((resolve, reject) =>
    request(url, { method: 'POST', headers, signal }, resolve).on('error', reject).end(body),
  );
}

/** Sends one request. The time limit covers the reply's body too. */
export async function sendRequest(endpoint: Endpoint, body: string): Promise<AttemptResult> {
  const signal = AbortSignal.timeout(endpoint.timeoutMs);
  try {
    const response = await post(endpoint, body, signal);
    const status = response.statusCode ?? 0;
    const reply = (await readStream(response, MAX_REPLY_BYTES))?.toString();
    if (reply === undefined) throw new Error('the reply is over 16 MiB');
    if (status >= 200 && status < 300) return { retry: true, ...readModelAnswer(reply) };
    return {
      fault: [`the server answered ${status}`, readErrorMessage(reply)].filter(Boolean).join(': '),
      retry: isWorthRetrying(status, response.headers),
      waitMs: readRetryAfterMs(response.headers),
    };
  } catch (thrown) {
    if (signal.aborted) return { fault: `no answer came within ${endpoint.timeoutMs / 1000} s`, retry: true };
    return {
      fault: `the request failed: ${(thrown as NodeJS.ErrnoException).code ?? getErrorMessage(thrown)}`,
      retry: true,
    };
  }
}
