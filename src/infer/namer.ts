import type { Path } from '../json/path.js';

const wordOf = (keys: string[]): string =>
  (keys.join('_').match(/[A-Za-z][A-Za-z\d]*/g) ?? ['value']).join('_').slice(0, 40);

/** Gives each path a name of its own, which is a plain word in YAML, in TypeScript and as a file's name. */
export function namer(): (path: Path) => string {
  // A reading with only the key `unresolved` would be a refusal.
  const taken = new Set(['unresolved', 'toJSON', 'then', ...Object.getOwnPropertyNames(Object.prototype)]);
  return (path) => {
    const keys = path.filter((step) => typeof step === 'string');
    const [own, full] = [wordOf(keys.slice(-1)), wordOf(keys.slice(-2))];
    let name = taken.has(own) ? full : own;
    for (let n = 2; taken.has(name); n++) name = `${full}_${n}`;
    taken.add(name);
    return name;
  };
}
