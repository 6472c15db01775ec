import type { Key } from './path.js';

/**
 * Visits each member and item of a valid JSON text, with the line on which it starts. What `enter` returns is the
 * `parent` of all that lies inside. The whole value is item 0 of `top`.
 */
export function walkText<T>(text: string, top: T, enter: (parent: T, key: Key, line: number) => T): void {
  const outer: [T, number | undefined][] = [];
  // Inside an object, there is no index.
  let [parent, index]: [T, number | undefined] = [top, 0];
  let [current, starts] = [top, true];
  for (let at = 0, line = 1; at < text.length; at++) {
    const [c, from] = [text[at] as string, at];
    if (c === '\n') line++;
    if (c <= ' ') continue;
    if (c === '"') for (at++; text[at] !== '"'; at++) if (text[at] === '\\') at++;
    if (c === '}' || c === ']') [parent, index] = outer.pop() as [T, number | undefined];
    else if (starts)
      current = enter(parent, index === undefined ? JSON.parse(text.slice(from, at + 1)) : index++, line);
    starts = c === ',' || c === '{' || c === '[';
    if (!starts || c === ',') continue;
    outer.push([parent, index]);
    [parent, index] = [current, c === '[' ? 0 : undefined];
  }
}
