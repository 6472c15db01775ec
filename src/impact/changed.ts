import type { Field, Migration } from '../fields/field.js';
import { pathsOf, placeOf } from '../fields/field.js';
import type { Path } from '../json/path.js';
import { contains, overlaps } from '../json/path.js';
import type { Json, JsonObject } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import type { ChangeKind } from './answer.js';
import type { Factor } from './conversions.js';
import type { Shape } from './shape.js';

/** A change, with what is needed to make it in a payload. */
export interface Changed {
  kind: ChangeKind;
  /** The place in each version. For a removed key, `next` is where it moved to, if it did. */
  old: Shape;
  next: Shape;
  moved?: boolean;
  /** Only the string that holds it has changed, so an opened payload needs nothing done to it. */
  reembedded?: boolean;
  factor?: Factor | undefined;
  /** Members that one version has and the other lacks. */
  gained?: Json[];
  lost?: Json[];
  /** For `optional`: the ways in which the value may now be lacking. */
  gaps?: ('absent' | 'null')[];
  /** For `values`: the case in which every member is now written, also those that no sample shows. */
  recased?: ((member: Json) => Json) | undefined;
  /** The changes inside an object or a list: at their old paths if it moved, and at their new ones if it is retyped. */
  inner?: Changed[];
  /** For `optional`: the objects that lack it, where those are records of one kind. */
  lackers?: JsonObject[] | undefined;
  /** For `optional`: a new key that stands in just those objects that lack this one. */
  standIn?: Shape | undefined;
  /** For `values`: the key numbers the version, so that every payload now has the new member. */
  isMarker?: boolean;
  /** For `removed`: the key is still there, and holds only this null or empty value. */
  left?: Json | undefined;
  /** For `removed`: the other version has too few samples to show it. */
  doubtful?: boolean;
  detail?: string | undefined;
  inSchema: boolean;
}

/** The declared field whose value, or whose currency, is at or around a path of a version. */
export function fieldAt({ fields }: Migration, version: string, path: Path): Field | undefined {
  return fields.find((field) => pathsOf(placeOf(field, version)).some((declared) => contains(declared, path)));
}

/** The field that makes a change the affair of `run` and `fuzz`. */
export function fieldCovering(
  { project, build, version }: RoutedCell,
  { kind, old, next }: Changed,
): Field | undefined {
  if (kind !== 'added') return fieldAt(project, build.reads, old.path);
  return project.fields.find((field) =>
    pathsOf(placeOf(field, version)).some((declared) => overlaps(declared, next.path)),
  );
}
