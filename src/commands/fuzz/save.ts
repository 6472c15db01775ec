// `fuzz --save`: writes counterexamples to files, which `run` then checks every time.

import { join, resolve } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { sha256 } from '../../base/files/sha256.js';
import { type WriteOptions, writeUserFiles, writeWhole } from '../../base/files/write.js';
import type { Project } from '../../project/project.js';
import {
  formatSaved,
  formatSavedIndex,
  locateSavedIndex,
  readSavedIndex,
  SAVED_SUFFIX,
} from '../../project/stored-files.js';
import type { FuzzAnswer } from './answer.js';

/**
 * Writes each counterexample that is not waived into a folder, and lists that folder for `run`. A file is named for
 * its content, so saving never replaces another. Returns the files that changed.
 */
export function saveCounterexamples(
  project: Project,
  answer: FuzzAnswer,
  dir: string,
  options: WriteOptions,
): string[] {
  const files = new Map<string, string>();
  for (const { build, version, counterexamples } of answer.cells) {
    for (const example of counterexamples.filter(({ waived }) => !waived)) {
      const text = formatSaved({ build, version, ...example });
      const stem = [build, 'on', version, example.fixture]
        .join('-')
        .replace(/[^\w@.-]+/g, '_')
        .slice(0, 100);
      files.set(join(resolve(dir), `${stem}-${sha256(text).slice(0, 8)}${SAVED_SUFFIX}`), text);
    }
  }
  const written = writeUserFiles(files, options);
  const indexFile = locateSavedIndex(project.dir, project.file);
  const folders = readSavedIndex(indexFile);
  const folder = displayPath(resolve(dir), project.dir);
  if (files.size > 0 && !folders.includes(folder)) {
    if (!options.dryRun) writeWhole(indexFile, formatSavedIndex([...folders, folder]));
    written.push(indexFile);
  }
  return written.map((file) => displayPath(file));
}
