// A profile lays two versions of a payload over each other. It is a tree with one node for each path, such as
// `items[*].price`, and each node holds what the samples and the schema of either version say about that path.

import { getOrCreate, sumBy } from '../base/collections.js';
import { getChild } from '../base/json/access.js';
import { distinct } from '../base/json/compare.js';
import { contains, EVERY_ITEM, EVERY_KEY, isWildcard, type Key, type Path, type Step } from '../base/json/path.js';
import { stringify } from '../base/json/text.js';
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonType,
  jsonType,
  setOwn,
  shallowCopy,
} from '../base/json/value.js';
import { UNOPENED } from '../project/fields/embedded.js';
import { edgeValues } from '../schema/generate/edge-payloads.js';
import { findSchemasAt, isMapAt } from '../schema/lookup.js';
import type { SchemaBundle, SchemaNode } from '../schema/schema.js';

/** Past this many nodes, the paths that only a schema describes are left out of the tree. */
export const MAX_PATHS = 20_000;
const MAX_EXAMPLES = 6;

/** Keys that look like data and not like names: ids, dates, file paths and addresses. */
export const DATA_KEY: RegExp = /^$|^\d|[/@ ]|\.[^.]|^[a-z]{1,8}_(?=.*\d)[\da-z]{8,}$|^(?=.*\d)[\da-f-]{12,}$/i;

/** What is known of one version. Its payloads have their embedded JSON opened. */
export interface VersionSamples {
  payloads: Json[];
  schema?: SchemaBundle | undefined;
}

/** Whether paths lead into this object. They do not lead into the wrapper of embedded JSON that failed to open. */
export function isRecordOrMap(value: Json | undefined): value is JsonObject {
  return isObject(value) && !Object.hasOwn(value, UNOPENED);
}

export function isContainer(value: Json | undefined): value is JsonObject | Json[] {
  return Array.isArray(value) || isRecordOrMap(value);
}

/** Counts a value and all those inside it. */
export function countValues(value: Json): number {
  return isContainer(value) ? 1 + sumBy(Object.values(value), countValues) : 1;
}

/** What one version holds at one path. */
export class VersionProfile {
  /** The parts of the schema that can apply here. */
  readonly schemas: SchemaNode[];

  constructor(
    readonly values: Json[],
    private readonly bundle: SchemaBundle | undefined,
    private readonly path: Path,
    private readonly parent?: VersionProfile,
  ) {
    this.schemas = bundle ? findSchemasAt(bundle, path, 'possible') : [];
  }

  inside(step: Step, values: Json[]): VersionProfile {
    return new VersionProfile(values, this.bundle, [...this.path, step], this);
  }

  get objects(): JsonObject[] {
    return this.values.filter(isRecordOrMap);
  }

  /** Whether the schema lists this key, and does not merely allow it. */
  get isInSchema(): boolean {
    const key = this.path.at(-1);
    if (typeof key !== 'string' || !this.parent) return false;
    return this.parent.schemas.some((node) => getOwn(node.properties ?? {}, key) ?? node.required?.includes(key));
  }

  get isRequired(): boolean {
    const key = this.path.at(-1);
    if (typeof key !== 'string' || !this.bundle) return false;
    return findSchemasAt(this.bundle, this.path.slice(0, -1), 'sure').some((node) => node.required?.includes(key));
  }

  /** Whether the key may be left out: by the schema if that lists it, and else by the samples. */
  get isOptional(): boolean {
    return this.isInSchema ? !this.isRequired : this.values.length < (this.parent?.objects.length ?? 0);
  }

  get isMapInSchema(): boolean {
    return this.bundle !== undefined && isMapAt(this.bundle, this.path);
  }

  get schemaDefault(): Json | undefined {
    return this.schemas.find((node) => node.default !== undefined)?.default;
  }

  /** The members of an enum, if the schema allows no other values. */
  get schemaMembers(): Json[] | undefined {
    const listed = this.schemas.flatMap((node) => node.enum ?? []).filter((member) => member !== null);
    if (listed.length === 0 || !this.bundle) return undefined;
    const hasOpenAlternative = this.schemas.some((node) => !node.enum && node.type?.some((type) => type !== 'null'));
    const isAlwaysEnum = findSchemasAt(this.bundle, this.path, 'sure').some((node) => node.enum);
    return hasOpenAlternative && !isAlwaysEnum ? undefined : [...distinct(listed)];
  }

  get schemaTypes(): JsonType[] {
    const types = this.schemas.flatMap((node) => node.enum?.map(jsonType) ?? node.type ?? []);
    return [...new Set(types.map((type) => (type === 'integer' ? 'number' : type)))];
  }

  /** The keys that the schema lists inside this value. */
  get schemaKeys(): string[] {
    return this.repeatsSchema ? [] : this.schemas.flatMap((node) => Object.keys(node.properties ?? {}));
  }

  get hasItems(): boolean {
    if (this.values.some((value) => Array.isArray(value) && value.length > 0)) return true;
    return !this.repeatsSchema && this.schemas.some((node) => node.items !== undefined || node.prefixItems);
  }

  /** Values at the limits of the schema. Those that are easiest to notice in a reading come first. */
  listSchemaEdges(): Json[] {
    if (!this.bundle || this.schemas.length === 0) return [];
    const edges = edgeValues(this.bundle, this.path).filter((value) => value !== null && stringify(value).length < 100);
    return edges.sort((a, b) => Number(!a) - Number(!b));
  }

  /** A schema that refers to itself is followed once, and deeper only as far as the samples go. */
  private get repeatsSchema(): boolean {
    if (this.values.length > 0) return false;
    const described = this.schemas.filter((node) => node.properties ?? node.items);
    for (let outer = this.parent; outer; outer = outer.parent) {
      const { schemas } = outer;
      if (described.some((node) => schemas.includes(node))) return true;
    }
    return false;
  }
}

/** What all the nodes of one tree share. */
interface ProfileTree {
  /** The words in the consumer's source. A key that is one of them is a name, however much it looks like data. */
  sourceWords: ReadonlySet<string>;
  /** The paths of declared fields. A `*` in one marks a map. */
  declaredPaths: readonly Path[];
  size: number;
}

export type ProfileSide = 'old' | 'next';

/** One path, in the version that the code was written for (`old`) and in the other one (`next`). */
export class Profile {
  /** Whether the keys of the object here are data, so that all of its entries share the path `*`. */
  readonly isMap: boolean;
  private readonly known = new Map<Step, Profile>();
  private listed: Profile[] | undefined;
  private readonly examples: Partial<Record<ProfileSide, Json[]>> = {};

  private constructor(
    readonly tree: ProfileTree,
    readonly parent: Profile | undefined,
    readonly path: Path,
    readonly old: VersionProfile,
    readonly next: VersionProfile,
  ) {
    tree.size++;
    this.isMap = isMap(this);
  }

  static create(old: VersionSamples, next: VersionSamples, names: Omit<ProfileTree, 'size'>): Profile {
    const profileOf = ({ payloads, schema }: VersionSamples): VersionProfile =>
      new VersionProfile(payloads, schema, []);
    return new Profile({ ...names, size: 0 }, undefined, [], profileOf(old), profileOf(next));
  }

  get root(): Profile {
    return this.parent?.root ?? this;
  }

  get key(): string | undefined {
    const last = this.path.at(-1);
    return typeof last === 'string' ? last : undefined;
  }

  get children(): Profile[] {
    if (this.listed) return this.listed;
    const steps = new Set<Step>();
    for (const side of [this.old, this.next]) {
      for (const object of side.objects) for (const key in object) steps.add(this.stepFor(key));
      if (side.values.length > 0 || this.tree.size < MAX_PATHS) for (const key of side.schemaKeys) steps.add(key);
      if (side.hasItems) steps.add(EVERY_ITEM);
    }
    if (this.isMap) steps.add(EVERY_KEY);
    this.listed = [...steps].map((step) => this.child(step));
    return this.listed;
  }

  /** The node for a key or an index of a real payload. */
  childFor(key: Key): Profile {
    return this.child(this.stepFor(key));
  }

  /** The node at a path inside this one, such as a field's. */
  findNode(path: Path): Profile {
    return path.reduce<Profile>((node, step) => (isWildcard(step) ? node.child(step) : node.childFor(step)), this);
  }

  child(step: Step): Profile {
    let child = this.known.get(step);
    if (child) return child;
    const inside = (side: VersionProfile): VersionProfile => side.inside(step, this.collect(side.values, step));
    child = new Profile(this.tree, this, [...this.path, step], inside(this.old), inside(this.next));
    this.known.set(step, child);
    return child;
  }

  /** What some values of this node hold one step further in. */
  collect(values: readonly Json[], step: Step): Json[] {
    const found: Json[] = [];
    for (const value of values) {
      if (Array.isArray(value) && step === EVERY_ITEM) for (const item of value) found.push(item);
      if (!isRecordOrMap(value) || step === EVERY_ITEM) continue;
      const keys = isWildcard(step) ? Object.keys(value).filter((key) => this.stepFor(key) === step) : [String(step)];
      for (const key of keys) if (Object.hasOwn(value, key)) found.push(value[key] as Json);
    }
    return found;
  }

  /** This node and all those inside it, the outermost first. */
  listSubtree(): Profile[] {
    const all: Profile[] = [this];
    for (const node of all) for (const child of node.children) all.push(child);
    return all;
  }

  isInside(outer: Profile): boolean {
    return this === outer || (this.parent?.isInside(outer) ?? false);
  }

  /** A few values other than null that one version may hold here: from its samples, or else from its schema. */
  listExamples(side: ProfileSide): Json[] {
    if (this.examples[side]) return this.examples[side];
    const sampled = this[side].values.filter((value) => value !== null);
    const seen = [...distinct(sampled.slice(0, sampled.some(isContainer) ? 1 : 300))].slice(0, MAX_EXAMPLES);
    const fromSchema = this[side].schemaMembers ?? (seen.length > 0 ? [] : this.makeExamplesFromSchema(side));
    this.examples[side] = [...distinct([...seen, ...fromSchema])];
    return this.examples[side];
  }

  private makeExamplesFromSchema(side: ProfileSide): Json[] {
    if (this[side].schemas.length === 0) return [];
    const object: JsonObject = {};
    for (const child of this.children) {
      const [example] = child.listExamples(side);
      if (example === undefined) continue;
      if (child.path.at(-1) === EVERY_ITEM) return [[example]];
      setOwn(object, child.key ?? 'key', example);
    }
    if (Object.keys(object).length > 0) return [object];
    const edges = this[side].listSchemaEdges().filter((value) => !isContainer(value));
    return edges.slice(0, MAX_EXAMPLES);
  }

  private stepFor(key: Key): Step {
    if (typeof key === 'number') return EVERY_ITEM;
    return this.isMap && !this.tree.sourceWords.has(key) ? EVERY_KEY : key;
  }
}

/** The one rule that tells a map from a record. A field or a schema decides if there is one, and otherwise the keys do. */
function isMap({ tree, path, old, next }: Profile): boolean {
  const sides = [old, next];
  if (tree.declaredPaths.some((declared) => declared[path.length] === EVERY_KEY && contains(path, declared)))
    return true;
  if (sides.some((side) => side.schemaKeys.length > 0)) return false;
  if (sides.some((side) => side.isMapInSchema)) return true;

  const objects = [...old.objects, ...next.objects];
  const allKeys = objects.flatMap((object) => Object.keys(object));
  const keys = [...new Set(allKeys)];
  if (keys.length === 0) return false;
  const dataKeys = keys.filter((key) => DATA_KEY.test(key) && !tree.sourceWords.has(key));
  if (path.length > 0 && dataKeys.length === keys.length) return true;
  const numberedKeys = keys.filter((key) => DATA_KEY.test(key) || /\d/.test(key));
  if (keys.length > 50 && numberedKeys.length >= 0.9 * keys.length) return true;
  // Each object has a few keys of its own, out of many.
  const keysPerObject = allKeys.length / objects.length;
  if (keys.length > 20 && keys.length > 4 * keysPerObject && allKeys.length < 3 * keys.length) return true;

  // Records of one shape, under keys that the code never names: `{ chalk: { version }, debug: { version } }`.
  const entries = objects.flatMap((object) => Object.values(object));
  const [first] = entries;
  if (keys.length < 4 || !isRecordOrMap(first) || keys.some((key) => tree.sourceWords.has(key))) return false;
  return Object.keys(first).some((key) => entries.every((entry) => getChild(entry, key) !== undefined));
}

/** Gives the new value at one path of a payload, or undefined to take the key out. `owner` is the object that holds it. */
export type PathEdit = (value: Json | undefined, owner: JsonObject | undefined) => Json | undefined;
export type PathEdits = ReadonlyMap<Profile, PathEdit>;

/** A copy of the payload with each edit made wherever its path matches. Parts that no edit changes are shared. */
export function applyEdits(payload: Json, edits: PathEdits): Json {
  const [first] = edits.keys();
  if (!first) return payload;
  const affectedChildren = new Map<Profile, Set<Profile>>();
  for (const edited of edits.keys()) {
    for (let node = edited; node.parent; node = node.parent) {
      getOrCreate(affectedChildren, node.parent, () => new Set()).add(node);
    }
  }

  const editObject = (node: Profile, object: JsonObject, children: Set<Profile>): JsonObject => {
    let result = object;
    for (const child of children) {
      const keys =
        child.key === undefined ? Object.keys(object).filter((key) => node.childFor(key) === child) : [child.key];
      for (const key of keys) {
        const edited = visit(child, getOwn(object, key), object);
        if (edited === getOwn(object, key)) continue;
        if (result === object) result = shallowCopy(object);
        if (edited === undefined) delete result[key];
        else setOwn(result, key, edited);
      }
    }
    return result;
  };

  const visit = (node: Profile, value: Json | undefined, owner?: JsonObject): Json | undefined => {
    const children = affectedChildren.get(node);
    let result = value;
    if (children && isRecordOrMap(value)) result = editObject(node, value, children);
    if (children && Array.isArray(value) && children.has(node.child(EVERY_ITEM))) {
      result = value.map((item) => visit(node.child(EVERY_ITEM), item)).filter((item) => item !== undefined);
    }
    const edit = edits.get(node);
    return edit ? edit(result, owner) : result;
  };
  return visit(first.root, payload) ?? null;
}

/** Every value of one payload at a node. */
export function findValues(node: Profile, payload: Json): Json[] {
  if (!node.parent) return [payload];
  return node.parent.collect(findValues(node.parent, payload), node.path.at(-1) as Step);
}
