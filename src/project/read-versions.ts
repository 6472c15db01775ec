import type { Version } from '../fields/field.js';
import { put } from '../json/value.js';
import { loadSchema } from '../schema/load.js';
import type { MatrixFile } from './matrix-file.js';
import type { Project } from './project.js';
import type { RawMatrix } from './raw.js';
import { readEmbedded } from './read-embedded.js';

export function readVersions(file: MatrixFile, raw: RawMatrix, schemaFiles: Project['schemaFiles']): Version[] {
  return file.entries(raw.versions).map(([name, version]) => {
    const reference = version?.schema;
    const loaded = reference && file.attempt(['versions', name, 'schema'], () => loadSchema(reference, file.dir));
    const embedded = readEmbedded(file, ['versions', name, 'embedded'], version?.embedded);
    if (!loaded) return { name, embedded };
    const files = loaded.files.map((path) => file.uses(path, 'schema'));
    put(schemaFiles, name, files);
    file.warnings.push(...loaded.warnings);
    return { name, schema: loaded.bundle, embedded };
  });
}
