export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const OPEN_LIST = 0x5b;
export const OPEN_OBJECT = 0x7b;

/** No key, name or id is longer, so a longer token is not kept. */
export const MAX_TOKEN_BYTES = 64 * 1024;

/** The bytes of numbers, `true`, `false` and `null`. */
export const IS_BARE = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[\w.+-]/.test(String.fromCharCode(byte))));

/** Python's NaN and Infinity, and leading zeros, spoil the record that holds them but not the document around it. */
export const BARE_VALUE = /^(?:true|false|null|NaN|\d+|-?(?:Infinity|(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?))$/;
const CACHED_BYTES = 32;
const cache: string[] = new Array(4096).fill('');

/** Bytes as text. Keys repeat endlessly, and to compare a short one costs far less than to decode it. */
function textOf(bytes: Buffer, start: number, end: number): string {
  if (end - start > CACHED_BYTES) return bytes.toString('utf8', start, end);
  let hash = 0;
  for (let i = start; i < end; i++) hash = (hash * 31 + (bytes[i] as number)) & 4095;
  const known = cache[hash] as string;
  let same = known.length === end - start;
  for (let i = start; same && i < end; i++) same = known.charCodeAt(i - start) === bytes[i];
  if (same) return known;
  const text = bytes.toString('utf8', start, end);
  if (text.length === end - start) cache[hash] = text;
  return text;
}

/** Where a string stops: at its quote, a newline, a backslash that is the last byte, or the end of the bytes. */
export function stringStop(words: DataView, from: number, length: number): number {
  for (let i = from; i < length; i++) {
    // Four bytes at a time. Subtraction sets the top bit of the first byte that is a quote, a backslash or a control.
    for (; i + 4 <= length; i += 4) {
      const word = words.getInt32(i, true);
      const stops = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
      if (stops === 0) continue;
      i += (31 - Math.clz32(stops & -stops)) >> 3;
      break;
    }
    if (i === length) break;
    const byte = words.getUint8(i);
    if (byte === QUOTE || byte === NEWLINE) return i;
    if (byte !== BACKSLASH) continue;
    if (i + 1 === length) return i;
    if (words.getUint8(i + 1) !== NEWLINE) i++;
  }
  return length;
}

/** What a string token says, or how any other token is spelt. */
export function tokenText(bytes: Buffer, start: number, end: number): string {
  if (bytes[start] !== QUOTE) return textOf(bytes, start, end);
  const text = textOf(bytes, start + 1, end - 1);
  try {
    return text.includes('\\') ? JSON.parse(`"${text}"`) : text;
  } catch {
    return text;
  }
}
