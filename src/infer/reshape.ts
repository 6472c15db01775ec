// Gives an old sample the shape of the new version, for when there is no new sample of the same record.

import { getChild } from '../base/json/access.js';
import { equal } from '../base/json/compare.js';
import { decimal, isComputable, isDecimalText, numberFromDecimal, numberFromText } from '../base/json/decimal.js';
import { isNumeric, isObject, type Json, jsonType } from '../base/json/value.js';
import { isSameWord, type PathChange, readKind } from './changes.js';
import { applyEdits, findValues, isContainer, type PathEdit, type PathEdits, type Profile } from './profile.js';

const FLAG_FORMATS: readonly [yes: Json, no: Json][] = [
  [true, false],
  ['true', 'false'],
  [1, 0],
  ['1', '0'],
];

/** The same value in the type of `example`, if there is only one way to write it so: 42 as "42", or "0" as false. */
export function convertToTypeOf(example: Json | undefined, value: Json): Json | undefined {
  if (isNumeric(value) && typeof example === 'string' && isDecimalText(example)) return String(value);
  if (typeof value === 'string' && isDecimalText(value) && isNumeric(example))
    return numberFromText(decimal(value).toString());
  if (typeof value !== 'boolean' && typeof example !== 'boolean') return undefined;
  const from = FLAG_FORMATS.find((spellings) => spellings.includes(value));
  const to = FLAG_FORMATS.find((spellings) => spellings.includes(example ?? null));
  return from && to?.[from.indexOf(value)];
}

const SEPARATOR = /\s*[,;|]\s*|\s+/g;

/**
 * One value as a list like `items`: `"a"` becomes `["a"]`, and `"a, b"` becomes `["a", "b"]`. Undefined if the items are of
 * another type, or do not tell whether a text is to be split.
 */
function convertToList(value: Json, items: readonly Json[]): Json[] | undefined {
  if (value === '' || items.length === 0 || items.some((item) => jsonType(item) !== jsonType(value))) return undefined;
  const separators = new Set(typeof value === 'string' ? value.match(SEPARATOR) : []);
  const [separator] = separators;
  if (separator === undefined) return [value];
  const isSplit = separators.size === 1 && items.length > 1 && !items.some((item) => String(item).includes(separator));
  return isSplit ? String(value).split(separator) : undefined;
}

/** A value in the type of `example`, where one of the two is a list and the other a text or a number. */
function convertToListOrItem(example: Json | undefined, value: Json): Json | undefined {
  if (Array.isArray(example)) return isContainer(value) ? undefined : convertToList(value, example);
  if (!Array.isArray(value) || value.length !== 1 || example === undefined || isContainer(example)) return undefined;
  return convertToList(example, value) && value[0];
}

/** How the new version writes a member that it has lost: `PAID` for `paid`. Only a sample or a schema can tell. */
function findNewMember({ gained = [], lost = [] }: PathChange, member: Json): Json | undefined {
  if (!lost.some((other) => equal(other, member))) return undefined;
  return gained.find((other) => isSameWord(other, member));
}

/** An old value as the new version would write it, if the change tells exactly how. */
function toNewFormat(change: PathChange, value: Json): Json | undefined {
  const [factor] = change.factors ?? [];
  if (change.kind === 'retyped')
    return convertToTypeOf(change.example, value) ?? convertToListOrItem(change.example, value);
  if (change.kind === 'values') return findNewMember(change, value);
  if (!factor || !isNumeric(value) || !isComputable(decimal(value))) return undefined;
  const scaled = factor >= 1 ? decimal(value).times(factor) : decimal(value).div(Math.round(1 / factor));
  return numberFromDecimal(scaled.prec(20));
}

/** Whether the change keeps the old sample's own values, and does not drop them or copy in another record's. */
export function isFormatChange(change: PathChange): boolean {
  if (change.kind === 'removed') return change.isOmittedNull === true;
  return change.node.listExamples('old').some((value) => toNewFormat(change, value) !== undefined);
}

function makeEdit(change: PathChange): PathEdit {
  const { node, kind, example, inKinds } = change;
  // A value that all the new records have, such as the number of their version.
  const constant = kind === 'values' && node.listExamples('next').length === 1 ? change.gained?.[0] : undefined;
  // If no old value can be written in the new type, another record's value stands in for it.
  const substitute = kind === 'retyped' && !isFormatChange(change) ? example : undefined;
  return (value, owner) => {
    if (inKinds && !inKinds.has(readKind(owner))) return value;
    if (kind === 'removed') return change.isOmittedNull ? (value ?? undefined) : undefined;
    if (kind === 'added') return isObject(value) && isObject(example) ? { ...example, ...value } : (value ?? example);
    if (value === undefined || value === null) return value;
    const isLost = change.lost?.some((member) => equal(member, value));
    return toNewFormat(change, value) ?? (isLost ? constant : substitute) ?? value;
  };
}

/** Whether a payload has an object of a kind that the change affects. */
export function hasAffectedKind({ node, inKinds }: PathChange, payload: Json): boolean {
  if (!inKinds || !node.parent) return true;
  return findValues(node.parent, payload).some((owner) => !isObject(owner) || inKinds.has(readKind(owner)));
}

/** Some edits, made only in the kinds of object that the changes affect. */
export function limitToKinds(edits: PathEdits, changes: readonly PathChange[]): PathEdits {
  const limited = new Map(edits);
  for (const { node, inKinds } of changes) {
    if (!inKinds) continue;
    const edit = edits.get(node) ?? ((value) => value);
    limited.set(node, (value, owner) =>
      inKinds.has(readKind(owner)) ? edit(value, owner) : getChild(owner, node.key ?? ''),
    );
  }
  return limited;
}

/** The payload with the removed keys dropped, the added ones copied from a new sample, and new types and units written. */
export function reshape(payload: Json, changes: readonly PathChange[]): Json {
  const edits = new Map<Profile, PathEdit>();
  for (const change of changes) {
    if (change.isDoubtful || change.kind === 'optional' || change.kind === 'differs') continue;
    const earlier = edits.get(change.node);
    const edit = makeEdit(change);
    edits.set(change.node, earlier ? (value, owner) => edit(earlier(value, owner), owner) : edit);
  }
  return applyEdits(payload, edits);
}
