import { type Conversion, converter } from '../fields/convert.js';
import { dualOf } from '../fields/dual.js';
import type { Field, Migration } from '../fields/field.js';
import { disagreement } from '../fields/read.js';
import { type Both, both, otherThan, VERSIONS } from '../impact/samples/both.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { expectedOf, type NamedPair } from './reading.js';

interface Confirmed {
  fields: NamedPair[];
  /** Those that the built-in adapter cannot carry, each with the reason. */
  failed: Map<NamedPair, string>;
  /** What the built-in adapter makes of the other sample, for each version. */
  converted: Both<Json>;
}

const fieldOf = ({ name, places, optional }: NamedPair): Field => ({
  name,
  at: { [VERSIONS[0]]: places[0], [VERSIONS[1]]: places[1] },
  optional,
});

function objectionTo(drafted: NamedPair, payloads: Both<Json>, conversions: Both<Conversion>): string | undefined {
  const refusal = conversions.flatMap(({ refusals }) => refusals).find(({ field }) => field === drafted.name);
  if (refusal) return refusal.message;
  const differs = both((age) => {
    const place = drafted.places[age];
    const { payload } = conversions[age];
    // The order of a keyed list says nothing, and its reading has none.
    if (
      place.keyedBy === undefined &&
      disagreement(fieldOf(drafted), { payload, place }, { payload: payloads[age], place })
    )
      return true;
    return !equal(expectedOf(drafted, age, payload), expectedOf(drafted, otherThan(age), payloads[otherThan(age)]));
  });
  const alike = equal(expectedOf(drafted, 0, payloads[0]), expectedOf(drafted, 1, payloads[1]));
  return differs.includes(true) || !alike ? 'converting one sample does not give the other' : undefined;
}

/** Keeps the fields with which the real converter turns each sample into the other. One can depend on the rest. */
export function confirm(drafts: readonly NamedPair[], payloads: Both<Json>, { versions }: Migration): Confirmed {
  const failed = new Map<NamedPair, string>();
  for (;;) {
    const fields = drafts.filter((drafted) => !failed.has(drafted));
    const migration: Migration = { versions, fields: fields.map(fieldOf) };
    const conversions = both((age) =>
      converter(migration, VERSIONS[otherThan(age)], VERSIONS[age])(payloads[otherThan(age)]),
    );
    const dual = dualOf(migration, VERSIONS[1]);
    const stays = (drafted: NamedPair): string | undefined =>
      dual.conflictsIn(payloads[1]).some(({ field }) => field.name === drafted.name)
        ? `the new sample still has ${drafted.columns[0].text}, with another value`
        : undefined;
    const isDual = dual.isDual(payloads[1]);
    for (const drafted of fields) {
      const objection = (isDual ? stays(drafted) : undefined) ?? objectionTo(drafted, payloads, conversions);
      if (objection !== undefined) failed.set(drafted, objection);
    }
    if (!fields.some((drafted) => failed.has(drafted))) {
      return { fields, failed, converted: both((age) => conversions[age].payload) };
    }
  }
}
