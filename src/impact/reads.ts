import { around } from '../checks/other-values.js';
import { unstable } from '../checks/stable.js';
import { isAbsent } from '../fields/absence.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { matches, withValue } from '../json/access.js';
import { equal } from '../json/equal.js';
import { contains } from '../json/path.js';
import type { Json, JsonType } from '../json/value.js';
import { isNumeric, isObject, typeOf } from '../json/value.js';
import { sameResult } from '../judge/judge.js';
import { sameButForEcho } from '../judge/members.js';
import type { Result } from '../judge/result.js';
import type { Literals } from '../runners/literals.js';
import type { Edits, Reader, Start } from './reader.js';
import { culprits, withEdits } from './reader.js';
import type { Shape } from './shape.js';

const MOST_ROUNDS = 12;
const MOST_STARTS = 12;

/** The places that a build reads, each with payloads in which it was seen to matter. */
export type Reads = Map<Shape, Start[]>;

const isFilled = (value: Json | undefined): boolean =>
  (Array.isArray(value) || isObject(value)) && Object.keys(value).length > 0;

/** The places of a payload, and the keys that it could have: those that hold others, and the rest. */
function placesIn(payload: Json, root: Shape): { leaves: Map<Shape, Json | undefined>; branches: Shape[] } {
  const found = { leaves: new Map<Shape, Json | undefined>(), branches: [] as Shape[] };
  const visit = (shape: Shape, values: Json[]): void => {
    if (!values.some(isFilled) && (shape !== root || !isObject(payload)))
      return void found.leaves.set(shape, values[0]);
    if (shape !== root) found.branches.push(shape);
    for (const child of shape.children) {
      const inside = values
        .flatMap((value) => matches(value, child.path.slice(-1)))
        .flatMap(({ value }) => (value === undefined ? [] : [value]));
      if (inside.length > 0 || (child.key !== undefined && values.some(isObject))) visit(child, inside);
    }
  };
  visit(root, [payload]);
  return found;
}

/** What the code seems to expect under a key that the samples leave null or empty: every key that it names, and those after this one. */
function objectFor(key: string, { chains }: Literals): Json {
  const flat = chains
    .flatMap((chain) => chain.slice(1))
    .slice(0, 200)
    .map((name) => [name]);
  const below = chains.flatMap((chain) =>
    chain.slice(0, -1).includes(key) ? [chain.slice(chain.indexOf(key) + 1)] : [],
  );
  return [...flat, ...below.sort((a, b) => a.length - b.length)].reduce<Json>(
    (object, at) => withValue(object, at, 7),
    {},
  );
}

/** Other values for a place: one near its own, those that the samples and the schema show, and then distant ones. */
export function valuesFor(shape: Shape, held: Json | undefined, literals?: Literals): Json[] {
  const [near, ...far] = isAbsent(held) || shape.members ? [] : around(held, 1);
  const known = [...(near === undefined ? [] : [near]), ...shape.examples];
  const isUnknown =
    shape.nodes.length === 0 &&
    shape.values.every(
      (value) => value === null || (typeof value === 'object' && !isNumeric(value) && !isFilled(value)),
    );
  const inside =
    isUnknown && literals?.words.has(shape.key ?? '') ? objectFor(shape.key as string, literals) : undefined;
  const guessed = [
    ...(inside ? (Array.isArray(held) ? [[inside]] : [inside, [inside]]) : []),
    ...(known.length > 0 ? [] : Array.isArray(held) ? [['other'], [{}]] : ['other', 1, true]),
  ];
  return [...distinct([...known, ...far.reverse(), ...guessed])].filter((value) => !equal(value, held));
}

/** A constant of the code as a place would hold it, if it is of the place's type. */
export function asHeldAt(shape: Shape, held: Json | undefined, literal: string | number): Json | undefined {
  const types: JsonType[] = shape.types.filter((type) => type !== 'null');
  if (Array.isArray(held)) return [literal];
  return types.length === 0 || types.includes(typeOf(literal)) ? literal : undefined;
}

/** Finds what one build reads, by changing many places at once and halving only what makes a difference. */
export class ReadSearch {
  readonly reads: Reads = new Map();
  private readonly reader: Reader;
  private readonly root: Shape;
  private readonly source: Literals;
  private readonly literals: (string | number)[];
  private readonly unexplored: [Shape, Start][] = [];

  constructor(reader: Reader, root: Shape, source: Literals) {
    [this.reader, this.root, this.source] = [reader, root, source];
    this.literals = [...source.texts, ...source.numbers].slice(0, reader.costly ? 40 : undefined);
  }

  /** Tries everything from a sample. */
  async from(start: Start, thorough: boolean): Promise<void> {
    const { leaves, branches } = placesIn(start.payload, this.root);
    const others = new Map([...leaves].map(([shape, held]) => [shape, valuesFor(shape, held, this.source)]));
    const held = [...leaves.keys()].filter((shape) => leaves.get(shape) !== undefined);
    const giving = (value: (shape: Shape) => Json | undefined): Edits =>
      new Map(
        [...leaves.keys()].map((shape) => [shape, value(shape)] as const).filter(([, given]) => given !== undefined),
      );

    await this.round(start, new Map(held.map((shape) => [shape, undefined])));
    for (let n = 0; n < (thorough ? MOST_ROUNDS : 2); n++)
      await this.round(
        start,
        giving((shape) => others.get(shape)?.[n]),
      );
    await this.round(start, new Map(held.map((shape) => [shape, null])));
    for (const literal of thorough ? this.literals : [])
      await this.round(
        start,
        giving((shape) => asHeldAt(shape, leaves.get(shape), literal)),
      );
    // Conditions that are joined by `and` hold only together, so each key gets what the code compares it with.
    for (let n = 0; n < (thorough ? 3 : 0); n++) {
      const compared = (shape: Shape): Json | undefined =>
        this.source.tests.filter(([key]) => key === shape.key)[n]?.[1];
      if ([...leaves.keys()].every((shape) => compared(shape) === undefined)) break;
      await this.round(start, giving(compared));
      await this.round(
        start,
        giving((shape) => compared(shape) ?? (typeof leaves.get(shape) === 'boolean' ? !leaves.get(shape) : undefined)),
      );
    }
    // Whether a list is empty, or an object is there, may matter though nothing inside it does.
    const isSilent = (branch: Shape): boolean =>
      ![...this.reads.keys()].some(({ path }) => contains(branch.path, path));
    await this.round(start, new Map(branches.filter(isSilent).map((shape) => [shape, undefined])));
  }

  /** Code that reads a place may read others only for some of its values, so each value that it reacts to is a new start. */
  async explore(): Promise<void> {
    for (const [shape, start] of this.unexplored) {
      const [{ value: held } = {}] = matches(start.payload, shape.path);
      const isNumber = isNumeric(held) && !shape.members;
      const limits = this.source.tests.flatMap(([, constant]) =>
        typeof constant === 'number' ? [constant, constant + 1] : [],
      );
      const literals = (isNumber ? limits.slice(0, 40) : this.literals).flatMap((literal) =>
        [asHeldAt(shape, held, literal)].filter((value) => value !== undefined),
      );
      const values = isNumber ? [1e14, 0] : valuesFor(shape, held, this.source).slice(0, shape.members ? undefined : 3);
      const seen: [Result, Json][] = [[start.result, held ?? null]];
      for (const value of [undefined, ...distinct([...values, ...literals])]) {
        if (this.reader.isSpent) return;
        if (equal(value, held)) continue;
        const next = await this.reader.read(
          withEdits(start.payload, this.root, new Map([[shape, value]])),
          start.context,
        );
        if (
          next.result.kind !== 'reading' ||
          seen.some(([result, other]) => sameButForEcho(result, other, next.result, value ?? null))
        )
          continue;
        seen.push([next.result, value ?? null]);
        if (value !== undefined) this.note(shape, next);
        const { leaves } = placesIn(next.payload, this.root);
        await this.round(next, new Map([...leaves].map(([leaf, own]) => [leaf, valuesFor(leaf, own, this.source)[0]])));
        await this.round(
          next,
          new Map([...leaves].filter(([, own]) => own !== undefined).map(([leaf]) => [leaf, undefined])),
        );
      }
    }
  }

  private note(shape: Shape, start: Start): void {
    const starts = this.reads.get(shape);
    if (!starts) this.unexplored.push([shape, start]);
    if ((starts?.length ?? 0) < MOST_STARTS) this.reads.set(shape, [...(starts ?? []), start]);
  }

  private async round(start: Start, edits: Edits): Promise<void> {
    const { reader, root } = this;
    const read = (some: readonly Shape[]): Promise<Start> =>
      reader.read(
        withEdits(start.payload, root, new Map(some.map((shape) => [shape, edits.get(shape)]))),
        start.context,
      );
    const matters = async (some: readonly Shape[]): Promise<boolean> =>
      !sameResult(start.result, (await read(some)).result);
    const groups = await culprits(
      [...edits.keys()].filter((shape) => !this.reads.has(shape)),
      matters,
      () => reader.isSpent,
    );
    // A build that changes its mind by itself would seem to read everything.
    if (groups.length > 0) await reader.confirm(start);
    for (const group of groups) {
      const changed = reader.isSpent ? undefined : await read(group);
      if (changed && group.length === 1 && sameResult(start.result, changed.result))
        throw unstable(reader.build.id, 'payload');
      for (const shape of group) {
        this.note(shape, group.length > 1 && changed ? await read(group.filter((other) => other !== shape)) : start);
        if (changed?.result.kind === 'reading' && !isAbsent(edits.get(shape))) this.note(shape, changed);
      }
    }
  }
}
