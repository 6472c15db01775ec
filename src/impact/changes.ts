import { shapeOf } from '../generate/infer.js';
import { childOf, matches, withValue } from '../json/access.js';
import { equal } from '../json/equal.js';
import type { Location } from '../json/path.js';
import { EVERY_ITEM, EVERY_KEY, isWildcard } from '../json/path.js';
import { show } from '../json/stringify.js';
import type { Json, JsonObject, JsonType } from '../json/value.js';
import { isObject, typeOf } from '../json/value.js';
import { madeUpLike } from '../judge/members.js';
import { digits, list } from '../problems/words.js';
import type { Changed } from './changed.js';
import { factorNamed, retyped } from './conversions.js';
import { dateFormatOf } from './dates.js';
import { isTelling, withMoves } from './moves.js';
import { factorAt, folded, type PayloadPair, pairedAt, present } from './pairs.js';
import type { Shape } from './shape.js';

/** With fewer records than this, a value that none of them has may still be common. */
const MANY = 20;
const MOST_MEMBERS = 12;
const FEWEST_OF_A_KIND = 5;

const lacking = (some: readonly Json[], from: readonly Json[]): Json[] =>
  some.filter((value) => !from.some((other) => equal(value, other)));
export const defaultOf = ({ nodes }: Shape): Json | undefined =>
  nodes.find((node) => node.default !== undefined)?.default;

/** The one of `others` that is a member in another case, or with other separators. */
export function respelling(member: Json, others: readonly Json[]): Json | undefined {
  return others.find((other) => folded(other) === folded(member));
}

/** The members of an enum: the schema's, or those of many records that hold few different texts. */
function membersOf(shape: Shape): Json[] | undefined {
  const texts = present(shape);
  if (shape.members || texts.length < MANY || !texts.every((text) => typeof text === 'string')) return shape.members;
  const members = [...new Set(texts)];
  return members.length <= Math.min(MOST_MEMBERS, texts.length / 4) && !members.some((text) => shapeOf(text))
    ? members
    : undefined;
}

const textsOf = ({ values }: Shape): string[] =>
  values.filter((value): value is string => typeof value === 'string' && value !== '');

/** Whether every old text is a date, and every new one is written in another way, though with a number in it. */
export function isRedated(old: Shape, next: Shape): boolean {
  const [ours, theirs] = [old, next].map((shape) => textsOf(shape).slice(0, 100)) as [string[], string[]];
  const formats = new Set(ours.map(dateFormatOf));
  const isOther = (text: string): boolean => /\d/.test(text) && !formats.has(dateFormatOf(text));
  return ours.length > 0 && theirs.length > 0 && !formats.has(undefined) && theirs.every(isOther);
}

/** How members are rewritten, if all the old ones are words in one case and all the new ones in the other. */
function recasingOf(old: Shape, next: Shape): Changed['recased'] {
  const [before, after] = [textsOf(old), textsOf(next)].map((texts) =>
    [/^[a-z][a-z_-]+$/, /^[A-Z][A-Z_-]+$/].findIndex(
      (word) => texts.length > 0 && texts.every((text) => word.test(text)),
    ),
  ) as [number, number];
  if (old.members || before < 0 || after < 0 || before === after) return undefined;
  return (member) => (typeof member !== 'string' ? member : after ? member.toUpperCase() : member.toLowerCase());
}

function gapsIn(old: Shape, next: Shape): Changed['gaps'] & {} {
  const [before, after] = [old, next].map((shape) => shape.parent?.objects.length ?? 0) as [number, number];
  const wasAlways = old.key !== undefined && !old.isNamed && before >= MANY && present(old).length === before;
  const isAbsentNow = next.isNamed
    ? old.isNamed && !next.isRequired && (old.isRequired || !equal(defaultOf(old), defaultOf(next)))
    : (wasAlways || old.isRequired) && next.values.length < after;
  const wasNeverNull = old.statedTypes.length > 0 ? !old.types.includes('null') : wasAlways;
  return [
    ...(isAbsentNow ? ['absent' as const] : []),
    ...(wasNeverNull && next.types.includes('null') ? ['null' as const] : []),
  ];
}

/**
 * The new records that lack a key which their kind always had. Where only some old records have it, a kind is told by
 * its other keys, and must be common in both versions.
 */
function lackersOf({ key, parent: ours, values }: Shape, { parent: theirs }: Shape): JsonObject[] {
  if (key === undefined || !ours || !theirs || values.length === 0) return [];
  const [olds, news] = [ours.objects, theirs.objects];
  const has = (object: JsonObject): boolean => Object.hasOwn(object, key);
  const lack = news.filter((object) => !has(object));
  if (lack.length === 0 || olds.every(has)) return lack;
  const known = new Set(olds.flatMap(Object.keys));
  const kindOf = (object: JsonObject): string =>
    Object.keys(object)
      .filter((other) => other !== key && known.has(other))
      .sort()
      .join();
  const [had, lacks] = [olds.filter(has).map(kindOf), lack.map(kindOf)];
  const isCommon = (kind: string): boolean =>
    [had, lacks].every((kinds) => kinds.filter((other) => other === kind).length >= FEWEST_OF_A_KIND);
  const kinds = new Set([...new Set(had)].filter(isCommon));
  for (const object of [...olds.filter((one) => !has(one)), ...news.filter(has)]) kinds.delete(kindOf(object));
  return lack.filter((_, i) => kinds.has(lacks[i] as string));
}

/** A key of the same type that is new, and is found just where this one no longer is. */
function standInOf(old: Shape, next: Shape, lack: readonly JsonObject[]): Shape | undefined {
  const [ours, theirs] = [old.parent, next.parent] as [Shape, Shape];
  const keys = Object.keys(lack[0] ?? {}).filter(
    (other) => ours.child(other).values.length === 0 && lack.every((object) => Object.hasOwn(object, other)),
  );
  return keys
    .map((other) => theirs.child(other))
    .find(({ values, types }) => values.length === lack.length && types.some((type) => old.types.includes(type)));
}

/** How one place that both versions have has changed, apart from what is inside it. */
function* changesAt(old: Shape, next: Shape, pairs: readonly PayloadPair[]): Generator<Changed> {
  const at = { old, next, inSchema: old.nodes.length > 0 && next.nodes.length > 0 };
  const [before, after] = [old, next].map(({ types }) => types.filter((type) => type !== 'null')) as [
    JsonType[],
    JsonType[],
  ];
  const lack = lackersOf(old, next);
  const standIn = standInOf(old, next, lack);
  const isOfAKind = lack.length > 0 && !next.isNamed && old.values.length < (old.parent?.objects.length ?? 0);
  const lackers = standIn || isOfAKind ? lack : undefined;
  const gaps = lackers ? ['absent' as const] : gapsIn(old, next);
  if (gaps.length > 0) {
    const stands = defaultOf(next) === undefined ? '' : `, which stands for ${show(defaultOf(next))}`;
    yield { ...at, kind: 'optional', gaps, lackers, standIn, detail: `it may be ${list(gaps, 'or')}${stands}` };
  }
  const factor = factorAt(pairs, old, next);
  const paired = pairedAt(pairs, old, next);
  if (before.length > 0 && after.some((type) => !before.includes(type))) {
    const example = next.examples.find((value) => typeof value === 'object' && !before.includes(typeOf(value)));
    const rewritten =
      paired.length === 0 && before.length === 1 && (isObject(example) || Array.isArray(example))
        ? old.rewritten((value) => retyped(value, example))
        : undefined;
    const inner = rewritten?.values.length && after.length === 1 ? changesInside(rewritten, next, []) : undefined;
    return yield { ...at, kind: 'retyped', factor, inner, detail: `${list(before, 'or')} to ${list(after, 'or')}` };
  }
  // A place that holds several types shows a change among them only in a pair.
  const turned = paired.find(([a, b]) => typeOf(a) !== typeOf(b) && equal(retyped(a, b), b));
  if (turned) return yield { ...at, kind: 'retyped', detail: turned.map(typeOf).join(' to ') };
  if (isRedated(old, next)) {
    const detail = `dates like ${show(textsOf(old)[0])} to ones like ${show(textsOf(next)[0])}`;
    return yield { ...at, kind: 'retyped', detail, inSchema: false };
  }
  const [ours, theirs] = [old.examples, next.examples].map((all) =>
    all.filter((value) => !isObject(value) && !Array.isArray(value)),
  ) as [Json[], Json[]];
  const isRespelt =
    typeof ours[0] === 'string' &&
    lacking(ours, theirs).some((text) => respelling(text, lacking(theirs, ours)) !== undefined);
  const recased = recasingOf(old, next);
  const [had, has] = [
    membersOf(old) ?? (isRespelt || recased ? ours : undefined),
    membersOf(next) ?? (recased ? ours.map(recased) : isRespelt ? theirs : undefined),
  ];
  const isOpened = old.members !== undefined && !has && next.statedTypes.length > 0;
  const isMarker =
    /version$/i.test(old.key ?? '') && !old.members && ours.length === 1 && theirs.length === 1 && old.path.length < 3;
  const [gained, lost] =
    had && has
      ? [lacking(has, had), lacking(had, has)]
      : isOpened
        ? [[madeUpLike(had?.[0] ?? '')], []]
        : isMarker
          ? [lacking(theirs, ours), lacking(ours, theirs)]
          : [[], []];
  if (gained.length + lost.length > 0) {
    const detail = Object.entries({ gains: gained, loses: lost }).flatMap(([verb, members]) =>
      members.length > 0
        ? `${verb} ${list(
            members.map((member) => show(member)),
            'and',
            4,
          )}`
        : [],
    );
    yield {
      ...at,
      kind: 'values',
      gained,
      lost,
      isMarker,
      recased,
      detail: isOpened ? 'may hold any value' : detail.join(', '),
    };
  } else if (factor) {
    const detail = factor.per === 1 ? `${digits(factor.times)} times as large` : `${digits(factor.per)} times as small`;
    yield { ...at, kind: 'scaled', factor, detail, inSchema: false };
  } else if (
    old.values.length > 0 &&
    next.values.length > 0 &&
    (ours.length > 0 || theirs.length > 0) &&
    !equal(old.values[0], next.values[0])
  ) {
    yield { ...at, kind: 'differs', inSchema: false };
  }
}

/** Whether a version shows that it lacks a key which the other has, rather than just happening not to hold it. */
function isGone(held: Shape, lacked: Shape): boolean | 'perhaps' {
  const [ours, theirs] = [held.parent, lacked.parent] as [Shape, Shape];
  if (lacked.isNamed || lacked.values.length > 0) return false;
  if (held.isNamed && theirs.nodes.some((node) => node.properties ?? node.additionalProperties === false)) return true;
  const share = held.isRequired ? 1 : held.values.length / ours.objects.length;
  if (theirs.objects.length === 0) return false;
  const isAmple =
    held.values.length >= 3 && theirs.objects.length * 2 >= ours.objects.length && theirs.objects.length >= MANY;
  return share === 1 || share * theirs.objects.length >= 3 || isAmple || 'perhaps';
}

/** Two objects of records alike, whose keys mostly differ or whose records all change in one way. Neither version shows it alone. */
function areMaps(old: Shape, next: Shape): boolean {
  if (!old.isMap && old.keys.some((key) => old.tree.names.has(key))) return false;
  if (old.isMap || next.isMap)
    return (
      (old.isMap || old.keys.length === 0 || !old.nodes.some((node) => node.properties)) &&
      (next.isMap || next.keys.length === 0 || !next.nodes.some((node) => node.properties))
    );
  const [a, b] = [old.keys, new Set(next.keys)];
  if (a.length < 3 || b.size < 3) return false;
  const [ours, theirs] = [old, next].map((shape) => shape.child(EVERY_KEY).values) as [Json[], Json[]];
  const inAll = (entries: Json[]): string[] =>
    Object.keys(isObject(entries[0]) ? entries[0] : {}).filter((key) =>
      entries.every((entry) => childOf(entry, key) !== undefined),
    );
  const inNone = (entries: Json[], key: string): boolean => entries.every((entry) => childOf(entry, key) === undefined);
  const changeAlike =
    a.length > 3 && (inAll(ours).some((key) => inNone(theirs, key)) || inAll(theirs).some((key) => inNone(ours, key)));
  const mostlyDiffer = a.filter((key) => b.has(key)).length * 2 <= Math.max(a.length, b.size);
  return (mostlyDiffer || changeAlike) && inAll([...ours, ...theirs]).length > 0;
}

const isBlank = (value: Json): boolean => [null, [], {}].some((blank) => equal(value, blank));

const changesInside = (old: Shape, next: Shape, pairs: readonly PayloadPair[]): Changed[] =>
  changesBetween(old, next, pairs).filter(({ kind, doubtful }) => kind !== 'differs' && !doubtful);

/** Every change from one version to another. A removed object is one change, and so is a key that moved. */
export function changesBetween(oldRoot: Shape, nextRoot: Shape, pairs: readonly PayloadPair[]): Changed[] {
  const changes: Changed[] = [];

  const queue: [Shape, Shape][] = [[oldRoot, nextRoot]];
  for (const [old, next] of queue) {
    changes.push(...changesAt(old, next, pairs));
    if (old.hasItems && next.hasItems) queue.push([old.child(EVERY_ITEM), next.child(EVERY_ITEM)]);
    if (areMaps(old, next)) queue.push([old.child(EVERY_KEY), next.child(EVERY_KEY)]);
    else if (![old, next].some(({ types }) => types.length > 0 && !types.includes('object'))) {
      for (const key of new Set([...old.keys, ...next.keys])) {
        const [a, b] = [old.child(key), next.child(key)];
        const [hasOld, hasNext] = [a, b].map((shape) => shape.isNamed || shape.values.length > 0);
        if (hasOld && hasNext) queue.push([a, b]);
        const [left] = b.values;
        if (!b.isNamed && left !== undefined && b.values.every(isBlank) && a.values.some(isTelling))
          changes.push({ kind: 'removed', old: a, next: b, left, inSchema: false, doubtful: true });
        const shown = hasOld ? isGone(a, b) : isGone(b, a);
        // One situation has the key in one version, and not in the other.
        const gone =
          shown === 'perhaps' &&
          pairs.some(([payload]) => matches(payload, a.path).some(({ value }) => value !== undefined))
            ? true
            : shown;
        if (gone)
          changes.push({
            kind: hasOld ? 'removed' : 'added',
            old: a,
            next: b,
            inSchema: a.isNamed || b.isNamed,
            doubtful: hasOld && gone === 'perhaps',
          });
      }
    }
  }
  const all = withMoves(
    changes,
    (old, next) => factorAt(pairs, old, next) ?? (pairs.length > 0 ? undefined : factorNamed(old.key, next.key)),
  );
  for (const change of all.filter(({ moved }) => moved)) {
    const { old, next } = change;
    change.doubtful = false;
    if (old.children.length === 0 || next.children.length === 0) continue;
    const inner = pairs.flatMap(([a]): PayloadPair[] =>
      old.path.some(isWildcard)
        ? []
        : pairedAt(pairs, old, next)
            .slice(0, 1)
            .map(([, value]) => [a, withValue(a, old.path as Location, value)]),
    );
    change.inner = changesInside(old, next.at(old.path), inner.slice(0, 1));
  }
  const emptied = new Set(all.flatMap(({ old, moved }) => (moved ? old : [])));
  return all.filter(({ kind, old }) => kind !== 'differs' || !emptied.has(old));
}
