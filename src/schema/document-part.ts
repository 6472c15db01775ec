import type { SchemaBundle } from './schema.js';

/** `in`: callers write it, so `readOnly` keys do not count. `out`: callers read it, so `writeOnly` keys do not. */
export type Direction = 'in' | 'out';

/**
 * One thing that an OpenAPI document or a tool set promises, or asks for. A request or a response is several parts
 * under one name: a body for each media type, and always one envelope.
 */
export interface DocumentPart {
  /** `POST /orders request`, `GET /orders/{id} 200`, `get_quote input` or `get_quote output`. */
  name: string;
  /** The same for the part's counterpart in another document, though a path parameter has been renamed. */
  key: string;
  direction: Direction;
  /**
   * An envelope is what surrounds a body, as an object: the parameters under `path` (by position, from 1), `query`,
   * `header` (in lower case) and `cookie`; and the one `contentType` that comes in, or each type of `content` that is
   * on offer to go out. So it is the envelope that shows a body or media type that is gone or newly required, and an
   * OpenAPI body with no counterpart needs no verdict. A tool has only bodies.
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
