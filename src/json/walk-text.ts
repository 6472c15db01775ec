// Scans JSON text without parsing it, for what a parsed value has lost: line numbers and repeated keys.

import type { Key } from './path.js';

/** The offset of the quote that ends the string that starts at `start`. It is past the text if there is none. */
export function findClosingQuote(text: string, start: number): number {
  let offset = start + 1;
  while (offset < text.length && text[offset] !== '"') offset += text[offset] === '\\' ? 2 : 1;
  return offset;
}

/**
 * Calls `enter` for each object member and list item of a valid JSON text, with the line on which it starts. What
 * `enter` returns is passed as `parent` for that value's children. The whole value is visited as item 0 of `top`.
 */
export function walkText<T>(text: string, top: T, enter: (parent: T, key: Key, line: number) => T): void {
  const openContainers = [{ parent: top, isList: true, nextIndex: 0 }];
  let lastEntered = top;
  let expectsChild = true;
  for (let offset = 0, line = 1; offset < text.length; offset++) {
    const start = offset;
    const character = text[offset] as string;
    if (character === '\n') line++;
    if (character <= ' ') continue;
    if (character === '"') offset = findClosingQuote(text, offset);
    const container = openContainers.at(-1) as (typeof openContainers)[number];
    if (character === '}' || character === ']') openContainers.pop();
    else if (expectsChild) {
      const key = container.isList ? container.nextIndex++ : JSON.parse(text.slice(start, offset + 1));
      lastEntered = enter(container.parent, key, line);
    }
    const opens = character === '{' || character === '[';
    if (opens) openContainers.push({ parent: lastEntered, isList: character === '[', nextIndex: 0 });
    expectsChild = opens || character === ',';
  }
}
