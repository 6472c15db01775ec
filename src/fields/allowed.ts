import type { Json } from '../json/value.js';
import { validatorOf } from '../schema/validator.js';
import { dualOf } from './dual.js';
import { type Migration, schemaOf } from './field.js';

/**
 * A payload that has no old spellings, in a form that its version's schema allows: as it is, or with them, since the
 * schema of a dual phase may insist on both. Undefined if there is no such form.
 */
export function allowedForm(migration: Migration, version: string, plain: Json): Json | undefined {
  const schema = schemaOf(migration, version);
  if (!schema || validatorOf(schema).accepts(plain)) return plain;
  const dual = dualOf(migration, version);
  const both = dual.aliases.length > 0 ? dual.withOldSpellings(plain) : undefined;
  return both !== undefined && validatorOf(schema).accepts(both) ? both : undefined;
}

export function isAllowed(migration: Migration, version: string, plain: Json): boolean {
  return allowedForm(migration, version, plain) !== undefined;
}
