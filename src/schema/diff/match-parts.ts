// Decides what to compare with what in two versions of an operation: a status with its range or with `default`, and a
// media type with its range. It also widens an envelope to all that its version takes.

import { groupBy } from '../../base/collections.js';
import { withValue } from '../../base/json/access.js';
import type { Json } from '../../base/json/value.js';
import { findSchemasAt } from '../lookup.js';
import { type DocumentPart, makeContentSchema, type Operation, PLACES } from '../parts.js';
import type { SchemaBundle, SchemaNode, SchemaType } from '../schema.js';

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
  return groupBy(parts, (part) => part.name.slice(name.length + 1));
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

/**
 * An envelope's schema, with the other version's media types that this version serves too. A request of `image/*` takes
 * `image/png`, and a response of `image/png` counts as an `image/*`.
 */
function addServedMediaTypes(
  { schema, direction }: DocumentPart,
  own: MessageParts,
  others: MessageParts,
): SchemaBundle {
  const isServed = (other: DocumentPart): unknown =>
    direction === 'in' ? findCoveringPart(other, own) : own.some((part) => findCoveringPart(part, [other]));
  const listed = own.flatMap(({ mediaType }) => mediaType ?? []);
  const all = [...new Set([...listed, ...others.filter(isServed).flatMap(({ mediaType }) => mediaType ?? [])])];
  if (all.length === listed.length) return schema;
  const root = schema.root as SchemaNode;
  const changed: SchemaNode['properties'] =
    direction === 'in' ? { contentType: { enum: all } } : { content: makeContentSchema(all) };
  return { ...schema, root: { ...root, properties: { ...root.properties, ...changed } } };
}

/** A body or an envelope, with its schema in each version. */
export interface PartVersions {
  part: DocumentPart;
  old: SchemaBundle;
  next: SchemaBundle;
  isXml: boolean;
}

/** What a tool takes if it publishes no input schema. */
const ANY_ARGUMENTS: SchemaBundle = { name: 'any arguments', root: { type: ['object'] }, defs: [] };

/** Pairs the bodies and envelopes of one message. A media type that is gone has no pair: the envelope shows it. */
export function pairSchemas(old: MessageParts, next: MessageParts): PartVersions[] {
  if (old.length === 0) return next.map((part) => ({ part, old: ANY_ARGUMENTS, next: part.schema, isXml: false }));
  return old.flatMap((part) =>
    next
      .filter((newPart) => findCoveringPart(part, next) === newPart || findCoveringPart(newPart, old) === part)
      .map((newPart) => ({
        part,
        old: part.holds === 'body' ? part.schema : addServedMediaTypes(part, old, next),
        next: part.holds === 'body' ? newPart.schema : addServedMediaTypes(newPart, next, old),
        isXml: /[/+]xml\b/.test(`${part.mediaType} ${newPart.mediaType}`),
      })),
  );
}

const SCALARS_BESIDE_TEXT: SchemaType[] = ['integer', 'number', 'boolean'];
const HARMLESS_BESIDE_TEXT = ['type', 'ref', 'allOf', 'examples', 'default', 'meaning'];

/**
 * Parameters travel as text, so a reader that takes any text also takes the writer's `5` or `true`. Returns the
 * reader's envelope, widened to accept those.
 */
export function acceptScalarsAsText(reader: SchemaBundle, writer: SchemaBundle): SchemaBundle {
  const isScalar = ({ type }: SchemaNode): boolean => Boolean(type?.every((one) => SCALARS_BESIDE_TEXT.includes(one)));
  const onlyAsksForText = (node: SchemaNode): boolean =>
    Object.keys(node).every((keyword) => HARMLESS_BESIDE_TEXT.includes(keyword)) &&
    (node.type?.includes('string') ?? true);
  let root = reader.root as SchemaNode;
  for (const place of PLACES) {
    const group = root.properties?.[place] as SchemaNode;
    for (const [name, schema] of Object.entries(group.properties ?? {})) {
      const readerNodes = findSchemasAt(reader, [place, name], 'sure');
      if (!readerNodes.every(onlyAsksForText) || !findSchemasAt(writer, [place, name], 'sure').some(isScalar)) continue;
      const widened = { anyOf: [schema, { type: SCALARS_BESIDE_TEXT }] };
      root = withValue(root as Json, ['properties', place, 'properties', name], widened as Json) as SchemaNode;
    }
  }
  return root === reader.root ? reader : { ...reader, root };
}
