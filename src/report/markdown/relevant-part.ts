// Markdown goes to pull requests, and a sample may hold private data. So it quotes only the part that a finding is about.
import { equal } from '../../json/equal.js';
import { isWildcard, type Path } from '../../json/path.js';
import { getOwn, isObject, type Json } from '../../json/value.js';
import type { Exhibit } from '../outline/blocks.js';

const GAP = '…';

/** The children for which `keep` returns something. In a list, a gap stands for each run of items that is left out. */
function keepChildren(value: Json, keep: (child: Json, key: string | number) => Json | undefined): Json {
  if (isObject(value)) {
    const entries = Object.entries(value).map(([key, child]) => [key, keep(child, key)]);
    return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined));
  }
  if (!Array.isArray(value)) return value;
  const items: Json[] = [];
  for (const [index, child] of value.entries()) {
    const kept = keep(child, index);
    if (kept !== undefined) items.push(kept);
    else if (items.at(-1) !== GAP) items.push(GAP);
  }
  return items;
}

/** The parts of `value` that differ from `other`. Undefined if none does. */
function keepDifferences(value: Json, other: Json | undefined): Json | undefined {
  if (equal(value, other)) return undefined;
  if (isObject(value) && isObject(other)) {
    return keepChildren(value, (child, key) => keepDifferences(child, getOwn(other, key as string)));
  }
  if (Array.isArray(value) && Array.isArray(other)) {
    return keepChildren(value, (child, index) => keepDifferences(child, other[index as number]));
  }
  // An object in place of null, say. The finding is about its shape, and not about the values in it.
  return other === undefined ? value : keepChildren(value, () => GAP);
}

/** The parts of `value` at these paths. Undefined if no path leads into it. */
function keepPaths(value: Json, paths: readonly Path[]): Json | undefined {
  if (paths.some((path) => path.length === 0)) return value;
  if (paths.length === 0 || !(isObject(value) || Array.isArray(value))) return undefined;
  return keepChildren(value, (child, key) => {
    const below = paths.filter(([step]) => step === key || isWildcard(step)).map((path) => path.slice(1));
    return keepPaths(child, below);
  });
}

/** The exhibit cut down to what its finding is about. Undefined if that part is not known. */
export function keepRelevantPart(exhibit: Exhibit): Exhibit | undefined {
  // The diff of a prompt has the text around each change, and that text is made from a sample.
  if (!('json' in exhibit)) return exhibit.language === 'diff' ? undefined : exhibit;
  const { label, json, other, paths } = exhibit;
  if (!paths && other === undefined) return undefined;
  const part = paths ? keepPaths(json, paths) : keepDifferences(json, other);
  if (part === undefined) return undefined;
  return { label: equal(part, json) ? label : `${label} (in part)`, json: part };
}

/** The length of the JSON object at the start of `text`. One that was cut short ends at its `…`. */
function measureObject(text: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:\\.|[^"\\…])*"|[{}…]/g)) {
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (depth === 0 || token === GAP) return index + 1;
  }
  return text.length;
}

/** A message with `{…}` in place of each JSON object, such as a whole reading that repeats much of its sample. */
export function hideObjects(message: string): string {
  let shown = '';
  let rest = message;
  for (let start = rest.indexOf('{"'); start >= 0; start = rest.indexOf('{"')) {
    shown += `${rest.slice(0, start)}{${GAP}}`;
    rest = rest.slice(start + measureObject(rest.slice(start)));
  }
  return shown + rest;
}
