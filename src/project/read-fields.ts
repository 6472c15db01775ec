// Reads the `versions` and `fields` sections: each version's schema and embedded JSON, and where and how it spells each
// field.

import { resolve } from 'node:path';
import { displayPath, sha256 } from '../base/files/read.js';
import { equal, sortKeys } from '../base/json/compare.js';
import { decimal, isComputable, isWhole } from '../base/json/decimal.js';
import { canCoexist, contains, formatPath, type Path } from '../base/json/path.js';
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
  listEntryPaths,
  listValuePaths,
  type Place,
  type Version,
} from './fields/field.js';
import { isAbsent, isPlaceholder } from './fields/stored.js';
import { isZone } from './fields/time.js';
import { getCurrencyExponent, getUnitKind, UNIT_NAMES } from './fields/units.js';
import { canDecode } from './fields/value.js';
import type { Written } from './matrix-file.js';
import type { Project } from './project.js';
import type { RawField, RawMatrix, RawPlace } from './raw.js';
import { readEntry } from './read-code.js';
import { parseRelease, parseTime } from './time.js';

type WrittenVersion = Written<RawMatrix['versions'][string]>;
type WrittenPlace = Written<Exclude<RawPlace, string>>;

/** Whether two paths can name the same value. */
function canCoincide(a: Path, b: Path): boolean {
  return a.length === b.length && contains(a, b);
}

function readEmbedded(version: WrittenVersion): Embedded[] {
  const all: Embedded[] = [];
  for (const item of version.withValue(version.value ?? {}).items('embedded')) {
    const { path: text, as = 'json' } = typeof item.value === 'string' ? { path: item.value } : item.value;
    const path = item.withValue(text).readPath('field');
    if (!path) continue;
    if (all.some((other) => canCoincide(other.path, path))) item.report(`${text} is embedded twice`, 'Keep one.');
    else all.push({ path, as });
  }
  return all;
}

/** Also fills in `schemaFiles`. */
export function readVersion(version: WrittenVersion, schemaFiles: Project['schemaFiles']): Version {
  const { key: name, file } = version;
  const embedded = version.value?.embedded && readEmbedded(version);
  const reference = version.value?.schema;
  if (!reference) return { name, embedded };
  const loaded = file.at(...version.location, 'schema').attempt(() => {
    if (typeof reference === 'string') return loadSchema(reference, file.dir);
    return loadPrintedSchema(reference.command, file.dir, `the schema of ${name}`);
  });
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
}

function readCurrencyPath(written: Written<string>, place: Place): Path | undefined {
  const path = written.readPath('field');
  if (!path) return undefined;
  if (!listValuePaths(place).every((part) => canCoexist(part, path))) {
    written.report(`${written.value} overlaps the path of its amount`, 'Give the amount and the currency a key each.');
  } else if (!listWildcardKinds(place.path).join().startsWith(listWildcardKinds(path).join())) {
    const hint = "Its wildcards must be the first ones of the field's path.";
    written.report(`${written.value} has wildcards that ${formatPath(place.path)} lacks`, hint);
  }
  return path;
}

function readMoney(written: WrittenPlace, place: Place): void {
  const { unit, currency } = written.value;
  const currencyPath = written.find('currencyPath');
  const currencyOfUnit = getUnitKind(unit) ? undefined : unit;
  const currencyCount = [currencyOfUnit, currency, currencyPath].filter(Boolean).length;
  if (currencyCount !== 1) {
    const hint = 'Write "unit: USD", or "unit: major" or "unit: minor" with either currency or currencyPath.';
    written.at('unit').report(`money needs exactly one currency, and this has ${currencyCount}`, hint);
  }
  place.unit = currencyOfUnit ? 'major' : unit;
  place.currency = currencyOfUnit ?? currency;
  const exponent = place.currency === undefined ? 0 : getCurrencyExponent(place.currency, place);
  if (exponent === undefined || (exponent === null && unit === 'minor')) {
    const hint = `Use an ISO 4217 code, or give its decimal places: exponents: { ${place.currency}: 2 }.`;
    written.at('currency').report(`${place.currency} is no currency with a known minor unit`, hint);
  }
  place.currencyPath = currencyPath && readCurrencyPath(currencyPath, place);
}

/** Reports the keys of a place that contradict each other or have an impossible value. */
function checkPlaceKeys(written: WrittenPlace): void {
  const { path, paths, codec, absentAs, unit, values, scale, offset, zone, as } = written.value;
  const report = (key: keyof typeof written.value, message: string, hint: string): void =>
    written.at(key).report(message, hint);
  if (paths && path) report('paths', 'path and paths exclude each other', 'Keep one of them.');
  if (paths && !codec)
    report('paths', 'paths needs a codec to join its keys', 'Add "codec: FILE#EXPORT", or use one path.');
  if (paths && absentAs)
    report('absentAs', 'absentAs does not go with paths', 'Remove absentAs, and let the codec refuse a placeholder.');
  if (offset !== undefined && (unit ?? values))
    report('offset', 'offset goes with scale, not with unit or values', 'Remove offset, or write the unit as a scale.');
  if (scale !== undefined && decimal(scale).eq(0))
    report('scale', 'a scale of 0 would make every value the same', 'Use what 1 here is in the other versions.');
  for (const key of ['offset', 'scale'] as const) {
    if (!isComputable(decimal(written.value[key] ?? 0)))
      report(key, `this ${key} has more than 500 digits`, 'Use a shorter one.');
  }
  if (zone && unit !== 'local')
    report('zone', 'zone only goes with "unit: local"', 'Add "unit: local", or remove zone.');
  if (zone && !isZone(zone)) {
    report(
      'zone',
      `${zone} is no time zone`,
      'Use an IANA name such as Europe/Oslo, UTC, or an offset such as "+05:30".',
    );
  }
  if (unit === 'local' && !zone)
    report('unit', '"unit: local" needs a zone', 'Add the zone of its clock: "zone: Europe/Oslo".');
  if (unit === 'local' && as) report('as', 'a local time is text already', 'Remove "as".');
}

/** Reads `path`, or else `paths`. */
function readPlacePaths(written: WrittenPlace): Place | undefined {
  if (!written.value.paths) {
    if (!written.value.path) return written.report('path is missing', 'Add path, or paths with a codec.');
    const path = written.find('path')?.readPath('field');
    return path && { path };
  }
  const byName = written.entries('paths').map((part) => [part.key, part.readPath('field')] as const);
  const paths = byName.map(([, path]) => path);
  if (!paths.every((path) => path !== undefined)) return undefined;
  const enclosingItems = new Set(paths.map((path) => formatPath(listEntryPaths(path).at(-1) ?? [])));
  if (enclosingItems.size > 1)
    return written.at('paths').report('these paths go through different wildcards', 'Keep them all within one item.');
  if (paths.some((part, i) => paths.slice(0, i).some((other) => !canCoexist(part, other))))
    return written.at('paths').report('two of these paths overlap', 'Give each name a key of its own.');
  return { path: paths[0] as Path, paths: Object.fromEntries(byName) as Record<string, Path> };
}

function readCodec(written: Written<string>): CodecEntry {
  const hasNoMistakes = written.file.watchMistakes();
  const { file: path, member } = readEntry(written, true);
  const file = resolve(written.file.dir, path);
  // Call each function once with null, only to see that it exists.
  for (const way of ['decode', 'encode']) {
    if (hasNoMistakes()) written.attempt(() => callExport({ file, member: [...member, way], args: [null] }));
  }
  return { name: written.value, file, member };
}

function checkSpellings(written: WrittenPlace, place: Place, { embedded = [] }: Version): void {
  const spellings = listEnumValues(place);
  const repeated = spellings.find((spelling, i) => spellings.findIndex((other) => equal(spelling, other)) < i);
  if (repeated !== undefined)
    written.at('values').report(`${show(repeated)} has two meanings`, 'Give each spelling one meaning.');
  const both = place.codec ? undefined : spellings.find((spelling) => isPlaceholder(spelling, place));
  if (both !== undefined)
    written.at('absentAs').report(`${show(both)} is both a placeholder and one of the values`, 'Keep it in one.');
  const text = place.absentAs?.find((placeholder) => typeof placeholder === 'string');
  if (text !== undefined && embedded.some(({ path }) => canCoincide(path, place.path))) {
    const hint = 'Remove it, or read the string with a codec in place of embedded.';
    written.at('absentAs').report(`${show(text)} cannot be a placeholder for a string that is embedded`, hint);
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

function readPlace(written: WrittenPlace, version: Version): Place | undefined {
  const hasNoMistakes = written.file.watchMistakes();
  checkPlaceKeys(written);
  const where = readPlacePaths(written);
  if (!where || !hasNoMistakes()) return undefined;
  const { unit, scale, offset, zone, values, absentAs, keyedBy, as, exponents, currency, currencyPath } = written.value;
  const place: Place = { ...where, unit, scale, offset, zone, values, absentAs, keyedBy, asString: as && true };
  const codec = written.find('codec');
  if (codec) place.codec = readCodec(codec);
  if (exponents)
    place.exponents = Object.fromEntries(Object.entries(exponents).map(([code, n]) => [code.toUpperCase(), n]));
  const mustBeCurrencyCode = unit !== undefined && getUnitKind(unit) === undefined;
  if (mustBeCurrencyCode && getCurrencyExponent(unit, place) === undefined) {
    const hint = `${suggestName(unit, UNIT_NAMES)} Any other linear unit is written with scale.`;
    return written.at('unit').report(`${unit} is neither a unit nor an ISO 4217 code`, hint);
  }
  if (mustBeCurrencyCode || getUnitKind(unit) === 'money') readMoney(written, place);
  else if (currency ?? currencyPath ?? exponents)
    written.report('a currency needs a unit of money', 'Add "unit: major" or "unit: minor".');
  if ([unit, scale, values].filter((key) => key !== undefined).length > 1 || (values && as))
    written.report('unit, scale and values exclude each other, as do values and "as"', 'Keep one of them.');
  checkSpellings(written, place, version);
  copySchemaFacts(place, version.schema);
  return place;
}

function describeKind({ unit, values }: Place): string {
  return values ? 'an enum' : (getUnitKind(unit) ?? 'without a unit');
}

function checkDefault(written: Written<Json>, field: string, place: Place): void {
  const message = `${show(written.value)} cannot be the default of ${field}`;
  if (isAbsent(written.value, place)) written.report(message, 'Write "optional: true" instead.');
  else if (!canDecode(written.value, place))
    written.report(message, 'Write it as the oldest version that has the field does.');
}

function haveCommonPath(a: Place | undefined, b: Place): boolean {
  return (
    a !== undefined && listValuePaths(a).some((path) => listValuePaths(b).some((other) => canCoincide(path, other)))
  );
}

function readField(written: Written<RawField>, versions: Version[], earlierFields: Field[]): Field {
  const name = written.key;
  const { conflict, optional = false, removeIn } = written.value;
  const field: Field = { name, at: {}, conflict, optional, removeIn };
  const hasNoMistakes = written.file.watchMistakes();
  const versionNames = versions.map((version) => version.name);
  for (const entry of written.entries('at')) entry.checkName(versionNames, 'version', 'key');
  let oldest: { version: string; place: Place } | undefined;
  for (const version of versions) {
    const entry = written.at('at').find(version.name);
    if (!entry) continue;
    const place = readPlace(
      entry.withValue(typeof entry.value === 'string' ? { path: entry.value } : entry.value),
      version,
    );
    if (!place) continue;
    setOwn(field.at, version.name, place);
    const otherField = earlierFields.find((other) => haveCommonPath(getPlace(other, version.name), place));
    if (otherField) entry.report(`${name} and ${otherField.name} share a path in ${version.name}`, 'Keep one.');
    oldest ??= { version: version.name, place };
    // A field cannot be, say, money in one version and a duration in the next.
    if (describeKind(place) !== describeKind(oldest.place)) {
      const message = `${name} is ${describeKind(oldest.place)} in ${oldest.version} but ${describeKind(place)} in ${version.name}`;
      entry.report(message, 'Give every version a unit of the same kind, or values in every version.');
    }
  }
  const writtenDefault = written.find('default');
  if (writtenDefault && oldest) {
    // A codec that failed to load is already reported, and cannot decode the default.
    if (!oldest.place.codec || hasNoMistakes()) checkDefault(writtenDefault, name, oldest.place);
    field.default = { value: writtenDefault.value, place: oldest.place };
  }
  if (removeIn !== undefined && parseTime(removeIn) === undefined && !parseRelease(removeIn))
    written.at('removeIn').report(`${removeIn} is no release or date`, 'Write it as 3.0.0 or 2027-01-31.');
  return field;
}

export function readFields(root: Written<RawMatrix>, versions: Version[]): Field[] {
  const fields: Field[] = [];
  for (const field of root.entries('fields')) fields.push(readField(field, versions, fields));
  checkWildcards(root.file, fields);
  return fields;
}
