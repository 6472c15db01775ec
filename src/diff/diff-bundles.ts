import { linked } from '../generate/rules/link.js';
import { same } from '../generate/rules/same.js';
import { FourcellError } from '../problems/error.js';
import type { SchemaBundle } from '../schema/schema.js';
import { validatorOf } from '../schema/validator.js';
import type { DiffAnswer, DiffOptions, DiffSide } from './answer.js';
import type { Pairs } from './pairs.js';
import { sideOf } from './side.js';

/** One schema as the reader of the other's payloads. */
export function compareBundles(writer: SchemaBundle, reader: SchemaBundle, pairs?: Pairs): DiffSide {
  try {
    return same(linked(writer), linked(reader))
      ? { verdict: 'identical', witnesses: [] }
      : sideOf(writer, reader, pairs);
  } catch (thrown) {
    if (!(thrown instanceof RangeError)) throw thrown;
    const message = `${reader.name} and ${writer.name} are nested too deeply to compare`;
    throw new FourcellError('invalid-schema', message, 'Compare a part of them, as in schema.json#/$defs/Line.');
  }
}

export function passes({ verdict, witnesses }: DiffSide, { strict }: DiffOptions): boolean {
  return strict ? witnesses.length === 0 : verdict !== 'breaks';
}

/** Whether each schema accepts what the other does, with a witness for each way in which it does not. */
export function diffBundles(old: SchemaBundle, next: SchemaBundle, options: DiffOptions = {}): DiffAnswer {
  // A schema that cannot be compiled is an error, even beside its own copy.
  for (const bundle of [old, next]) validatorOf(bundle).accepts(null);
  const [oldReadsNew, newReadsOld] = [compareBundles(next, old), compareBundles(old, next)];
  const ok = passes(oldReadsNew, options) && passes(newReadsOld, options);
  return { fourcell: 1, command: 'diff', ok, oldReadsNew, newReadsOld };
}
