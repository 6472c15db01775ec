import { isNumeric, type Json } from '../json/value.js';
import { list } from '../problems/words.js';
import type { OpenQuestion } from './answer.js';
import { type Column, isScalar } from './columns.js';
import { confirm } from './confirm.js';
import { columnText, valuesText } from './describe.js';
import { asIs, type Matching, matchSamples, type Pair } from './match.js';
import type { NamedPair } from './reading.js';
import { type Age, type Both, both, otherThan, type Sample } from './sample.js';

export interface DraftedQuestion extends OpenQuestion {
  /** The fields that would settle it, of which the user may keep one. */
  choices: NamedPair[];
}

/** All that two samples say of a migration. */
export interface DraftedProject {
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

const wordOf = (keys: string[]): string =>
  (keys.join('_').match(/[A-Za-z][A-Za-z\d]*/g) ?? ['value']).join('_').slice(0, 40);

/** Gives each field a name of its own, which is a plain word in YAML and in TypeScript whatever the key was. */
function namer(): (pair: Pair) => NamedPair {
  // A reading with only the key `unresolved` would be a refusal.
  const taken = new Set(['unresolved', 'toJSON', 'then', ...Object.getOwnPropertyNames(Object.prototype)]);
  return (pair) => {
    const { path } = pair.columns[0];
    const keys = path.filter((step) => typeof step === 'string');
    const [own, full] = [wordOf(keys.slice(-1)), wordOf(keys.slice(-2))];
    let name = taken.has(own) ? full : own;
    for (let n = 2; taken.has(name); n++) name = `${full}_${n}`;
    taken.add(name);
    return { ...pair, name, optional: pair.columns.some(({ gaps }) => gaps) };
  };
}

/** A few values for the starter builds to read when no change was found, those with no gaps first. */
function valuesToRead(pairs: readonly Pair[]): Pair[] {
  const rank = ({ columns: [column] }: Pair): number => Number(column.gaps) * 2 + Number(!isScalar(column));
  return pairs
    .filter(({ columns: [column] }) => isScalar(column) || column.type === 'mixed')
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_UNCHANGED);
}

/** An enum is the likeliest reason for a value that changes under its key for no reason in arithmetic. */
function asEnum(old: Column, next: Column): Pair[] {
  if (![old, next].every(isScalar) || old.entries.length !== 1 || next.entries.length !== 1) return [];
  const columns: Both<Column> = [old, next];
  const values = both((age) => columns[age].entries[0]?.value as Json);
  if (values.every(isNumeric)) return [];
  return [{ columns, places: both((age) => ({ path: columns[age].path, values: { meaning: values[age] } })) }];
}

function leftOver({ left }: Matching, name: (pair: Pair) => NamedPair): DraftedQuestion[] {
  const twins = left[0].flatMap((old) =>
    left[1].filter(({ text }) => text === old.text).map((next) => ({ old, next })),
  );
  const changed = twins.map(({ old, next }): DraftedQuestion => {
    const message = `${columnText(old)} is now ${valuesText(next)}, and no unit explains it`;
    return { code: 'changed', message, choices: asEnum(old, next).map(name) };
  });
  const lone = both((age): DraftedQuestion[] => {
    const paths = left[age].map(({ text }) => text).filter((text) => !twins.some(({ old }) => old.text === text));
    const message = `nothing in the ${age === 0 ? 'new' : 'old'} sample matches ${list(paths, 'or')}`;
    return paths.length === 0 ? [] : [{ code: age === 0 ? 'only-old' : 'only-new', message, choices: [] }];
  });
  return [...changed, ...lone.flat()];
}

function doubted(pairs: readonly Pair[], name: (pair: Pair) => NamedPair): DraftedQuestion {
  const first = name(pairs[0] as Pair);
  const columns = pairs.map((pair) => columnText(pair.columns[1]));
  const targets = list(columns, 'or', MOST_CHOICES);
  return {
    code: 'ambiguous',
    message: `${columnText(first.columns[0])} may have become ${targets}, but the values cannot tell`,
    choices: pairs.slice(0, MOST_CHOICES).map((pair) => ({ ...first, ...pair })),
  };
}

/** With nothing in common, each build reads keys of its own, so that it must refuse the other version. */
function ownReads(samples: Both<Sample>, age: Age): NamedPair[] {
  const others = new Set(samples[otherThan(age)].columns.map(({ text, type }) => `${type} ${text}`));
  const pairs = samples[age].columns.map((column) => asIs(column, column));
  const own = valuesToRead(pairs.filter(({ columns: [{ text, type }] }) => !others.has(`${type} ${text}`)));
  return (own.length > 0 ? own : valuesToRead(pairs)).map(namer());
}

export function draftOf(samples: Both<Sample>): DraftedProject {
  const payloads = both((age) => samples[age].payload);
  const matching = matchSamples(samples);
  const name = namer();
  const found = confirm(matching.pairs.map(name), payloads);
  const { fields, converted } =
    found.fields.length > 0 ? found : confirm(valuesToRead(matching.unchanged).map(name), payloads);
  const questions: DraftedQuestion[] = [
    ...matching.doubts.map((pairs) => doubted(pairs, name)),
    ...[...found.failed].map(([{ columns }, reason]): DraftedQuestion => {
      const message = `${columnText(columns[0])} looks like ${columnText(columns[1])}, but ${reason}`;
      return { code: 'unconfirmed', message, choices: [] };
    }),
    ...leftOver(matching, name),
  ];
  if (fields.length > 0) return { payloads, converted, fields, reads: [fields, fields], questions };
  const message =
    "the samples share no value for certain (are they of one situation?), so the builds only refuse each other's version";
  questions.unshift({ code: 'nothing-shared', message, choices: [] });
  return { payloads, converted: payloads, fields, reads: both((age) => ownReads(samples, age)), questions };
}
