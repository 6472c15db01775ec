// Optional types for users who write builds and adapters. Their code does not have to import anything from Fourcell.

/** A build or an adapter returns this to refuse a payload, with the reason. Throwing is a refusal too. */
export interface Unresolved {
  unresolved: string;
}

/** A build: it returns what it understood of a payload. Also the type of a model's `render`, with `string` as its reading. */
export type Consumer<Payload = unknown, Reading = unknown, Context = unknown> = (
  payload: Payload,
  context: Context,
) => Reading | Unresolved | Promise<Reading | Unresolved>;

export interface AdapterTools {
  /** Records on the receipt that something was not carried over. */
  lossy(note: string): void;
}

/** Turns one version's payload into another's. */
export type Adapter<From = unknown, To = unknown> = (
  payload: From,
  tools: AdapterTools,
) => To | Unresolved | Promise<To | Unresolved>;
