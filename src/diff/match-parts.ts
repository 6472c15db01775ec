import type { DocumentPart, Operation } from '../schema/document-part.js';

/** The pieces of a request, of a response, or of a tool's input or output. */
type Pieces = DocumentPart[];

/** One name in both versions of an operation, or in only one. */
export interface MatchedPart {
  name: string;
  old?: Pieces | undefined;
  next?: Pieces | undefined;
}

/** By what follows the operation's name: `request`, `200`, `4XX`, `input`. */
function messagesOf({ name, parts }: Operation): Map<string, Pieces> {
  const messages = new Map<string, Pieces>();
  for (const part of parts) {
    const word = part.name.slice(name.length + 1);
    messages.set(word, [...(messages.get(word) ?? []), part]);
  }
  return messages;
}

const rangeOf = (word: string): string => word.replace(/^(\d)\d\d$/, '$1XX');

/** A status with no counterpart of its own has that of its range, as `200` has `2XX`. */
export function matchParts(old: Operation, next: Operation): MatchedPart[] {
  const [before, after] = [messagesOf(old), messagesOf(next)];
  const words = [...new Set([...before.keys(), ...after.keys()])];
  return words.flatMap((word) => {
    const [was, is] = [before, after].map((messages) => messages.get(word) ?? messages.get(rangeOf(word)));
    // A range that only one version has is compared through the statuses in it that the other has.
    const isCovered =
      !(was && is) && words.some((other) => rangeOf(other) === word && (was ? after : before).has(other));
    return isCovered ? [] : { name: `${old.name} ${word}`, old: was, next: is };
  });
}
