import type { DocumentPart, Operation } from '../schema/document-part.js';

/** The pieces of a request, of a response, or of a tool's input or output. */
type Pieces = DocumentPart[];

/** One name in both versions of an operation, or in only one. */
export interface MatchedPart {
  name: string;
  old?: Pieces | undefined;
  next?: Pieces | undefined;
  /** The old version has no entry for it, nor for its range. */
  isNew: boolean;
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

/**
 * The bodies that `default` gives a status that has no entry. Beside a success status it describes errors, and in the
 * new version it never stands for a success status that is gone.
 */
function byDefault(messages: Map<string, Pieces>, word: string, isOld: boolean): Pieces | undefined {
  const isAlone = isOld && ![...messages.keys()].some((other) => other.startsWith('2'));
  const applies = /^[45]/.test(word) || (isAlone && word.startsWith('2'));
  return applies ? messages.get('default')?.filter(({ holds }) => holds === 'body') : undefined;
}

/** A status with no counterpart of its own has that of its range, as `200` has `2XX`, or else `default`. */
export function matchParts(old: Operation, next: Operation): MatchedPart[] {
  const [before, after] = [messagesOf(old), messagesOf(next)];
  const words = [...new Set([...before.keys(), ...after.keys()])];
  return words.flatMap((word) => {
    const [was, is] = [before, after].map((messages) => messages.get(word) ?? messages.get(rangeOf(word)));
    // A range that only one version has is compared through the statuses in it that the other has.
    const isCovered =
      !(was && is) && words.some((other) => rangeOf(other) === word && (was ? after : before).has(other));
    if (isCovered) return [];
    const name = `${old.name} ${word}`;
    return { name, old: was ?? byDefault(before, word, true), next: is ?? byDefault(after, word, false), isNew: !was };
  });
}

/** The piece that describes the same as `piece`: under its media type, or else under the narrowest range of that. */
function coveringPiece({ holds, mediaType }: DocumentPart, pieces: Pieces): DocumentPart | undefined {
  const types = [mediaType, mediaType?.replace(/;.*/s, ''), mediaType?.replace(/\/.*/s, '/*'), '*/*'];
  return types.flatMap((type) => pieces.filter((other) => other.holds === holds && other.mediaType === type))[0];
}

/** Each old piece with each new one that can describe the same message. */
export function matchPieces(before: Pieces, after: Pieces): [old: DocumentPart, next: DocumentPart][] {
  return before.flatMap((was) =>
    after
      .filter((is) => coveringPiece(was, after) === is || coveringPiece(is, before) === was)
      .map((is): [DocumentPart, DocumentPart] => [was, is]),
  );
}

/** The other version's media types that this one serves too: those that its ranges take in, or the ranges that it fills. */
export function servedTypes(own: Pieces, others: Pieces): string[] {
  const served = others.filter((other) =>
    other.direction === 'in' ? coveringPiece(other, own) : own.some((piece) => coveringPiece(piece, [other])),
  );
  return served.flatMap(({ mediaType }) => mediaType ?? []);
}
