// Fits a schema to what the fields declare, such as that a string is a currency code. Without this, most generated
// payloads would be nonsense that every adapter refuses.

import { findMatches, getValue, withoutPath, withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import { decimal } from '../../base/json/decimal.js';
import { EVERY_ITEM, fillWildcards, isWildcard, overlaps, type Path } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import { isRemovable } from '../../engine/checks/mutations.js';
import { listEnumValues } from '../../project/fields/codecs.js';
import { type Field, getPlace, type Migration, type Place, Refusal } from '../../project/fields/field.js';
import { type FieldValue, listFieldValues, notableValues } from '../../project/fields/field-values.js';
import { listPresentKeys, readCurrency } from '../../project/fields/read.js';
import { readStored } from '../../project/fields/stored.js';
import { findUnitSize, getCurrencyExponent, getUnitKind, isQuantity } from '../../project/fields/units.js';
import { readNumber, writeNumber } from '../../project/fields/value.js';
import { fits } from '../../schema/generate/fits.js';
import { inferTextPattern } from '../../schema/generate/infer.js';
import { findSchemasAt } from '../../schema/lookup.js';
import type { SchemaBundle, SchemaNode } from '../../schema/schema.js';

/** One currency for each exponent that ISO 4217 has, and a second with cents. */
const CURRENCIES = ['JPY', 'KWD', 'EUR', 'USD', 'CLF'];
const YEAR_1900 = -2_208_988_800;
const YEAR_9999 = 253_370_764_800;

/** Lists the currency codes to try at a path, in upper or lower case as the samples have them. */
function listCurrenciesToTry(field: Field, path: Path, samples: readonly Json[]): string[] {
  const seen = samples
    .flatMap((sample) => findMatches(sample, path))
    .flatMap(({ value }) => (typeof value === 'string' ? [value] : []));
  const declared = Object.values(field.at).flatMap((place) => [
    ...Object.keys(place.exponents ?? {}),
    ...(place.currency ? [place.currency] : []),
  ]);
  const isLower = seen.length > 0 && seen.every((code) => code === code.toLowerCase());
  const others = [...CURRENCIES, ...declared].map((code) => (isLower ? code.toLowerCase() : code.toUpperCase()));
  return [
    ...new Set([
      ...others.filter((code) => !seen.some((known) => known.toUpperCase() === code.toUpperCase())),
      ...seen,
    ]),
  ];
}

/** Limits for a quantity that has none: the years 1900 to 9999 for a time, and exact doubles for an amount. */
function chooseRange(field: Field, place: Place): [number, number] | undefined {
  const sizes = Object.values(field.at).map((other) => Math.abs(Number(findUnitSize(other, other.currency ?? 'KWD'))));
  const size = Math.abs(Number(findUnitSize(place, place.currency ?? 'KWD')));
  if (getUnitKind(place.unit) === 'instant') {
    const inUnit = (seconds: number): number => decimal(seconds).div(size).toNumber();
    return size < 1e-3 ? undefined : [inUnit(YEAR_1900), inUnit(YEAR_9999)];
  }
  if (sizes.every((other) => other === size) && Object.values(field.at).every(({ offset }) => !offset))
    return undefined;
  const max = Math.max(1e10, 10 ** Math.floor(Math.log10((1e14 * Math.min(...sizes)) / size)));
  return [-max, max];
}

/** A pattern for local times in a place's layout. They are in this century, on days that every month has. */
function makeLocalTimePattern({ layouts }: Place): string {
  const { dateSeparator = '-', timeSeparator = 'T', tail = 3 } = layouts?.at(-1) ?? {};
  const seconds = (tail > 0 ? ':[0-5]\\d' : '') + (tail > 4 ? `\\.\\d{${tail - 4}}` : '');
  return `^20[0-3]\\d${dateSeparator}(0[1-9]|1[0-2])${dateSeparator}(0[1-9]|1\\d|2[0-8])${timeSeparator}([01]\\d|2[0-3]):[0-5]\\d${seconds}$`;
}

/** A schema cannot describe only the last item of a list, so the constraint goes on every item. */
const inEveryItem = (path: Path): Path => path.map((step) => (step === -1 ? EVERY_ITEM : step));

/** Sample values that a constraint may wrongly exclude: local times in another layout, and a list's earlier items. */
function listSampleValues(samples: readonly Json[], { path, unit }: Place): Json[] {
  const isTooNarrow = unit === 'local' || path.includes(-1);
  return isTooNarrow
    ? samples
        .flatMap((sample) => findMatches(sample, inEveryItem(path)))
        .flatMap(({ value }) => (value === undefined ? [] : [value]))
    : [];
}

/** Lets some values pass a constraint too. The generator then tries each of them, even if the constraint is empty. */
function withExceptions(constraint: SchemaNode, exceptions: Json[]): SchemaNode {
  return exceptions.length > 0 ? { anyOf: [constraint, { enum: [...distinct(exceptions)] }] } : constraint;
}

/** A constraint for what a field declares and its schema does not. The schema alone decides about null. */
function makeConstraint(field: Field, place: Place, nodes: SchemaNode[], inferred: boolean): SchemaNode {
  const hasKeyword = (...keywords: (keyof SchemaNode)[]): boolean =>
    nodes.some((node) => keywords.some((k) => node[k] !== undefined));
  if (place.values) return hasKeyword('enum') && !inferred ? {} : { enum: [...listEnumValues(place), null] };
  if (hasKeyword('enum')) return {};
  if (place.unit === 'rfc3339') return hasKeyword('format', 'pattern') ? {} : { format: 'date-time' };
  if (place.unit === 'local') return hasKeyword('pattern') ? {} : { pattern: makeLocalTimePattern(place) };
  if (place.asString) {
    const isAmount = Boolean(place.unit || place.scale || place.offset);
    const whole = isAmount ? '0|-?[1-9]\\d{0,8}' : '0|[1-9]\\d{0,18}';
    const fraction = isAmount && place.unit !== 'minor' ? '(\\.\\d{1,3})?' : '';
    return hasKeyword('pattern') ? {} : { pattern: `^(${whole})${fraction}$` };
  }
  const [minimum, maximum] = chooseRange(field, place) ?? [];
  const isWhole = nodes.some((node) => node.type?.includes('integer')) || hasKeyword('multipleOf');
  return {
    ...(place.unit === 'minor' && !isWhole && { multipleOf: 1 }),
    ...(minimum !== undefined && !hasKeyword('minimum', 'exclusiveMinimum') && { minimum }),
    ...(maximum !== undefined && !hasKeyword('maximum', 'exclusiveMaximum') && { maximum }),
  };
}

/** Wraps a constraint in the schemas that lead to its path. */
function nestAtPath(path: Path, leaf: SchemaNode): SchemaNode {
  return path.reduceRight((inner: SchemaNode, step): SchemaNode => {
    if (isWildcard(step) && step.affixes) {
      const literal = step.affixes.map((text) => text.replace(/[\\^$.*+?(){}|]/g, '\\$&'));
      return { patternProperties: { [`^${literal.join('.*')}$`]: inner } };
    }
    if (isWildcard(step)) return step.every === 'item' ? { items: inner } : { additionalProperties: inner };
    return typeof step === 'string'
      ? { properties: { [step]: inner } }
      : { prefixItems: [...Array(step).fill(true), inner] };
  }, leaf);
}

/** `inferred` says that the schema was inferred from the samples, and may be changed in place. */
export function narrowSchema(
  { fields }: Migration,
  version: string,
  bundle: SchemaBundle,
  samples: readonly Json[],
  inferred: boolean,
): SchemaBundle {
  const constraints = fields.flatMap((field): SchemaNode[] => {
    const place = getPlace(field, version);
    const nodes = place ? findSchemasAt(bundle, place.path, 'possible') : [];
    if (!place || nodes.length === 0) return [];
    const notable = notableValues(field, place);
    // An inferred enum holds only the texts that were seen. A constraint cannot widen it, so it is edited.
    if (inferred) for (const node of nodes) node.enum &&= [...distinct([...node.enum, ...notable])];
    const constraint = place.codec ? {} : makeConstraint(field, place, nodes, inferred);
    const exempt = [...(place.absentAs ?? []), ...listSampleValues(samples, place)].filter(
      (value) => !fits(value, constraint),
    );
    const leaves: [Path, SchemaNode][] = [[place.path, withExceptions(constraint, [...notable, ...exempt])]];
    const { currencyPath } = place;
    if (currencyPath && !findSchemasAt(bundle, currencyPath, 'possible').some((node) => node.enum)) {
      leaves.push([currencyPath, { enum: [...listCurrenciesToTry(field, inEveryItem(currencyPath), samples), null] }]);
    }
    return leaves
      .filter(([, leaf]) => Object.keys(leaf).length > 0)
      .map(([path, leaf]) => nestAtPath(inEveryItem(path), leaf));
  });
  return constraints.length === 0 ? bundle : { ...bundle, root: { allOf: [bundle.root, ...constraints] } };
}

/** Copies a payload once for each currency to try. */
export function inOtherCurrencies({ field, place, keys }: FieldValue, payload: Json, samples: readonly Json[]): Json[] {
  const { currencyPath } = place;
  if (!currencyPath || getValue(payload, fillWildcards(currencyPath, keys)) === undefined) return [];
  return listCurrenciesToTry(field, currencyPath, samples).map((code) =>
    withValue(payload, fillWildcards(currencyPath, keys), code),
  );
}

/** Whether a field may hold any text: it has no unit and no list of values, and its value has no known format. */
function isFreeText({ fields }: Migration, { field, place, value }: FieldValue): boolean {
  if (typeof value !== 'string' || inferTextPattern(value) !== undefined) return false;
  const isCurrency = fields.some(({ at }) =>
    Object.values(at).some(({ currencyPath }) => currencyPath && overlaps(currencyPath, place.path)),
  );
  return !isCurrency && Object.values(field.at).every((other) => !other.values && !isQuantity(other));
}

function listVariants(migration: Migration, target: FieldValue, payload: Json, samples: readonly Json[]): Json[] {
  const { field, place, keys, location, value } = target;
  const values: Json[] = [...(place.codec ? [] : listEnumValues(place)), ...(field.optional ? [null] : [])];
  if (isFreeText(migration, target)) values.push('any text');
  const number = place.unit === 'major' && value !== undefined ? readNumber(value, place) : undefined;
  const exponent = getCurrencyExponent(readCurrency(payload, place, keys) ?? '', place);
  if (number && !(number instanceof Refusal) && exponent)
    values.push(writeNumber(number.round(0).plus(`1e-${exponent}`), place) ?? (value as Json));
  return [
    ...values.map((other) => withValue(payload, location, other)),
    ...((field.optional || field.default) && isRemovable(target, payload) ? [withoutPath(payload, location)] : []),
    ...inOtherCurrencies(target, payload, samples),
  ];
}

/**
 * Returns the samples, followed by variants that the declared fields allow. A schema inferred from these accepts more
 * than the few payloads of the scenarios.
 */
export function widenSamples(migration: Migration, version: string, samples: readonly Json[]): Json[] {
  const variants = samples
    .slice(0, 20)
    .flatMap((payload) =>
      listFieldValues(migration, version, payload).flatMap((target) =>
        listVariants(migration, target, payload, samples),
      ),
    );
  return [...samples, ...variants];
}

/** Whether every amount of money in a payload is a whole number of its currency's minor units. */
export function isInWholeMinorUnits({ fields }: Migration, version: string, payload: Json): boolean {
  return fields.every((field) => {
    const place = getPlace(field, version);
    if (place?.unit !== 'major') return true;
    return listPresentKeys(payload, place).every((keys) => {
      const number = readNumber(readStored(payload, place, keys) as Json, place);
      const exponent = getCurrencyExponent(readCurrency(payload, place, keys) ?? '', place);
      return number instanceof Refusal || typeof exponent !== 'number' || number.round(exponent, 0).eq(number);
    });
  });
}
