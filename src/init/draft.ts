import { reembedded } from '../fields/embedded.js';
import type { Embedded, Migration } from '../fields/field.js';
import { type Age, type Both, both, otherThan } from '../infer/both.js';
import { type Column, columnsOf, isScalar, pairUp, type Sample } from '../infer/columns.js';
import { embeddedIn, migrationOf } from '../infer/embedded-in.js';
import { type ConfirmedFields, confirmFields, type NamedPair, pairNamer } from '../infer/fields.js';
import { asMembers, type Pair } from '../infer/forms.js';
import { asIs, type Matching, matchSamples } from '../infer/match.js';
import { equal } from '../json/equal.js';
import { contains, formatPath } from '../json/path.js';
import { type Json, typeOf } from '../json/value.js';
import { list } from '../problems/words.js';
import type { OpenQuestion } from './answer.js';
import { columnText, valuesText } from './describe.js';
import { expectedOf } from './reading.js';
import { sampleOf } from './sample.js';

export interface DraftedQuestion extends OpenQuestion {
  /** The fields that would settle it, of which the user may keep one. */
  choices: NamedPair[];
}

/** All that two samples say of a migration. */
export interface DraftedProject {
  embedded: Both<Embedded[]>;
  /** With what is `embedded` opened. */
  payloads: Both<Json>;
  /** What the built-in adapter makes of the other sample, for each version. */
  converted: Both<Json>;
  fields: NamedPair[];
  /** What each version's starter build reads. These are the fields, unless the samples share nothing. */
  reads: Both<NamedPair[]>;
  questions: DraftedQuestion[];
}

const MOST_UNCHANGED = 3;
const MOST_CHOICES = 5;

/** A few values for the starter builds to read when no change was found, those with no gaps first. */
function valuesToRead(pairs: readonly Pair[]): Pair[] {
  const rank = ({ columns: [column] }: Pair): number => Number(column.gaps) * 2 + Number(!isScalar(column));
  return pairs
    .filter(({ columns: [column] }) => isScalar(column) || column.type === 'mixed')
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_UNCHANGED);
}

function leftOver({ changed, left }: Matching, name: (pair: Pair) => NamedPair): DraftedQuestion[] {
  const unlike = changed.map(([old, next]): DraftedQuestion => {
    const now = old.text === next.text ? valuesText(next) : columnText(next);
    // An enum is the likeliest reason for a value that changes for no reason in arithmetic.
    const choices = old.type === 'number' ? [] : asMembers([old, next]).map(name);
    return { code: 'changed', message: `${columnText(old)} is now ${now}, and no unit explains it`, choices };
  });
  const lone = both((age): DraftedQuestion[] => {
    const paths = left[age].map(({ text }) => text);
    const message = `nothing in the ${age === 0 ? 'new' : 'old'} sample matches ${list(paths, 'or')}`;
    return paths.length === 0 ? [] : [{ code: age === 0 ? 'only-old' : 'only-new', message, choices: [] }];
  });
  return [...unlike, ...lone.flat()];
}

/** Neither schema allows the other's type, so a type that no field converts stops the adapter. */
function unconverted(samples: Both<Sample>, converted: Json): DraftedQuestion[] {
  const arrived = new Map(columnsOf(converted).map((column) => [column.text, column]));
  const typesOf = (column: Column | undefined): string =>
    list([...new Set(column?.entries.map(({ value }) => typeOf(value)))].sort(), 'or');
  return samples[1].columns.flatMap((next): DraftedQuestion[] => {
    const old = arrived.get(next.text);
    const [before, after] = [typesOf(old), typesOf(next)];
    if (!old || !before || !after) return [];
    const isAligned = pairUp(old, next, () => true);
    if (before === after && (!isAligned || pairUp(old, next, (a, b) => typeOf(a.value) === typeOf(b.value)))) return [];
    const message =
      before === after
        ? `${next.text} changes type in some items, which run cannot see: both schemas allow ${after}`
        : `${next.text} changes from ${before} to ${after}, and run fails until a field or an adapter converts it`;
    return [{ code: 'changed', message, choices: [] }];
  });
}

function doubted(pairs: readonly Pair[], name: (pair: Pair) => NamedPair): DraftedQuestion {
  const first = name(pairs[0] as Pair);
  const columns = [...new Set(pairs.map((pair) => columnText(pair.columns[1])))];
  const targets = list(columns, 'or', MOST_CHOICES);
  return {
    code: 'ambiguous',
    message: `${columnText(first.columns[0])} may have become ${targets}, ${first.note ? `if ${first.note}` : 'but the values cannot tell'}`,
    choices: pairs.slice(0, MOST_CHOICES).map((pair) => ({ ...first, note: undefined, ...pair })),
  };
}

/** With nothing in common, each build reads keys of its own, so that it must refuse the other version. */
function ownReads(samples: Both<Sample>, age: Age): NamedPair[] {
  const others = new Set(samples[otherThan(age)].columns.map(({ text, type }) => `${type} ${text}`));
  const pairs = samples[age].columns.map((column) => asIs(column, column));
  const own = valuesToRead(pairs.filter(({ columns: [{ text, type }] }) => !others.has(`${type} ${text}`)));
  return (own.length > 0 ? own : valuesToRead(pairs)).map(pairNamer());
}

/** The confirmed fields that both starter builds also read alike. */
function confirm(guesses: readonly NamedPair[], payloads: Both<Json>, migration: Migration): ConfirmedFields {
  const confirmed = confirmFields(guesses, payloads, migration);
  const isReadAlike = (field: NamedPair): boolean => {
    const readings = [payloads, confirmed.converted].flatMap((some) =>
      both((age) => expectedOf(field, age, some[age])),
    );
    return readings.every((reading) => equal(reading, readings[0]));
  };
  const misread = confirmed.fields.filter((field) => !isReadAlike(field));
  if (misread.length === 0) return confirmed;
  const rest = confirm(confirmed.fields.filter(isReadAlike), payloads, migration);
  const reasons = misread.map((field) => [field, 'converting one sample does not give the other'] as const);
  return { ...rest, failed: new Map([...confirmed.failed, ...reasons, ...rest.failed]) };
}

/** `names` are those of the samples, for an error. */
export function draftOf(written: Both<Json>, names: Both<string>): DraftedProject {
  const { embedded, payloads } = embeddedIn(both((age) => sampleOf(written[age], names[age]).payload));
  const samples = both((age) => sampleOf(payloads[age], names[age]));
  const migration = migrationOf(embedded);
  const matching = matchSamples(samples);
  // Where only the text around them changed, some of the values in it stand for all.
  const rewrapped = reembedded(migration, 'v1', 'v2').flatMap(({ path, before, after }) =>
    valuesToRead(matching.unchanged.filter(({ places }) => contains(path, places[0].path))).map(
      (pair): Pair => ({ ...pair, note: `${formatPath(path)} was ${before}, and is now ${after}` }),
    ),
  );
  const name = pairNamer();
  const distinct = new Map([...matching.pairs, ...rewrapped].map((pair) => [pair.columns[0].text, pair]));
  const found = confirm([...distinct.values()].map(name), payloads, migration);
  const { fields, converted } =
    found.fields.length > 0 ? found : confirm(valuesToRead(matching.unchanged).map(name), payloads, migration);
  const questions: DraftedQuestion[] = [
    ...matching.doubts.map((pairs) => doubted(pairs, name)),
    ...[...found.failed].map(([{ columns }, reason]): DraftedQuestion => {
      const message = `${columnText(columns[0])} looks like ${columnText(columns[1])}, but ${reason}`;
      return { code: 'unconfirmed', message, choices: [] };
    }),
    ...leftOver(matching, name),
  ];
  if (fields.length > 0) questions.push(...unconverted(samples, converted[1]));
  if (fields.length > 0) return { embedded, payloads, converted, fields, reads: [fields, fields], questions };
  const message =
    "the samples share no value for certain (are they of one situation?), so the builds only refuse each other's version";
  questions.unshift({ code: 'nothing-shared', message, choices: [] });
  return { embedded, payloads, converted: payloads, fields, reads: both((age) => ownReads(samples, age)), questions };
}
