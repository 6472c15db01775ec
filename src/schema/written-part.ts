// An operation and its parts as the document has them, before their schemas are normalised.
import type { DocumentPart, Operation } from './document-part.js';
import type { Documents, Site } from './documents.js';
import type { Schema, SchemaType } from './schema.js';

export interface RawPart extends Omit<DocumentPart, 'schema'> {
  documents: Documents;
  /** A body's schema, which may be absent, or a function that builds the schema out of several, as for an envelope. */
  source: Site | ((rewrite: (site: Site) => Schema) => Schema);
  /** The type that it always has, even if its schema does not say so. */
  type?: SchemaType | undefined;
}

export interface RawOperation extends Omit<Operation, 'parts'> {
  parts: RawPart[];
}
