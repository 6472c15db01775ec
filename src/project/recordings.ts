// Reads a consumer's `model`, and reads and writes the files that hold a model's recorded answers.

import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { displayPath, fileError, readJson } from '../files/read.js';
import { sha256 } from '../files/sha256.js';
import { sortKeys } from '../json/canonical.js';
import type { Location } from '../json/path.js';
import { stringify } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { maskText } from '../problems/secrets.js';
import { compareText } from '../problems/words.js';
import type { MatrixFile } from './matrix-file.js';
import type { Model } from './project.js';
import type { RawModel } from './raw.js';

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

const isStringList = (value: Json | undefined): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

/** Returns a recording's key and its answers. The key comes from its content, whatever the file is called. */
function readRecording(file: string): [string, string[]] {
  const stored = readJson(file);
  const { fourcell, model, settings, system, text, answers }: JsonObject = isObject(stored) ? stored : {};
  const hasIdentity =
    typeof model === 'string' && isObject(settings) && (system === undefined || typeof system === 'string');
  if (fourcell === 1 && hasIdentity && isStringList(text) && isStringList(answers)) {
    return [computeRecordingKey({ name: model, settings, system }, maskText(text.join('\n'))), answers];
  }
  const hint = 'Restore it, or delete it and run "fourcell soak" to record it again.';
  throw new FourcellError('invalid-file', `${displayPath(file)} is not a recording in format 1`, hint);
}

function listRecordingFiles(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder).filter((name) => RECORDING_NAME.test(name)) : [];
  } catch (thrown) {
    throw fileError(thrown, folder);
  }
}

export function readModel(file: MatrixFile, at: Location, raw: RawModel): Model {
  const { name, system, samples = 3, recordings = 'fixtures/recordings', settings = {} } = raw;
  for (const key of ['model', 'messages', 'n', 'stream'].filter((reserved) => reserved in settings)) {
    file.report([...at, 'settings', key], `${key} is not a setting: soak fills it in`, `Remove ${key}.`, 'key');
  }
  const model: Model = { name, samples, recordings, settings, system, answers: {}, files: {} };
  const folder = resolve(file.dir, recordings);
  for (const entry of file.attempt([...at, 'recordings'], () => listRecordingFiles(folder))?.sort(compareText) ?? []) {
    const path = file.addDataFile(join(folder, entry), 'recording');
    const [key, recorded] = file.attempt([...at, 'recordings'], () => readRecording(join(folder, entry))) ?? [];
    if (!key || !recorded) continue;
    // If two files record the same text, the one that is named for it wins.
    if (model.answers[key] && entry !== `${key}.json`) continue;
    model.answers[key] = recorded;
    model.files[key] = path;
  }
  return model;
}
