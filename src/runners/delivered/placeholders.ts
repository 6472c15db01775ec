// Fills in `{url}`, `{port}`, `{file}`, `{payload}` and `{context}` in a build's `args` and `env`.

import { stringify } from '../../base/json/text.js';
import { type Json, mapStrings } from '../../base/json/value.js';
import { payloadText, type RunnerInput } from '../runner.js';
import { DELIVERY_ID } from './http.js';

/** The values of the placeholders that stay the same while a build runs. An unused placeholder is undefined. */
export interface PlaceholderValues {
  url?: string | undefined;
  port?: number | undefined;
  file?: string | undefined;
}

const PLACEHOLDER = /\{(url|port|file|payload|context)\}/g;

export const findPlaceholders = (values: Json[]): Set<string | undefined> =>
  new Set([...stringify(values).matchAll(PLACEHOLDER)].map(([, name]) => name));

/** Fills in a text in one pass, so that `{url}` inside a payload is left alone. */
export function fillText(text: string, places: PlaceholderValues, input?: RunnerInput): string {
  return text.replace(PLACEHOLDER, (_, name: string) => {
    if (name === 'payload') return input ? payloadText(input) : '';
    if (name === 'context') return input ? stringify(input.context) : '';
    return String(places[name as keyof PlaceholderValues]);
  });
}

/** Fills in a function's argument, at any depth. Exactly `{payload}` or `{context}` is the value itself. */
export function fillValue(value: Json, places: PlaceholderValues, input: RunnerInput): Json {
  return mapStrings(value, (text) => {
    if (text === '{payload}') return input.payload;
    return text === '{context}' ? input.context : fillText(text, places, input);
  });
}

/** Replaces values with their placeholders again. Ports and temporary paths differ in each process; a reading must not. */
export function restorePlaceholders(text: string, { url, port, file }: PlaceholderValues, folder?: string): string {
  let restored = text.replace(DELIVERY_ID, '{delivery}');
  if (file) restored = restored.replaceAll(file, '{file}');
  if (folder) restored = restored.replaceAll(folder, '{temporary}');
  if (url) restored = restored.replaceAll(url, '{url}').replaceAll(encodeURIComponent(url), '{url}');
  const ports = [port, url?.split(':').at(-1)].filter(Boolean).join('|');
  return ports
    ? restored.replace(new RegExp(`(?<=(?:127\\.0\\.0\\.1|localhost):|port[ =])(?:${ports})\\b`, 'g'), '{port}')
    : restored;
}
