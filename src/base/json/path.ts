// Paths into a JSON value, such as `items[*].price`: their types, parsing, printing and comparison.

/** One step to a value: a key or an index. In a field's path, the index -1 is the last item. */
export type Key = string | number;
/** `[*]` matches every item of a list, and `*` every key of an object. */
export interface Wildcard {
  every: 'item' | 'key';
  /** A prefix and a suffix that the key must have: `[to_*]` matches `to_eur`, and captures `eur`. */
  affixes?: readonly [prefix: string, suffix: string];
}
export type Step = Key | Wildcard;
/** A path that may hold wildcards. */
export type Path = readonly Step[];
/** The path of one value. */
export type Location = readonly Key[];

export const EVERY_ITEM: Wildcard = { every: 'item' };
export const EVERY_KEY: Wildcard = { every: 'key' };

/** `[*]`, `[0]`, `["a.b"]` or `['a.b']`. */
const BRACKETS = /\[(?:(\*)|(\d{1,9})|("(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")|'([^']*)')\]/y;
/** `[-1]` or `[to_*]`, which only a field's path may have. */
const FIELD_BRACKETS = /\[(?:(-1)|(?!\*\])([^[\]*"']*)\*([^[\]*"']*))\]/y;
const NAME = /[^.[\]]+/y;
/** A key that is printed without quotes. */
const PLAIN_KEY = /^[\p{L}\p{N}_$@:/#+-]+$/u;

export function isWildcard(step: Step | undefined): step is Wildcard {
  return typeof step === 'object';
}

function parseBrackets([, star, index, quoted, singleQuoted]: RegExpExecArray): Step {
  if (star) return EVERY_ITEM;
  if (index) return Number(index);
  // Raw control characters are legal in a path, though not in a JSON string.
  return singleQuoted ?? JSON.parse((quoted as string).replace(/\p{Cc}/gu, (c) => JSON.stringify(c).slice(1, -1)));
}

function parseFieldBrackets([, last, prefix = '', suffix = '']: RegExpExecArray): Step {
  return last ? -1 : { every: 'key', affixes: [prefix, suffix] };
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/**
 * Parses `a.b`, `items[0]`, `items[*].price`, `rates.*.value`, `["a.b"]` or `$`. With `isFieldPath`, it also parses
 * `items[-1]` and `rates[to_*]`. Undefined if the text is not a path.
 */
export function parsePath(text: string, isFieldPath: boolean = false): Path | undefined {
  if (text === '') return undefined;
  const steps: Step[] = [];
  let offset = /^\$(?:$|[.[])/.test(text) ? 1 : 0;
  while (offset < text.length) {
    const followsDot = offset > 0 && text[offset] === '.';
    if (followsDot) offset++;
    const name = offset === 0 || followsDot ? matchAt(NAME, text, offset) : null;
    const fieldBrackets = isFieldPath ? matchAt(FIELD_BRACKETS, text, offset) : null;
    const match = name ?? fieldBrackets ?? matchAt(BRACKETS, text, offset);
    if (!match) return undefined;
    if (name) steps.push(name[0] === '*' ? EVERY_KEY : name[0]);
    else steps.push(fieldBrackets ? parseFieldBrackets(match) : parseBrackets(match));
    offset += match[0].length;
  }
  return steps;
}

export function formatPath(path: Path): string {
  let text = '';
  for (const step of path) {
    const dot = text === '' ? '' : '.';
    if (isWildcard(step) && step.affixes) text += `[${step.affixes.join('*')}]`;
    else if (isWildcard(step)) text += step.every === 'item' ? '[*]' : `${dot}*`;
    else if (typeof step === 'number') text += `[${step}]`;
    else text += PLAIN_KEY.test(step) && step !== '$' ? dot + step : `[${JSON.stringify(step)}]`;
  }
  return text || '$';
}

/** Replaces each index with `[*]`, so that `items[0].price` and `items[1].price` can be grouped. */
export function indexesToWildcards(location: Location): Path {
  return location.map((key) => (typeof key === 'number' ? EVERY_ITEM : key));
}

/** Fills a path's wildcards, in order, with `keys`: `items[*].price` and `[2]` give `items[2].price`. */
export function fillWildcards(path: Path, keys: Location): Location {
  if (keys.length === 0) return path as Location;
  let next = 0;
  return path.map((step) => {
    if (!isWildcard(step)) return step;
    const key = keys[next++] as Key;
    return step.affixes ? step.affixes.join(String(key)) : key;
  });
}

/** The part of `key` that a wildcard captures. Undefined if the wildcard does not match the key. */
export function matchKey({ affixes }: Wildcard, key: string): string | undefined {
  if (!affixes) return key;
  const [prefix, suffix] = affixes;
  const fits = key.length >= prefix.length + suffix.length && key.startsWith(prefix) && key.endsWith(suffix);
  return fits ? key.slice(prefix.length, key.length - suffix.length) : undefined;
}

/** Whether some key or index matches both steps. */
function stepsOverlap(a: Step, b: Step): boolean {
  if (!isWildcard(a)) return isWildcard(b) ? stepsOverlap(b, a) : a === b;
  if (typeof b === 'number') return a.every === 'item';
  if (typeof b === 'string') return a.every === 'key' && matchKey(a, b) !== undefined;
  if (!a.affixes || !b.affixes) return a.every === b.every;
  const [aPrefix, aSuffix] = a.affixes;
  const [bPrefix, bSuffix] = b.affixes;
  const prefixesAgree = aPrefix.startsWith(bPrefix) || bPrefix.startsWith(aPrefix);
  return prefixesAgree && (aSuffix.endsWith(bSuffix) || bSuffix.endsWith(aSuffix));
}

/** Whether `inner` can be `outer` itself or a place inside it. */
export function contains(outer: Path, inner: Path): boolean {
  return outer.length <= inner.length && outer.every((step, i) => stepsOverlap(step, inner[i] as Step));
}

/** Whether one path equals, contains or lies inside the other. */
export function overlaps(a: Path, b: Path): boolean {
  return contains(a, b) || contains(b, a);
}

export const isListStep = (step: Step): boolean =>
  isWildcard(step) ? step.every === 'item' : typeof step === 'number';

/** Whether one payload can hold both paths. `a.b` and `a.c` can; `a` and `a.b`, or `a.b` and `a[0]`, cannot. */
export function canCoexist(a: Path, b: Path): boolean {
  const fork = a.findIndex((step, i) => i < b.length && !stepsOverlap(step, b[i] as Step));
  return fork >= 0 && isListStep(a[fork] as Step) === isListStep(b[fork] as Step);
}

/** How many steps two paths have in common from their start. */
export function countSharedSteps(a: Path, b: Path): number {
  const firstDifference = a.findIndex((step, i) => step !== b[i]);
  return firstDifference < 0 ? a.length : firstDifference;
}
