// Finds the strings of samples that hold JSON. A matrix file lists them as `embedded`.

import { findMatches, getChild } from '../base/json/access.js';
import { contains, fillWildcards, formatPath } from '../base/json/path.js';
import type { Json } from '../base/json/value.js';
import { type Conversion, createConverter } from '../project/fields/convert.js';
import { EMBEDDED_FORMS, openEmbedded, readEmbeddedObjects, UNOPENED } from '../project/fields/embedded.js';
import type { Embedded, Field, Migration } from '../project/fields/field.js';
import { isAbsent } from '../project/fields/stored.js';
import type { RawMatrix } from '../project/raw.js';
import {
  type Column,
  DRAFT_VERSIONS,
  getOtherSide,
  haveSameValues,
  listColumns,
  mapSides,
  type OldAndNew,
  SIDES,
} from './columns.js';

type Encoding = Embedded['as'];

/** Chooses how to decode a column of strings, given the other version's columns. Undefined leaves them as strings. */
type EncodingChoice = (column: Column, otherColumns: readonly Column[]) => Encoding | undefined;

interface OpenedPayloads {
  embedded: OldAndNew<Embedded[]>;
  payloads: OldAndNew<Json>;
}

/** If a smaller share of a column's strings hold JSON, that is taken for chance. */
const MIN_JSON_SHARE = 1 / 3;

function measureJsonShare(encoding: Encoding, { entries }: Column): number {
  return entries.filter(({ value }) => readEmbeddedObjects(encoding, value).length > 0).length / entries.length;
}

/** The encoding in which every string of a column holds JSON. */
function detectEncoding(column: Column): Encoding | undefined {
  return EMBEDDED_FORMS.find((encoding) => measureJsonShare(encoding, column) === 1);
}

/** A migration from `v1` to `v2` that has no fields yet. */
export function makeEmptyMigration(embedded: OldAndNew<Embedded[]>): Migration {
  return { versions: SIDES.map((side) => ({ name: DRAFT_VERSIONS[side], embedded: embedded[side] })), fields: [] };
}

/** Converts payloads, whose embedded JSON is open, from `v1` to `v2`. */
export function createDraftConverter(fields: Field[]): (payload: Json) => Conversion {
  return createConverter({ ...makeEmptyMigration([[], []]), fields }, ...DRAFT_VERSIONS);
}

/** The `versions` section of a matrix file. */
export function makeVersionsSection(
  embedded: OldAndNew<Embedded[]>,
  names: OldAndNew<string> = DRAFT_VERSIONS,
  schemas?: OldAndNew<string>,
): NonNullable<RawMatrix['versions']> {
  const versions = mapSides((side) => {
    const strings = embedded[side].map(({ path, as }) =>
      as === 'json' ? formatPath(path) : { path: formatPath(path), as },
    );
    return [
      names[side],
      { ...(schemas && { schema: schemas[side] }), ...(strings.length > 0 && { embedded: strings }) },
    ];
  });
  return Object.fromEntries(versions);
}

/** Decodes the chosen strings, and then the chosen strings inside those, until none is left. */
function openStrings(given: OldAndNew<Json>, chooseEncoding: EncodingChoice): OpenedPayloads {
  const embedded: OldAndNew<Embedded[]> = [[], []];
  for (;;) {
    const payloads = mapSides((side) => openEmbedded(makeEmptyMigration(embedded), DRAFT_VERSIONS[side], given[side]));
    const columns = mapSides((side) => listColumns(payloads[side]));
    const countBefore = embedded.flat().length;
    for (const side of SIDES) {
      for (const column of columns[side]) {
        if (column.type !== 'string' || column.path.includes(UNOPENED)) continue;
        const encoding = chooseEncoding(column, columns[getOtherSide(side)]);
        if (encoding) embedded[side].push({ path: column.path, as: encoding });
      }
    }
    if (embedded.flat().length === countBefore) return { embedded, payloads };
  }
}

/** Decodes the strings of two samples that hold JSON and that changed. */
export function openChangedStrings(given: OldAndNew<Json>): OpenedPayloads {
  return openStrings(given, (column, otherColumns) => {
    const encoding = column.path.length > 0 ? detectEncoding(column) : undefined;
    // There is nothing to compare inside if the other sample has the same string, or has a plain value in its place.
    const makesOpeningUseless = (other: Column): boolean =>
      detectEncoding(other) ? haveSameValues(column, other) : other.isLeaf && contains(other.path, column.path);
    return encoding && !otherColumns.some(makesOpeningUseless) ? encoding : undefined;
  });
}

/** The paths that hold JSON in any of many samples. Some may hold plain text there, such as a tool's error message. */
export function findEmbeddedInAny(samples: OldAndNew<Json[]>): OldAndNew<Embedded[]> {
  const { embedded } = openStrings(samples, (column, otherColumns) => {
    const other = otherColumns.find(({ pathText }) => pathText === column.pathText);
    if (!other) return detectEncoding(column);
    if (haveSameValues(column, other)) return undefined;
    const isUsedByBoth = (encoding: Encoding): boolean => {
      const shares = [measureJsonShare(encoding, column), measureJsonShare(encoding, other)];
      return Math.min(...shares) > 0 && Math.max(...shares) >= MIN_JSON_SHARE;
    };
    return detectEncoding(column) ?? EMBEDDED_FORMS.find(isUsedByBoth);
  });
  // Each version's samples were opened as one list, so every path starts with a `[*]` too many.
  return mapSides((side) => embedded[side].map(({ path, as }) => ({ path: path.slice(1), as })));
}

/**
 * The paths that a matrix file can list as `embedded`, which allows no plain text. If every sample mixes JSON with plain
 * text in a list, the JSON is named by its position: `content[1].text`.
 */
export function findDeclarableEmbedded(samples: OldAndNew<Json[]>): OldAndNew<Embedded[]> {
  const found = findEmbeddedInAny(samples);
  return mapSides((side) => {
    const payloads = samples[side].map((sample) =>
      openEmbedded(makeEmptyMigration(found), DRAFT_VERSIONS[side], sample),
    );
    return found[side].flatMap(({ path, as }) => {
      let byPosition: Embedded[] = [];
      for (const payload of payloads) {
        const strings = findMatches(payload, path).filter(({ value }) => !isAbsent(value));
        const withJson = strings.filter(({ value }) => getChild(value, UNOPENED) === undefined);
        if (withJson.length > 0 && withJson.length === strings.length) return [{ path, as }];
        if (byPosition.length === 0) byPosition = withJson.map(({ keys }) => ({ path: fillWildcards(path, keys), as }));
      }
      return byPosition;
    });
  });
}
