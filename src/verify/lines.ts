import type { Key, Location } from '../json/path.js';

interface Wanted {
  line: number;
  below: Map<Key, Wanted>;
}

/** The offset of the quote that closes the string which opens at `start`. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

function scan(text: string, root: Wanted): void {
  const open: { wanted: Wanted | undefined; index: number | undefined }[] = [];
  let next: Wanted | undefined = root;
  let isKey = false;
  for (let at = 0, line = 1; at < text.length; at++) {
    const c = text[at] as string;
    if (c === '\n') line++;
    if (c <= ' ' || c === ':') continue;
    const parent = open.at(-1);
    if (c === '}' || c === ']') [next, isKey] = [void open.pop(), false];
    else if (c === ',' && parent) {
      isKey = parent.index === undefined;
      next = parent.index === undefined ? undefined : parent.wanted?.below.get(++parent.index);
    } else {
      const start = at;
      if (c === '"') at = endOfString(text, at);
      if (isKey) next = parent?.wanted?.below.get(JSON.parse(text.slice(start, at + 1)));
      if (next) next.line ||= line;
      isKey = c === '{';
      if (c !== '{' && c !== '[') continue;
      open.push({ wanted: next, index: isKey ? undefined : 0 });
      next = isKey ? undefined : next?.below.get(0);
    }
  }
}

/** The line of each location in a valid JSON text, in one pass. One that is absent gets the line of what should hold it. */
export function linesAt(text: string, locations: readonly Location[]): number[] {
  const root: Wanted = { line: 0, below: new Map() };
  const trails = locations.map((location) => {
    const trail = [root];
    for (const key of location) {
      const { below } = trail.at(-1) as Wanted;
      const wanted = below.get(key) ?? { line: 0, below: new Map() };
      below.set(key, wanted);
      trail.push(wanted);
    }
    return trail;
  });
  if (locations.length > 0 && text.includes('\n')) scan(text, root);
  return trails.map((trail) => trail.findLast(({ line }) => line > 0)?.line ?? 1);
}
