// Compares two loaded schemas in both directions, and decides what passes.
import { linkSchemas } from '../generate/rules/link.js';
import { isSameSchema } from '../generate/rules/same.js';
import { FourcellError } from '../problems/error.js';
import type { SchemaBundle } from '../schema/schema.js';
import { getValidator } from '../schema/validator.js';
import { type DiffAnswer, type DiffOptions, type DiffSide, sidePasses } from './answer.js';
import { Pairs } from './pairs.js';
import { findBreaks } from './side.js';

/** Whether `reader` accepts every payload that `writer` does. */
export function compareBundles(
  writer: SchemaBundle,
  reader: SchemaBundle,
  options: DiffOptions,
  pairs: Pairs = new Pairs(),
): DiffSide {
  try {
    if (isSameSchema(linkSchemas(writer), linkSchemas(reader))) return { verdict: 'identical', witnesses: [] };
    return findBreaks(writer, reader, options, pairs);
  } catch (thrown) {
    if (!(thrown instanceof RangeError)) throw thrown;
    const message = `${reader.name} and ${writer.name} are nested too deeply to compare`;
    throw new FourcellError('invalid-schema', message, 'Compare a part of them, as in schema.json#/$defs/Line.');
  }
}

export function diffBundles(old: SchemaBundle, next: SchemaBundle, options: DiffOptions = {}): DiffAnswer {
  // A schema that cannot be compiled is an error, even if the other is a copy of it.
  for (const bundle of [old, next]) getValidator(bundle).accepts(null);
  const oldReadsNew = compareBundles(next, old, options);
  const newReadsOld = compareBundles(old, next, options);
  const ok = sidePasses(oldReadsNew, options) && sidePasses(newReadsOld, options);
  return { fourcell: 1, command: 'diff', ok, oldReadsNew, newReadsOld };
}
