import { dualOf } from '../fields/dual.js';
import { schemaOf } from '../fields/field.js';
import { fieldValuesOf, withFieldValue } from '../fields/field-values.js';
import { isQuantity, kindOf } from '../fields/units.js';
import { writeNumber } from '../fields/value.js';
import { edgePayloads, edgeValues, inTurns } from '../generate/edges.js';
import { inferSchema } from '../generate/infer.js';
import { randomPayloads } from '../generate/random.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { decimal } from '../json/decimal.js';
import { isNumeric, type Json, own } from '../json/value.js';
import type { Project } from '../project/project.js';
import type { SchemaBundle } from '../schema/schema.js';
import { validatorOf } from '../schema/validator.js';
import type { Constants, Seeded } from './literal-payloads.js';
import { combined, literalPayloads } from './literal-payloads.js';
import { narrow } from './narrow.js';
import { inOtherCurrencies, isInWholeMinorUnits, widenSamples } from './samples.js';

/** Amounts that go wrong in binary floats once they are divided, or that sit on a rounding or a unit's edge. */
const AWKWARD = [29, 1, 115, 1500, 57, 100_000, 999, 1005];
/** 1 to 9, then 10, 15 … 95 times each power of ten up to a million: where people put limits, tiers and discounts. */
const ROUND = [
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9],
  ...[0, 1, 2, 3, 4, 5, 6].flatMap((power) => Array.from({ length: 18 }, (_, n) => (n + 2) * 5 * 10 ** power)),
];
const MOST_MISSES = 2000;

/** Where one version's valid payloads come from. */
export interface Payloads {
  /** `scenarios`: the version has no schema. `fallback`: it has one that nothing could be generated from. */
  origin: 'schema' | 'scenarios' | 'fallback';
  /** The scenarios' own payloads, then the edges. */
  systematic: Iterator<Json>;
  /** Payloads with a constant of the code that only a schema inferred from the scenarios refuses. */
  unvouched: Seeded[];
  /** It ends only if no more can be found. */
  random: Iterator<Json>;
  /** Whether a payload, such as a shrunk one, is one that could have been generated. */
  accepts(payload: Json): boolean;
}

/** The declared fields' edges. A slow consumer gets few payloads, and these are the ones that matter most. */
function fieldEdges(
  project: Project,
  version: string,
  bundle: SchemaBundle,
  samples: readonly Json[],
): Iterator<Json>[] {
  return samples.slice(0, 2).flatMap((payload) =>
    fieldValuesOf(project, version, payload).flatMap((target) => {
      const { place, location } = target;
      const awkward = isQuantity(place) ? AWKWARD.flatMap((n) => writeNumber(decimal(n), place) ?? []) : [];
      const values = inTurns([edgeValues(bundle, location).values(), awkward.values()]);
      return [
        [...values].map((value) => withFieldValue(payload, target, value)).values(),
        inOtherCurrencies(target, payload, samples).values(),
      ];
    }),
  );
}

/** A payload with each declared number at each round value, since chance never lands on a threshold. */
function* roundValues(project: Project, version: string, payload: Json): Generator<Json> {
  for (const target of fieldValuesOf(project, version, payload)) {
    const { place, value } = target;
    if (place.values || kindOf(place.unit) === 'instant' || !(isQuantity(place) || isNumeric(value))) continue;
    for (const n of ROUND) {
      const written = writeNumber(decimal(n), place);
      if (written !== undefined) yield withFieldValue(payload, target, written);
    }
  }
}

function* first<T>(items: Iterator<T>, count: number): Generator<T> {
  for (let next = items.next(), n = 0; !next.done && n < count; next = items.next(), n++) yield next.value;
}

function* only(payloads: Iterable<Json>, keep: (payload: Json) => Json | undefined): Generator<Json> {
  let misses = 0;
  for (const payload of payloads) {
    const kept = keep(payload);
    if (kept !== undefined) {
      misses = 0;
      yield kept;
    } else if (++misses > MOST_MISSES) return;
  }
}

export function payloadsOf(
  project: Project,
  version: string,
  seed: number,
  literals: readonly Constants[] = [],
): Payloads {
  const written = project.scenarios.flatMap(({ payloads }) =>
    own(payloads, version) === undefined ? [] : [payloads[version] as Json],
  );
  const dual = dualOf(project, version);
  const samples = [...distinct(written.map((payload) => dual.withoutOldSpellings(payload)))];
  const schema = schemaOf(project, version);
  const from = (origin: Payloads['origin'], bundle: SchemaBundle, also?: (payload: Json) => boolean): Payloads => {
    const accepts = (payload: Json): boolean =>
      validatorOf(bundle).accepts(payload) && (also?.(payload) ?? true) && dual.conflictsIn(payload).length === 0;
    // A schema for a dual phase names the old spellings too, and values drawn for them would be conflicts. They are
    // taken out, or made to agree where the schema requires them.
    const settle = (payload: Json): Json | undefined => {
      const plain = dual.withoutOldSpellings(payload);
      if (accepts(plain)) return plain;
      const agreeing = dual.aliases.length > 0 ? dual.withOldSpellings(plain, payload) : undefined;
      return agreeing !== undefined && accepts(agreeing) ? agreeing : undefined;
    };
    // Generated payloads have the optional keys that the scenarios leave out.
    const rich = literals.length > 0 ? [...first(randomPayloads(bundle, samples, 0), 12)] : [];
    const seeded = literalPayloads(project, version, [...samples.slice(0, 5), ...rich], literals);
    const valid = seeded.filter(({ payload }) => settle(payload) !== undefined);
    const isText = ({ value }: Seeded): boolean => typeof value === 'string' && value !== '';
    function* systematic(): Generator<Json> {
      for (const sample of samples.slice(0, 5)) yield settle(sample) ?? sample;
      const fields = inTurns(fieldEdges(project, version, bundle, samples));
      yield* only(
        inTurns([fields, edgePayloads(bundle, samples), valid.map(({ payload }) => payload).values()]),
        settle,
      );
      yield* only(combined(valid, randomPayloads(bundle, samples, 0)), settle);
      for (const sample of samples.slice(0, 1)) yield* only(roundValues(project, version, sample), settle);
    }
    const random = randomPayloads(bundle, samples, seed);
    return {
      origin,
      unvouched:
        origin === 'scenarios'
          ? seeded.filter(
              (one) =>
                isText(one) &&
                literals.some(({ texts }) => texts.includes(one.value as string)) &&
                !valid.includes(one),
            )
          : [],
      systematic: distinct(systematic())[Symbol.iterator](),
      random: only(random, (payload) => (also || dual.isDual(payload) ? settle(payload) : payload)),
      accepts,
    };
  };

  const yields = (bundle: SchemaBundle): boolean => {
    const probe = randomPayloads(bundle, samples, seed);
    return Array.from({ length: 20 }, () => probe.next()).every(({ done }) => !done);
  };
  const usable = schema && [...new Set([narrow(project, version, schema, samples, false), schema])].find(yields);
  if (usable) return from('schema', usable);

  const inferred = narrow(
    project,
    version,
    inferSchema(widenSamples(project, version, samples), version),
    samples,
    true,
  );
  if (schema) return from('fallback', inferred, (payload) => validatorOf(schema).accepts(payload));
  const isWhole = (payload: Json): boolean => isInWholeMinorUnits(project, version, payload);
  return from('scenarios', inferred, samples.every(isWhole) ? isWhole : undefined);
}
