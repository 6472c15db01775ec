// Decides what to compare with what in two versions of an operation: a status with its range or with `default`, and a
// media type with its range.
import type { DocumentPart, Operation } from '../parts.js';

/** The bodies and the envelope of a request or a response, or a tool's input or output. */
type MessageParts = DocumentPart[];

/** One message in both versions of an operation, or in only one. */
export interface MatchedMessage {
  name: string;
  old?: MessageParts | undefined;
  next?: MessageParts | undefined;
  /** The old version has no entry for this status, nor for its range. */
  isNew: boolean;
}

/** Groups the parts by the label that follows the operation's name: `request`, `200`, `4XX`, `input`. */
function groupByLabel({ name, parts }: Operation): Map<string, MessageParts> {
  const messages = new Map<string, MessageParts>();
  for (const part of parts) {
    const label = part.name.slice(name.length + 1);
    messages.set(label, [...(messages.get(label) ?? []), part]);
  }
  return messages;
}

/** `404` gives `4XX`. Any other label stays as it is. */
const toStatusRange = (label: string): string => label.replace(/^(\d)\d\d$/, '$1XX');

/**
 * The bodies of `default`, if it stands for this status. It stands for any error. It stands for a success only in an
 * old version that lists no success: in the new version it must not hide a success status that is gone.
 */
function findDefaultBodies(
  messages: Map<string, MessageParts>,
  label: string,
  isOld: boolean,
): MessageParts | undefined {
  const coversSuccess = isOld && ![...messages.keys()].some((other) => other.startsWith('2'));
  const applies = /^[45]/.test(label) || (coversSuccess && label.startsWith('2'));
  return applies ? messages.get('default')?.filter(({ holds }) => holds === 'body') : undefined;
}

/** A status that the other version lacks is matched with its range, as `200` is with `2XX`, or else with `default`. */
export function matchMessages(oldOperation: Operation, newOperation: Operation): MatchedMessage[] {
  const oldMessages = groupByLabel(oldOperation);
  const newMessages = groupByLabel(newOperation);
  const labels = [...new Set([...oldMessages.keys(), ...newMessages.keys()])];
  return labels.flatMap((label) => {
    const old = oldMessages.get(label) ?? oldMessages.get(toStatusRange(label));
    const next = newMessages.get(label) ?? newMessages.get(toStatusRange(label));
    if (!old || !next) {
      // A range that only one version has is already compared with the statuses in it that the other version has.
      const otherVersion = old ? newMessages : oldMessages;
      if (labels.some((status) => toStatusRange(status) === label && otherVersion.has(status))) return [];
    }
    return {
      name: `${oldOperation.name} ${label}`,
      old: old ?? findDefaultBodies(oldMessages, label, true),
      next: next ?? findDefaultBodies(newMessages, label, false),
      isNew: !old,
    };
  });
}

/** The part of a message that has the same media type as `part`, or else the narrowest range that includes it. */
function findCoveringPart({ holds, mediaType }: DocumentPart, message: MessageParts): DocumentPart | undefined {
  const types = [mediaType, mediaType?.replace(/;.*/s, ''), mediaType?.replace(/\/.*/s, '/*'), '*/*'];
  return types.flatMap((type) => message.filter((other) => other.holds === holds && other.mediaType === type))[0];
}

/** Each old part with each new part that can describe the same message. */
export function matchParts(old: MessageParts, next: MessageParts): [old: DocumentPart, next: DocumentPart][] {
  return old.flatMap((oldPart) =>
    next
      .filter((newPart) => findCoveringPart(oldPart, next) === newPart || findCoveringPart(newPart, old) === oldPart)
      .map((newPart): [DocumentPart, DocumentPart] => [oldPart, newPart]),
  );
}

/**
 * The other version's media types that this version serves too. A request of `image/*` takes `image/png`, and a
 * response of `image/png` counts as an `image/*`.
 */
export function findServedMediaTypes(own: MessageParts, others: MessageParts): string[] {
  const served = others.filter((other) =>
    other.direction === 'in' ? findCoveringPart(other, own) : own.some((part) => findCoveringPart(part, [other])),
  );
  return served.flatMap(({ mediaType }) => mediaType ?? []);
}
