import type { Location } from '../json/path.js';

/** A problem with one value, before it is placed in its input. */
export interface Fault {
  code: string;
  location: Location;
  message: string;
  hint?: string | undefined;
}

/** One payload or tool call of a document, judged. */
export interface Judged {
  /** Where it is in the document. A fault's location continues from here. */
  at: Location;
  tool?: string | undefined;
  faults: Fault[];
}
