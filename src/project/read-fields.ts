import { isAbsent } from '../fields/absence.js';
import { type Field, type Place, partsOf, placeOf, Refusal, type Version } from '../fields/field.js';
import { stepsOf } from '../fields/steps.js';
import { isQuantity, kindOf } from '../fields/units.js';
import { contains, type Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import { type Json, put } from '../json/value.js';
import { checkWildcards } from './check-wildcards.js';
import type { MatrixFile } from './matrix-file.js';
import type { RawField } from './raw.js';
import { readPlace } from './read-place.js';
import { parseRelease } from './release.js';
import { parseTime } from './time.js';

function checkAlike(file: MatrixFile, at: Location, places: [string, Place][]): void {
  const describe = ({ unit, values }: Place): string => (values ? 'an enum' : (kindOf(unit) ?? 'without a unit'));
  const [[oldest, first] = []] = places;
  for (const [version, place] of first ? places.slice(1) : []) {
    const [before, after] = [describe(first as Place), describe(place)];
    if (before !== after) {
      const cure = 'Give every version a unit of the same kind, or values in every version.';
      file.report([...at, 'at', version], `${at[1]} is ${before} in ${oldest} but ${after} in ${version}`, cure);
    }
  }
}

function checkDefault(file: MatrixFile, at: Location, value: Json, place: Place): void {
  const { number, value: verbatim } = stepsOf(place);
  const meant = (isQuantity(place) ? number : verbatim).decode({ is: 'json', value }, { currency: undefined });
  if (!isAbsent(value, place) && !(meant instanceof Refusal)) return;
  const cure = isAbsent(value, place)
    ? 'Write "optional: true" instead.'
    : 'Write it as the oldest version that has the field does.';
  file.report([...at, 'default'], `${show(value)} cannot be the default of ${at[1]}`, cure);
}

function sharePath(a: Place | undefined, b: Place): boolean {
  return (
    !!a && partsOf(a).some((ours) => partsOf(b).some((path) => path.length === ours.length && contains(ours, path)))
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
      .filter(([version]) => file.refers([...at, 'at', version], version, names, 'version', 'key'))
      .sort(([a], [b]) => names.indexOf(a) - names.indexOf(b))
      .flatMap(([version, written]): [string, Place][] => {
        const place = readPlace(file, [...at, 'at', version], written, versions[names.indexOf(version)] as Version);
        return place ? [[version, place]] : [];
      });
    for (const [version, place] of places) {
      put(field.at, version, place);
      const twin = fields.find((other) => sharePath(placeOf(other, version), place));
      if (twin) file.report([...at, 'at', version], `${name} and ${twin.name} share a path in ${version}`, 'Keep one.');
    }
    checkAlike(file, at, places);
    const oldest = places[0]?.[1];
    if (raw.default !== undefined && oldest) {
      // A codec that cannot be loaded has been reported, and cannot be asked.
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
