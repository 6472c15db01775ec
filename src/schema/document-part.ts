import type { SchemaBundle } from './schema.js';

/** One thing that an OpenAPI document or a tool set promises, or asks for. */
export interface DocumentPart {
  /** `POST /orders request`, `GET /orders/{id} 200`, `get_quote input` or `get_quote output`. */
  name: string;
  /** The same for the part's counterpart in another document, though a path parameter has been renamed. */
  key: string;
  /** `in`: callers write it, so `readOnly` keys do not count. `out`: callers read it, so `writeOnly` keys do not. */
  direction: 'in' | 'out';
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
