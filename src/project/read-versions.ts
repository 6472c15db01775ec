// Reads the `versions` section: each version's schema, and the strings of its payloads that hold JSON.

import { displayPath } from '../base/files/read.js';
import { sha256 } from '../base/files/sha256.js';
import { sortKeys } from '../base/json/compare.js';
import type { Location } from '../base/json/path.js';
import { stringify } from '../base/json/text.js';
import { setOwn } from '../base/json/value.js';
import { loadPrintedSchema, loadSchema } from '../schema/load.js';
import type { Embedded, Version } from './fields/field.js';
import type { MatrixFile } from './matrix-file.js';
import type { Project } from './project.js';
import type { RawEmbedded, RawMatrix } from './raw.js';
import { isSamePath, readFieldPath } from './read-fields.js';

function readEmbedded(file: MatrixFile, at: Location, raws: RawEmbedded[] | undefined): Embedded[] | undefined {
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

/** Also fills in `schemaFiles`. */
export function readVersions(file: MatrixFile, raw: RawMatrix, schemaFiles: Project['schemaFiles']): Version[] {
  return file.entries(raw.versions).map(([name, version]) => {
    const reference = version?.schema;
    const loaded =
      reference &&
      file.attempt(['versions', name, 'schema'], () =>
        typeof reference === 'string'
          ? loadSchema(reference, file.dir)
          : loadPrintedSchema(reference.command, file.dir, `the schema of ${name}`),
      );
    const embedded = readEmbedded(file, ['versions', name, 'embedded'], version?.embedded);
    if (!loaded) return { name, embedded };
    const { bundle, files, warnings, result } = loaded;
    file.warnings.push(...warnings);
    const paths = files.map((path) => (result ? displayPath(path, file.dir) : file.addDataFile(path, 'schema')));
    if (!result) {
      setOwn(schemaFiles, name, paths);
      return { name, schema: bundle, embedded };
    }
    // The schema was computed, so it is pinned by its content. The # tells the lock that this name is not a file.
    const source =
      typeof reference === 'string' ? `${paths[0]}#${reference.split(/#(.*)/s)[1] ?? 'default'}` : `${name}#command`;
    setOwn(schemaFiles, name, [source, ...paths]);
    return { name, schema: { ...bundle, pin: { name: source, hash: sha256(stringify(sortKeys(result))) } }, embedded };
  });
}
