// Reads the `versions` and `fields` sections: each version's schema and embedded JSON, and where and how it spells each
// field.

import { resolve } from 'node:path';
import { displayPath, sha256 } from '../base/files/read.js';
import { equal, sortKeys } from '../base/json/compare.js';
import { decimal, isComputable, isWhole } from '../base/json/decimal.js';
import { canCoexist, contains, formatPath, type Location, type Path, parsePath } from '../base/json/path.js';
import { show, stringify } from '../base/json/text.js';
import { type Json, setOwn } from '../base/json/value.js';
import { suggestName } from '../base/problems/words.js';
import { callExport } from '../base/process/user-modules.js';
import { loadPrintedSchema, loadSchema } from '../schema/load.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import { checkWildcards, listWildcardKinds } from './check-wildcards.js';
import { listEnumValues } from './fields/codecs.js';
import {
  type CodecEntry,
  type Embedded,
  type Field,
  getPlace,
  listContainerPaths,
  listValuePaths,
  type Place,
  Refusal,
  type Version,
} from './fields/field.js';
import { isAbsent, isPlaceholder } from './fields/stored.js';
import { isZone } from './fields/time.js';
import { getCurrencyExponent, getUnitKind, isQuantity, UNIT_NAMES } from './fields/units.js';
import { getCodecs } from './fields/value.js';
import type { MatrixFile } from './matrix-file.js';
import type { Project } from './project.js';
import type { RawEmbedded, RawField, RawMatrix, RawPlace } from './raw.js';
import { readEntry } from './read-code.js';
import { parseRelease, parseTime } from './time.js';

function readEmbedded(file: MatrixFile, at: Location, raws: RawEmbedded[] | undefined): Embedded[] | undefined {
  const all: Embedded[] = [];
  for (const [i, raw] of (raws ?? []).entries()) {
    const { path: text, as = 'json' } = typeof raw === 'string' ? { path: raw } : raw;
    const path = readFieldPath(file, [...at, i], text);
    if (path && all.some((other) => isSamePath(other.path, path)))
      file.report([...at, i], `${text} is embedded twice`, 'Keep one.');
    else if (path) all.push({ path, as });
  }
  return raws && all;
}

/** Also fills in `schemaFiles`. */
export function readVersions(file: MatrixFile, raw: RawMatrix, schemaFiles: Project['schemaFiles']): Version[] {
  return file.entries(raw.versions).map(([name, version]) => {
    const reference = version?.schema;
    const loaded =
      reference &&
      file.attempt(['versions', name, 'schema'], () =>
        typeof reference === 'string'
          ? loadSchema(reference, file.dir)
          : loadPrintedSchema(reference.command, file.dir, `the schema of ${name}`),
      );
    const embedded = readEmbedded(file, ['versions', name, 'embedded'], version?.embedded);
    if (!loaded) return { name, embedded };
    const { bundle, files, warnings, result } = loaded;
    file.warnings.push(...warnings);
    const paths = files.map((path) => (result ? displayPath(path, file.dir) : file.addDataFile(path, 'schema')));
    if (!result) {
      setOwn(schemaFiles, name, paths);
      return { name, schema: bundle, embedded };
    }
    // The schema was computed, so it is pinned by its content. The # tells the lock that this name is not a file.
    const source =
      typeof reference === 'string' ? `${paths[0]}#${reference.split(/#(.*)/s)[1] ?? 'default'}` : `${name}#command`;
    setOwn(schemaFiles, name, [source, ...paths]);
    return { name, schema: { ...bundle, pin: { name: source, hash: sha256(stringify(sortKeys(result))) } }, embedded };
  });
}

function isSamePath(a: Path, b: Path): boolean {
  return a.length === b.length && contains(a, b);
}

/** Reads a path that may also use `[-1]` and `[prefix*]`. */
function readFieldPath(file: MatrixFile, at: Location, text: string): Path | undefined {
  return parsePath(text, true) ?? file.readPath(at, text);
}

function readMoney(file: MatrixFile, at: Location, raw: RawPlace, place: Place): void {
  const unitIsCurrencyCode = getUnitKind(raw.unit) === undefined;
  const sources = [unitIsCurrencyCode ? raw.unit : undefined, raw.currency, raw.currencyPath].filter(
    (s) => s !== undefined,
  );
  if (sources.length !== 1) {
    const cure = 'Write "unit: USD", or "unit: major" or "unit: minor" with either currency or currencyPath.';
    file.report([...at, 'unit'], `money needs exactly one currency, and this has ${sources.length}`, cure);
  }
  if (unitIsCurrencyCode) place.unit = 'major';
  place.currency = unitIsCurrencyCode ? raw.unit : raw.currency;
  const exponent = place.currency === undefined ? 0 : getCurrencyExponent(place.currency, place);
  if (exponent === undefined || (exponent === null && place.unit === 'minor')) {
    const cure = `Use an ISO 4217 code, or give its decimal places: exponents: { ${place.currency}: 2 }.`;
    file.report([...at, 'currency'], `${place.currency} is no currency with a known minor unit`, cure);
  }
  if (raw.currencyPath === undefined) return;
  place.currencyPath = readFieldPath(file, [...at, 'currencyPath'], raw.currencyPath);
  const { currencyPath } = place;
  if (currencyPath && !listValuePaths(place).every((part) => canCoexist(part, currencyPath))) {
    const cure = 'Give the amount and the currency a key each.';
    file.report([...at, 'currencyPath'], `${raw.currencyPath} overlaps the path of its amount`, cure);
  } else if (currencyPath && !listWildcardKinds(place.path).join().startsWith(listWildcardKinds(currencyPath).join())) {
    const cure = "Its wildcards must be the first ones of the field's path.";
    file.report(
      [...at, 'currencyPath'],
      `${raw.currencyPath} has wildcards that ${formatPath(place.path)} lacks`,
      cure,
    );
  }
}

/** Reports the keys of a place that contradict each other or have an impossible value. */
function checkPlaceKeys(file: MatrixFile, at: Location, raw: RawPlace): void {
  const report = (key: keyof RawPlace, message: string, cure: string): void => file.report([...at, key], message, cure);
  if (raw.paths) {
    if (raw.path !== undefined) report('paths', 'path and paths exclude each other', 'Keep one of them.');
    if (!raw.codec)
      report('paths', 'paths needs a codec to join its keys', 'Add "codec: FILE#EXPORT", or use one path.');
    if (raw.absentAs)
      report('absentAs', 'absentAs does not go with paths', 'Remove absentAs, and let the codec refuse a placeholder.');
  }
  if (raw.offset !== undefined && (raw.unit ?? raw.values)) {
    report('offset', 'offset goes with scale, not with unit or values', 'Remove offset, or write the unit as a scale.');
  }
  if (raw.scale !== undefined && decimal(raw.scale).eq(0)) {
    report('scale', 'a scale of 0 would make every value the same', 'Use what 1 here is in the other versions.');
  }
  for (const key of ['offset', 'scale'] as const) {
    const number = raw[key];
    if (number === undefined || isComputable(decimal(number))) continue;
    report(key, `this ${key} has more than 500 digits`, 'Use a shorter one.');
  }
  if (raw.zone) {
    const cure = 'Use an IANA name such as Europe/Oslo, UTC, or an offset such as "+05:30".';
    if (raw.unit !== 'local') report('zone', 'zone only goes with "unit: local"', 'Add "unit: local", or remove zone.');
    if (!isZone(raw.zone)) report('zone', `${raw.zone} is no time zone`, cure);
  }
  if (raw.unit === 'local') {
    if (!raw.zone) report('unit', '"unit: local" needs a zone', 'Add the zone of its clock: "zone: Europe/Oslo".');
    if (raw.as) report('as', 'a local time is text already', 'Remove "as".');
  }
}

function readPaths(file: MatrixFile, at: Location, raws: Record<string, string>): Place | undefined {
  const read = file.entries(raws).map(([name, text]) => [name, readFieldPath(file, [...at, name], text)] as const);
  const paths = read.flatMap(([, path]) => (path ? [path] : []));
  const [path] = paths;
  if (!path || paths.length < read.length) return undefined;
  const formatEnclosingItem = (part: Path): string =>
    formatPath(part.slice(0, (listContainerPaths(part).at(-1)?.length ?? -1) + 1));
  if (paths.some((part) => formatEnclosingItem(part) !== formatEnclosingItem(path)))
    return file.report(at, 'these paths go through different wildcards', 'Keep them all within one item.');
  if (paths.some((part, i) => paths.slice(0, i).some((other) => !canCoexist(part, other))))
    return file.report(at, 'two of these paths overlap', 'Give each name a key of its own.');
  return { path, paths: Object.fromEntries(read) as Record<string, Path> };
}

function readCodec(file: MatrixFile, at: Location, name: string): CodecEntry {
  const before = file.mistakeCount;
  const { file: path, member } = readEntry(file, at, name, true);
  const codec = { name, file: resolve(file.dir, path), member };
  // Call each function once with null, only to see that it exists.
  for (const way of ['decode', 'encode']) {
    if (file.mistakeCount === before)
      file.attempt(at, () => callExport({ file: codec.file, member: [...member, way], args: [null] }));
  }
  return codec;
}

function checkSpellings(file: MatrixFile, at: Location, place: Place, { embedded = [] }: Version): void {
  const spellings = listEnumValues(place);
  const repeated = spellings.find((spelling, i) => spellings.findIndex((other) => equal(spelling, other)) < i);
  if (repeated !== undefined) {
    file.report([...at, 'values'], `${show(repeated)} has two meanings`, 'Give each spelling one meaning.');
  }
  const both = place.codec ? undefined : spellings.find((spelling) => isPlaceholder(spelling, place));
  if (both !== undefined)
    file.report([...at, 'absentAs'], `${show(both)} is both a placeholder and one of the values`, 'Keep it in one.');
  const text = place.absentAs?.find((placeholder) => typeof placeholder === 'string');
  if (text !== undefined && embedded.some(({ path }) => isSamePath(path, place.path))) {
    const cure = 'Remove it, or read the string with a codec in place of embedded.';
    file.report([...at, 'absentAs'], `${show(text)} cannot be a placeholder for a string that is embedded`, cure);
  }
}

/** Adds to a place what its version's schema says: the step of a number, the pattern of a text, whether it is required. */
function copySchemaFacts(place: Place, schema: SchemaBundle | undefined): void {
  const { path, codec } = place;
  // The schema describes what a codec writes, not the number that it is given.
  const nodes = schema && !codec ? findSchemasAt(schema, path, 'sure') : [];
  const whole = place.unit === 'minor' || nodes.some((n) => n.type?.includes('integer') && !n.type.includes('number'));
  const multipleOf = nodes.find((node) => node.multipleOf !== undefined)?.multipleOf;
  place.step = whole && (multipleOf === undefined || !isWhole(multipleOf)) ? 1 : multipleOf;
  if (place.asString) place.pattern = nodes.find((node) => node.pattern !== undefined)?.pattern;
  const parents = schema ? findSchemasAt(schema, path.slice(0, -1), 'sure') : [];
  if (parents.some(({ required }) => required?.includes(path.at(-1) as string))) place.required = true;
}

function readPathOrPaths(file: MatrixFile, at: Location, written: string | RawPlace): Place | undefined {
  if (typeof written !== 'string' && written.paths) return readPaths(file, [...at, 'paths'], written.paths);
  const text = typeof written === 'string' ? written : written.path;
  if (text === undefined) return file.report(at, 'path is missing', 'Add path, or paths with a codec.');
  const path = readFieldPath(file, typeof written === 'string' ? at : [...at, 'path'], text);
  return path && { path };
}

function readPlace(file: MatrixFile, at: Location, written: string | RawPlace, version: Version): Place | undefined {
  const raw: RawPlace = typeof written === 'string' ? { path: written } : written;
  const mistakesBefore = file.mistakeCount;
  checkPlaceKeys(file, at, raw);
  const where = readPathOrPaths(file, at, written);
  if (!where || file.mistakeCount > mistakesBefore) return undefined;
  const { unit, scale, offset, zone, values, absentAs, keyedBy } = raw;
  const place: Place = { ...where, unit, scale, offset, zone, values, absentAs, keyedBy, asString: raw.as && true };
  if (raw.codec) place.codec = readCodec(file, [...at, 'codec'], raw.codec);
  if (raw.exponents) {
    place.exponents = Object.fromEntries(Object.entries(raw.exponents).map(([code, n]) => [code.toUpperCase(), n]));
  }
  const mustBeCurrencyCode = raw.unit !== undefined && getUnitKind(raw.unit) === undefined;
  if (mustBeCurrencyCode && getCurrencyExponent(raw.unit as string, place) === undefined) {
    const cure = `${suggestName(raw.unit as string, UNIT_NAMES)} Any other linear unit is written with scale.`;
    return file.report([...at, 'unit'], `${raw.unit} is neither a unit nor an ISO 4217 code`, cure);
  }
  if (mustBeCurrencyCode || getUnitKind(raw.unit) === 'money') readMoney(file, at, raw, place);
  else if (raw.currency ?? raw.currencyPath ?? raw.exponents) {
    file.report(at, 'a currency needs a unit of money', 'Add "unit: major" or "unit: minor".');
  }
  if ([unit, scale, values].filter((key) => key !== undefined).length > 1 || (values && raw.as)) {
    file.report(at, 'unit, scale and values exclude each other, as do values and "as"', 'Keep one of them.');
  }
  checkSpellings(file, at, place, version);
  copySchemaFacts(place, version.schema);
  return place;
}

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
