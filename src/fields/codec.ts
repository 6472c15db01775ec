// The interface of a codec: one step in converting a field's value, such as scaling it or parsing a time.

import type Big from 'big.js';
import type { Json } from '../json/value.js';
import type { Refusal } from './field.js';

/** A field's value on its way through the codecs, from how one version writes it to what it means in all versions. */
export type Meaning =
  | { is: 'absent' }
  /** A JSON value that no codec has interpreted. */
  | { is: 'json'; value: Json }
  /** A quantity or a time. After the last codec, it is in its base unit, such as seconds. */
  | { is: 'amount'; amount: Big }
  /** A member of an enum, by the name that the field gives it. */
  | { is: 'member'; name: string };

/** What a codec may need besides the value. */
export interface CodecContext {
  /** For money: the code, as the payload or the matrix file writes it. */
  currency: string | undefined;
  /** With this, a value that cannot be held exactly is rounded half to even. Without it, it is refused. */
  onRounding?: (() => void) | undefined;
}

/**
 * Each option of a place, such as `unit` or `values`, has a codec. Reading runs a place's codecs in order, starting
 * from `{ is: 'json' }`, and writing runs them in reverse. A codec passes on unchanged what it does not handle, and
 * refuses where it would have to guess. A refusal's message continues "`price` is 5, …", unless its code is `unit`.
 */
export interface Codec {
  decode(written: Meaning, context: CodecContext): Meaning | Refusal;
  encode(meaning: Meaning, context: CodecContext): Meaning | Refusal;
}
