// The one form that both OpenAPI documents and tool sets are read into: operations, each made of parts with a schema.
import type { SchemaBundle } from './schema.js';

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
