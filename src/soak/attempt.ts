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

function waitAsked(headers: Headers): number | undefined {
  const [exact, after] = [headers.get('retry-after-ms') ?? '', headers.get('retry-after') ?? ''];
  const isNumber = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);
  if (isNumber(exact)) return Number(exact);
  const wait = isNumber(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Sends one request. The time limit covers the reply's body too. */
export async function attempt({ url, key, timeoutMs }: Endpoint, body: string): Promise<Attempted> {
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    // A redirect would send the prompt somewhere that nobody named.
    const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    const { ok, status } = response;
    const reply = response.body ? (await readStream(response.body, LARGEST_REPLY))?.toString() : '';
    if (reply === undefined) throw new Error('the reply is over 16 MiB');
    if (ok) return { retry: true, ...answerIn(reply) };
    return {
      fault: [`the server answered ${status}`, errorIn(reply)].filter(Boolean).join(': '),
      retry: status >= 500 || [408, 409, 429].includes(status),
      waitMs: waitAsked(response.headers),
    };
  } catch (thrown) {
    if (signal.aborted) return { fault: `no answer came within ${timeoutMs / 1000} s`, retry: true };
    const cause = (thrown as { cause?: { code?: string } }).cause;
    return { fault: `the request failed: ${cause?.code ?? messageOf(cause ?? thrown)}`, retry: true };
  }
}
