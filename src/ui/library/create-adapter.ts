// Types for users who write builds and adapters, and the built-in adapter as a function that they can run in
// production.

import { decimal, isComputable, isWhole, numberFromText } from '../../base/json/decimal.js';
import { Exact, isObject, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { suggestName } from '../../base/problems/words.js';
import { keepCallsInThisProcess } from '../../base/process/user-modules.js';
import { type Conversion, createConverter } from '../../project/fields/convert.js';
import { closeEmbeddedJson, openEmbedded } from '../../project/fields/embedded.js';
import { toPayload } from '../../runners/reading.js';
import { getLoadedProject, type Project } from './commands.js';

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

/** Thrown for a decimal with more digits than a JavaScript number can hold. */
class TooPreciseError extends Error {}

/** Replaces each exact number with a JavaScript number or a BigInt. */
function toNative(value: Json): unknown {
  if (Array.isArray(value)) return value.map(toNative);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, toNative(child)]));
  const number = value instanceof Exact ? numberFromText(value.text) : value;
  if (!(number instanceof Exact)) return number;
  if (isWhole(number) && isComputable(decimal(number))) return BigInt(decimal(number).toFixed());
  throw new TooPreciseError(`a JavaScript number cannot hold ${number.text} exactly`);
}

/**
 * The built-in adapter as a plain function, to deploy. It returns a new payload, or `{ unresolved: "why" }`. A whole
 * number that a double cannot hold is a BigInt, in and out. It rounds only if the matrix file declares the
 * adapter between these two versions as `builtin` and `lossy`.
 */
export function createAdapter<To = unknown>(
  project: Project,
  from: string,
  to: string,
): (payload: unknown, tools?: AdapterTools) => To | Unresolved {
  const loaded = getLoadedProject(project);
  for (const version of [from, to]) {
    if (project.versions.includes(version)) continue;
    const hint = suggestName(String(version), project.versions);
    throw new FourcellError('usage', `there is no version named ${version}`, hint);
  }
  const declared = loaded.adapters.find((a) => a.from === from && a.to === to && a.code.kind === 'builtin');
  const convert = createConverter(loaded, from, to, declared?.lossy);
  const convertInProcess = (payload: Json): Conversion => {
    // This is the user's own service, so a codec needs no child process.
    const restore = keepCallsInThisProcess();
    try {
      return convert(openEmbedded(loaded, from, payload));
    } finally {
      restore();
    }
  };
  return (source, tools) => {
    const { payload, losses, refusals } = convertInProcess(toPayload(source) ?? null);
    if (refusals[0]) return { unresolved: refusals[0].message };
    try {
      const result = toNative(closeEmbeddedJson(loaded, to, payload)) as To;
      for (const note of losses) tools?.lossy?.(note);
      return result;
    } catch (thrown) {
      if (thrown instanceof TooPreciseError) return { unresolved: thrown.message };
      throw thrown;
    }
  };
}
