import type { Key } from '../../json/path.js';
import type { Json } from '../../json/value.js';

/** The few members of an object that say what it is. Scalars are text, and what is not looked into is empty. */
export interface Sketch {
  [key: string]: string | Sketch | undefined;
}

/** One side of a call. */
export interface Turn {
  /**
   * A `reply` is a tool's result only if its call says so, and an `error` unless its call says otherwise. An `interim`
   * answer is none. A `report` tells how a task ended.
   */
  is: 'call' | 'result' | 'reply' | 'error' | 'interim' | 'report';
  id?: string | undefined;
  /** What the tool or URL goes by. It is null for a call of something other than a tool. */
  names?: string[] | null | undefined;
  /** The task that an interim answer starts, that a call collects or that a report is about. */
  task?: string | undefined;
}

/** What a record carries, or why it carries nothing. */
export type Carried = { payload: Json } | { unreadable: string };

export interface Recording {
  /** The keys that go into a sketch. */
  keys: ReadonlySet<Key>;
  /** The keys under which a call or result has its data, where nothing is taken for another call or result. */
  data: ReadonlySet<Key>;
  /** `list` is the key of the list that the object is in. */
  turnOf(sketch: Sketch, list: Key | undefined): Turn | undefined;
  carriedBy(record: Json): Carried;
  /** Whether ids are unique only within a connection, so that two open calls with one id cannot be told apart. */
  idsRepeat?: boolean;
  /** The keys, best first, under which a turn or an object around it says where it comes from. */
  origins?: readonly string[];
  connectionOf?(origin: Buffer | undefined): string;
  /** The text of a record that needs its origin to be read. */
  withOrigin?(parts: Buffer[], origin: Buffer | undefined): Buffer[];
}

export const text = (member: Sketch[string]): string | undefined => (typeof member === 'string' ? member : undefined);

export const inside = (member: Sketch[string], key: string): Sketch[string] =>
  typeof member === 'object' ? member[key] : undefined;

/** A tool in a namespace or on a server also goes by `group.name`. */
export function namesOf(name: Sketch[string], group?: Sketch[string]): string[] | undefined {
  if (!text(name)) return undefined;
  return text(group) ? [`${name}`, `${group}.${name}`] : [`${name}`];
}
