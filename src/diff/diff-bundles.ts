import { linked } from '../generate/rules/link.js';
import { same } from '../generate/rules/same.js';
import { FourcellError } from '../problems/error.js';
import type { SchemaBundle } from '../schema/schema.js';
import { validatorOf } from '../schema/validator.js';
import type { DiffAnswer, DiffOptions, DiffSide } from './answer.js';
import { sideOf } from './side.js';

function sidesOf(old: SchemaBundle, next: SchemaBundle): [DiffSide, DiffSide] {
  // A schema that cannot be compiled is an error, even beside its own copy.
  for (const bundle of [old, next]) validatorOf(bundle).accepts(null);
  const identical = (): DiffSide => ({ verdict: 'identical', witnesses: [] });
  try {
    return same(linked(old), linked(next)) ? [identical(), identical()] : [sideOf(next, old), sideOf(old, next)];
  } catch (thrown) {
    if (!(thrown instanceof RangeError)) throw thrown;
    const message = `${old.name} and ${next.name} are nested too deeply to compare`;
    throw new FourcellError('invalid-schema', message, 'Compare a part of them, as in schema.json#/$defs/Line.');
  }
}

/** Whether each schema accepts what the other does, with a witness for each way in which it does not. */
export function diffBundles(old: SchemaBundle, next: SchemaBundle, { strict = false }: DiffOptions = {}): DiffAnswer {
  const [oldReadsNew, newReadsOld] = sidesOf(old, next);
  const holds = ({ verdict, witnesses }: DiffSide): boolean => (strict ? witnesses.length === 0 : verdict !== 'breaks');
  return { fourcell: 1, command: 'diff', ok: holds(oldReadsNew) && holds(newReadsOld), oldReadsNew, newReadsOld };
}
