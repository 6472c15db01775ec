// Finds the body that a name such as `GET /orders 200` stands for, or suggests the nearest names.
import { distance } from 'fastest-levenshtein';
import { FourcellError } from '../problems/error.js';
import { formatList } from '../problems/words.js';
import type { RawDocument } from './load-document.js';
import type { RawPart } from './written-part.js';

const hasSchema = ({ holds, source }: RawPart): boolean =>
  holds === 'body' && (typeof source === 'function' || source.value !== undefined);

/** A media type may follow the name. Without one, JSON is preferred. */
export function findPartByName({ operations }: RawDocument, name: string, file: string): RawPart {
  const parts = operations.flatMap((operation) => operation.parts);
  const named = parts.filter((part) => name === part.name || name === `${part.name} ${part.mediaType}`);
  const bodies = named.filter(hasSchema);
  const json = bodies.filter(({ mediaType = '' }) => /[/+]json\b/.test(mediaType));
  const plain = json.filter(({ mediaType }) => mediaType === 'application/json');
  const [part, ...others] = [plain, json, bodies].find((found) => found.length > 0) ?? [];
  if (part && others.length === 0) return part;
  if (part) {
    const choices = [part, ...others].map(({ mediaType }) => `"${name} ${mediaType}"`);
    throw new FourcellError(
      'invalid-schema',
      `${file}#${name} has several bodies`,
      `Name one: ${formatList(choices, 'or')}.`,
    );
  }
  const nearest = [...new Set(parts.filter(hasSchema).map((other) => other.name))]
    .map((other) => ({ other, steps: distance(name.toLowerCase(), other.toLowerCase()) }))
    .sort((a, b) => a.steps - b.steps)
    .slice(0, 3)
    .map(({ other }) => `"${other}"`);
  const message = named.length > 0 ? `${file}#${name} has no body with a schema` : `${file} has no part named ${name}`;
  const hint = nearest.length > 0 ? `Did you mean ${formatList(nearest, 'or')}?` : 'None of its parts has a schema.';
  throw new FourcellError('invalid-schema', message, hint);
}
