// The one form that OpenAPI documents and tool sets are read into: operations, made of bodies and envelopes. An
// envelope is an object that stands for the parameters and media types around a body.

import type { Site } from './documents.js';
import type { Schema, SchemaBundle, SchemaNode, SchemaType, ValueMeaning } from './schema.js';

/** `in`: callers write it, so `readOnly` keys do not count. `out`: callers read it, so `writeOnly` keys do not. */
export type Direction = 'in' | 'out';

/** Normalises the schema at a site. */
type Rewrite = (site: Site) => Schema;

/**
 * One schema of an operation, as the document has it. A request or a response is several parts under one name: a body
 * for each media type, and always one envelope. A tool has only bodies.
 */
export interface WrittenPart {
  /** `POST /orders request`, `GET /orders/{id} 200`, `get_quote input` or `get_quote output`. */
  name: string;
  direction: Direction;
  holds: 'body' | 'envelope';
  mediaType?: string | undefined;
  /** A body's schema, which may be absent, or a function that builds the schema out of several, as for an envelope. */
  source: Site | ((rewrite: Rewrite) => Schema);
  /** The type that it always has, even if its schema does not say so. */
  type?: SchemaType | undefined;
}

export interface DocumentPart extends WrittenPart {
  /** The bundles of one document and direction share their `defs`, and so the work that is done on those. */
  schema: SchemaBundle;
}

/** An operation, or a tool. */
export interface Operation<Part = DocumentPart> {
  /** `GET /orders/{id}` or `get_quote`. */
  name: string;
  /** Identifies it across versions of a document. Unlike `name`, it has no names of path parameters. */
  key: string;
  description: string | undefined;
  parts: Part[];
}

export type WrittenOperation = Operation<WrittenPart>;

export interface Parameter {
  /** `query`, `header` and so on. */
  place: string;
  name: string;
  isRequired: boolean;
  schema: Site;
  /** How it is written as text, if not in the default way. */
  style?: ValueMeaning | undefined;
}

export const PLACES = ['path', 'query', 'header', 'cookie', 'querystring'];

/** A key of an object. */
type Member = [key: string, schema: Schema, isRequired: boolean];

function makeObjectSchema(members: Member[], isClosed: boolean): SchemaNode {
  const required = members.filter(([, , isRequired]) => isRequired).map(([key]) => key);
  return {
    type: ['object'],
    properties: Object.fromEntries(members.map(([key, schema]) => [key, schema])),
    ...(required.length > 0 && { required }),
    ...(isClosed && { additionalProperties: false }),
  };
}

export function makeParametersSchema(parameters: Parameter[], isClosed: boolean, rewrite: Rewrite): SchemaNode {
  const members = parameters.map(
    ({ name, schema, style, isRequired }): Member => [
      name,
      style ? { allOf: [rewrite(schema)], meaning: style } : rewrite(schema),
      isRequired,
    ],
  );
  return makeObjectSchema(members, isClosed);
}

export const makeContentSchema = (mediaTypes: string[]): SchemaNode =>
  makeObjectSchema(
    mediaTypes.map((name) => [name, { enum: [true] }, true]),
    false,
  );

/**
 * Builds the schema of an envelope, such as `{ query: { limit: 5 }, contentType: "application/json" }`. It has the
 * parameters under `path` (by position, from 1), `query`, `header` (in lower case) and `cookie`. A request's has one
 * `contentType`, and a response's has each media type under `content`, so it shows a body that is gone or newly required.
 *
 * A request's envelope is closed, because a parameter that is no longer read fails the callers who send it. A
 * response's is open, because no caller has to read a new header or ask for a new media type.
 */
export function makeEnvelopeSchema(
  direction: Direction,
  parameters: Parameter[],
  mediaTypes: string[],
  isBodyRequired: boolean,
  rewrite: Rewrite,
): Schema {
  const isClosed = direction === 'in';
  const members = PLACES.map((place): Member => {
    const group = parameters.filter((parameter) => parameter.place === place);
    return [place, makeParametersSchema(group, isClosed, rewrite), group.some(({ isRequired }) => isRequired)];
  });
  if (!isClosed) members.push(['content', makeContentSchema(mediaTypes), mediaTypes.length > 0]);
  else if (mediaTypes.length > 0) members.push(['contentType', { enum: mediaTypes }, isBodyRequired]);
  return makeObjectSchema(members, isClosed);
}
