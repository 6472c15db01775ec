import type { Embedded } from '../fields/field.js';
import type { Location } from '../json/path.js';
import type { MatrixFile } from './matrix-file.js';
import type { RawEmbedded } from './raw.js';

export function readEmbedded(file: MatrixFile, at: Location, raws: RawEmbedded[] | undefined): Embedded[] | undefined {
  return raws?.flatMap((raw, i) => {
    const { path: text, as = 'json' } = typeof raw === 'string' ? { path: raw } : raw;
    const path = file.path([...at, i], text);
    return path ? [{ path, as }] : [];
  });
}
