/** One step to a value: a key or an index. In a field's path, the index -1 is the last item. */
export type Key = string | number;
/** `[*]` matches every item of a list, and `*` every key of an object. */
export interface Wildcard {
  every: 'item' | 'key';
  /** `[before*after]` matches only the keys that begin and end so, and stands for the part between. */
  around?: readonly [before: string, after: string];
}
export type Step = Key | Wildcard;
/** A path that may hold wildcards. */
export type Path = readonly Step[];
/** The path of one value. */
export type Location = readonly Key[];

export const EVERY_ITEM: Wildcard = { every: 'item' };
export const EVERY_KEY: Wildcard = { every: 'key' };

const BRACKETS = /\[(?:(\*)|(\d{1,9})|("(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")|'([^']*)')\]/y;
const FIELD_BRACKETS = /\[(?:(-1)|(?!\*\])([^[\]*"']*)\*([^[\]*"']*))\]/y;
const NAME = /[^.[\]]+/y;
const PLAIN_KEY = /^[\p{L}\p{N}_$@:/#+-]+$/u;

export function isWildcard(step: Step | undefined): step is Wildcard {
  return typeof step === 'object';
}

function bracketStep([, star, index, quoted, singleQuoted]: RegExpExecArray): Step {
  if (star) return EVERY_ITEM;
  if (index) return Number(index);
  // Raw control characters are legal in a path, though not in a JSON string.
  return singleQuoted ?? JSON.parse((quoted as string).replace(/\p{Cc}/gu, (c) => JSON.stringify(c).slice(1, -1)));
}

function fieldStep([, last, before = '', after = '']: RegExpExecArray): Step {
  return last ? -1 : { every: 'key', around: [before, after] };
}

/**
 * Reads `a.b`, `items[0]`, `items[*].price`, `rates.*.value`, `["a.b"]` or `$`; and for a field, also `items[-1]` and
 * `rates[to_*]`. Undefined if it is none of these.
 */
export function parsePath(text: string, ofField: boolean = false): Path | undefined {
  if (text === '') return undefined;
  const steps: Step[] = [];
  for (let at = /^\$(?:$|[.[])/.test(text) ? 1 : 0; at < text.length; ) {
    const dotted = at > 0 && text[at] === '.';
    const start = dotted ? at + 1 : at;
    FIELD_BRACKETS.lastIndex = start;
    const pattern = text[start] !== '[' ? NAME : ofField && FIELD_BRACKETS.test(text) ? FIELD_BRACKETS : BRACKETS;
    pattern.lastIndex = start;
    const match = pattern.exec(text);
    if (!match || (pattern === NAME && at > 0 && !dotted)) return undefined;
    if (pattern === NAME) steps.push(match[0] === '*' ? EVERY_KEY : match[0]);
    else steps.push(pattern === BRACKETS ? bracketStep(match) : fieldStep(match));
    at = pattern.lastIndex;
  }
  return steps;
}

export function formatPath(path: Path): string {
  let text = '';
  for (const step of path) {
    const dot = text === '' ? '' : '.';
    if (isWildcard(step) && step.around) text += `[${step.around.join('*')}]`;
    else if (isWildcard(step)) text += step.every === 'item' ? '[*]' : `${dot}*`;
    else if (typeof step === 'number') text += `[${step}]`;
    else text += PLAIN_KEY.test(step) && step !== '$' ? dot + step : `[${JSON.stringify(step)}]`;
  }
  return text || '$';
}

/** The location with its indexes as `[*]`, so that one cause in many items reads as one. */
export function generalise(location: Location): Path {
  return location.map((key) => (typeof key === 'number' ? EVERY_ITEM : key));
}

/** Fills a path's wildcards, in order, with `keys`. */
export function bind(path: Path, keys: Location): Location {
  if (keys.length === 0) return path as Location;
  let next = 0;
  return path.map((step) => {
    if (!isWildcard(step)) return step;
    const key = keys[next++] as Key;
    return step.around ? step.around.join(String(key)) : key;
  });
}

/** What a wildcard over a map stands for in one key. Undefined if it does not match that key. */
export function matchKey({ around }: Wildcard, key: string): string | undefined {
  if (!around) return key;
  const [before, after] = around;
  const fits = key.length >= before.length + after.length && key.startsWith(before) && key.endsWith(after);
  return fits ? key.slice(before.length, key.length - after.length) : undefined;
}

function stepsMeet(a: Step, b: Step): boolean {
  if (!isWildcard(a)) return isWildcard(b) ? stepsMeet(b, a) : a === b;
  if (!isWildcard(b))
    return typeof b === 'number' ? a.every === 'item' : a.every === 'key' && matchKey(a, b) !== undefined;
  if (!a.around || !b.around) return a.every === b.every;
  const [[aBefore, aAfter], [bBefore, bAfter]] = [a.around, b.around];
  return (
    (aBefore.startsWith(bBefore) || bBefore.startsWith(aBefore)) && (aAfter.endsWith(bAfter) || bAfter.endsWith(aAfter))
  );
}

/** Whether `inner` can be `outer` itself or a place inside it. */
export function contains(outer: Path, inner: Path): boolean {
  return outer.length <= inner.length && outer.every((step, i) => stepsMeet(step, inner[i] as Step));
}

/** Whether one path equals, contains or lies inside the other. */
export function overlaps(a: Path, b: Path): boolean {
  return contains(a, b) || contains(b, a);
}

export const entersList = (step: Step): boolean =>
  isWildcard(step) ? step.every === 'item' : typeof step === 'number';

/** Whether one payload can hold a value at each. It cannot if they overlap, or part where only one needs a list. */
export function canCoexist(a: Path, b: Path): boolean {
  const parting = a.findIndex((step, i) => i < b.length && !stepsMeet(step, b[i] as Step));
  return parting >= 0 && entersList(a[parting] as Step) === entersList(b[parting] as Step);
}
