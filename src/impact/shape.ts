import { UNOPENED } from '../fields/embedded.js';
import { pathsIn, schemaOf } from '../fields/field.js';
import { edgeValues } from '../generate/edges.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { childOf, matches } from '../json/access.js';
import { equal } from '../json/equal.js';
import type { Path, Step } from '../json/path.js';
import { contains, EVERY_ITEM, EVERY_KEY, isWildcard } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import type { Json, JsonObject, JsonType } from '../json/value.js';
import { isObject, own, typeOf } from '../json/value.js';
import type { Project } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import { isMapAt, schemasAt } from '../schema/lookup.js';
import type { SchemaBundle, SchemaNode } from '../schema/schema.js';

/** What is known of one version's payloads. */
export interface Corpus {
  version: string;
  /** From scenarios or from the command line. */
  given: (Input & { scenario?: string })[];
  traced: Json[];
}

/** Past this, what only a schema describes is left unexamined. */
export const MOST_SHAPES = 20_000;
const MOST_EXAMPLES = 6;

/** Keys that are data rather than names: ids, dates, paths and addresses. */
const DATA_KEY = /^\d|[/@ ]|\.[^.]|^[a-z]{1,8}_(?=.*\d)[\da-z]{8,}$|^(?=.*\d)[\da-f-]{12,}$/i;

interface Tree {
  project: Project;
  version: string;
  schema: SchemaBundle | undefined;
  /** Keys that are known to be names. */
  names: ReadonlySet<string>;
  size: number;
}

/** One place in a version's payloads, with every list position as one: what its samples hold there, and its schema says. */
export class Shape {
  readonly path: Path;
  readonly parent: Shape | undefined;
  readonly given: Json[];
  readonly traced: Json[];
  readonly values: Json[];
  readonly nodes: SchemaNode[];
  readonly tree: Tree;
  private readonly known = new Map<Step, Shape>();
  private readonly schemaPath: Path;
  private found: Json[] | undefined;

  constructor(
    tree: Tree,
    parent: Shape | undefined,
    path: Path,
    given: Json[],
    traced: Json[],
    schemaPath: Path = path,
  ) {
    this.schemaPath = schemaPath;
    [this.tree, this.parent, this.path, this.given, this.traced] = [tree, parent, path, given, traced];
    this.values = [...given, ...traced];
    this.nodes = tree.schema ? schemasAt(tree.schema, schemaPath, 'possible') : [];
    tree.size++;
  }

  static of(project: Project, { version, given, traced }: Corpus, names: ReadonlySet<string> = new Set()): Shape {
    const tree = { project, version, schema: schemaOf(project, version), names, size: 0 };
    return new Shape(
      tree,
      undefined,
      [],
      given.map(({ payload }) => payload),
      traced,
    );
  }

  get key(): string | undefined {
    const last = this.path.at(-1);
    return typeof last === 'string' ? last : undefined;
  }

  /** Whether the schema has it by name. */
  get isNamed(): boolean {
    const { key } = this;
    return (
      key !== undefined &&
      this.parent?.nodes.some(
        (node) => own(node.properties ?? {}, key) !== undefined || node.required?.includes(key),
      ) === true
    );
  }

  get isRequired(): boolean {
    const { key, tree, schemaPath: path } = this;
    return (
      key !== undefined &&
      !!tree.schema &&
      schemasAt(tree.schema, path.slice(0, -1), 'sure').some((node) => node.required?.includes(key))
    );
  }

  get objects(): JsonObject[] {
    return this.values.filter(isObject);
  }

  /** The values of an enum, if the schema allows no others. */
  get members(): Json[] | undefined {
    const isOpen =
      this.nodes.some((node) => !node.enum && node.type?.some((type) => type !== 'null')) &&
      !this.sure().some((node) => node.enum);
    const listed = this.nodes.flatMap((node) => node.enum ?? []).filter((member) => member !== null);
    return listed.length === 0 || isOpen ? undefined : [...distinct(listed)];
  }

  /** What the schema allows or, where it is silent, what the samples hold. */
  get types(): JsonType[] {
    const stated = this.statedTypes;
    return stated.length > 0 ? stated : [...new Set(this.values.map(typeOf))];
  }

  get statedTypes(): JsonType[] {
    const types = this.nodes.flatMap((node) => node.enum?.map(typeOf) ?? node.type ?? []);
    return [...new Set(types.map((type) => (type === 'integer' ? 'number' : type)))];
  }

  /** Whether its keys are data, so that all of them are one place. */
  get isMap(): boolean {
    const { tree, path, objects } = this;
    const isNamed = this.nodes.some((node) => Object.keys(node.properties ?? {}).length > 0);
    const declared = pathsIn(tree.project, tree.version).some(
      (other) => equal(other[path.length] as Json, EVERY_KEY as never) && contains(path, other),
    );
    if (declared || isNamed) return declared;
    if (tree.schema && isMapAt(tree.schema, path)) return true;
    const all = objects.flatMap((object) => Object.keys(object));
    const keys = [...new Set(all)];
    const isScattered =
      keys.length > 20 && all.length < 2 * keys.length && keys.length > (4 * all.length) / objects.length;
    const data = keys.filter((key) => key === '' || (DATA_KEY.test(key) && !tree.names.has(key))).length;
    return (
      isScattered ||
      (keys.length > 50 && data >= 0.9 * keys.length) ||
      (path.length > 0 && data > 0 && data === keys.length)
    );
  }

  /** The keys that its samples have or its schema names. A schema that refers to itself is followed once. */
  get keys(): string[] {
    const seen = this.objects.flatMap((object) => Object.keys(object));
    const named =
      this.isRepeat || (this.values.length === 0 && this.tree.size > MOST_SHAPES)
        ? []
        : this.nodes.flatMap((node) => Object.keys(node.properties ?? {}));
    return [...new Set([...seen, ...named])];
  }

  get hasItems(): boolean {
    const isDescribed = !this.isRepeat && this.nodes.some((node) => node.items !== undefined || node.prefixItems);
    return isDescribed || this.values.some((value) => Array.isArray(value) && value.length > 0);
  }

  /** The same, as if it stood at another path. */
  at(path: Path): Shape {
    return new Shape(this.tree, undefined, path, this.given, this.traced, this.schemaPath);
  }

  /** Its samples, each written another way, of which the schema says nothing. */
  rewritten(write: (value: Json) => Json | undefined): Shape {
    const values = this.values.map(write).filter((value) => value !== undefined);
    return new Shape({ ...this.tree, schema: undefined }, undefined, this.path, values, []);
  }

  child(step: Step): Shape {
    const all = (value: Json): (Json | undefined)[] =>
      isWildcard(step)
        ? matches(value, [step]).flatMap((match) => (match.keys.length > 0 ? [match.value] : []))
        : [childOf(value, step)];
    const inside = (value: Json): Json[] =>
      all(value).filter((found): found is Json => found !== undefined && childOf(found, UNOPENED) === undefined);
    const shape =
      this.known.get(step) ??
      new Shape(this.tree, this, [...this.path, step], this.given.flatMap(inside), this.traced.flatMap(inside), [
        ...this.schemaPath,
        step,
      ]);
    this.known.set(step, shape);
    return shape;
  }

  private below: Shape[] | undefined;

  get children(): Shape[] {
    this.below ??= [...(this.isMap ? [EVERY_KEY] : this.keys), ...(this.hasItems ? [EVERY_ITEM] : [])].map((step) =>
      this.child(step),
    );
    return this.below;
  }

  /** Values that it may hold, other than null: the samples' and then the schema's, those that are easiest to notice first. */
  get examples(): Json[] {
    if (this.found) return this.found;
    const seen = [...distinct(this.values.slice(0, 300))].filter((value) => value !== null).slice(0, MOST_EXAMPLES);
    this.found = [...distinct([...seen, ...(this.members ?? (seen.length > 0 ? [] : this.madeUp()))])];
    return this.found;
  }

  private madeUp(): Json[] {
    const { schema } = this.tree;
    const filled = this.children.filter((child) => child.examples.length > 0);
    const [item] = filled.filter((child) => child.path.at(-1) === EVERY_ITEM);
    if (item) return [[item.examples[0] as Json]];
    if (filled.length > 0)
      return [Object.fromEntries(filled.map((child) => [child.key ?? 'key', child.examples[0] as Json]))];
    if (!schema || this.nodes.length === 0 || this.types.some((type) => type === 'object' || type === 'array'))
      return [];
    const edges = edgeValues(schema, this.schemaPath).filter(
      (value) => value !== null && stringify(value).length < 100,
    );
    return edges.sort((a, b) => Number(!a) - Number(!b)).slice(0, MOST_EXAMPLES);
  }

  private sure(): SchemaNode[] {
    return this.tree.schema ? schemasAt(this.tree.schema, this.schemaPath, 'sure') : [];
  }

  private get isRepeat(): boolean {
    if (this.values.length > 0) return false;
    const described = this.nodes.filter((node) => node.properties ?? node.items);
    for (let above = this.parent; above; above = above.parent)
      if (described.some((node) => above?.nodes.includes(node))) return true;
    return false;
  }
}

/** A shape and all those inside it, the outermost first. */
export function shapesIn(root: Shape): Shape[] {
  const all = [root];
  for (const shape of all) for (const child of shape.children) all.push(child);
  return all;
}
