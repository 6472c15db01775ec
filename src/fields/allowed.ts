// Checks a payload against its version's schema, which may require the previous version's legacy keys too.

import type { Json } from '../json/value.js';
import { validatorOf } from '../schema/validator.js';
import { dualOf } from './dual.js';
import { type Migration, schemaOf } from './field.js';

/**
 * The payload in a form that its version's schema allows: as it is, or with legacy keys added. Undefined if neither.
 */
export function allowedForm(migration: Migration, version: string, payload: Json): Json | undefined {
  const schema = schemaOf(migration, version);
  if (!schema || validatorOf(schema).accepts(payload)) return payload;
  const dual = dualOf(migration, version);
  const withLegacyKeys = dual.aliases.length > 0 ? dual.withOldSpellings(payload) : undefined;
  return withLegacyKeys !== undefined && validatorOf(schema).accepts(withLegacyKeys) ? withLegacyKeys : undefined;
}

export function isAllowed(migration: Migration, version: string, payload: Json): boolean {
  return allowedForm(migration, version, payload) !== undefined;
}
