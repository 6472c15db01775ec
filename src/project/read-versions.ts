// Reads the `versions` section, and loads the schema of each version.

import type { Version } from '../fields/field.js';
import { displayPath } from '../files/read.js';
import { sha256 } from '../files/sha256.js';
import { sortKeys } from '../json/canonical.js';
import { stringify } from '../json/stringify.js';
import { setOwn } from '../json/value.js';
import { loadPrintedSchema, loadSchema } from '../schema/load.js';
import type { MatrixFile } from './matrix-file.js';
import type { Project } from './project.js';
import type { RawMatrix } from './raw.js';
import { readEmbedded } from './read-embedded.js';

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
