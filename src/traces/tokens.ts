// Byte values and token helpers for the streaming JSON scanner.

export const NEWLINE = 0x0a;
export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const OPEN_LIST = 0x5b;
export const OPEN_OBJECT = 0x7b;

/** No key, name or id is longer, so a longer token is not kept. */
export const MAX_TOKEN_BYTES = 64 * 1024;

export const isByteOrderMarkByte = (byte: number): boolean => byte === 0xef || byte === 0xbb || byte === 0xbf;

/** 1 for the bytes of numbers, `true`, `false` and `null`. */
export const IS_UNQUOTED_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\w.+-]/.test(String.fromCharCode(byte))),
);

/** It admits Python's NaN and Infinity, and leading zeros, so that they spoil one record and not the whole document. */
export const UNQUOTED_VALUE = /^(?:true|false|null|NaN|\d+|-?(?:Infinity|(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?))$/;

const MAX_CACHED_BYTES = 32;
const cache: string[] = new Array(4096).fill('');

/** Decodes UTF-8. The same keys come again and again, and comparing a short one is much cheaper than decoding it. */
function decodeCached(bytes: Buffer, start: number, end: number): string {
  if (end - start > MAX_CACHED_BYTES) return bytes.toString('utf8', start, end);
  let hash = 0;
  for (let i = start; i < end; i++) hash = (hash * 31 + (bytes[i] as number)) & 4095;
  const cached = cache[hash] as string;
  let isSame = cached.length === end - start;
  for (let i = start; isSame && i < end; i++) isSame = cached.charCodeAt(i - start) === bytes[i];
  if (isSame) return cached;
  const text = bytes.toString('utf8', start, end);
  if (text.length === end - start) cache[hash] = text;
  return text;
}

/** The offset of a string's closing quote. Failing that: of a newline, of a backslash in the last byte, or `length`. */
export function findStringEnd(words: DataView, from: number, length: number): number {
  for (let i = from; i < length; i++) {
    // Tests four bytes at once. The subtractions set the top bit of the first quote, backslash or control character.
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

/** The value of a string token, or the text of any other token. */
export function decodeToken(bytes: Buffer, start: number, end: number): string {
  if (bytes[start] !== QUOTE) return decodeCached(bytes, start, end);
  const text = decodeCached(bytes, start + 1, end - 1);
  try {
    return text.includes('\\') ? JSON.parse(`"${text}"`) : text;
  } catch {
    return text;
  }
}
