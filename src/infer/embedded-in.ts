import { isAbsent } from '../fields/absence.js';
import { opened, UNOPENED } from '../fields/embedded.js';
import { FORMS, objectsIn } from '../fields/embedded-text.js';
import type { Embedded, Migration } from '../fields/field.js';
import { childOf, matches } from '../json/access.js';
import { bind, contains, formatPath } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { RawMatrix } from '../project/raw.js';
import { type Both, both, otherThan, VERSIONS } from './both.js';
import { type Column, columnsOf, sameValues } from './columns.js';

type StringForm = Embedded['as'];
/** The form in which to open a column, given all those of the other version. */
type FormChoice = (column: Column, others: readonly Column[]) => StringForm | undefined;

/** A smaller share of JSON among texts is taken for chance. */
const LEAST_SHARE = 1 / 3;

const shareOf = (as: StringForm, { entries }: Column): number =>
  entries.filter(({ value }) => objectsIn(as, value).length > 0).length / entries.length;

const formOf = (column: Column): StringForm | undefined => FORMS.find((as) => shareOf(as, column) === 1);

/** The two versions, with no field yet. */
export const migrationOf = (embedded: Both<Embedded[]>): Migration => ({
  versions: [...both((age) => ({ name: VERSIONS[age], embedded: embedded[age] }))],
  fields: [],
});

export function rawVersionsOf(
  embedded: Both<Embedded[]>,
  names: Both<string> = VERSIONS,
  schemas?: Both<string>,
): RawMatrix['versions'] & {} {
  const versions = both((age) => {
    const strings = embedded[age].map(({ path, as }) =>
      as === 'json' ? formatPath(path) : { path: formatPath(path), as },
    );
    return [names[age], { ...(schemas && { schema: schemas[age] }), ...(strings.length > 0 && { embedded: strings }) }];
  });
  return Object.fromEntries(versions);
}

function openedBy(choose: FormChoice, given: Both<Json>): { embedded: Both<Embedded[]>; payloads: Both<Json> } {
  const embedded = both((): Embedded[] => []);
  for (;;) {
    const payloads = both((age) => opened(migrationOf(embedded), VERSIONS[age], given[age]));
    const columns = both((age) => columnsOf(payloads[age]));
    const found = both((age) =>
      columns[age].flatMap((column) => {
        const { path, type } = column;
        const as = type === 'string' && !path.includes(UNOPENED) && choose(column, columns[otherThan(age)]);
        return as ? [{ path, as }] : [];
      }),
    );
    if (found.flat().length === 0) return { embedded, payloads };
    both((age) => embedded[age].push(...found[age]));
  }
}

/** Whether a text is best left whole: it is the same in the other sample, or that one does not show how it is kept. */
function staysWhole(text: Column, others: readonly Column[]): boolean {
  return others.some((other) =>
    formOf(other) ? sameValues(text, other) : other.leaf && contains(other.path, text.path),
  );
}

/** The texts that hold JSON and that changed, and the samples with those opened. */
export function embeddedIn(given: Both<Json>): { embedded: Both<Embedded[]>; payloads: Both<Json> } {
  return openedBy((column, others) => {
    const as = column.path.length > 0 ? formOf(column) : undefined;
    return as && !staysWhole(column, others) ? as : undefined;
  }, given);
}

/** The places that hold JSON in any of many samples. Plain texts may stand among it, as a tool's errors do among its results. */
export function embeddedInAny(samples: Both<Json[]>): Both<Embedded[]> {
  const { embedded } = openedBy((column, others) => {
    const other = others.find(({ text }) => text === column.text);
    if (column.path.length < 1 || (other && sameValues(column, other))) return undefined;
    const isShared = (as: StringForm): boolean => {
      const shares = [column, other].map((one) => (one ? shareOf(as, one) : 0));
      return Math.min(...shares) > 0 && Math.max(...shares) >= LEAST_SHARE;
    };
    return formOf(column) ?? FORMS.find(isShared);
  }, samples);
  // The samples were opened as one list.
  return both((age) => embedded[age].map(({ path, as }) => ({ path: path.slice(1), as })));
}

/** The same as a matrix file can declare them, which allows no plain text: by position, where every sample has some. */
export function declarableIn(samples: Both<Json[]>): Both<Embedded[]> {
  const found = embeddedInAny(samples);
  return both((age) => {
    const all = samples[age].map((sample) => opened(migrationOf(found), VERSIONS[age], sample));
    return found[age].flatMap(({ path, as }) => {
      const held = all.map((payload) => matches(payload, path).filter(({ value }) => !isAbsent(value)));
      const json = held.map((texts) => texts.filter(({ value }) => childOf(value, UNOPENED) === undefined));
      if (json.some(({ length }, i) => length > 0 && length === held[i]?.length)) return [{ path, as }];
      return (json.find(({ length }) => length > 0) ?? []).map(({ keys }) => ({ path: bind(path, keys), as }));
    });
  });
}
