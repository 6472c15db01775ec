import type { Direction, DocumentPart } from './document-part.js';
import type { Schema, SchemaBundle, SchemaNode } from './schema.js';

/** A key of an object. */
export interface Member {
  name: string;
  isRequired: boolean;
  schema: Schema;
}

const PLACES = ['path', 'query', 'header', 'cookie', 'querystring'];

const offersOf = (mediaTypes: string[]): Member[] =>
  mediaTypes.map((name) => ({ name, isRequired: true, schema: { enum: [true] } }));

export function objectOf(members: Member[], isClosed: boolean): SchemaNode {
  const required = members.filter(({ isRequired }) => isRequired).map(({ name }) => name);
  return {
    type: ['object'],
    properties: Object.fromEntries(members.map(({ name, schema }) => [name, schema])),
    ...(required.length > 0 && { required }),
    ...(isClosed && { additionalProperties: false }),
  };
}

/**
 * See `DocumentPart.holds`. What comes in is closed, since a parameter that is no longer read fails those who send
 * it. What goes out is open, since nobody need read a new header or ask for a new media type.
 */
export function envelopeOf(
  direction: Direction,
  parameters: (Member & { place: string })[],
  body: { mediaTypes: string[]; isRequired: boolean },
): Schema {
  const isClosed = direction === 'in';
  const group = (name: string, members: Member[]): Member => {
    return { name, isRequired: members.some(({ isRequired }) => isRequired), schema: objectOf(members, isClosed) };
  };
  const groups = PLACES.map((place) =>
    group(
      place,
      parameters.filter((parameter) => parameter.place === place),
    ),
  );
  const { mediaTypes, isRequired } = body;
  if (!isClosed) groups.push(group('content', offersOf(mediaTypes)));
  else if (mediaTypes.length > 0) groups.push({ name: 'contentType', isRequired, schema: { enum: mediaTypes } });
  return objectOf(groups, isClosed);
}

/** An envelope's schema with more media types than it lists, as one that takes `image/*` also takes `image/png`. */
export function alsoServing({ schema }: DocumentPart, more: string[]): SchemaBundle {
  const bundle = schema();
  const root = bundle.root as SchemaNode;
  const { content, contentType } = root.properties as Record<string, SchemaNode | undefined>;
  const listed = (contentType?.enum ?? content?.required ?? []) as string[];
  const all = [...new Set([...listed, ...more])];
  if (all.length === listed.length) return bundle;
  const [key, changed] = contentType ? ['contentType', { enum: all }] : ['content', objectOf(offersOf(all), false)];
  return { ...bundle, root: { ...root, properties: { ...root.properties, [key]: changed } } };
}
