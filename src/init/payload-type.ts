import { isWildcard, type Path } from '../json/path.js';
import { quoted } from './literal.js';

export interface TypedPath {
  path: Path;
  type: string;
}

export const isIdentifier = (key: string): boolean => /^[A-Za-z_$][\w$]*$/.test(key);

/** The TypeScript type of the parts of a payload that are read. Every key is optional, since any can be missing. */
export function payloadType(paths: readonly TypedPath[], indent: string = ''): string {
  const [first] = paths;
  if (!first || first.path.length === 0) return first?.type ?? 'unknown';
  const below = (group: readonly TypedPath[]): TypedPath[] =>
    group.map(({ path, type }) => ({ path: path.slice(1), type }));
  if (isWildcard(first.path[0])) return `Array<${payloadType(below(paths), indent)}>`;
  const lines = [...new Set(paths.map(({ path }) => path[0] as string))].map((key) => {
    const type = payloadType(below(paths.filter(({ path }) => path[0] === key)), `${indent}  `);
    return `${indent}  ${isIdentifier(key) ? key : quoted(key)}?: ${type};\n`;
  });
  return `{\n${lines.join('')}${indent}}`;
}
