import { tryParseJson } from '../json/parse.js';
import { show, stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { shorten } from '../problems/words.js';
import type { Model } from '../project/project.js';

// The bodies of the Chat Completions API: what is sent, and what comes back.

/** The API's own words for an answer that is whole, then those that other servers pass on from their models. */
const FINISHED = /^(?:stop|tool_calls|function_call|eos|eos_token|end_turn|stop_sequence|tool_use)$/i;

const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export function requestBody({ name, settings, system }: Model, text: string): string {
  const opening = system === undefined ? [] : [{ role: 'system', content: system }];
  return stringify({ ...settings, model: name, messages: [...opening, { role: 'user', content: text }] });
}

/** A call's id differs in every answer, so it is left out. Arguments that are not JSON stay text. */
function callOf(call: Json): Json {
  const { function: called, custom } = objectOf(call);
  const { name = null, arguments: given, input } = objectOf(called ?? custom);
  const parsed = typeof given === 'string' ? tryParseJson(given) : undefined;
  return { name, arguments: parsed ?? given ?? input ?? null };
}

function textOf(content: Json | undefined): string | undefined {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : undefined;
  const parts = content.map(objectOf).filter(({ type, text }) => type === 'text' && typeof text === 'string');
  return parts.length > 0 ? parts.map(({ text }) => text).join('') : undefined;
}

/** The model's answer as the text to record, or why the reply holds none. */
export function answerIn(body: string): { answer: string } | { fault: string } {
  const { choices, error } = objectOf(tryParseJson(body));
  const {
    message,
    finish_reason: ending = 'stop',
    error: lateError,
  } = objectOf(Array.isArray(choices) ? choices[0] : undefined);
  if (!isObject(message)) return { fault: error ? errorIn(body) : 'the reply is not a chat completion' };
  if (ending === 'length') return { fault: 'the answer was cut off at its token limit' };
  if (ending === 'content_filter') return { fault: 'a content filter withheld the answer' };
  if (error || lateError)
    return {
      fault: `the answer broke off: ${errorIn(stringify({ error: lateError ?? error })) || 'the server reported an error'}`,
    };
  if (typeof ending !== 'string' || !FINISHED.test(ending))
    return { fault: `the answer broke off, with the finish_reason ${show(ending)}` };
  const { content, refusal, tool_calls: listed, function_call: single } = message;
  const calls = Array.isArray(listed) && listed.length > 0 ? listed : single ? [{ function: single }] : [];
  if (calls.length > 0) return { answer: stringify(calls.length > 1 ? calls.map(callOf) : callOf(calls[0] as Json)) };
  if (typeof refusal === 'string' && refusal !== '') return { answer: stringify({ unresolved: refusal }) };
  const answer = textOf(content);
  // Blank answers would all agree with each other, and pass for stable behaviour.
  return answer?.trim() ? { answer } : { fault: 'the reply has neither text nor a tool call' };
}

/** What a server says in an error reply. Empty if it says nothing in a known form. */
export function errorIn(body: string): string {
  const { error, message, detail } = objectOf(tryParseJson(body));
  const said = [objectOf(error).message, error, message, detail].find((part) => typeof part === 'string');
  return typeof said === 'string' ? shorten(said, 2000) : '';
}
