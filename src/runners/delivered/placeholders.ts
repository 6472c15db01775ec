import { writeFileSync } from 'node:fs';
import { stringify } from '../../json/stringify.js';
import type { Json } from '../../json/value.js';
import { isObject } from '../../json/value.js';
import type { Input } from '../runner.js';
import { textOf } from '../runner.js';
import { DELIVERY_ID } from './send-request.js';

/** The placeholders that stay the same while a build runs. One that it does not use has no value. */
export interface Places {
  url?: string | undefined;
  port?: number | undefined;
  file?: string | undefined;
}

const PLACEHOLDER = /\{(url|port|file|payload|context)\}/g;

/** The names of the placeholders in some values. */
export const placeholdersIn = (values: Json[]): Set<string | undefined> =>
  new Set([...stringify(values).matchAll(PLACEHOLDER)].map(([, name]) => name));

/** Fills in a text, in one pass, so that braces in a payload stay as they are. */
export function fillText(text: string, places: Places, input?: Input): string {
  return text.replace(PLACEHOLDER, (_, name: string) => {
    if (name === 'payload') return input ? textOf(input) : '';
    if (name === 'context') return input ? stringify(input.context) : '';
    return String(places[name as keyof Places]);
  });
}

/** Fills in a function's argument, at any depth. Exactly `{payload}` or `{context}` is the value itself. */
export function fillValue(value: Json, places: Places, input: Input): Json {
  if (value === '{payload}') return input.payload;
  if (value === '{context}') return input.context;
  if (typeof value === 'string') return fillText(value, places, input);
  if (Array.isArray(value)) return value.map((item) => fillValue(item, places, input));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, fillValue(child, places, input)]));
}

export function fillEnv(env: Record<string, string>, places: Places, input?: Input): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, text]) => [name, fillText(text, places, input)]));
}

export function writePayload(file: string, input: Input): void {
  writeFileSync(file, `${textOf(input)}\n`);
}

/** Puts the placeholders back. Ports and temporary paths differ in each process, and a reading must not. */
export function unfill(text: string, { url, port, file }: Places, folder: string | undefined): string {
  let rest = text.replace(DELIVERY_ID, '{delivery}');
  if (file) rest = rest.replaceAll(file, '{file}');
  if (folder) rest = rest.replaceAll(folder, '{temporary}');
  if (url) rest = rest.replaceAll(url, '{url}').replaceAll(encodeURIComponent(url), '{url}');
  const ports = [port, url?.split(':').at(-1)].filter(Boolean).join('|');
  return ports
    ? rest.replace(new RegExp(`(?<=(?:127\\.0\\.0\\.1|localhost):|port[ =])(?:${ports})\\b`, 'g'), '{port}')
    : rest;
}
