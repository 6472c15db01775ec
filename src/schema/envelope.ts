// Builds the schema of an envelope: the object that stands for all that surrounds a body, such as
// `{ query: { limit: 5 }, contentType: "application/json" }`. With it, parameters are compared as any schema is.
import { withValue } from '../json/access.js';
import type { Json } from '../json/value.js';
import type { Direction } from './document-part.js';
import { findSchemasAt } from './lookup.js';
import type { Schema, SchemaBundle, SchemaNode, SchemaType, ValueMeaning } from './schema.js';

/** A key of an object. */
export interface Member {
  name: string;
  isRequired: boolean;
  schema: Schema;
  /** How a parameter is written as text, if not in the default way. */
  style?: ValueMeaning | undefined;
}

const PLACES = ['path', 'query', 'header', 'cookie', 'querystring'];
const SCALARS_BESIDE_TEXT: SchemaType[] = ['integer', 'number', 'boolean'];
const HARMLESS_BESIDE_TEXT = ['type', 'ref', 'allOf', 'examples', 'default', 'meaning'];

const makeMediaTypeMembers = (mediaTypes: string[]): Member[] =>
  mediaTypes.map((name) => ({ name, isRequired: true, schema: { enum: [true] } }));

export function makeObjectSchema(members: Member[], isClosed: boolean): SchemaNode {
  const required = members.filter(({ isRequired }) => isRequired).map(({ name }) => name);
  const entries = members.map(({ name, schema, style }) => [
    name,
    style ? { allOf: [schema], meaning: style } : schema,
  ]);
  return {
    type: ['object'],
    properties: Object.fromEntries(entries),
    ...(required.length > 0 && { required }),
    ...(isClosed && { additionalProperties: false }),
  };
}

/**
 * A request's envelope is closed, because a parameter that is no longer read fails the callers who send it. A
 * response's is open, because no caller has to read a new header or ask for a new media type.
 */
export function makeEnvelopeSchema(
  direction: Direction,
  parameters: (Member & { place: string })[],
  body: { mediaTypes: string[]; isRequired: boolean },
): Schema {
  const isClosed = direction === 'in';
  const group = (name: string, members: Member[]): Member => {
    return {
      name,
      isRequired: members.some(({ isRequired }) => isRequired),
      schema: makeObjectSchema(members, isClosed),
    };
  };
  const groups = PLACES.map((place) =>
    group(
      place,
      parameters.filter((parameter) => parameter.place === place),
    ),
  );
  const { mediaTypes, isRequired } = body;
  if (!isClosed) groups.push(group('content', makeMediaTypeMembers(mediaTypes)));
  else if (mediaTypes.length > 0) groups.push({ name: 'contentType', isRequired, schema: { enum: mediaTypes } });
  return makeObjectSchema(groups, isClosed);
}

/** Adds media types to an envelope. For example, one that takes `image/*` also takes `image/png`. */
export function addMediaTypes(envelope: SchemaBundle, more: string[]): SchemaBundle {
  const root = envelope.root as SchemaNode;
  const { content, contentType } = root.properties as Record<string, SchemaNode | undefined>;
  const listed = (contentType?.enum ?? content?.required ?? []) as string[];
  const all = [...new Set([...listed, ...more])];
  if (all.length === listed.length) return envelope;
  const changed: SchemaNode['properties'] = contentType
    ? { contentType: { enum: all } }
    : { content: makeObjectSchema(makeMediaTypeMembers(all), false) };
  return { ...envelope, root: { ...root, properties: { ...root.properties, ...changed } } };
}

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
