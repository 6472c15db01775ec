import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { readStream } from '../files/stream.js';
import { messageOf } from '../problems/error.js';
import { answerIn, errorIn } from './completion.js';

export interface Endpoint {
  url: URL;
  key: string | undefined;
  timeoutMs: number;
}

/** An answer; or why there is none, whether the same request could yet succeed, and how long the server asked to wait. */
type Attempted = { answer: string } | { fault: string; retry: boolean; waitMs?: number | undefined };

const LARGEST_REPLY = 16 * 1024 * 1024;

/** Where chat completions go, under a base URL. Undefined if it is no HTTP URL, or holds a password. */
export function completionsUrl(base: string): URL | undefined {
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined;
  url.pathname = `${url.pathname.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  return url;
}

/** OpenAI's and Anthropic's servers say so in `x-should-retry`, which overrules the status. */
function isWorthRetrying(status: number, headers: IncomingHttpHeaders): boolean {
  const advice = headers['x-should-retry'];
  if (advice === 'true' || advice === 'false') return advice === 'true';
  return status >= 500 || [408, 409, 429].includes(status);
}

function waitAsked(headers: IncomingHttpHeaders): number | undefined {
  const [exact, after] = [String(headers['retry-after-ms']), headers['retry-after'] ?? ''];
  const isNumber = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);
  if (isNumber(exact)) return Number(exact);
  const wait = isNumber(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Not `fetch`, which gives up after 300 s whatever the time limit. No redirect is followed: nobody named its target. */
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
export async function attempt(endpoint: Endpoint, body: string): Promise<Attempted> {
  const signal = AbortSignal.timeout(endpoint.timeoutMs);
  try {
    const response = await post(endpoint, body, signal);
    const [status = 0, reply] = [response.statusCode, (await readStream(response, LARGEST_REPLY))?.toString()];
    if (reply === undefined) throw new Error('the reply is over 16 MiB');
    if (status >= 200 && status < 300) return { retry: true, ...answerIn(reply) };
    return {
      fault: [`the server answered ${status}`, errorIn(reply)].filter(Boolean).join(': '),
      retry: isWorthRetrying(status, response.headers),
      waitMs: waitAsked(response.headers),
    };
  } catch (thrown) {
    if (signal.aborted) return { fault: `no answer came within ${endpoint.timeoutMs / 1000} s`, retry: true };
    return { fault: `the request failed: ${(thrown as NodeJS.ErrnoException).code ?? messageOf(thrown)}`, retry: true };
  }
}
