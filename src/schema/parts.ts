// The one form that OpenAPI documents and tool sets are read into: operations, made of bodies and envelopes. An
// envelope is an object that stands for the parameters and media types around a body.

import { withValue } from '../base/json/access.js';
import type { Json } from '../base/json/value.js';
import type { Documents, Site } from './documents.js';
import { findSchemasAt } from './lookup.js';
import type { Schema, SchemaBundle, SchemaNode, SchemaType, ValueMeaning } from './schema.js';

/** `in`: callers write it, so `readOnly` keys do not count. `out`: callers read it, so `writeOnly` keys do not. */
export type Direction = 'in' | 'out';

/**
 * One schema of an operation. A request or a response is several parts under one name:
 * a body for each media type, and always one envelope.
 */
export interface DocumentPart {
  /** `POST /orders request`, `GET /orders/{id} 200`, `get_quote input` or `get_quote output`. */
  name: string;
  /** Identifies the part across versions of a document. Unlike `name`, it has no names of path parameters. */
  key: string;
  direction: Direction;
  /**
   * An envelope is an object that stands for what surrounds a body. It has the parameters under `path` (by position,
   * from 1), `query`, `header` (in lower case) and `cookie`. A request's has one `contentType`, and a response's has
   * each media type under `content`. So the envelope shows a body that is gone or newly required. A tool has only
   * bodies.
   */
  holds: 'body' | 'envelope';
  mediaType?: string | undefined;
  /** The bundles of one document and direction share their `defs`, and so the work that is done on those. */
  schema(): SchemaBundle;
}

/** An operation, or a tool. */
export interface Operation {
  /** `GET /orders/{id}` or `get_quote`. */
  name: string;
  key: string;
  description: string | undefined;
  parts: DocumentPart[];
}

export interface ContractDocument {
  kind: 'openapi' | 'tools';
  operations: Operation[];
  files: string[];
  warnings: string[];
}

export interface RawPart extends Omit<DocumentPart, 'schema'> {
  documents: Documents;
  /** A body's schema, which may be absent, or a function that builds the schema out of several, as for an envelope. */
  source: Site | ((rewrite: (site: Site) => Schema) => Schema);
  /** The type that it always has, even if its schema does not say so. */
  type?: SchemaType | undefined;
}

/** An operation and its parts as the document has them, before their schemas are normalised. */
export interface RawOperation extends Omit<Operation, 'parts'> {
  parts: RawPart[];
}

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
 * Builds the schema of an envelope: the object that stands for all that surrounds a body, such as `{ query: { limit: 5
 * }, contentType: "application/json" }`. With it, parameters are compared as any schema is. A request's envelope is
 * closed, because a parameter that is no longer read fails the callers who send it. A response's is open, because no
 * caller has to read a new header or ask for a new media type.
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
