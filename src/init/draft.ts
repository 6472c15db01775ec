// Drafts a migration from two samples and no code: the fields that they confirm, and questions about the rest.

import { findEmbeddingChanges } from '../fields/embedded.js';
import type { Embedded, Migration } from '../fields/field.js';
import {
  DRAFT_VERSIONS,
  getOtherSide,
  mapSides,
  NEW,
  OLD,
  type OldAndNew,
  SIDES,
  type SideIndex,
} from '../infer/both.js';
import {
  type Column,
  isScalar,
  linesUp,
  listColumns,
  listUnsharedColumns,
  listValues,
  type Sample,
} from '../infer/columns.js';
import { makeEmptyMigration, openChangedStrings } from '../infer/embedded-in.js';
import { type ConfirmedFields, confirmFields, createMatchNamer, type NamedMatch } from '../infer/fields.js';
import { type ColumnMatch, matchAsEnum } from '../infer/forms.js';
import { type Matching, matchAsIs, matchSamples } from '../infer/match.js';
import { equal } from '../json/equal.js';
import { contains, formatPath } from '../json/path.js';
import { type Json, jsonType } from '../json/value.js';
import { formatList } from '../problems/words.js';
import type { OpenQuestion } from './answer.js';
import { describeColumn, describeValues } from './describe.js';
import { readExpectedValue } from './reading.js';
import { toCheckedSample } from './sample.js';

interface DraftedQuestion extends OpenQuestion {
  /** Fields that could answer it. The user may keep one. */
  choices?: NamedMatch[];
}

export interface SampleDraft {
  embedded: OldAndNew<Embedded[]>;
  /** The samples, with their embedded JSON opened. */
  payloads: OldAndNew<Json>;
  /** For each version, what the built-in adapter makes of the other version's sample. */
  converted: OldAndNew<Json>;
  fields: NamedMatch[];
  /** What each version's starter build reads. These are the fields, unless the samples have nothing in common. */
  reads: OldAndNew<NamedMatch[]>;
  questions: DraftedQuestion[];
}

type MatchNamer = (match: ColumnMatch) => NamedMatch;

const MAX_UNCHANGED_READS = 3;
const MAX_CHOICES = 5;

/** A few values for the starter builds to read when no change was found. Those that are never absent come first. */
function pickValuesToRead(matches: readonly ColumnMatch[]): ColumnMatch[] {
  const rank = ({ columns: [column] }: ColumnMatch): number =>
    (column.isSometimesAbsent ? 2 : 0) + (isScalar(column) ? 0 : 1);
  return matches
    .filter(({ columns: [column] }) => isScalar(column) || column.type === 'mixed')
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_UNCHANGED_READS);
}

/** If the samples have nothing in common, each build reads keys of its own, so that it must refuse the other version. */
function pickOwnValuesToRead(samples: OldAndNew<Sample>, side: SideIndex): NamedMatch[] {
  const pick = (columns: Column[]): ColumnMatch[] =>
    pickValuesToRead(columns.map((column) => matchAsIs(column, column)));
  const own = pick(listUnsharedColumns(samples[side], samples[getOtherSide(side)]));
  return (own.length > 0 ? own : pick(samples[side].columns)).map(createMatchNamer());
}

function askAboutLeftovers({ changed, unmatched }: Matching, name: MatchNamer): DraftedQuestion[] {
  const questions = changed.map(([old, next]): DraftedQuestion => {
    const now = old.pathText === next.pathText ? describeValues(next) : describeColumn(next);
    // A value that changes and is not a number is most likely a member of an enum.
    const choices = old.type === 'number' ? [] : matchAsEnum([old, next]).map(name);
    return { code: 'changed', message: `${describeColumn(old)} is now ${now}, and no unit explains it`, choices };
  });
  for (const side of SIDES) {
    const paths = unmatched[side].map(({ pathText }) => pathText);
    const message = `nothing in the ${side === OLD ? 'new' : 'old'} sample matches ${formatList(paths, 'or')}`;
    if (paths.length > 0) questions.push({ code: side === OLD ? 'only-old' : 'only-new', message });
  }
  return questions;
}

/** Asks about each change of type that no field converts. Neither schema allows the other version's type. */
function askAboutTypes(newSample: Sample, convertedOld: Json): DraftedQuestion[] {
  const oldByPath = new Map(listColumns(convertedOld).map((column) => [column.pathText, column]));
  const describeTypes = (column: Column): string =>
    formatList([...new Set(listValues(column).map(jsonType))].sort(), 'or');
  return newSample.columns.flatMap((next): DraftedQuestion[] => {
    const old = oldByPath.get(next.pathText);
    if (!old || old.type === 'null' || next.type === 'null') return [];
    const before = describeTypes(old);
    const after = describeTypes(next);
    if (before !== after) {
      const message = `${next.pathText} changes from ${before} to ${after}, and run fails until a field or an adapter converts it`;
      return [{ code: 'changed', message }];
    }
    if (!linesUp(old, next) || linesUp(old, next, (a, b) => jsonType(a.value) === jsonType(b.value))) return [];
    const message = `${next.pathText} changes type in some items, which run cannot see: both schemas allow ${after}`;
    return [{ code: 'changed', message }];
  });
}

/** Asks which of several matches of one old column is right. All the choices get the same name. */
function askWhichMatch(matches: readonly ColumnMatch[], name: MatchNamer): DraftedQuestion {
  const first = name(matches[0] as ColumnMatch);
  const targets = formatList(
    [...new Set(matches.map(({ columns }) => describeColumn(columns[NEW])))],
    'or',
    MAX_CHOICES,
  );
  const doubt = first.note ? `if ${first.note}` : 'but the values cannot tell';
  return {
    code: 'ambiguous',
    message: `${describeColumn(first.columns[OLD])} may have become ${targets}, ${doubt}`,
    choices: matches.slice(0, MAX_CHOICES).map((match) => ({ ...match, name: first.name, optional: first.optional })),
  };
}

/** Keeps the guesses that the built-in adapter confirms, and that both starter builds would read alike. */
function confirmGuesses(
  guesses: readonly NamedMatch[],
  payloads: OldAndNew<Json>,
  migration: Migration,
): ConfirmedFields {
  const confirmed = confirmFields(guesses, payloads, migration);
  const isReadAlike = (field: NamedMatch): boolean => {
    const readings = SIDES.flatMap((side) =>
      [payloads[side], confirmed.converted[side]].map((payload) => readExpectedValue(field, side, payload)),
    );
    return readings.every((reading) => equal(reading, readings[0]));
  };
  const misread = confirmed.fields.filter((field) => !isReadAlike(field));
  if (misread.length === 0) return confirmed;
  const rest = confirmGuesses(confirmed.fields.filter(isReadAlike), payloads, migration);
  const reasons = misread.map((field) => [field, 'converting one sample does not give the other'] as const);
  return { ...rest, failed: new Map([...confirmed.failed, ...reasons, ...rest.failed]) };
}

/** `names` are those of the samples, for errors. */
export function draftFromSamples(given: OldAndNew<Json>, names: OldAndNew<string>): SampleDraft {
  const { embedded, payloads } = openChangedStrings(
    mapSides((side) => toCheckedSample(given[side], names[side]).payload),
  );
  const samples = mapSides((side) => toCheckedSample(payloads[side], names[side]));
  const migration = makeEmptyMigration(embedded);
  const matching = matchSamples(samples);
  // If JSON only changed its encoding, as from base64 to plain, a few of the values inside it test that.
  const reencoded = findEmbeddingChanges(migration, ...DRAFT_VERSIONS).flatMap(({ path, before, after }) => {
    const inside = matching.unchanged.filter(({ places }) => contains(path, places[OLD].path));
    const note = `${formatPath(path)} was ${before}, and is now ${after}`;
    return pickValuesToRead(inside).map((match) => ({ ...match, note }));
  });
  const name = createMatchNamer();
  const byOldPath = new Map([...matching.certain, ...reencoded].map((match) => [match.columns[OLD].pathText, match]));
  const changes = confirmGuesses([...byOldPath.values()].map(name), payloads, migration);
  const { fields, converted } =
    changes.fields.length > 0
      ? changes
      : confirmGuesses(pickValuesToRead(matching.unchanged).map(name), payloads, migration);

  const questions = matching.doubtful.map((matches) => askWhichMatch(matches, name));
  for (const [{ columns }, reason] of changes.failed) {
    const message = `${describeColumn(columns[OLD])} looks like ${describeColumn(columns[NEW])}, but ${reason}`;
    questions.push({ code: 'unconfirmed', message });
  }
  questions.push(...askAboutLeftovers(matching, name));
  if (fields.length > 0) {
    questions.push(...askAboutTypes(samples[NEW], converted[NEW]));
    return { embedded, payloads, converted, fields, reads: [fields, fields], questions };
  }
  const message =
    "the samples share no value for certain, so the builds only refuse each other's version. Give the same record in both";
  questions.unshift({ code: 'nothing-shared', message });
  const reads = mapSides((side) => pickOwnValuesToRead(samples, side));
  return { embedded, payloads, converted: payloads, fields, reads, questions };
}
