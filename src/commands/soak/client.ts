// Asks a server with OpenAI's Chat Completions API for answers, with retries and a cap on the number of requests.

import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { readStream } from '../../base/files/read.js';
import { show, stringify, tryParseJson } from '../../base/json/text.js';
import { isObject, type Json, type JsonObject } from '../../base/json/value.js';
import { getErrorMessage } from '../../base/problems/error.js';
import { shorten } from '../../base/problems/words.js';
import type { Model } from '../../project/project.js';

/** The first three are the API's own. Other servers pass on the rest from their models. */
const COMPLETE_FINISH_REASON = /^(?:stop|tool_calls|function_call|eos|eos_token|end_turn|stop_sequence|tool_use)$/i;

const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export function formatRequestBody({ name, settings, system }: Model, text: string): string {
  const systemMessages = system === undefined ? [] : [{ role: 'system', content: system }];
  return stringify({ ...settings, model: name, messages: [...systemMessages, { role: 'user', content: text }] });
}

/** A call's id differs in every answer, so it is left out. Arguments that are not JSON stay text. */
function simplifyToolCall(call: Json): Json {
  const { function: called, custom } = asObject(call);
  const { name = null, arguments: given, input } = asObject(called ?? custom);
  const parsed = typeof given === 'string' ? tryParseJson(given) : undefined;
  return { name, arguments: parsed ?? given ?? input ?? null };
}

function joinTextParts(content: Json | undefined): string | undefined {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : undefined;
  const parts = content.map(asObject).filter(({ type, text }) => type === 'text' && typeof text === 'string');
  return parts.length > 0 ? parts.map(({ text }) => text).join('') : undefined;
}

/** The model's answer as the text to record, or why the reply holds none. */
export function readModelAnswer(body: string): { answer: string } | { fault: string } {
  const { choices, error } = asObject(tryParseJson(body));
  const {
    message,
    finish_reason: finishReason = 'stop',
    error: choiceError,
  } = asObject(Array.isArray(choices) ? choices[0] : undefined);
  if (!isObject(message)) return { fault: error ? readErrorMessage(body) : 'the reply is not a chat completion' };
  if (finishReason === 'length') return { fault: 'the answer was cut off at its token limit' };
  if (finishReason === 'content_filter') return { fault: 'a content filter withheld the answer' };
  if (error || choiceError) {
    return {
      fault: `the answer broke off: ${readErrorMessage(stringify({ error: choiceError ?? error })) || 'the server reported an error'}`,
    };
  }
  if (typeof finishReason !== 'string' || !COMPLETE_FINISH_REASON.test(finishReason))
    return { fault: `the answer broke off, with the finish_reason ${show(finishReason)}` };
  const { content, refusal, tool_calls: toolCalls, function_call: functionCall } = message;
  const olderCalls = functionCall ? [{ function: functionCall }] : [];
  const calls = Array.isArray(toolCalls) && toolCalls.length > 0 ? toolCalls : olderCalls;
  if (calls.length > 0)
    return { answer: stringify(calls.length > 1 ? calls.map(simplifyToolCall) : simplifyToolCall(calls[0] as Json)) };
  if (typeof refusal === 'string' && refusal !== '') return { answer: stringify({ unresolved: refusal }) };
  const answer = joinTextParts(content);
  // Blank answers would all agree with each other, and look like stable behaviour.
  return answer?.trim() ? { answer } : { fault: 'the reply has neither text nor a tool call' };
}

/** The message of an error reply. Empty if the reply has none in a known form. */
function readErrorMessage(body: string): string {
  const { error, message, detail } = asObject(tryParseJson(body));
  const said = [asObject(error).message, error, message, detail].find((part) => typeof part === 'string');
  return typeof said === 'string' ? shorten(said, 2000) : '';
}

interface Endpoint {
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
async function sendRequest(endpoint: Endpoint, body: string): Promise<AttemptResult> {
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

/** Why recording stopped, and what to do about it. */
export interface StopReason {
  reason: string;
  hint: string;
}

const MAX_ATTEMPTS = 3;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 30_000;
/** A shorter key is a dummy for a server that needs none. Hiding it could damage an answer that has the same word. */
const MIN_SECRET_LENGTH = 8;

const TRY_LATER_HINT = 'Run it again later; what was recorded is kept.';

/** Sends one request at a time. */
export class ModelClient {
  requests: number = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly maxRequests: number,
  ) {}

  async ask(body: string): Promise<string | StopReason> {
    for (let tries = 1; this.requests < this.maxRequests; tries++) {
      this.requests++;
      const result = await sendRequest(this.endpoint, body);
      if ('answer' in result) return this.hideKey(result.answer);
      const { retry, waitMs = FIRST_WAIT_MS * tries } = result;
      const fault = shorten(this.hideKey(result.fault), 300);
      if (!retry) return { reason: fault, hint: "Check the URL, the key, and the model's name and settings." };
      if (tries === MAX_ATTEMPTS)
        return { reason: `a request failed three times; the last time, ${fault}`, hint: TRY_LATER_HINT };
      // Asking sooner than the server allows would only fail again.
      if (waitMs > MAX_WAIT_MS) return { reason: `${fault}, and asked for a wait of over 30 s`, hint: TRY_LATER_HINT };
      await sleep(waitMs);
    }
    const hint = 'Run it again to go on, or raise --max-requests.';
    return { reason: `the cap of ${this.maxRequests} on requests was reached`, hint };
  }

  /** Servers quote a refused key in their errors, and a proxy can echo it into an answer. */
  private hideKey(text: string): string {
    const { key = '' } = this.endpoint;
    return key.length < MIN_SECRET_LENGTH ? text : text.replaceAll(key, '[key]');
  }
}
