// Removes legacy keys from a payload, to show it as it will be once the producer stops sending them.

import type { Json } from '../json/value.js';
import { getDualPhase } from './dual.js';
import { indexOfVersion, type Migration } from './field.js';

/**
 * Removes the legacy keys of every earlier version, since a key can outlive several. If the keys of a version other
 * than the previous one and `buildVersion` hold conflicting values, they have been reused for something new, and stay.
 */
export function removeAllLegacyKeys(migration: Migration, version: string, buildVersion: string, payload: Json): Json {
  const earlierVersions = migration.versions.slice(0, indexOfVersion(migration, version));
  return earlierVersions.reduceRight((rest, { name }, i) => {
    const dual = getDualPhase(migration, version, name);
    const areLegacyKeys =
      i === earlierVersions.length - 1 || name === buildVersion || dual.findConflicts(rest).length === 0;
    return areLegacyKeys ? dual.removeLegacyKeys(rest) : rest;
  }, payload);
}
