// Generates the valid payloads of one version: first the scenarios' own, then edge cases, then random ones.

import { take } from '../../base/collections.js';
import { distinct } from '../../base/json/compare.js';
import type { Json } from '../../base/json/value.js';
import { getDualPhase } from '../../project/fields/dual.js';
import { getVersionSchema } from '../../project/fields/field.js';
import { listFieldValues, withFieldValue } from '../../project/fields/field-values.js';
import { listPayloads, type Project } from '../../project/project.js';
import { edgePayloads, interleave } from '../../schema/generate/edge-payloads.js';
import { inferSchema } from '../../schema/generate/infer.js';
import { randomPayloads } from '../../schema/generate/random.js';
import type { SchemaBundle } from '../../schema/schema.js';
import { getValidator } from '../../schema/validator.js';
import { inOtherCurrencies, isInWholeMinorUnits, narrowSchema, widenSamples } from './narrow-schema.js';
import {
  applyConstants,
  type Constant,
  combineConstants,
  listEdgeValues,
  type Variant,
  withRoundValues,
} from './values.js';

const MAX_MISSES = 2000;

/** Where one version's valid payloads come from. */
export interface PayloadSource {
  /** `scenarios`: the version has no schema. `fallback`: it has one that nothing could be generated from. */
  origin: 'schema' | 'scenarios' | 'fallback';
  /** The scenarios' own payloads, and then the edge cases. */
  systematic: Iterator<Json>;
  /** Payloads with a constant from the code. The inferred schema refuses them, but they may well be valid. */
  possiblyValid: Variant[];
  /** It ends only if no more can be found. */
  random: Iterator<Json>;
  /** Whether a payload, such as a shrunk one, is one that could have been generated. */
  accepts(payload: Json): boolean;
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

/** The schema that payloads are generated from. They must also pass `also`, if that is given. */
interface ChosenSchema {
  origin: PayloadSource['origin'];
  bundle: SchemaBundle;
  also?: ((payload: Json) => boolean) | undefined;
}

/** Chooses the version's schema. If there is none that can be satisfied, one is inferred from the samples. */
function chooseSchema(project: Project, version: string, samples: Json[], seed: number): ChosenSchema {
  const schema = getVersionSchema(project, version);
  const canGenerate = (bundle: SchemaBundle): boolean => take(randomPayloads(bundle, samples, seed), 20).length === 20;
  const usable =
    schema && [...new Set([narrowSchema(project, version, schema, samples, false), schema])].find(canGenerate);
  if (usable) return { origin: 'schema', bundle: usable };

  const inferred = inferSchema(widenSamples(project, version, samples), version);
  const bundle = narrowSchema(project, version, inferred, samples, true);
  if (schema) return { origin: 'fallback', bundle, also: (payload) => getValidator(schema).accepts(payload) };
  const isWhole = (payload: Json): boolean => isInWholeMinorUnits(project, version, payload);
  return { origin: 'scenarios', bundle, also: samples.every(isWhole) ? isWhole : undefined };
}

export function makePayloadSource(
  project: Project,
  version: string,
  seed: number,
  constants: Constant[] = [],
): PayloadSource {
  const dual = getDualPhase(project, version);
  const written = listPayloads(project.scenarios, version);
  const samples = [...distinct(written.map((payload) => dual.removeLegacyKeys(payload)))];
  const { origin, bundle, also } = chooseSchema(project, version, samples, seed);
  const accepts = (payload: Json): boolean =>
    getValidator(bundle).accepts(payload) && (also?.(payload) ?? true) && dual.findConflicts(payload).length === 0;
  // A schema may list the legacy keys too, and random values for those would conflict with the new keys. So they are
  // removed, or made to agree if the schema requires them.
  const fixLegacyKeys = (payload: Json): Json | undefined => {
    const withoutLegacy = dual.removeLegacyKeys(payload);
    if (accepts(withoutLegacy)) return withoutLegacy;
    const agreeing = dual.aliases.length > 0 ? dual.addLegacyKeys(withoutLegacy, payload) : undefined;
    return agreeing !== undefined && accepts(agreeing) ? agreeing : undefined;
  };

  // Generated payloads have the optional keys that the scenarios leave out.
  const withOptionalKeys = take(randomPayloads(bundle, samples, 0), 12);
  const variants = applyConstants(project, version, [...samples.slice(0, 5), ...withOptionalKeys], constants);
  const valid = variants.filter(({ payload }) => fixLegacyKeys(payload) !== undefined);
  const isPossiblyValid = (variant: Variant): boolean =>
    typeof variant.value === 'string' &&
    variant.value !== '' &&
    constants.includes(variant.value) &&
    !valid.includes(variant);

  function* generateEdgeCases(): Generator<Json> {
    for (const sample of samples.slice(0, 5)) yield fixLegacyKeys(sample) ?? sample;
    // The declared fields get a third of the early turns, since a slow consumer gets only a few payloads.
    const byField = samples.slice(0, 2).flatMap((sample) =>
      listFieldValues(project, version, sample).flatMap((target) => [
        listEdgeValues(target, bundle)
          .map((value) => withFieldValue(sample, target, value))
          .values(),
        inOtherCurrencies(target, sample, samples).values(),
      ]),
    );
    const withConstants = valid.map(({ payload }) => payload).values();
    yield* keepValid(interleave([interleave(byField), edgePayloads(bundle, samples), withConstants]), fixLegacyKeys);
    yield* keepValid(combineConstants(valid, randomPayloads(bundle, samples, 0)), fixLegacyKeys);
    if (samples[0] !== undefined) yield* keepValid(withRoundValues(project, version, samples[0]), fixLegacyKeys);
  }
  const random = randomPayloads(bundle, samples, seed);
  return {
    origin,
    possiblyValid: origin === 'scenarios' ? variants.filter(isPossiblyValid) : [],
    systematic: distinct(generateEdgeCases()),
    random: keepValid(random, (payload) => (also || dual.hasLegacyKeys(payload) ? fixLegacyKeys(payload) : payload)),
    accepts,
  };
}
