/** A JSON number that a JavaScript number would change, such as a 64-bit id. It keeps the text that was written. */
export class Exact {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toString(): string {
    return this.text;
  }

  /** `JSON.stringify` cannot write raw digits, and text at least loses none. */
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

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Exact);
}

export function typeOf(value: Json): JsonType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return isNumeric(value) ? 'number' : (typeof value as JsonType);
}

/** An own property: `constructor` and `__proto__` are ordinary keys in JSON. */
export function own<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

export function put<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Past this many keys, V8 copies an object in quadratic time unless the copy is a hash table from the start. */
const WIDE = 127;

/** An empty object that is to get about so many keys. */
export function emptyFor(keys: number): JsonObject {
  return keys > WIDE ? Object.setPrototypeOf(Object.create(null), Object.prototype) : {};
}

export function shallowCopy(object: JsonObject): JsonObject {
  // Counted without a list of the keys, which would be as much garbage as the copy is.
  let size = 0;
  for (const _ in object) if (++size > WIDE) break;
  if (size <= WIDE) return { ...object };
  const result: JsonObject = Object.create(null);
  for (const key of Object.keys(object)) result[key] = object[key] as Json;
  return Object.setPrototypeOf(result, Object.prototype);
}

function copyWith(value: Json, exact: (value: Exact) => Json): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let i = 0; i < items.length; i++) {
      const item = items[i];
      if (typeof item === 'object' && item !== null) items[i] = copyWith(item, exact);
    }
    return items;
  }
  if (value instanceof Exact) return exact(value);
  const result = shallowCopy(value);
  for (const key in result) {
    const child = result[key];
    if (typeof child === 'object' && child !== null) result[key] = copyWith(child, exact);
  }
  return result;
}

const kept = (value: Exact): Json => value;
const rounded = (value: Exact): Json => Number(value.text);

export function copy<T extends Json>(value: T): T {
  return copyWith(value, kept) as T;
}

/** A copy that is what `JSON.parse` would have given: every number is a double. */
export function plainCopy(value: Json): Json {
  return copyWith(value, rounded);
}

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
