// Lists how the new version of a payload differs from the old one. Pairs show it directly. Schemas, and samples of
// different records, show only changes of shape. Nothing here runs code, and nothing here decides a verdict.

import { groupBy } from '../base/collections.js';
import { getChild } from '../base/json/access.js';
import { equal } from '../base/json/compare.js';
import { isWildcard, type Step } from '../base/json/path.js';
import { show } from '../base/json/text.js';
import type { Json, JsonObject } from '../base/json/value.js';
import { formatList } from '../base/problems/words.js';
import { classifyEdits, compareValues, type PathChange, readKind, withoutNulls } from './changes.js';
import { guessMoves } from './names.js';
import type { ValueEdit } from './pair-edits.js';
import { isRecordOrMap, type Profile } from './profile.js';
import { MANY_RECORDS } from './samples.js';

/** One kind of object at one path, in both versions. */
interface ObjectsOfKind {
  kind: string;
  old: JsonObject[];
  next: JsonObject[];
}

/**
 * Whether a key of the version `having` is missing from the other version: surely, or perhaps only from its samples.
 * Undefined if it is not missing.
 */
function isKeyMissing(
  child: Profile,
  objects: ObjectsOfKind,
  having: 'old' | 'next',
): 'surely' | 'perhaps' | undefined {
  const lacking = having === 'old' ? 'next' : 'old';
  const hasKey = (object: JsonObject): boolean => Object.hasOwn(object, child.key as string);
  if (child[lacking].isInSchema || objects[lacking].some(hasKey)) return undefined;
  const listsItsKeys = child.parent?.[lacking].schemas.some(
    (node) => node.properties ?? node.additionalProperties === false,
  );
  if (child[having].isInSchema && listsItsKeys) return 'surely';
  const count = objects[having].filter(hasKey).length;
  const share = child[having].isRequired ? 1 : count / objects[having].length;
  if (!(share > 0) || objects[lacking].length === 0) return undefined;
  const expectedCount = share * objects[lacking].length;
  return share === 1 || expectedCount >= 3 || (count >= 3 && expectedCount >= 1.5) ? 'surely' : 'perhaps';
}

/** Whether a key that the old version always filled may now be absent or null. */
function findNewAbsence(child: Profile, { old, next }: ObjectsOfKind): PathChange | undefined {
  const key = child.key as string;
  const wasAlwaysFilled =
    !child.old.isInSchema && old.length >= MANY_RECORDS && old.every((one) => (getChild(one, key) ?? null) !== null);
  const lacking = next.filter((object) => !Object.hasOwn(object, key));
  const defaultValue = child.next.schemaDefault;
  const mayBeAbsent = child.next.isInSchema
    ? child.old.isInSchema &&
      !child.next.isRequired &&
      (child.old.isRequired || !equal(child.old.schemaDefault, defaultValue))
    : (wasAlwaysFilled || child.old.isRequired) && lacking.length > 0;
  const wasNeverNull = child.old.schemaTypes.length > 0 ? !child.old.schemaTypes.includes('null') : wasAlwaysFilled;
  const mayBeNull =
    wasNeverNull && (child.next.schemaTypes.includes('null') || next.some((one) => getChild(one, key) === null));

  // A key that is new, and is found in just those objects that lack this one, has taken its place there.
  const isReplacement = (other: string): boolean =>
    !old.some((object) => Object.hasOwn(object, other)) &&
    next.every((object) => Object.hasOwn(object, other) !== Object.hasOwn(object, key));
  const replacement =
    old.every((object) => Object.hasOwn(object, key)) &&
    old.length > 0 &&
    Object.keys(lacking[0] ?? {}).find(isReplacement);
  if (replacement)
    return { node: child, kind: 'removed', detail: 'in some records', movedTo: child.parent?.childFor(replacement) };

  const gaps = [...(mayBeAbsent ? (['absent'] as const) : []), ...(mayBeNull ? (['null'] as const) : [])];
  const detail = `may be ${formatList(gaps, 'or')}${defaultValue === undefined ? '' : `, which stands for ${show(defaultValue)}`}`;
  return gaps.length > 0
    ? { node: child, kind: 'optional', gaps, detail, isInSchema: child.next.isInSchema }
    : undefined;
}

/** The objects of each kind that both versions have. A version whose objects have no `type` is of every kind. */
function groupByKind(old: JsonObject[], next: JsonObject[]): ObjectsOfKind[] {
  if (![old, next].every((objects) => objects.some((object) => readKind(object) !== '')))
    return [{ kind: '*', old, next }];
  const newByKind = groupBy(next, readKind);
  const groups = [...groupBy(old, readKind)].map(([kind, objects]) => ({
    kind,
    old: objects,
    next: newByKind.get(kind) ?? [],
  }));
  return groups.filter((group) => group.next.length > 0);
}

/** The changes that the schemas and the samples show, when the samples are not taken as pairs. */
function listShapeChanges(root: Profile): PathChange[] {
  const changes = new Map<Profile, PathChange[]>();
  const note = (change: PathChange | undefined, kind: string): void => {
    if (!change) return;
    const atNode = changes.get(change.node) ?? [];
    const same = atNode.find((other) => other.kind === change.kind && other.isDoubtful === change.isDoubtful);
    if (same) same.inKinds?.add(kind);
    else changes.set(change.node, [...atNode, { ...change, inKinds: kind === '*' ? undefined : new Set([kind]) }]);
  };

  const visit = (node: Profile, old: Json[], next: Json[], ownerKind: string): void => {
    note(compareValues(node, withoutNulls(old), withoutNulls(next)), ownerKind);
    const byKind = groupByKind(old.filter(isRecordOrMap), next.filter(isRecordOrMap));
    // What only the schemas say holds for every kind, also for those that no sample has.
    if (byKind[0]?.kind !== '*' && node.old.schemas.length > 0) byKind.unshift({ kind: '*', old: [], next: [] });
    for (const child of node.children) {
      const step = child.path.at(-1) as Step;
      if (isWildcard(step)) {
        visit(child, node.collect(old, step), node.collect(next, step), '*');
        continue;
      }
      for (const objects of byKind) {
        const oldValues = node.collect(objects.old, step);
        const newValues = node.collect(objects.next, step);
        const removed = isKeyMissing(child, objects, 'old');
        if (removed) {
          note(
            { node: child, kind: 'removed', isDoubtful: removed === 'perhaps', isInSchema: child.old.isInSchema },
            objects.kind,
          );
        } else if (isKeyMissing(child, objects, 'next')) {
          const example = withoutNulls(newValues)[0] ?? child.listExamples('next')[0] ?? null;
          note({ node: child, kind: 'added', example, isInSchema: child.next.isInSchema }, objects.kind);
        } else if (oldValues.length + newValues.length > 0 || child.old.isInSchema) {
          note(findNewAbsence(child, objects), objects.kind);
          visit(child, oldValues, newValues, objects.kind);
        }
      }
    }
  };
  visit(root, root.old.values, root.next.values, '*');
  return [...changes.values()].flat();
}

/** Gives each removed key its likely new place, among the added keys and all that is inside them. */
function addMoves(changes: readonly PathChange[]): void {
  const removed = changes.filter(({ kind, movedTo }) => kind === 'removed' && !movedTo);
  if (removed.length === 0) return;
  const newNodes = changes.filter(({ kind }) => kind === 'added').flatMap(({ node }) => node.listSubtree());
  const movedTo = guessMoves(
    new Map(removed.map(({ node }) => [node, node.old.values[0]])),
    new Map(newNodes.filter(({ key }) => key !== undefined).map((node) => [node, node.next.values[0]])),
  );
  for (const change of removed) {
    change.movedTo = movedTo.get(change.node);
    if (change.movedTo) change.isDoubtful = false;
  }
}

/**
 * Many encoders leave out a key whose value is null. If the new samples have no null and no new key, then a key that was
 * always null may well come back once it has a value.
 */
function markOmittedNulls(root: Profile, changes: readonly PathChange[]): void {
  const omitted = changes.filter(
    ({ kind, node }) => kind === 'removed' && !node.old.isInSchema && node.old.values.every((value) => value === null),
  );
  if (omitted.length === 0 || changes.some(({ kind }) => kind === 'added')) return;
  if (root.listSubtree().some((node) => node.next.values.includes(null))) return;
  for (const change of omitted) change.isOmittedNull = true;
}

/** Every change between the versions. Where pairs show a change, only a schema can add another at the same path. */
export function listChanges(root: Profile, pairEdits: ReadonlyMap<Profile, ValueEdit[]>): PathChange[] {
  const fromPairs = new Map([...pairEdits].map(([node, edits]) => [node, classifyEdits(node, edits)]));
  const changes = [...fromPairs.values()];
  for (const change of listShapeChanges(root)) {
    const fromPair = fromPairs.get(change.node);
    if (!fromPair) changes.push(change);
    else if (fromPair.kind === change.kind) Object.assign(fromPair, change, { isDoubtful: false, inKinds: undefined });
    else if (change.isInSchema) changes.push(change);
  }
  addMoves(changes);
  markOmittedNulls(root, changes);
  return changes;
}
