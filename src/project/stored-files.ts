// Reads and writes the files that commands store in a project: a model's recorded answers, and the counterexamples of
// `fuzz --save`.

import { existsSync, readdirSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { displayPath, fileError, readJson, sha256, withFileErrors } from '../base/files/read.js';
import { sortKeys } from '../base/json/compare.js';
import { stringify } from '../base/json/text.js';
import { isObject, isTextList, type JsonObject } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';
import { maskText } from '../base/problems/secrets.js';
import { compareText, formatList } from '../base/problems/words.js';
import type { MatrixFile, Written } from './matrix-file.js';
import type { CheckKind, Model, SavedCounterexample } from './project.js';
import type { RawConsumer } from './raw.js';

type ModelIdentity = Pick<Model, 'name' | 'settings' | 'system'>;

const RECORDING_NAME = /^[\da-f]{32}\.json$/;

/** The name of a recording's file. Users' stored recordings depend on this, so it must never change. */
export function computeRecordingKey({ name, settings, system }: ModelIdentity, text: string): string {
  return sha256(stringify([name, sortKeys(settings), system ?? null, text])).slice(0, 32);
}

export function recordingFile(model: Model, key: string): string {
  return join(model.recordings, `${key}.json`);
}

/** A recording as it is stored. The text is a list of its lines, so that a change to it diffs well. */
export function formatRecording({ name, settings, system }: ModelIdentity, text: string, answers: string[]): string {
  return `${stringify({ fourcell: 1, model: name, settings, system, text: text.split('\n'), answers }, 2)}\n`;
}

/** A stored file's keys. It has none if it holds no object. */
function readObject(file: string): JsonObject {
  const stored = readJson(file);
  return isObject(stored) ? stored : {};
}

/** Returns a recording's key and its answers. The key comes from its content, whatever the file is called. */
function readRecording(file: string): [string, string[]] {
  const { fourcell, model, settings, system, text, answers } = readObject(file);
  const hasIdentity =
    typeof model === 'string' && isObject(settings) && (system === undefined || typeof system === 'string');
  if (fourcell === 1 && hasIdentity && isTextList(text) && isTextList(answers)) {
    return [computeRecordingKey({ name: model, settings, system }, maskText(text.join('\n'))), answers];
  }
  const hint = 'Restore it, or delete it and run "fourcell soak" to record it again.';
  throw new FourcellError('invalid-file', `${displayPath(file)} is not a recording in format 1`, hint);
}

function listRecordingFiles(folder: string): string[] {
  const names = existsSync(folder) ? withFileErrors(folder, () => readdirSync(folder)) : [];
  return names.filter((name) => RECORDING_NAME.test(name)).sort(compareText);
}

export function readModel(written: Written<NonNullable<RawConsumer['model']>>): Model {
  const { name, system, samples = 3, recordings = 'fixtures/recordings', settings = {} } = written.value;
  for (const key of ['model', 'messages', 'n', 'stream']) {
    written.at('settings').find(key)?.reportKey(`${key} is not a setting: soak fills it in`, `Remove ${key}.`);
  }
  const model: Model = { name, samples, recordings, settings, system, answers: {}, files: {} };
  const folder = resolve(written.file.dir, recordings);
  for (const entry of written.at('recordings').attempt(() => listRecordingFiles(folder)) ?? []) {
    const path = written.file.addDataFile(join(folder, entry), 'recording');
    const [key, recorded] = written.at('recordings').attempt(() => readRecording(join(folder, entry))) ?? [];
    if (!key || !recorded) continue;
    // If two files record the same text, the one that is named for it wins.
    if (model.answers[key] && entry !== `${key}.json`) continue;
    model.answers[key] = recorded;
    model.files[key] = path;
  }
  return model;
}

/** How the name of every saved counterexample ends. */
export const SAVED_SUFFIX = '.counterexample.json';

const KINDS: readonly CheckKind[] = ['valid', 'missing', 'null', 'unknown-unit', 'extra', 'conflict', 'retyped'];

/** The file beside the matrix file that lists the folders of saved counterexamples, so that saving edits no YAML. */
export function locateSavedIndex(dir: string, matrixFile: string): string {
  return join(dir, `${parse(matrixFile).name}.saved.json`);
}

export function readSavedIndex(indexFile: string): string[] {
  if (!existsSync(indexFile)) return [];
  const { fourcell, folders } = readObject(indexFile);
  if (fourcell === 1 && isTextList(folders)) return folders;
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
  const lacks = (need: string): FourcellError => {
    const message = `${displayPath(path)} is not a counterexample: it needs ${need}`;
    return new FourcellError('invalid-file', message, 'Restore or delete it.');
  };
  const stored = readObject(path);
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
    const names = readdirSync(folder).filter((name) => name.endsWith(SAVED_SUFFIX));
    return names.sort(compareText).map((name) => join(folder, name));
  } catch (thrown) {
    const { code, message } = fileError(thrown, folder);
    throw new FourcellError(code, message, `Restore the folder, or take it out of ${displayPath(indexFile)}.`);
  }
}

export function readSaved(file: MatrixFile, matrixFile: string): SavedCounterexample[] {
  const indexFile = locateSavedIndex(file.dir, matrixFile);
  if (existsSync(indexFile)) file.addDataFile(indexFile, 'fixture');
  return readSavedIndex(indexFile)
    .flatMap((folder) => listCounterexampleFiles(resolve(file.dir, folder), indexFile))
    .map((path) => readCounterexample(path, file.addDataFile(path, 'fixture')));
}
