// Checks a payload against its version's schema, which may require the previous version's legacy keys too.

import type { Json } from '../json/value.js';
import { getValidator } from '../schema/validator.js';
import { getDualPhase } from './dual.js';
import { getVersionSchema, type Migration } from './field.js';

/**
 * The payload in a form that its version's schema allows: as it is, or with legacy keys added. Undefined if neither.
 */
export function findValidForm(migration: Migration, version: string, payload: Json): Json | undefined {
  const schema = getVersionSchema(migration, version);
  if (!schema || getValidator(schema).accepts(payload)) return payload;
  const dual = getDualPhase(migration, version);
  const withLegacyKeys = dual.aliases.length > 0 ? dual.addLegacyKeys(payload) : undefined;
  return withLegacyKeys !== undefined && getValidator(schema).accepts(withLegacyKeys) ? withLegacyKeys : undefined;
}

export function hasValidForm(migration: Migration, version: string, payload: Json): boolean {
  return findValidForm(migration, version, payload) !== undefined;
}
