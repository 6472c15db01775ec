import { type Conversion, converter } from '../fields/convert.js';
import { dualOf } from '../fields/dual.js';
import type { Field, Migration } from '../fields/field.js';
import { disagreement } from '../fields/read.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { type Drafted, expectedOf } from './reading.js';
import { type Age, type Both, both, VERSIONS } from './sample.js';

export interface Confirmed {
  fields: Drafted[];
  /** Those that the built-in adapter cannot carry, each with the reason. */
  failed: Map<Drafted, string>;
  /** What the built-in adapter makes of the other sample, for each version. */
  converted: Both<Json>;
}

const fieldOf = ({ name, places, optional }: Drafted): Field => ({
  name,
  at: { [VERSIONS[0]]: places[0], [VERSIONS[1]]: places[1] },
  optional,
});

const otherThan = (age: Age): Age => (age === 0 ? 1 : 0);

function faultOf(drafted: Drafted, payloads: Both<Json>, conversions: Both<Conversion>): string | undefined {
  const refusal = conversions.flatMap(({ refusals }) => refusals).find(({ field }) => field === drafted.name);
  if (refusal) return refusal.message;
  const differs = both((age) => {
    const place = drafted.places[age];
    const { payload } = conversions[age];
    if (disagreement(fieldOf(drafted), { payload, place }, { payload: payloads[age], place })) return true;
    return !equal(expectedOf(drafted, age, payload), expectedOf(drafted, otherThan(age), payloads[otherThan(age)]));
  });
  const alike = equal(expectedOf(drafted, 0, payloads[0]), expectedOf(drafted, 1, payloads[1]));
  return differs.includes(true) || !alike ? 'converting one sample does not give the other' : undefined;
}

/** Keeps the fields with which the real converter turns each sample into the other. One can depend on the rest. */
export function confirm(drafts: readonly Drafted[], payloads: Both<Json>): Confirmed {
  const failed = new Map<Drafted, string>();
  for (;;) {
    const fields = drafts.filter((drafted) => !failed.has(drafted));
    const migration: Migration = { versions: VERSIONS.map((name) => ({ name })), fields: fields.map(fieldOf) };
    const conversions = both((age) =>
      converter(migration, VERSIONS[otherThan(age)], VERSIONS[age])(payloads[otherThan(age)]),
    );
    const dual = dualOf(migration, VERSIONS[1]);
    const stays = (drafted: Drafted): string | undefined =>
      dual.conflictsIn(payloads[1]).some(({ field }) => field.name === drafted.name)
        ? `the new sample still has ${drafted.columns[0].text}, with another value`
        : undefined;
    const isDual = dual.isDual(payloads[1]);
    for (const drafted of fields) {
      const fault = (isDual ? stays(drafted) : undefined) ?? faultOf(drafted, payloads, conversions);
      if (fault !== undefined) failed.set(drafted, fault);
    }
    if (!fields.some((drafted) => failed.has(drafted))) {
      return { fields, failed, converted: both((age) => conversions[age].payload) };
    }
  }
}
