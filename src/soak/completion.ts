// Writes the request bodies, and reads the reply bodies, of OpenAI's Chat Completions API.

import { tryParseJson } from '../json/parse.js';
import { show, stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { shorten } from '../problems/words.js';
import type { Model } from '../project/project.js';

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
  if (error || choiceError)
    return {
      fault: `the answer broke off: ${readErrorMessage(stringify({ error: choiceError ?? error })) || 'the server reported an error'}`,
    };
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
export function readErrorMessage(body: string): string {
  const { error, message, detail } = asObject(tryParseJson(body));
  const said = [asObject(error).message, error, message, detail].find((part) => typeof part === 'string');
  return typeof said === 'string' ? shorten(said, 2000) : '';
}
