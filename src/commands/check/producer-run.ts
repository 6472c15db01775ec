// What one run of a producer is given, and what it gives.

import type { Json } from '../../base/json/value.js';
import type { Launch } from '../../base/process/program.js';

/** One thing that a producer gave. */
export interface Produced {
  /** Undefined for a request or a call that gave nothing to read. */
  payload: Json | undefined;
  /** For a server: the request or the tool that it answered, and how. */
  reply?: { to: string; outcome: string; worked: boolean } | undefined;
}

/** The input schema of each tool that an MCP server lists, by the tool's name. */
export type ToolSchemas = Map<string, Json>;

export interface ProducerRun {
  records: Produced[];
  tools?: ToolSchemas;
}

/** Where and how one run takes place. `name` says which producer and which commit, for messages. */
export interface ProducerLaunch extends Pick<Launch, 'name' | 'onOutput' | 'signal'> {
  dir: string;
  isCheckout: boolean;
}
