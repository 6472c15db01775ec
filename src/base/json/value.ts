// The types of a JSON value, and helpers to test and copy one. Large numbers keep every digit.

/** A JSON number that a JavaScript number would change, such as a 64-bit id. It keeps the text that was written. */
export class Exact {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toString(): string {
    return this.text;
  }

  /** `JSON.stringify` cannot write raw digits, so it gets a string, which loses none. */
  toJSON(): string {
    return this.text;
  }
}

export type Numeric = number | Exact;
export type Json = null | boolean | string | Numeric | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}
export type JsonType = 'null' | 'boolean' | 'string' | 'number' | 'array' | 'object';

/** The deepest nesting that any input may have. */
export const MAX_DEPTH = 1000;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || value instanceof Exact;
}

export function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Exact);
}

export function jsonType(value: Json): JsonType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return isNumeric(value) ? 'number' : (typeof value as JsonType);
}

/** Reads a property without looking at the prototype: `constructor` and `__proto__` are ordinary keys in JSON. */
export function getOwn<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Sets a property, even one that is named `__proto__`. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** An object with more keys than this is built as a hash table. In Node 20, that copies 900 keys five times as fast. */
const MAX_SPREAD_KEYS = 127;

/** An empty object that is quick to fill with `keyCount` keys. */
export function createObject(keyCount: number): JsonObject {
  return keyCount > MAX_SPREAD_KEYS ? Object.setPrototypeOf(Object.create(null), Object.prototype) : {};
}

export function shallowCopy(object: JsonObject): JsonObject {
  let keyCount = 0;
  for (const _ in object) if (++keyCount > MAX_SPREAD_KEYS) break;
  if (keyCount <= MAX_SPREAD_KEYS) return { ...object };
  const result = createObject(keyCount);
  for (const key of Object.keys(object)) setOwn(result, key, object[key] as Json);
  return result;
}

/** Every payload is copied for every call of a consumer. These loops take a quarter less time than `map` does. */
function deepCopy(value: Json, copyExact: (value: Exact) => Json): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let i = 0; i < items.length; i++) {
      const item = items[i];
      if (typeof item === 'object' && item !== null) items[i] = deepCopy(item, copyExact);
    }
    return items;
  }
  if (value instanceof Exact) return copyExact(value);
  const result = shallowCopy(value);
  for (const key in result) {
    const child = result[key];
    if (typeof child === 'object' && child !== null) result[key] = deepCopy(child, copyExact);
  }
  return result;
}

const keepExact = (value: Exact): Json => value;
const roundExact = (value: Exact): Json => Number(value.text);

/** A deep copy that keeps exact numbers. */
export function copy<T extends Json>(value: T): T {
  return deepCopy(value, keepExact) as T;
}

/** A deep copy in which every number is a double, as `JSON.parse` would give it. */
export function copyAsDoubles(value: Json): Json {
  return deepCopy(value, roundExact);
}

/** A deep copy in which each string is replaced by what `replace` gives for it. Keys stay as they are. */
export function mapStrings(value: Json, replace: (text: string) => Json): Json {
  if (typeof value === 'string') return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, replace));
  if (!isObject(value)) return value;
  const result = shallowCopy(value);
  for (const key in result) result[key] = mapStrings(result[key] as Json, replace);
  return result;
}

/** Whether there is an `Exact` number anywhere in the value. */
export function hasExact(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(hasExact);
  if (value instanceof Exact) return true;
  for (const key in value) {
    const child = (value as JsonObject)[key];
    if (typeof child === 'object' && hasExact(child)) return true;
  }
  return false;
}
