// Reads the `fields` section: the values that move or change form between versions.

import { isAbsent } from '../fields/absence.js';
import { type Field, getPlace, listValuePaths, type Place, Refusal, type Version } from '../fields/field.js';
import { getCodecs } from '../fields/steps.js';
import { getUnitKind, isQuantity } from '../fields/units.js';
import type { Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import { type Json, setOwn } from '../json/value.js';
import { checkWildcards } from './check-wildcards.js';
import type { MatrixFile } from './matrix-file.js';
import type { RawField } from './raw.js';
import { isSamePath, readPlace } from './read-place.js';
import { parseRelease } from './release.js';
import { parseTime } from './time.js';

function describeKind({ unit, values }: Place): string {
  return values ? 'an enum' : (getUnitKind(unit) ?? 'without a unit');
}

/** A field cannot be, say, money in one version and a duration in the next. */
function checkSameKind(file: MatrixFile, at: Location, [oldest, ...later]: [string, Place][]): void {
  if (!oldest) return;
  const oldestKind = describeKind(oldest[1]);
  for (const [version, place] of later) {
    if (describeKind(place) === oldestKind) continue;
    const message = `${at[1]} is ${oldestKind} in ${oldest[0]} but ${describeKind(place)} in ${version}`;
    const cure = 'Give every version a unit of the same kind, or values in every version.';
    file.report([...at, 'at', version], message, cure);
  }
}

function checkDefault(file: MatrixFile, at: Location, value: Json, place: Place): void {
  const { number, value: verbatim } = getCodecs(place);
  const decoded = (isQuantity(place) ? number : verbatim).decode({ is: 'json', value }, { currency: undefined });
  if (!isAbsent(value, place) && !(decoded instanceof Refusal)) return;
  const cure = isAbsent(value, place)
    ? 'Write "optional: true" instead.'
    : 'Write it as the oldest version that has the field does.';
  file.report([...at, 'default'], `${show(value)} cannot be the default of ${at[1]}`, cure);
}

function haveCommonPath(a: Place | undefined, b: Place): boolean {
  return (
    a !== undefined &&
    listValuePaths(a).some((pathOfA) => listValuePaths(b).some((pathOfB) => isSamePath(pathOfA, pathOfB)))
  );
}

export function readFields(file: MatrixFile, raws: Record<string, RawField> | undefined, versions: Version[]): Field[] {
  const names = versions.map(({ name }) => name);
  const fields: Field[] = [];
  for (const [name, raw] of file.entries(raws)) {
    const at = ['fields', name];
    const field: Field = {
      name,
      at: {},
      conflict: raw.conflict,
      optional: raw.optional ?? false,
      removeIn: raw.removeIn,
    };
    const before = file.mistakeCount;
    const places = file
      .entries(raw.at)
      .filter(([version]) => file.checkName([...at, 'at', version], version, names, 'version', 'key'))
      .sort(([a], [b]) => names.indexOf(a) - names.indexOf(b))
      .flatMap(([version, written]): [string, Place][] => {
        const place = readPlace(file, [...at, 'at', version], written, versions[names.indexOf(version)] as Version);
        return place ? [[version, place]] : [];
      });
    for (const [version, place] of places) {
      setOwn(field.at, version, place);
      const otherField = fields.find((other) => haveCommonPath(getPlace(other, version), place));
      if (otherField)
        file.report([...at, 'at', version], `${name} and ${otherField.name} share a path in ${version}`, 'Keep one.');
    }
    checkSameKind(file, at, places);
    const oldest = places[0]?.[1];
    if (raw.default !== undefined && oldest) {
      // A codec that failed to load is already reported, and cannot decode the default.
      if (!oldest.codec || file.mistakeCount === before) checkDefault(file, at, raw.default, oldest);
      field.default = { value: raw.default, place: oldest };
    }
    if (raw.removeIn !== undefined && parseTime(raw.removeIn) === undefined && !parseRelease(raw.removeIn)) {
      file.report([...at, 'removeIn'], `${raw.removeIn} is no release or date`, 'Write it as 3.0.0 or 2027-01-31.');
    }
    fields.push(field);
  }
  checkWildcards(file, fields);
  return fields;
}
