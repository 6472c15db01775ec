import type Big from 'big.js';
import type { Json } from '../json/value.js';
import type { Refusal } from './field.js';

/** What a field's value means, in no version's spelling. */
export type Meaning =
  | { is: 'absent' }
  /** A value that is carried as it stands. */
  | { is: 'json'; value: Json }
  /** A quantity or an instant. Once every step has read it, it is in the base unit of its kind. */
  | { is: 'amount'; amount: Big }
  /** A member of an enum, by the name that the field gives it. */
  | { is: 'member'; name: string };

/** What a codec may need besides the value. */
export interface Surroundings {
  /** For money: the code, as the payload or the matrix file writes it. */
  currency: string | undefined;
  /** With this, a value that cannot be held exactly is rounded half to even. Without it, it is refused. */
  onRounding?: (() => void) | undefined;
}

/**
 * One step from a version's spelling towards the shared meaning, and back. Each key of a place is one. A place is read
 * by its steps in order, starting from `{ is: 'json' }`, and written by the same steps in reverse. A step passes on
 * what is not its affair, and refuses where it would have to guess. Its refusal continues "`price` is 5, …", unless it is
 * about the currency.
 */
export interface Codec {
  decode(spelt: Meaning, around: Surroundings): Meaning | Refusal;
  encode(meant: Meaning, around: Surroundings): Meaning | Refusal;
}
