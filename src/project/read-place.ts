import { resolve } from 'node:path';
import { isPlaceholder } from '../fields/absence.js';
import { spellingsAt } from '../fields/codecs/members.js';
import { type CodecEntry, containersOf, type Place, partsOf, type Version } from '../fields/field.js';
import { exponentOf, kindOf, UNIT_NAMES } from '../fields/units.js';
import { isZone } from '../fields/zone.js';
import { decimal, isComputable, isWhole } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { canCoexist, contains, formatPath, isWildcard, type Location, type Path, parsePath } from '../json/path.js';
import { show } from '../json/stringify.js';
import { suggest } from '../problems/words.js';
import { callExport } from '../process/call-export.js';
import { schemasAt } from '../schema/lookup.js';
import type { SchemaBundle } from '../schema/schema.js';
import type { MatrixFile } from './matrix-file.js';
import type { RawPlace } from './raw.js';
import { readEntry } from './read-code.js';

/** The kinds of a path's wildcards, in order. */
const wildcardsOf = (path: Path): string => path.flatMap((s) => (isWildcard(s) ? [s.every] : [])).join(' ');

export function readFieldPath(file: MatrixFile, at: Location, text: string): Path | undefined {
  return parsePath(text, true) ?? file.path(at, text);
}

function readMoney(file: MatrixFile, at: Location, raw: RawPlace, place: Place): void {
  const isCode = kindOf(raw.unit) === undefined;
  const sources = [isCode ? raw.unit : undefined, raw.currency, raw.currencyPath].filter((s) => s !== undefined);
  if (sources.length !== 1) {
    const cure = 'Write "unit: USD", or "unit: major" or "unit: minor" with either currency or currencyPath.';
    file.report([...at, 'unit'], `money needs exactly one currency, and this has ${sources.length}`, cure);
  }
  if (isCode) place.unit = 'major';
  place.currency = isCode ? raw.unit : raw.currency;
  const exponent = place.currency === undefined ? 0 : exponentOf(place.currency, place);
  if (exponent === undefined || (exponent === null && place.unit === 'minor')) {
    const cure = `Use an ISO 4217 code, or give its decimal places: exponents: { ${place.currency}: 2 }.`;
    file.report([...at, 'currency'], `${place.currency} is no currency with a known minor unit`, cure);
  }
  if (raw.currencyPath === undefined) return;
  place.currencyPath = readFieldPath(file, [...at, 'currencyPath'], raw.currencyPath);
  const { currencyPath } = place;
  if (currencyPath && !partsOf(place).every((part) => canCoexist(part, currencyPath))) {
    const cure = 'Give the amount and the currency a key each.';
    file.report([...at, 'currencyPath'], `${raw.currencyPath} overlaps the path of its amount`, cure);
  } else if (currencyPath && !wildcardsOf(place.path).startsWith(wildcardsOf(currencyPath))) {
    const cure = "Its wildcards must be the first ones of the field's path.";
    file.report(
      [...at, 'currencyPath'],
      `${raw.currencyPath} has wildcards that ${formatPath(place.path)} lacks`,
      cure,
    );
  }
}

/** Keys that make no sense beside each other: the one to point at, whether it is at fault, why, and the cure. */
function clashesIn(raw: RawPlace): [keyof RawPlace, unknown, string, string][] {
  const [scale, offset] = [raw.scale, raw.offset].map((n) => (n === undefined ? undefined : decimal(n)));
  return [
    ['paths', raw.path !== undefined, 'path and paths exclude each other', 'Keep one of them.'],
    ['paths', !raw.codec, 'paths needs a codec to join its keys', 'Add "codec: FILE#EXPORT", or use one path.'],
    [
      'absentAs',
      raw.paths,
      'absentAs does not go with paths',
      'Remove absentAs, and let the codec refuse a placeholder.',
    ],
    [
      'offset',
      raw.unit ?? raw.values,
      'offset goes with scale, not with unit or values',
      'Remove offset, or write the unit as a scale.',
    ],
    ['offset', offset && !isComputable(offset), 'this offset has more than 500 digits', 'Use a shorter one.'],
    [
      'scale',
      scale?.eq(0),
      'a scale of 0 would make every value the same',
      'Use what 1 here is in the other versions.',
    ],
    ['scale', scale && !isComputable(scale), 'this scale has more than 500 digits', 'Use a shorter one.'],
    ['zone', raw.unit !== 'local', 'zone only goes with "unit: local"', 'Add "unit: local", or remove zone.'],
    [
      'zone',
      raw.zone && !isZone(raw.zone),
      `${raw.zone} is no time zone`,
      'Use an IANA name such as Europe/Oslo, UTC, or an offset such as "+05:30".',
    ],
    [
      'unit',
      raw.unit === 'local' && !raw.zone,
      '"unit: local" needs a zone',
      'Add the zone of its clock: "zone: Europe/Oslo".',
    ],
    ['as', raw.unit === 'local', 'a local time is text already', 'Remove "as".'],
  ];
}

function readPaths(file: MatrixFile, at: Location, raws: Record<string, string>): Place | undefined {
  const read = file.entries(raws).map(([name, text]) => [name, readFieldPath(file, [...at, name], text)] as const);
  const paths = read.flatMap(([, path]) => (path ? [path] : []));
  const [path] = paths;
  if (!path || paths.length < read.length) return undefined;
  const itemOf = (part: Path): string => formatPath(part.slice(0, (containersOf(part).at(-1)?.length ?? -1) + 1));
  if (paths.some((part) => itemOf(part) !== itemOf(path)))
    return file.report(at, 'these paths go through different wildcards', 'Keep them all within one item.');
  if (paths.some((part, i) => paths.slice(0, i).some((other) => !canCoexist(part, other))))
    return file.report(at, 'two of these paths overlap', 'Give each name a key of its own.');
  return { path, paths: Object.fromEntries(read) as Record<string, Path> };
}

function readCodec(file: MatrixFile, at: Location, name: string): CodecEntry {
  const before = file.mistakeCount;
  const { file: path, member } = readEntry(file, at, name, true);
  const codec = { name, file: resolve(file.dir, path), member };
  // Whatever it makes of a null, a call shows that the function is there.
  for (const way of ['decode', 'encode']) {
    if (file.mistakeCount === before)
      file.attempt(at, () => callExport({ file: codec.file, member: [...member, way], args: [null] }));
  }
  return codec;
}

function checkSpellings(file: MatrixFile, at: Location, place: Place, { embedded = [] }: Version): void {
  const spellings = spellingsAt(place);
  const repeated = spellings.find((spelling, i) => spellings.findIndex((other) => equal(spelling, other)) < i);
  if (repeated !== undefined) {
    file.report([...at, 'values'], `${show(repeated)} has two meanings`, 'Give each spelling one meaning.');
  }
  const both = place.codec ? undefined : spellings.find((spelling) => isPlaceholder(spelling, place));
  if (both !== undefined)
    file.report([...at, 'absentAs'], `${show(both)} is both a placeholder and one of the values`, 'Keep it in one.');
  const text = place.absentAs?.find((placeholder) => typeof placeholder === 'string');
  if (
    text !== undefined &&
    embedded.some(({ path }) => path.length === place.path.length && contains(path, place.path))
  ) {
    const cure = 'Remove it, or read the string with a codec in place of embedded.';
    file.report([...at, 'absentAs'], `${show(text)} cannot be a placeholder for a string that is embedded`, cure);
  }
}

/** What the version's schema says of how a value is written. */
function noteSchema(place: Place, schema: SchemaBundle | undefined): void {
  const { path, codec } = place;
  // The schema describes what a codec writes, not the number that it is given.
  const nodes = schema && !codec ? schemasAt(schema, path, 'sure') : [];
  const whole = place.unit === 'minor' || nodes.some((n) => n.type?.includes('integer') && !n.type.includes('number'));
  const multipleOf = nodes.find((node) => node.multipleOf !== undefined)?.multipleOf;
  place.step = whole && (multipleOf === undefined || !isWhole(multipleOf)) ? 1 : multipleOf;
  if (place.asString) place.pattern = nodes.find((node) => node.pattern !== undefined)?.pattern;
  const parents = schema ? schemasAt(schema, path.slice(0, -1), 'sure') : [];
  if (parents.some(({ required }) => required?.includes(path.at(-1) as string))) place.required = true;
}

function readWhere(file: MatrixFile, at: Location, written: string | RawPlace): Place | undefined {
  if (typeof written !== 'string' && written.paths) return readPaths(file, [...at, 'paths'], written.paths);
  const [here, text] = typeof written === 'string' ? [at, written] : [[...at, 'path'], written.path];
  if (text === undefined) return file.report(at, 'path is missing', 'Add path, or paths with a codec.');
  const path = readFieldPath(file, here, text);
  return path && { path };
}

export function readPlace(
  file: MatrixFile,
  at: Location,
  written: string | RawPlace,
  version: Version,
): Place | undefined {
  const raw: RawPlace = typeof written === 'string' ? { path: written } : written;
  const clashes = clashesIn(raw).filter(([key, isAtFault]) => raw[key] !== undefined && isAtFault);
  for (const [key, , message, cure] of clashes) file.report([...at, key], message, cure);
  const where = readWhere(file, at, written);
  if (!where || clashes.length > 0) return undefined;
  const { unit, scale, offset, zone, values, absentAs, keyedBy } = raw;
  const place: Place = { ...where, unit, scale, offset, zone, values, absentAs, keyedBy, asString: raw.as && true };
  if (raw.codec) place.codec = readCodec(file, [...at, 'codec'], raw.codec);
  if (raw.exponents) {
    place.exponents = Object.fromEntries(Object.entries(raw.exponents).map(([code, n]) => [code.toUpperCase(), n]));
  }
  const known = raw.unit === undefined || kindOf(raw.unit) !== undefined;
  if (!known && exponentOf(raw.unit as string, place) === undefined) {
    const cure = `${suggest(raw.unit as string, UNIT_NAMES)} Any other linear unit is written with scale.`;
    return file.report([...at, 'unit'], `${raw.unit} is neither a unit nor an ISO 4217 code`, cure);
  }
  if (!known || kindOf(raw.unit) === 'money') readMoney(file, at, raw, place);
  else if (raw.currency ?? raw.currencyPath ?? raw.exponents) {
    file.report(at, 'a currency needs a unit of money', 'Add "unit: major" or "unit: minor".');
  }
  if ([unit, scale, values].filter((key) => key !== undefined).length > 1 || (values && raw.as)) {
    file.report(at, 'unit, scale and values exclude each other, as do values and "as"', 'Keep one of them.');
  }
  checkSpellings(file, at, place, version);
  noteSchema(place, version.schema);
  return place;
}
