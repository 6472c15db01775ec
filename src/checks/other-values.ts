// Candidate values to put in place of a real one, to see whether a build notices. The nearest come first.

import type Big from 'big.js';
import { isAbsent } from '../fields/absence.js';
import { hasValidForm } from '../fields/allowed.js';
import { listEnumValues } from '../fields/codecs/members.js';
import { getVersionSchema, Refusal } from '../fields/field.js';
import { type FieldValue, firstAndLast, writeDefault } from '../fields/field-values.js';
import { findUnitSize, getUnitKind, isQuantity } from '../fields/units.js';
import { readNumber, writeNumber } from '../fields/value.js';
import { findMatches, walkValues, withValue } from '../json/access.js';
import { decimal, isComputable } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { getOwn, isNumeric, isObject, type Json } from '../json/value.js';
import type { Project, Scenario } from '../project/project.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaNode } from '../schema/schema.js';

const MAX_LEAVES_VARIED = 30;

/** Near numbers, then far ones on both sides, then the schema's bounds. Zero is last, since code often treats it apart. */
function varyNumber(value: Big, declaredStep: Big | undefined, schemas: SchemaNode[]): Big[] {
  // By default the step is the value's last decimal place: 0.01 for 19.99.
  const step = declaredStep ?? decimal(`1e${Math.min(0, value.e - value.c.length + 1)}`);
  const near = [value.times('0.99'), value.plus(step), value.minus(step)];
  const scaled = ['2', '0.5', '1000', '0.001'].map((factor) => value.times(factor));
  // A threshold may lie far from a small value: 4 GiB in bytes, or a time in milliseconds.
  const huge = value.abs().plus(1).times('1e6');
  const far = [huge, step, value.times(-1), huge.times(-1), decimal('1e14')];
  const atBounds = schemas
    .flatMap((schema) => [schema.minimum, schema.maximum, schema.exclusiveMinimum, schema.exclusiveMaximum])
    .filter((bound) => bound !== undefined)
    .flatMap((bound) => [decimal(bound), decimal(bound).plus(step), decimal(bound).minus(step)])
    .filter(isComputable);
  const numbers = [...near, ...scaled, ...far, ...atBounds].map((number) => number.div(step).round().times(step));
  return [...numbers.filter((number) => !number.eq(0)), decimal(0)];
}

/** First one letter or digit is changed, which tends to keep a pattern or a format. Later edits keep nothing. */
function varyText(text: string): string[] {
  const shift = (character: string): string =>
    String.fromCharCode(character.charCodeAt(0) + (/[9zZ]/.test(character) ? -1 : 1));
  const spots = [...firstAndLast([...text.matchAll(/\d/g)]), ...firstAndLast([...text.matchAll(/[a-z]/gi)])].reverse();
  const edited = spots.map(
    ({ index, 0: character }) => text.slice(0, index) + shift(character) + text.slice(index + 1),
  );
  const otherYears = /^\d{4}-\d\d/.test(text) ? ['1980', '2096'].map((year) => year + text.slice(4)) : [];
  return [...edited, ...otherYears, `${text}x`, text + text, 'other', ''];
}

/** Other values of the same type as a boolean, string or number. There are none for any other value. */
export function varyScalar(value: Json): Json[] {
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'string') return varyText(value);
  if (!isNumeric(value)) return [];
  const numbers = isComputable(decimal(value)) ? varyNumber(decimal(value), undefined, []) : [decimal(0)];
  return numbers.map((number) => writeNumber(number, { path: [] }) as Json);
}

function varyValue(value: Json): Json[] {
  if (!isObject(value) && !Array.isArray(value)) return varyScalar(value);
  const varied = [...walkValues(value)]
    .filter(([, part]) => isNumeric(part) || typeof part !== 'object')
    .slice(0, MAX_LEAVES_VARIED)
    .map(([location, leaf]) => withValue(value, location, varyScalar(leaf)[0] as Json));
  return Array.isArray(value) ? [...varied, value.slice(1), [...value, ...value], []] : [...varied, {}];
}

/** The field's first and last value in all the scenarios. It searches from each end, so many scenarios cost no more. */
function findScenarioValues({ scenarios }: Project, version: string, { place }: FieldValue): Json[] {
  const listValues = ({ payloads }: Scenario): Json[] =>
    firstAndLast(findMatches(getOwn(payloads, version) ?? null, place.path)).flatMap(({ value }) =>
      isAbsent(value, place) ? [] : [value as Json],
    );
  const hasValue = (scenario: Scenario): boolean => listValues(scenario).length > 0;
  const found = [scenarios.find(hasValue), scenarios.findLast(hasValue)].filter((scenario) => scenario !== undefined);
  return firstAndLast(found.flatMap(listValues));
}

function listCandidates(project: Project, version: string, payload: Json, target: FieldValue): Json[] {
  const { place } = target;
  if (place.values && !place.codec) return listEnumValues(place);
  const schema = getVersionSchema(project, version);
  const schemas = schema ? findSchemasAt(schema, target.location, 'possible') : [];
  const inScenarios = findScenarioValues(project, version, target);
  const known = [...schemas.flatMap((node) => [...(node.enum ?? []), ...(node.examples ?? [])]), ...inScenarios];
  const start = isAbsent(target.value, place) ? (writeDefault(target, payload) ?? inScenarios[0]) : target.value;
  if (start === undefined) return known;
  const number = isQuantity(place) || isNumeric(start) ? readNumber(start, place) : undefined;
  if (!number || number instanceof Refusal) return [...varyValue(start), ...known];
  const numbers = varyNumber(number, place.step === undefined ? undefined : decimal(place.step), schemas);
  if (getUnitKind(place.unit) === 'instant') {
    // A thousand times an instant is past the year 9999. A day either way is a better test.
    const day = decimal(86_400).div(findUnitSize(place, undefined) ?? 1);
    numbers.unshift(number.plus(day), number.minus(day));
  }
  return [...numbers.flatMap((other) => writeNumber(other, place) ?? []), ...known];
}

/** Other values that a field could hold in a payload. Only those that the schema allows are given. */
export function* generateOtherValues(
  project: Project,
  version: string,
  payload: Json,
  target: FieldValue,
): Generator<Json> {
  const tried: (Json | undefined)[] = [target.value, null, ...(target.place.absentAs ?? [])];
  for (const value of listCandidates(project, version, payload, target)) {
    if (tried.some((earlier) => equal(earlier, value))) continue;
    tried.push(value);
    if (
      !getVersionSchema(project, version) ||
      hasValidForm(project, version, withValue(payload, target.location, value))
    )
      yield value;
  }
}
