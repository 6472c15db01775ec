import type { Json } from '../../json/value.js';
import { isObject } from '../../json/value.js';
import type { Result } from '../../judge/result.js';
import type { Via } from '../../project/project.js';

type Rewrite = (text: string) => string;

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function rewrittenJson(value: Json, rewrite: Rewrite): Json {
  if (typeof value === 'string') return rewrite(value);
  if (Array.isArray(value)) return value.map((item) => rewrittenJson(item, rewrite));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [rewrite(key), rewrittenJson(child, rewrite)]));
}

/** A result with all the text that came from users' code rewritten. */
export function rewritten(result: Result, rewrite: Rewrite): Result {
  if (result.kind === 'reading') return { ...result, reading: rewrittenJson(result.reading, rewrite) };
  if (result.kind === 'model') return result;
  const message = rewrite(result.message);
  if (result.kind === 'error' || result.effects === undefined) return { ...result, message };
  return { ...result, message, effects: rewrittenJson(result.effects, rewrite) };
}

/** A shorter secret, such as `test`, is part of many an innocent word. */
const DISTINCT_LENGTH = 8;

/** What takes the signing secret out of a text, if there is one. */
export function secretHider(via: Via | undefined): Rewrite | undefined {
  const secret = via?.kind === 'request' ? via.sign?.secret : undefined;
  if (!secret) return undefined;
  const spellings = [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)].map(literally).join('|');
  const pattern = new RegExp(secret.length < DISTINCT_LENGTH ? `(?<!\\w)(?:${spellings})(?!\\w)` : spellings, 'g');
  return (text) => text.replace(pattern, '[redacted]');
}
