import { embeddedIssues, opened } from '../fields/embedded.js';
import { TEXT_FORMS } from '../fields/embedded-text.js';
import type { Embedded, Migration } from '../fields/field.js';
import { matches } from '../json/access.js';
import { contains } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { type Column, columnsOf, sameValues } from './columns.js';
import { type Both, both, otherThan, VERSIONS } from './sample.js';

function formOf({ type, entries }: Column): Embedded['as'] | undefined {
  const holds = (as: Embedded['as'], text: string): boolean =>
    [TEXT_FORMS[as].read(text, false) ?? null].flat().some(isObject);
  const forms = type === 'string' ? (['json', 'base64', 'lines'] as const) : [];
  return forms.find((as) => entries.every(({ value }) => holds(as, value as string)));
}

/** The two versions, with no field yet. */
export const migrationOf = (embedded: Both<Embedded[]>): Migration => ({
  versions: [...both((age) => ({ name: VERSIONS[age], embedded: embedded[age] }))],
  fields: [],
});

/** Whether a text is best left whole: it is the same in the other sample, or that one does not show how it is kept. */
function staysWhole(text: Column, others: readonly Column[]): boolean {
  return others.some((other) =>
    formOf(other) ? sameValues(text, other) : other.leaf && contains(other.path, text.path),
  );
}

/** The texts that hold JSON and that changed, and the samples with those opened. */
export function embeddedIn(given: Both<Json>): { embedded: Both<Embedded[]>; payloads: Both<Json> } {
  const embedded = both((): Embedded[] => []);
  for (;;) {
    const payloads = both((age) => opened(migrationOf(embedded), VERSIONS[age], given[age]));
    const columns = both((age) => columnsOf(payloads[age]));
    const found = both((age) =>
      columns[age].flatMap((column) => {
        const as = column.path.length > 0 && formOf(column);
        return as && !staysWhole(column, columns[otherThan(age)]) ? [{ path: column.path, as }] : [];
      }),
    );
    if (found.flat().length === 0) return { embedded, payloads };
    both((age) => embedded[age].push(...found[age]));
  }
}

/** Those of the first two of many samples, if all the others have them too. */
export function embeddedInAll(samples: Both<Json[]>): Both<Embedded[]> {
  const { embedded } = embeddedIn(both((age) => samples[age][0] as Json));
  const migration = migrationOf(embedded);
  const fit = both((age) =>
    samples[age].every((sample) => {
      const payload = opened(migration, VERSIONS[age], sample);
      const isHeld = ({ path }: Embedded): boolean => matches(payload, path).some(({ value }) => value);
      return embedded[age].every(isHeld) && embeddedIssues(migration, VERSIONS[age], payload).length === 0;
    }),
  );
  return fit.includes(false) ? [[], []] : embedded;
}
