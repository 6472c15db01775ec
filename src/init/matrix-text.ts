import type { Place } from '../fields/field.js';
import { canCoexist, formatPath } from '../json/path.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { needsText } from './build-text.js';
import { changeText, columnText } from './describe.js';
import type { DraftedProject, DraftedQuestion } from './draft.js';
import { flow, oneLine } from './literal.js';
import { expectedOf, type NamedPair } from './reading.js';
import { type Age, type Both, both, otherThan, VERSIONS } from './sample.js';

export const SCHEMAS: Both<string> = both((age) => `schemas/${VERSIONS[age]}.json`);
export const BUILDS: Both<string> = both((age) => `consumers/reader-${VERSIONS[age]}.ts`);

const LONGEST_EXPECT = 200;

export function placeValue(place: Place): Json {
  const { path, unit, currency, currencyPath, scale, offset, zone, asString, values, absentAs, keyedBy } = place;
  const short = unit === 'major' && currency !== undefined && currency === currency.toUpperCase();
  const entries = Object.entries({
    path: formatPath(path),
    unit: short ? currency : unit,
    currency: short ? undefined : currency,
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

function fieldLines(field: NamedPair, all: readonly NamedPair[]): string[] {
  const [old, next] = field.columns;
  const canBeDual = all.every(({ places }) => canCoexist(old.path, places[1].path));
  return [
    oneLine(`  # REVIEW: ${columnText(old)} to ${columnText(next)}: ${changeText(field)}.`),
    `  ${flow(field.name)}:`,
    '    at:',
    ...both((age) => `      ${VERSIONS[age]}: ${flow(placeValue(field.places[age]))}`),
    ...(field.optional ? ['    optional: true'] : []),
    ...(canBeDual ? ['    conflict: prefer-new'] : []),
    '',
  ];
}

function questionLines({ message, choices }: DraftedQuestion): string[] {
  const lineOf = ({ name, places, optional }: NamedPair): string => {
    const at = Object.fromEntries(both((age) => [VERSIONS[age], placeValue(places[age])]));
    return `  # ${flow(name)}: ${flow({ at, ...(optional && { optional }) })}`;
  };
  return [oneLine(`  # SETTLE: ${message}.`), ...choices.map(lineOf), ''];
}

function fieldsSection({ fields, questions }: DraftedProject): string[] {
  return [
    '# The values that the migration moves, renames or re-expresses.',
    ...(fields.length > 0
      ? [
          '# Each REVIEW is a guess from one pair of samples. A conflict policy says what must happen when a payload has',
          '# both spellings and they disagree: prefer-new, prefer-old, or reject if builds must refuse it.',
        ]
      : []),
    ...(questions.length > 0
      ? ['# What a SETTLE names is not tested until you declare it as a field and the builds read it.']
      : []),
    '# Reports list each such comment as an open risk until you delete it.',
    fields.length > 0 ? 'fields:' : '# fields:',
    ...fields.flatMap((field) => fieldLines(field, fields)),
    ...questions.flatMap(questionLines),
  ];
}

/** One consumer's `expect`. An object need not name every key, so its long ones are left out. */
export function expectLines(consumer: string, reading: Json): string[] {
  if (!isObject(reading)) return [`      ${flow(consumer)}: ${flow(reading)}`];
  const lines = Object.entries(reading).map(([key, value]) => `        ${flow(key)}: ${flow(value)}`);
  const longest = Math.max(LONGEST_EXPECT, Math.min(...lines.map(({ length }) => length)));
  return [`      ${flow(consumer)}:`, ...lines.filter(({ length }) => length <= longest)];
}

const readingOf = ({ reads, payloads }: DraftedProject, age: Age): Json =>
  Object.fromEntries(reads[age].map((field) => [field.name, expectedOf(field, age, payloads[age])]));

/** The sections of the matrix file. `payloads` are paths, relative to it. */
export function matrixLines(draft: DraftedProject, payloads: Both<string>): string[] {
  const bridged = draft.fields.length > 0;
  const builds = both((age) => {
    const handles = { [VERSIONS[otherThan(age)]]: bridged ? 'adapter' : 'reject' };
    const build = { module: BUILDS[age], ...(needsText(draft.reads[age]) && { input: 'text' }), handles };
    return `      ${VERSIONS[age]}: ${flow(build)}`;
  });
  // Builds that read nothing in common cannot be editions of one consumer, whose readings must all agree.
  const consumers: [name: string, ages: Age[]][] = bridged
    ? [['reader', [0, 1]]]
    : [
        ['old-reader', [0]],
        ['new-reader', [1]],
      ];
  const adapters = [
    '# The built-in adapter converts by the fields above. To test an adapter of your own, give its module or command.',
    'adapters:',
    '  upgrade: { from: v1, to: v2, builtin: true }',
    '  downgrade: { from: v2, to: v1, builtin: true }',
    '',
  ];
  return [
    'versions:',
    ...both((age) => `  ${VERSIONS[age]}: { schema: ${SCHEMAS[age]} }`),
    '',
    ...fieldsSection(draft),
    ...(bridged ? adapters : []),
    '# These builds are starters. The verdict is about your migration only once they are your real code.',
    '# handles is the claim for the other version: direct, adapter, dual-field, reject or cutover.',
    'consumers:',
    ...consumers.flatMap(([name, ages]) => [`  ${name}:`, '    builds:', ...ages.map((age) => builds[age])]),
    '',
    'scenarios:',
    '  sample:',
    `    payloads: ${flow({ [VERSIONS[0]]: payloads[0], [VERSIONS[1]]: payloads[1] })}`,
    '    expect:',
    ...consumers.flatMap(([name, [age = 0]]) => expectLines(name, readingOf(draft, age))),
    '',
  ];
}
