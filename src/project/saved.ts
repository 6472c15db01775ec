// Reads and writes the counterexamples that `fuzz --save` stores, and the index file that lists their folders.

import { existsSync, readdirSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { displayPath, fileError, readJson } from '../files/read.js';
import { stringify } from '../json/stringify.js';
import { isObject, type JsonObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { compareText, formatList } from '../problems/words.js';
import type { MatrixFile } from './matrix-file.js';
import type { CheckKind, SavedCounterexample } from './project.js';

/** How the name of every saved counterexample ends. */
export const SAVED_SUFFIX = '.counterexample.json';

const KINDS: readonly CheckKind[] = ['valid', 'missing', 'null', 'unknown-unit', 'extra', 'conflict', 'retyped'];

/** The file beside the matrix file that lists the folders of saved counterexamples, so that saving edits no YAML. */
export function locateSavedIndex(dir: string, matrixFile: string): string {
  return join(dir, `${parse(matrixFile).name}.saved.json`);
}

export function readSavedIndex(indexFile: string): string[] {
  if (!existsSync(indexFile)) return [];
  const index = readJson(indexFile);
  const { fourcell, folders }: JsonObject = isObject(index) ? index : {};
  if (fourcell === 1 && Array.isArray(folders) && folders.every((f) => typeof f === 'string')) return folders;
  const hint = 'It should read { "fourcell": 1, "folders": ["fixtures/found"] }.';
  throw new FourcellError('invalid-file', `${displayPath(indexFile)} is not a list of saved counterexamples`, hint);
}

export function formatSavedIndex(folders: string[]): string {
  return `${stringify({ fourcell: 1, folders }, 2)}\n`;
}

export function formatSaved(saved: Omit<SavedCounterexample, 'file'>): string {
  const { build, version, fixture, field, payload, from, context, zone } = saved;
  return `${stringify({ fourcell: 1, build, version, fixture, field, payload, from, context, zone }, 2)}\n`;
}

function readCounterexample(path: string, file: string): SavedCounterexample {
  const lacks = (need: string): FourcellError =>
    new FourcellError(
      'invalid-file',
      `${displayPath(path)} is not a counterexample: it needs ${need}`,
      'Restore or delete it.',
    );
  const json = readJson(path);
  const stored: JsonObject = isObject(json) ? json : {};
  const { build, version, field = null, payload, from, context } = stored;
  if (stored.fourcell !== 1) throw lacks('"fourcell": 1');
  if (typeof build !== 'string' || typeof version !== 'string' || (field !== null && typeof field !== 'string')) {
    throw lacks('a build and a version, and any field, as text');
  }
  const fixture = KINDS.find((kind) => kind === stored.fixture);
  if (!fixture) throw lacks(`a fixture that is ${formatList(KINDS, 'or')}`);
  if (payload === undefined) throw lacks('a payload');
  if (fixture !== 'valid' && from === undefined) throw lacks('the payload that it drifted from, under "from"');
  const zone = typeof stored.zone === 'string' ? stored.zone : undefined;
  return { file, build, version, fixture, field, payload, from, context, zone };
}

function listCounterexampleFiles(folder: string, indexFile: string): string[] {
  try {
    return readdirSync(folder).filter((name) => name.endsWith(SAVED_SUFFIX));
  } catch (thrown) {
    const { code, message } = fileError(thrown, folder);
    throw new FourcellError(code, message, `Restore the folder, or take it out of ${displayPath(indexFile)}.`);
  }
}

export function readSaved(file: MatrixFile, matrixFile: string): SavedCounterexample[] {
  const indexFile = locateSavedIndex(file.dir, matrixFile);
  if (existsSync(indexFile)) file.addDataFile(indexFile, 'fixture');
  return readSavedIndex(indexFile).flatMap((listed) => {
    const folder = resolve(file.dir, listed);
    const paths = listCounterexampleFiles(folder, indexFile)
      .sort(compareText)
      .map((name) => join(folder, name));
    return paths.map((path) => readCounterexample(path, file.addDataFile(path, 'fixture')));
  });
}
