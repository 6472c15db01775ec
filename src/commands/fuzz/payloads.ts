// Generates the valid payloads of one version: first the scenarios' own, then edge cases, then random ones.

import { distinct } from '../../base/json/compare.js';
import { decimal } from '../../base/json/decimal.js';
import { getOwn, isNumeric, type Json } from '../../base/json/value.js';
import { getDualPhase } from '../../project/fields/dual.js';
import { getVersionSchema } from '../../project/fields/field.js';
import { listFieldValues, withFieldValue } from '../../project/fields/field-values.js';
import { getUnitKind, isQuantity } from '../../project/fields/units.js';
import { writeNumber } from '../../project/fields/value.js';
import type { Project } from '../../project/project.js';
import { edgePayloads, edgeValues, interleave } from '../../schema/generate/edge-payloads.js';
import { inferSchema } from '../../schema/generate/infer.js';
import { randomPayloads } from '../../schema/generate/random.js';
import type { SchemaBundle } from '../../schema/schema.js';
import { getValidator } from '../../schema/validator.js';
import type { Constants, SampleWithConstant } from './literal-payloads.js';
import { combineConstants, makeConstantPayloads } from './literal-payloads.js';
import { inOtherCurrencies, isInWholeMinorUnits, narrowSchema, widenSamples } from './narrow-schema.js';

/** Amounts that go wrong in binary floats once they are divided, or that sit on a rounding or a unit's edge. */
const AWKWARD_AMOUNTS = [29, 1, 115, 1500, 57, 100_000, 999, 1005];
/** 1 to 9, then 10, 15 … 95 times each power of ten up to a million: where people put limits, tiers and discounts. */
const ROUND_NUMBERS = [
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9],
  ...[0, 1, 2, 3, 4, 5, 6].flatMap((power) => Array.from({ length: 18 }, (_, n) => (n + 2) * 5 * 10 ** power)),
];
const MAX_MISSES = 2000;

/** Where one version's valid payloads come from. */
export interface Payloads {
  /** `scenarios`: the version has no schema. `fallback`: it has one that nothing could be generated from. */
  origin: 'schema' | 'scenarios' | 'fallback';
  /** The scenarios' own payloads, and then the edge cases. */
  systematic: Iterator<Json>;
  /** Payloads with a constant from the code. The inferred schema refuses them, but they may well be valid. */
  unvouched: SampleWithConstant[];
  /** It ends only if no more can be found. */
  random: Iterator<Json>;
  /** Whether a payload, such as a shrunk one, is one that could have been generated. */
  accepts(payload: Json): boolean;
}

/** Edge cases for the declared fields. They come early, since a slow consumer gets only a few payloads. */
function listFieldEdgeCases(
  project: Project,
  version: string,
  bundle: SchemaBundle,
  samples: readonly Json[],
): Iterator<Json>[] {
  return samples.slice(0, 2).flatMap((payload) =>
    listFieldValues(project, version, payload).flatMap((target) => {
      const { place, location } = target;
      const awkward = isQuantity(place) ? AWKWARD_AMOUNTS.flatMap((n) => writeNumber(decimal(n), place) ?? []) : [];
      const values = interleave([edgeValues(bundle, location).values(), awkward.values()]);
      return [
        [...values].map((value) => withFieldValue(payload, target, value)).values(),
        inOtherCurrencies(target, payload, samples).values(),
      ];
    }),
  );
}

/** Sets each declared number to each round value, since a random number almost never lands on a threshold. */
function* withRoundValues(project: Project, version: string, payload: Json): Generator<Json> {
  for (const target of listFieldValues(project, version, payload)) {
    const { place, value } = target;
    if (place.values || getUnitKind(place.unit) === 'instant' || !(isQuantity(place) || isNumeric(value))) continue;
    for (const n of ROUND_NUMBERS) {
      const written = writeNumber(decimal(n), place);
      if (written !== undefined) yield withFieldValue(payload, target, written);
    }
  }
}

function* takeFirst<T>(items: Iterator<T>, count: number): Generator<T> {
  for (let next = items.next(), n = 0; !next.done && n < count; next = items.next(), n++) yield next.value;
}

/** Yields what `keep` makes of each payload. It gives up after too many in a row were dropped. */
function* keepValid(payloads: Iterable<Json>, keep: (payload: Json) => Json | undefined): Generator<Json> {
  let misses = 0;
  for (const payload of payloads) {
    const kept = keep(payload);
    if (kept !== undefined) {
      misses = 0;
      yield kept;
    } else if (++misses > MAX_MISSES) return;
  }
}

interface GeneratorInputs {
  project: Project;
  version: string;
  seed: number;
  literals: readonly Constants[];
  /** The scenarios' payloads, with no legacy keys. */
  samples: Json[];
}

/** Generates from one schema. A payload must also pass `also`, if that is given. */
function generateFrom(
  { project, version, seed, literals, samples }: GeneratorInputs,
  origin: Payloads['origin'],
  bundle: SchemaBundle,
  also?: (payload: Json) => boolean,
): Payloads {
  const dual = getDualPhase(project, version);
  const accepts = (payload: Json): boolean =>
    getValidator(bundle).accepts(payload) && (also?.(payload) ?? true) && dual.findConflicts(payload).length === 0;
  // A schema may list the legacy keys too, and random values for those would conflict with the new keys. So they are
  // removed, or made to agree if the schema requires them.
  const fixLegacyKeys = (payload: Json): Json | undefined => {
    const plain = dual.removeLegacyKeys(payload);
    if (accepts(plain)) return plain;
    const agreeing = dual.aliases.length > 0 ? dual.addLegacyKeys(plain, payload) : undefined;
    return agreeing !== undefined && accepts(agreeing) ? agreeing : undefined;
  };
  // Generated payloads have the optional keys that the scenarios leave out.
  const withOptionalKeys = literals.length > 0 ? [...takeFirst(randomPayloads(bundle, samples, 0), 12)] : [];
  const seeded = makeConstantPayloads(project, version, [...samples.slice(0, 5), ...withOptionalKeys], literals);
  const valid = seeded.filter(({ payload }) => fixLegacyKeys(payload) !== undefined);
  const hasCodeText = ({ value }: SampleWithConstant): boolean =>
    typeof value === 'string' && value !== '' && literals.some(({ texts }) => texts.includes(value));
  function* systematic(): Generator<Json> {
    for (const sample of samples.slice(0, 5)) yield fixLegacyKeys(sample) ?? sample;
    const fields = interleave(listFieldEdgeCases(project, version, bundle, samples));
    yield* keepValid(
      interleave([fields, edgePayloads(bundle, samples), valid.map(({ payload }) => payload).values()]),
      fixLegacyKeys,
    );
    yield* keepValid(combineConstants(valid, randomPayloads(bundle, samples, 0)), fixLegacyKeys);
    for (const sample of samples.slice(0, 1))
      yield* keepValid(withRoundValues(project, version, sample), fixLegacyKeys);
  }
  const random = randomPayloads(bundle, samples, seed);
  return {
    origin,
    unvouched: origin === 'scenarios' ? seeded.filter((one) => hasCodeText(one) && !valid.includes(one)) : [],
    systematic: distinct(systematic())[Symbol.iterator](),
    random: keepValid(random, (payload) => (also || dual.hasLegacyKeys(payload) ? fixLegacyKeys(payload) : payload)),
    accepts,
  };
}

/** Generates from the version's schema. If there is none that can be satisfied, one is inferred from the scenarios. */
export function makePayloadSource(
  project: Project,
  version: string,
  seed: number,
  literals: readonly Constants[] = [],
): Payloads {
  const written = project.scenarios.flatMap(({ payloads }) =>
    getOwn(payloads, version) === undefined ? [] : [payloads[version] as Json],
  );
  const dual = getDualPhase(project, version);
  const samples = [...distinct(written.map((payload) => dual.removeLegacyKeys(payload)))];
  const schema = getVersionSchema(project, version);
  const inputs: GeneratorInputs = { project, version, seed, literals, samples };
  const canGenerateFrom = (bundle: SchemaBundle): boolean => {
    const probe = randomPayloads(bundle, samples, seed);
    return Array.from({ length: 20 }, () => probe.next()).every(({ done }) => !done);
  };
  const usable =
    schema && [...new Set([narrowSchema(project, version, schema, samples, false), schema])].find(canGenerateFrom);
  if (usable) return generateFrom(inputs, 'schema', usable);

  const inferred = narrowSchema(
    project,
    version,
    inferSchema(widenSamples(project, version, samples), version),
    samples,
    true,
  );
  if (schema) return generateFrom(inputs, 'fallback', inferred, (payload) => getValidator(schema).accepts(payload));
  const isWhole = (payload: Json): boolean => isInWholeMinorUnits(project, version, payload);
  return generateFrom(inputs, 'scenarios', inferred, samples.every(isWhole) ? isWhole : undefined);
}
