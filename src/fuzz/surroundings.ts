// What `fuzz` varies besides the payload: the context, and the time zone.

import { Refusal } from '../fields/field.js';
import { listFieldValues } from '../fields/field-values.js';
import { getUnitKind } from '../fields/units.js';
import { convertValue } from '../fields/value.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { withValue } from '../json/access.js';
import type { Json } from '../json/value.js';
import type { Consumer, Project } from '../project/project.js';
import { defaultContext } from '../project/project.js';

/** Half an hour off the hour, behind UTC, and with summer time. */
export const SECOND_ZONE = 'America/St_Johns';

/** Around midnight of a new year and of a new month, and on both sides of the zone's two clock changes. */
const ZONE_SENSITIVE_TIMES = [
  '2026-01-01T01:00:00Z',
  '2025-12-31T23:30:00Z',
  '2026-07-01T01:00:00Z',
  '2026-03-08T05:15:00Z',
  '2026-03-08T06:15:00Z',
  '2026-11-01T03:45:00Z',
  '2026-11-01T04:45:00Z',
];

/** Lists the different contexts of the scenarios that a consumer should read, in the scenarios' order. */
export function listContexts(project: Project, { name }: Consumer): Json[] {
  const read = project.scenarios.filter(({ refuses }) => !refuses.includes(name)).map(({ context }) => context);
  return [...distinct(read.length > 0 ? read : [defaultContext(project)])];
}

/** Copies a payload with each of its times set to each moment at which a time zone matters. */
export function withZoneSensitiveTimes(project: Project, version: string, payload: Json): Json[] {
  return listFieldValues(project, version, payload)
    .filter(({ place }) => getUnitKind(place.unit) === 'instant')
    .flatMap(({ place, location }) =>
      ZONE_SENSITIVE_TIMES.flatMap((value) => {
        const written = convertValue({ value, place: { path: [], unit: 'rfc3339' } }, place);
        return written instanceof Refusal ? [] : [withValue(payload, location, written)];
      }),
    );
}

export function hasInstants({ fields }: Project): boolean {
  return fields.some(({ at }) => Object.values(at).some(({ unit }) => getUnitKind(unit) === 'instant'));
}
