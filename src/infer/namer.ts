// Makes up names for drafted fields and scenarios from their paths.

import type { Path } from '../json/path.js';

/** Keys that a reading must not have. For example, a reading whose only key is `unresolved` is a refusal. */
const RESERVED_NAMES = ['unresolved', 'toJSON', 'then', ...Object.getOwnPropertyNames(Object.prototype)];

function joinIntoName(keys: string[]): string {
  const words = keys.join('_').match(/[A-Za-z][A-Za-z\d]*/g) ?? ['value'];
  return words.join('_').slice(0, 40);
}

/** Returns a function that gives each path a unique name, which needs no quotes in YAML, TypeScript or a file name. */
export function createNamer(): (path: Path) => string {
  const taken = new Set(RESERVED_NAMES);
  return (path) => {
    const keys = path.filter((step) => typeof step === 'string');
    const shortName = joinIntoName(keys.slice(-1));
    const longName = joinIntoName(keys.slice(-2));
    let name = taken.has(shortName) ? longName : shortName;
    for (let n = 2; taken.has(name); n++) name = `${longName}_${n}`;
    taken.add(name);
    return name;
  };
}
