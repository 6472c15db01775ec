// A guess about a change is a `Field`. This file proposes fields, confirms them with the real converter, and writes
// them as a matrix file would.

import { isDecimalText } from '../base/json/decimal.js';
import { formatPath, type Path } from '../base/json/path.js';
import { isNumeric, type Json, type JsonObject } from '../base/json/value.js';
import { type Conversion, createConverter } from '../project/fields/convert.js';
import { getDualPhase } from '../project/fields/dual.js';
import { countWildcards, type Field, type Migration, type Place } from '../project/fields/field.js';
import { findDisagreement } from '../project/fields/read.js';
import type { RawField } from '../project/raw.js';
import type { PathChange } from './changes.js';
import { DRAFT_VERSIONS, getOtherSide, mapSides, type OldAndNew, type SideIndex, toSample } from './columns.js';
import { makeEmptyMigration } from './embedded.js';
import { matchSamples } from './match.js';
import { type ColumnMatch, matchAsEnum } from './match-units.js';
import { createNamer } from './names.js';
import type { PayloadPair } from './pair-edits.js';
import type { Profile } from './profile.js';
import { convertToTypeOf } from './reshape.js';

const MAX_PAIRS_MATCHED = 200;
const MAX_GUESSES = 50;

/** Two columns that hold the same data, with the name that their field will get. */
export interface NamedMatch extends ColumnMatch {
  name: string;
  optional: boolean;
}

/** Returns a function that gives each pair of columns a name of its own. */
export function createMatchNamer(): (pair: ColumnMatch) => NamedMatch {
  const nameAt = createNamer();
  return (pair) => ({
    ...pair,
    name: nameAt(pair.columns[0].path),
    optional: pair.columns.some(({ isSometimesAbsent }) => isSometimesAbsent),
  });
}

function toField({ name, places, optional }: NamedMatch): Field {
  return { name, at: { [DRAFT_VERSIONS[0]]: places[0], [DRAFT_VERSIONS[1]]: places[1] }, optional };
}

export interface ConfirmedFields {
  fields: NamedMatch[];
  /** Those that the built-in adapter cannot carry, each with the reason. */
  failed: Map<NamedMatch, string>;
  /** For each version, what the built-in adapter makes of the other version's sample. */
  converted: OldAndNew<Json>;
}

function findReasonToReject(
  guess: NamedMatch,
  payloads: OldAndNew<Json>,
  conversions: OldAndNew<Conversion>,
): string | undefined {
  const refusal = conversions.flatMap(({ refusals }) => refusals).find(({ field }) => field === guess.name);
  if (refusal) return refusal.message;
  const differs = mapSides((side) => {
    const place = guess.places[side];
    // The order of a list that is a map in the other version says nothing.
    if (place.keyedBy !== undefined) return false;
    const converted = { payload: conversions[side].payload, place };
    return findDisagreement(toField(guess), converted, { payload: payloads[side], place }) !== undefined;
  });
  return differs.includes(true) ? 'converting one sample does not give the other' : undefined;
}

/** Keeps the guesses with which the real converter turns each sample into the other. One guess can depend on the rest. */
export function confirmFields(
  guesses: readonly NamedMatch[],
  payloads: OldAndNew<Json>,
  { versions }: Migration,
): ConfirmedFields {
  const failed = new Map<NamedMatch, string>();
  for (;;) {
    const fields = guesses.filter((guess) => !failed.has(guess));
    const migration: Migration = { versions, fields: fields.map(toField) };
    const conversions = mapSides((side) =>
      createConverter(
        migration,
        DRAFT_VERSIONS[getOtherSide(side)],
        DRAFT_VERSIONS[side],
      )(payloads[getOtherSide(side)]),
    );
    const dual = getDualPhase(migration, DRAFT_VERSIONS[1]);
    const conflicts = dual.hasLegacyKeys(payloads[1]) ? dual.findConflicts(payloads[1]) : [];
    for (const guess of fields) {
      const objection = conflicts.some(({ field }) => field.name === guess.name)
        ? `the new sample still has ${guess.columns[0].pathText}, with another value`
        : findReasonToReject(guess, payloads, conversions);
      if (objection !== undefined) failed.set(guess, objection);
    }
    if (!fields.some((guess) => failed.has(guess))) {
      return { fields, failed, converted: mapSides((side) => conversions[side].payload) };
    }
  }
}

/** The path of a guessed field in the old or the new version. */
export function getDraftPath({ at }: Field, side: SideIndex): Path {
  return at[DRAFT_VERSIONS[side]]?.path ?? [];
}

/** The fields that every pair confirms, between the versions `v1` and `v2`. Only old paths that `isWanted` get one. */
export function guessFields(root: Profile, pairs: readonly PayloadPair[], isWanted: (path: Path) => boolean): Field[] {
  // All the pairs are matched at once, as the items of one list. So each path starts with a `[*]` that is then cut off.
  const matched = pairs.slice(0, MAX_PAIRS_MATCHED);
  const payloads: OldAndNew<Json> = [matched.map(({ old }) => old), matched.map(({ next }) => next)];
  const isMap = (path: Path): boolean => root.findNode(path.slice(1)).isMap;
  const matching = matchSamples(mapSides((side) => toSample(payloads[side], isMap)));
  const enums = matching.changed.filter(([old]) => old.type === 'string').flatMap(matchAsEnum);
  const wanted = [...matching.certain, ...enums].filter(({ places }) => isWanted(places[0].path.slice(1)));
  const guesses = wanted.slice(0, MAX_GUESSES).map(createMatchNamer());
  const inOnePayload = (place: Place): Place => ({
    ...place,
    path: place.path.slice(1),
    currencyPath: place.currencyPath?.slice(1),
  });
  return confirmFields(guesses, payloads, makeEmptyMigration([[], []])).fields.map((guess) =>
    toField({ ...guess, places: mapSides((side) => inOnePayload(guess.places[side])) }),
  );
}

/** How each version writes the value, if the change is one of type or of unit that a field can declare. */
function guessForms({
  node,
  kind,
  factors: [factor] = [],
  example,
}: PathChange): OldAndNew<Partial<Place>> | undefined {
  if (kind === 'removed' || kind === 'optional') return [{}, {}];
  if (factor) return factor > 1 ? [{ scale: factor }, { scale: 1 }] : [{ scale: 1 }, { scale: Math.round(1 / factor) }];
  const examples = [node.listExamples('old')[0], example];
  if (kind !== 'retyped' || examples[0] === undefined || convertToTypeOf(example, examples[0]) === undefined)
    return undefined;
  return mapSides((side) => {
    const sampleValue = examples[side];
    if (examples.every((one) => typeof one !== 'boolean'))
      return { asString: !isNumeric(sampleValue) && isDecimalText(String(sampleValue)) };
    return {
      values: { yes: convertToTypeOf(sampleValue, true) as Json, no: convertToTypeOf(sampleValue, false) as Json },
    };
  });
}

/** A field for a change that no pair converts: from names, schemas or the sizes of many values. Nothing confirms it. */
export function guessFieldFromChange(change: PathChange): Field | undefined {
  const { node, kind, movedTo, gaps } = change;
  const forms = guessForms(change);
  const target = kind === 'removed' ? movedTo : node;
  if (!forms || node.path.length === 0) return undefined;
  if (target && Math.abs(countWildcards(target.path) - countWildcards(node.path)) > 1) return undefined;
  const at: Field['at'] = { [DRAFT_VERSIONS[0]]: { path: node.path, ...forms[0] } };
  const place = target && { path: target.path, ...forms[1] };
  if (place) at[DRAFT_VERSIONS[1]] = place;
  const name = createNamer()(node.path);
  const value = gaps && node.next.schemaDefault;
  if (value !== undefined && place) return { name, at, optional: false, default: { value, place } };
  return { name, at, optional: gaps !== undefined || node.old.isOptional || node.old.values.includes(null) };
}

function toRawPlace(place: Place): Json {
  const { path, unit, currency, currencyPath, scale, offset, zone, asString, values, absentAs, keyedBy } = place;
  const isCurrencyUnit = unit === 'major' && currency !== undefined && currency === currency.toUpperCase();
  const entries = Object.entries({
    path: formatPath(path),
    unit: isCurrencyUnit ? currency : unit,
    currency: isCurrencyUnit ? undefined : currency,
    currencyPath: currencyPath && formatPath(currencyPath),
    scale,
    offset,
    zone,
    as: asString ? 'string' : undefined,
    values,
    absentAs,
    keyedBy,
  }).filter(([, value]) => value !== undefined);
  return entries.length === 1 ? formatPath(path) : (Object.fromEntries(entries) as JsonObject);
}

/** A guessed field as a matrix file writes it, with `names` for its two versions. */
export function toRawField(guess: Field | NamedMatch, names: OldAndNew<string> = DRAFT_VERSIONS): RawField {
  const field = 'places' in guess ? toField(guess) : guess;
  const places = mapSides((side) => field.at[DRAFT_VERSIONS[side]]).flatMap((place, side) =>
    place ? [[names[side], toRawPlace(place)]] : [],
  );
  return {
    at: Object.fromEntries(places),
    ...(field.default && { default: field.default.value }),
    ...(field.optional && { optional: true }),
  };
}
