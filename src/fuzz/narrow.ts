import { spellingsAt } from '../fields/codecs/members.js';
import { type Field, type Migration, type Place, placeOf } from '../fields/field.js';
import { notableValues } from '../fields/notable.js';
import { kindOf, sizeAt } from '../fields/units.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { fits } from '../generate/rules/fits.js';
import { matches } from '../json/access.js';
import { decimal } from '../json/decimal.js';
import { EVERY_ITEM, isWildcard, type Path } from '../json/path.js';
import type { Json } from '../json/value.js';
import { schemasAt } from '../schema/lookup.js';
import type { SchemaBundle, SchemaNode } from '../schema/schema.js';

/** One currency for each exponent that ISO 4217 has, and a second with cents. */
const CURRENCIES = ['JPY', 'KWD', 'EUR', 'USD', 'CLF'];
const YEAR_1900 = -2_208_988_800;
const YEAR_9999 = 253_370_764_800;

/** The codes worth trying at a place, in the case that its samples use: a code is never varied in case alone. */
export function currenciesFor(field: Field, path: Path, samples: readonly Json[]): string[] {
  const seen = samples
    .flatMap((sample) => matches(sample, path))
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

/** How far an unbounded quantity is taken: to years that clocks can write, or to what doubles hold in its finest unit. */
function rangeOf(field: Field, place: Place): [number, number] | undefined {
  const sizes = Object.values(field.at).map((other) => Math.abs(Number(sizeAt(other, other.currency ?? 'KWD'))));
  const size = Math.abs(Number(sizeAt(place, place.currency ?? 'KWD')));
  if (kindOf(place.unit) === 'instant') {
    const inUnit = (seconds: number): number => decimal(seconds).div(size).toNumber();
    return size < 1e-3 ? undefined : [inUnit(YEAR_1900), inUnit(YEAR_9999)];
  }
  if (sizes.every((other) => other === size) && Object.values(field.at).every(({ offset }) => !offset))
    return undefined;
  const most = Math.max(1e10, 10 ** Math.floor(Math.log10((1e14 * Math.min(...sizes)) / size)));
  return [-most, most];
}

/** Wall-clock times as a place spells them: of this century, and on days that every month has. */
function clockPattern({ layouts }: Place): string {
  const { dash = '-', gap = 'T', tail = 3 } = layouts?.at(-1) ?? {};
  const seconds = (tail > 0 ? ':[0-5]\\d' : '') + (tail > 4 ? `\\.\\d{${tail - 4}}` : '');
  return `^20[0-3]\\d${dash}(0[1-9]|1[0-2])${dash}(0[1-9]|1\\d|2[0-8])${gap}([01]\\d|2[0-3]):[0-5]\\d${seconds}$`;
}

/** No schema can speak of a list's last item alone, so every item is narrowed. */
const inEveryItem = (path: Path): Path => path.map((step) => (step === -1 ? EVERY_ITEM : step));

/** What the samples have where a constraint may be too narrow: other times than `clockPattern`'s, or earlier items. */
function heldIn(samples: readonly Json[], { path, unit }: Place): Json[] {
  const isTooNarrow = unit === 'local' || path.includes(-1);
  return isTooNarrow
    ? samples
        .flatMap((sample) => matches(sample, inEveryItem(path)))
        .flatMap(({ value }) => (value === undefined ? [] : [value]))
    : [];
}

/** A constraint that some values pass too. The generator tries each of them, even where it is empty. */
function withExceptions(constraint: SchemaNode, exceptions: Json[]): SchemaNode {
  return exceptions.length > 0 ? { anyOf: [constraint, { enum: [...distinct(exceptions)] }] } : constraint;
}

/** What a field's declaration says of its values and its schema does not. Null stays as the schema has it. */
function constraintOf(field: Field, place: Place, nodes: SchemaNode[], inferred: boolean): SchemaNode {
  const says = (...keywords: (keyof SchemaNode)[]): boolean =>
    nodes.some((node) => keywords.some((k) => node[k] !== undefined));
  if (place.values) return says('enum') && !inferred ? {} : { enum: [...spellingsAt(place), null] };
  if (says('enum')) return {};
  if (place.unit === 'rfc3339') return says('format', 'pattern') ? {} : { format: 'date-time' };
  if (place.unit === 'local') return says('pattern') ? {} : { pattern: clockPattern(place) };
  const [whole, fraction] =
    place.unit || place.scale || place.offset ? ['0|-?[1-9]\\d{0,8}', '(\\.\\d{1,3})?'] : ['0|[1-9]\\d{0,18}', ''];
  if (place.asString)
    return says('pattern') ? {} : { pattern: `^(${whole})${place.unit === 'minor' ? '' : fraction}$` };
  const [minimum, maximum] = rangeOf(field, place) ?? [];
  const isWhole = nodes.some((node) => node.type?.includes('integer')) || says('multipleOf');
  return {
    ...(place.unit === 'minor' && !isWhole && { multipleOf: 1 }),
    ...(minimum !== undefined && !says('minimum', 'exclusiveMinimum') && { minimum }),
    ...(maximum !== undefined && !says('maximum', 'exclusiveMaximum') && { maximum }),
  };
}

function nest(path: Path, leaf: SchemaNode): SchemaNode {
  return path.reduceRight((inner: SchemaNode, step): SchemaNode => {
    if (isWildcard(step) && step.around) {
      const literal = step.around.map((text) => text.replace(/[\\^$.*+?(){}|]/g, '\\$&'));
      return { patternProperties: { [`^${literal.join('.*')}$`]: inner } };
    }
    if (isWildcard(step)) return step.every === 'item' ? { items: inner } : { additionalProperties: inner };
    return typeof step === 'string'
      ? { properties: { [step]: inner } }
      : { prefixItems: [...Array(step).fill(true), inner] };
  }, leaf);
}

/**
 * A schema that also says what the fields declare: that a string is a currency code or a number, or a number an
 * instant. Without it, most generated payloads would be nonsense that every adapter refuses.
 */
export function narrow(
  { fields }: Migration,
  version: string,
  bundle: SchemaBundle,
  samples: readonly Json[],
  inferred: boolean,
): SchemaBundle {
  const constraints = fields.flatMap((field): SchemaNode[] => {
    const place = placeOf(field, version);
    const nodes = place ? schemasAt(bundle, place.path, 'possible') : [];
    if (!place || nodes.length === 0) return [];
    const notable = notableValues(field, place);
    // An inferred schema keeps to the texts seen, and nothing that is added to it could allow others.
    for (const node of inferred ? nodes : []) node.enum &&= [...distinct([...node.enum, ...notable])];
    const constraint = place.codec ? {} : constraintOf(field, place, nodes, inferred);
    const exempt = [...(place.absentAs ?? []), ...heldIn(samples, place)].filter((value) => !fits(value, constraint));
    const leaves: [Path, SchemaNode][] = [[place.path, withExceptions(constraint, [...notable, ...exempt])]];
    const { currencyPath } = place;
    if (currencyPath && !schemasAt(bundle, currencyPath, 'possible').some((node) => node.enum)) {
      leaves.push([currencyPath, { enum: [...currenciesFor(field, inEveryItem(currencyPath), samples), null] }]);
    }
    return leaves
      .filter(([, leaf]) => Object.keys(leaf).length > 0)
      .map(([path, leaf]) => nest(inEveryItem(path), leaf));
  });
  return constraints.length === 0 ? bundle : { ...bundle, root: { allOf: [bundle.root, ...constraints] } };
}
