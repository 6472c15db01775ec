// Reads a version's `embedded` list: the strings of a payload that hold JSON.

import type { Embedded } from '../fields/field.js';
import type { Location } from '../json/path.js';
import type { MatrixFile } from './matrix-file.js';
import type { RawEmbedded } from './raw.js';
import { isSamePath, readFieldPath } from './read-place.js';

export function readEmbedded(file: MatrixFile, at: Location, raws: RawEmbedded[] | undefined): Embedded[] | undefined {
  const all: Embedded[] = [];
  for (const [i, raw] of (raws ?? []).entries()) {
    const { path: text, as = 'json' } = typeof raw === 'string' ? { path: raw } : raw;
    const path = readFieldPath(file, [...at, i], text);
    if (path && all.some((other) => isSamePath(other.path, path)))
      file.report([...at, i], `${text} is embedded twice`, 'Keep one.');
    else if (path) all.push({ path, as });
  }
  return raws && all;
}
