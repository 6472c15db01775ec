// The answer of `fourcell diff`, and the rule for what passes.
import type { Json } from '../../base/json/value.js';

/**
 * - `identical`: the schemas differ in annotations at most.
 * - `no-break-found`: they differ, and no payload of the writer's was found that the reader refuses.
 * - `breaks-on-undeclared-keys`: every witness needs a key that the writer's schema allows but never names.
 * - `breaks`: some witness needs no such key.
 */
export type DiffVerdict = 'identical' | 'no-break-found' | 'breaks-on-undeclared-keys' | 'breaks';

/** The proof of one break. */
export interface Witness {
  /** A small payload that the writer's schema accepts and the reader's refuses, or in a document may misread. */
  payload: Json;
  /** Where in the payload the reader objects. `$` is the whole payload. */
  path: string;
  /** The reader's objection, in plain words that name the place. */
  reason: string;
  /** Whether the break needs a key that the writer's schema allows but never names. */
  undeclared: boolean;
  /** In a document: the name of its part. */
  part?: string;
  /** In an OpenAPI document: the media type of the body. Without one, the payload is what surrounds a body. */
  mediaType?: string;
  /** With `both`: the break is in the direction that does not matter to old callers. */
  reversed?: boolean;
}

/** One schema as the reader of the other's payloads. */
export interface DiffSide {
  verdict: DiffVerdict;
  /** One for each distinct break, those that need no undeclared key first. */
  witnesses: Witness[];
  /** Paths where the schemas differ and a break could be neither shown nor ruled out. They fail the command. */
  undecided?: string[];
}

/** A request, a response, a tool's input or output; or an operation or tool as a whole. */
export interface DiffPart extends Omit<DiffSide, 'verdict'> {
  /** `POST /orders request`, `GET /orders/{id} 200`, `get_quote input`, `get_quote output` or `get_quote`. */
  name: string;
  verdict: DiffVerdict | 'removed' | 'added';
  /** Whether it lets the command pass. */
  ok: boolean;
  /** Paths of keys that old callers may send, and that the new schema no longer names. Absent if there are none. */
  dropped?: string[];
  /** The media types whose schemas changed and were not compared, because they are XML. Absent if there are none. */
  notCompared?: string[];
  /** A tool's description, if it changed. */
  description?: { old: string | null; new: string | null };
}

/** The answer of `fourcell diff`. */
export interface DiffAnswer {
  fourcell: 1;
  command: 'diff';
  /** False if a side `breaks` or is undecided, if a part is `removed`, and with `strict` if there is any witness. */
  ok: boolean;
  /** Old reader, new payload. */
  oldReadsNew: DiffSide;
  /** New reader, old payload. */
  newReadsOld: DiffSide;
  /** For two OpenAPI documents or two tool sets. The two sides then sum up the parts that were compared that way. */
  parts?: DiffPart[];
  /** The reports that were written, or that would be in a dry run. */
  written?: string[] | undefined;
}

export interface DiffOptions {
  /** Count `breaks-on-undeclared-keys` as a failure too. */
  strict?: boolean;
  /** Compare each part of a document in both directions, as two schemas always are. */
  both?: boolean;
}

export function sidePasses({ verdict, witnesses, undecided }: DiffSide, { strict }: DiffOptions): boolean {
  if (undecided) return false;
  return strict ? witnesses.length === 0 : verdict !== 'breaks';
}
