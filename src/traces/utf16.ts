const LONE_SURROGATE = /\p{Cs}/u;
/** A byte that UTF-8 never has. It stands for broken UTF-16, so that its record is unreadable and not misread. */
const INVALID = Buffer.of(0xff);

function toUtf8(text: string): Buffer {
  const parts = text.split(LONE_SURROGATE).flatMap((part) => [INVALID, Buffer.from(part)]);
  return Buffer.concat(parts.slice(1));
}

export async function* fromUtf16(
  chunks: AsyncIterable<Buffer>,
  encoding: 'utf-16le' | 'utf-16be',
): AsyncGenerator<Buffer, void> {
  const highByte = encoding === 'utf-16le' ? 1 : 0;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk]);
    let end = bytes.length - (bytes.length % 2);
    const endsMidPair = ((bytes[end - 2 + highByte] ?? 0) & 0xfc) === 0xd8;
    if (endsMidPair) end -= 2;
    rest = bytes.subarray(end);
    const whole = bytes.subarray(0, end);
    yield toUtf8((highByte === 0 ? whole.swap16() : whole).toString('utf16le'));
  }
  if (rest.length > 0) yield INVALID;
}
