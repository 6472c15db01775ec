import type { DocumentPart, Operation } from './document-part.js';
import type { Documents, Site } from './documents.js';
import type { Schema, SchemaType } from './schema.js';

/** A part as its document has it, before any schema is rewritten. */
export interface RawPart extends Omit<DocumentPart, 'schema'> {
  documents: Documents;
  /** A body's schema, which may be absent; or how an envelope is put together from the schemas that it holds. */
  source: Site | ((rewrite: (site: Site) => Schema) => Schema);
  /** What it always is, though its schema may not say so. */
  type?: SchemaType | undefined;
}

export interface RawOperation extends Omit<Operation, 'parts'> {
  parts: RawPart[];
}
