import type Big from 'big.js';
import { isAbsent } from '../fields/absence.js';
import { isAllowed } from '../fields/allowed.js';
import { spellingsAt } from '../fields/codecs/members.js';
import { Refusal, schemaOf } from '../fields/field.js';
import { defaultAt, ends, type FieldValue } from '../fields/field-values.js';
import { isQuantity, kindOf, sizeAt } from '../fields/units.js';
import { numberAt, writeNumber } from '../fields/value.js';
import { descendants, matches, withValue } from '../json/access.js';
import { decimal, isComputable } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { isNumeric, type Json, own } from '../json/value.js';
import type { Project, Scenario } from '../project/project.js';
import { schemasAt } from '../schema/lookup.js';
import type { SchemaNode } from '../schema/schema.js';

/** Near values first, then far ones on both sides, and zero last: it is the likeliest to be special. */
function numbersAround(value: Big, step: Big | undefined, nodes: SchemaNode[]): Big[] {
  const unit = step ?? decimal(`1e${Math.min(0, value.e - value.c.length + 1)}`);
  const bounds = nodes.flatMap((n) => [n.minimum, n.maximum, n.exclusiveMinimum, n.exclusiveMaximum]);
  const inside = bounds.flatMap((b) =>
    b === undefined ? [] : [decimal(b), decimal(b).plus(unit), decimal(b).minus(unit)],
  );
  const scaled = ['0.99', '2', '0.5', '1000', '0.001'].map((factor) => value.times(factor));
  const million = value.abs().plus(1).times('1e6');
  // A threshold may lie far from a small value: 4 GiB in bytes, or a time in milliseconds.
  const far = [million, unit, value.times(-1), million.times(-1), decimal('1e14'), ...inside.filter(isComputable)];
  const [near, ...rest] = scaled;
  const numbers = [near as Big, value.plus(unit), value.minus(unit), ...rest, ...far].map((n) =>
    n.div(unit).round().times(unit),
  );
  return [...numbers.filter((n) => !n.eq(0)), decimal(0)];
}

/** Edits that tend to keep a pattern or a format, then some that keep nothing. */
function textsAround(text: string): string[] {
  const next = (c: string): string =>
    /[9zZ]/.test(c) ? String.fromCharCode(c.charCodeAt(0) - 1) : String.fromCharCode(c.charCodeAt(0) + 1);
  const places = ends([...text.matchAll(/\d/g)]).concat(ends([...text.matchAll(/[a-z]/gi)]));
  const edited = places.map(({ index, 0: c }) => text.slice(0, index) + next(c) + text.slice(index + 1)).reverse();
  const years = /^\d{4}-\d\d/.test(text) ? ['1980', '2096'].map((year) => year + text.slice(4)) : [];
  return [...edited, ...years, `${text}x`, text + text, 'other', ''];
}

export function around(value: Json, depth: number = 0): Json[] {
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'string') return textsAround(value);
  if (isNumeric(value)) {
    const numbers = isComputable(decimal(value)) ? numbersAround(decimal(value), undefined, []) : [decimal(0)];
    return numbers.map((number) => writeNumber(number, { path: [] }) as Json);
  }
  if (value === null || depth > 0) return [];
  const leaves = [...descendants(value)].filter(([, leaf]) => isNumeric(leaf) || typeof leaf !== 'object').slice(0, 30);
  const varied = leaves.flatMap(([at, leaf]) =>
    around(leaf, 1)
      .slice(0, 1)
      .map((other) => withValue(value, at, other)),
  );
  return Array.isArray(value) ? [...varied, value.slice(1), [...value, ...value], []] : [...varied, {}];
}

/** The field's first and last value in all the scenarios. It looks from each end, so many scenarios cost no more. */
function valuesSeen({ scenarios }: Project, version: string, { place }: FieldValue): Json[] {
  const valuesIn = ({ payloads }: Scenario): Json[] =>
    ends(matches(own(payloads, version) ?? null, place.path)).flatMap(({ value }) =>
      isAbsent(value, place) ? [] : [value as Json],
    );
  const holds = (scenario: Scenario): boolean => valuesIn(scenario).length > 0;
  return ends([scenarios.find(holds), scenarios.findLast(holds)].flatMap((found) => (found ? valuesIn(found) : [])));
}

function candidates(project: Project, version: string, payload: Json, target: FieldValue): Json[] {
  const { place } = target;
  if (place.values && !place.codec) return spellingsAt(place);
  const schema = schemaOf(project, version);
  const nodes = schema ? schemasAt(schema, target.location, 'possible') : [];
  const listed = nodes.flatMap((node) => [...(node.enum ?? []), ...(node.examples ?? [])]);
  const seen = valuesSeen(project, version, target);
  const start = (isAbsent(target.value, place) ? undefined : target.value) ?? defaultAt(target, payload) ?? seen[0];
  const number = start === undefined || !(isQuantity(place) || isNumeric(start)) ? undefined : numberAt(start, place);
  if (!number || number instanceof Refusal) return [...(start === undefined ? [] : around(start)), ...listed, ...seen];
  const numbers = numbersAround(number, place.step === undefined ? undefined : decimal(place.step), nodes);
  if (kindOf(place.unit) === 'instant') {
    // A thousand times an instant is past the year 9999, which says little; a day either way is what matters.
    const day = decimal(86_400).div(sizeAt(place, undefined) ?? 1);
    numbers.unshift(number.plus(day), number.minus(day));
  }
  return [...numbers.flatMap((other) => writeNumber(other, place) ?? []), ...listed, ...seen];
}

/** Other values that a target could hold, nearest first. Only those that the schema allows. */
export function* otherValues(project: Project, version: string, payload: Json, target: FieldValue): Generator<Json> {
  const tried: (Json | undefined)[] = [target.value, null, ...(target.place.absentAs ?? [])];
  for (const value of candidates(project, version, payload, target)) {
    if (tried.some((earlier) => equal(earlier, value))) continue;
    tried.push(value);
    if (!schemaOf(project, version) || isAllowed(project, version, withValue(payload, target.location, value)))
      yield value;
  }
}
